#include "formats/pack/kind.h"

static const struct pack_kind plain_pack = { .suffix = "" };
static const struct pack_kind *const kinds[] = { &zstd_pack, &gzip_pack, &zip_pack, &plain_pack };
const char *const compression_names[] = { "zstd", "gzip", "zip", "none", NULL };

struct packer {
    const struct pack_kind *kind;
    void *self;
    struct buffer roomy; /* has room for the worst case, which frames that wait to be written need not keep */
};

struct sink {
    const struct pack_kind *kind;
    void *self;
};

const char *compression_suffix(enum compression c)
{
    return kinds[c]->suffix;
}

bool compression_frames_are_plain(enum compression c)
{
    return !kinds[c]->pack;
}

struct packer *packer_new(enum compression c)
{
    struct packer *p = memory_zeroed(1, sizeof *p);
    *p = (struct packer){ .kind = kinds[c], .self = kinds[c]->pack ? kinds[c]->packer_new() : NULL };
    return p;
}

bool packer_pack(struct packer *p, struct span plain, const struct marks *marks, struct buffer *frame,
                 struct error *err)
{
    frame->len = p->roomy.len = 0;
    if (p->self && !p->kind->pack(p->self, plain, marks, &p->roomy, err))
        return false;
    buffer_add(frame, p->self ? buffer_span(&p->roomy) : plain);
    return true;
}

void packer_free(struct packer *p)
{
    if (!p)
        return;
    if (p->self)
        p->kind->packer_free(p->self);
    buffer_free(&p->roomy);
    free(p);
}

struct sink *sink_open(enum compression c, const char *member, int64_t modified)
{
    struct sink *s = memory_zeroed(1, sizeof *s);
    *s = (struct sink){ kinds[c], kinds[c]->sink_open ? kinds[c]->sink_open(member, modified) : NULL };
    return s;
}

struct span sink_add(struct sink *s, struct span frame)
{
    return s->self ? s->kind->sink_add(s->self, frame) : frame;
}

struct span sink_finish(struct sink *s)
{
    return s->self ? s->kind->sink_finish(s->self) : span_of("");
}

void sink_free(struct sink *s)
{
    if (s && s->self)
        s->kind->sink_free(s->self);
    free(s);
}
