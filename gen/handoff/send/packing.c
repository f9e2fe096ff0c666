/* Which files a delivery has, and under which names. */
#include "base/files.h"
#include "gen/handoff/send/delivery.h"
#include "gen/handoff/send/encrypt.h"
#include "gen/state/digest.h"

#include <errno.h>
#include <sys/stat.h>

struct packing {
    struct delivery *delivery;
    struct arena *mem;
    const char *folder, *mark;
};

/* Tells apart temporary files that hold other bytes for the same name. A key's file counts by its content. */
static const char *options_mark(struct arena *mem, const struct send_request *request)
{
    const char *options = request->expand ? "expand" : "";
    struct error not_a_file;
    for (const char *const *key = request->recipients; *key; key++) {
        const char *content = digest_of_file(mem, *key, &not_a_file);
        options = arena_printf(mem, "%s\n%s", options, content ? content : *key);
    }
    return digest_of(mem, span_of(options));
}

static const char *encrypted_name(struct arena *mem, const char *name)
{
    return arena_printf(mem, "%s" ENCRYPTED_SUFFIX, name);
}

/* `twin` is its name if it were expanded, or were not. */
static struct item *add(struct packing *p, struct cargo cargo, const char *twin, bool may_encrypt)
{
    struct item *item = &p->delivery->items[p->delivery->count++];
    item->cargo = cargo;
    item->encrypted = may_encrypt && *p->delivery->request->recipients;
    item->name = item->encrypted ? encrypted_name(p->mem, cargo.name) : cargo.name;
    item->part = arena_printf(p->mem, "%s%s" PART_SUFFIX, item->name, p->mark);
    item->other_names[0] = item->encrypted ? cargo.name : encrypted_name(p->mem, cargo.name);
    item->other_names[1] = twin;
    item->other_names[2] = encrypted_name(p->mem, twin);
    p->delivery->bytes += cargo.size;
    return item;
}

static bool describe(struct packing *p, const char *name, const char *sha256, struct cargo *out, struct error *err)
{
    struct stat facts;
    const char *path = path_join(p->mem, p->folder, name);
    if (stat(path, &facts) != 0)
        return errno == ENOENT ? error_data(err, ((struct place){ path, 0 }), RESTORE_REMEDY, "the file is missing")
                               : error_errno(err, "find", path);
    *out = (struct cargo){ name, path, sha256, .compression = COMPRESSION_NONE, .size = (uint64_t)facts.st_size };
    return true;
}

static bool add_extra(struct packing *p, const char *name, const char *sha256, struct error *err)
{
    struct cargo cargo;
    return describe(p, name, sha256, &cargo, err) && add(p, cargo, name, true);
}

static bool add_loader_file(struct packing *p, const struct manifest *m, const struct manifest_file *file,
                            struct error *err)
{
    bool expand = p->delivery->request->expand;
    struct cargo cargo;
    if (!describe(p, file->path, file->sha256, &cargo, err))
        return false;
    if (expand) {
        cargo.name = file->member;
        cargo.compression = m->compression;
        cargo.size = file->bytes;
    }
    add(p, cargo, expand ? file->path : file->member, true)->compressed = !expand && m->compression != COMPRESSION_NONE;
    return true;
}

static bool check_names_differ(const struct delivery *d, struct arena *mem, struct error *err)
{
    const char **names = ARENA_NEW(mem, const char *, d->count);
    for (size_t i = 0; i < d->count; i++)
        names[i] = d->items[i].cargo.name;
    qsort(names, d->count, sizeof *names, compare_names);
    for (size_t i = 1; i < d->count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return error_usage(err, NOWHERE, "send the archives as they are, which is how this target takes them",
                               "--expand would give several files the name %s", names[i]);
    return true;
}

static const char *manifest_as_written(struct state *s, uint64_t number)
{
    const char *text = "";
    struct query *q = catalog_query(s->catalog, "SELECT text FROM manifests WHERE generation = ?", "n", number);
    while (query_next(q))
        text = query_text(q, 0, &s->mem);
    return text;
}

static struct cargo text_cargo(const char *name, const char *text)
{
    return (struct cargo){ .name = name, .text = span_of(text), .compression = COMPRESSION_NONE, .size = strlen(text) };
}

bool delivery_pack(struct delivery *d, struct state *s, const struct generation *g, const struct manifest *m,
                   struct error *err)
{
    struct packing p = { d, &s->mem, generation_folder(s, g), NULL };
    d->run_mark = arena_printf(p.mem, ".%.12s-", m->run);
    p.mark = arena_printf(p.mem, "%s%.6s", d->run_mark, options_mark(p.mem, d->request));
    d->outbox = arena_printf(p.mem, "%s/" OUTBOX_PREFIX "%.8s%s", s->output, s->identity, p.mark);
    size_t listed = 0;
    for (const struct manifest_extra *file = manifest_digests(p.mem, m); file->path; file++)
        listed++;
    d->items = ARENA_NEW(p.mem, struct item, listed + 2);
    bool ok = true;
    for (const struct manifest_entity *e = m->entities; e < m->entities + m->entity_count; e++) {
        for (size_t i = 0; ok && i < e->file_count; i++)
            ok = add_loader_file(&p, m, &e->files[i], err);
        for (size_t i = 0; ok && i < e->companion_count; i++)
            ok = add_extra(&p, e->companions[i].path, e->companions[i].sha256, err);
    }
    if (!ok || !add_extra(&p, LAYOUT_FILE, m->layout_sha256, err))
        return false;
    d->manifest = add(&p, text_cargo(MANIFEST_FILE, manifest_as_written(s, g->number)), MANIFEST_FILE, true);
    /* It stays readable, since its digest of the manifest is how a later send knows the folder for ours. */
    d->sums = add(&p, text_cargo(SUMS_FILE, ""), SUMS_FILE, false);
    return catalog_ok(s->catalog, err) && check_names_differ(d, p.mem, err);
}

void delivery_write_sums(struct delivery *d, struct arena *mem)
{
    struct buffer sums = { 0 };
    for (const struct item *item = d->items; item < d->sums; item++)
        buffer_printf(&sums, "%s  %s\n", item->sha256, item->cargo.name);
    d->sums->cargo = text_cargo(SUMS_FILE, arena_text(mem, buffer_span(&sums)));
    buffer_free(&sums);
}
