#include "gen/run/outlet.h"

#include "base/files.h"
#include "gen/state/digest.h"

struct partition {
    struct arena mem;
    LIST(struct manifest_file) files; /* the last is being written, if there is a sink */
    struct sum total;
    const char *path;
    struct sink *sink;
    struct digest *digest;
    struct totals *totals;
    LIST(struct frame) waiting;

    uint64_t unchecked_bytes;
};

struct outlet {
    struct outlet_setup setup;
    struct partition *partitions;
};

void workbench_free(struct workbench *bench)
{
    packer_free(bench->packer);
    buffer_free(&bench->rendering.bytes);
    free(bench->rendering.marks.list.items);
    loom_free(&bench->loom);
    buffer_free(&bench->packed);
}

struct outlet *outlet_new(const struct outlet_setup *setup)
{
    struct outlet *o = memory_zeroed(1, sizeof *o);
    *o = (struct outlet){ *setup, memory_zeroed(setup->partitions, sizeof *o->partitions) };
    return o;
}

const struct outlet_setup *outlet_setup(const struct outlet *o)
{
    return &o->setup;
}

static void start_rendering(struct workbench *bench, struct totals *totals)
{
    bench->rendering.bytes.len = 0;
    bench->rendering.marks.list.count = 0;
    bench->rendering.totals = totals;
    buffer_room(&bench->rendering.bytes, 0);
}

static bool pack_rendering(struct workbench *bench, struct buffer *packed, struct error *err)
{
    return packer_pack(bench->packer, buffer_span(&bench->rendering.bytes), &bench->rendering.marks, packed, err);
}

bool outlet_encode(const struct outlet *o, struct workbench *bench, const struct shipment *s, struct frame *f,
                   struct error *err)
{
    if (f->totals)
        totals_clear(f->totals);
    else
        f->totals = totals_new(o->setup.form);
    start_rendering(bench, f->totals);
    struct file_id id = { o->setup.kind, f->partition + 1, 1 };
    const uint32_t *owners = s->owners.items;
    for (size_t first = f->first, end = first; first < f->end; first = end) {
        while (end < f->end && owners[end] == owners[first])
            end++;
        const struct parcel *p = &s->parcels[owners[first]];
        const uint32_t *picks = s->picks.items + first;
        if (!(p->strands ? interleave_render(p->strands, id, picks, end - first, &bench->loom, &bench->rendering, err)
                         : form_render(o->setup.form, id, &p->mapped.rows, picks, end - first, &bench->rendering, err)))
            return false;
    }
    f->plain_bytes = bench->rendering.bytes.len;
    return pack_rendering(bench, &f->packed, err);
}

static struct manifest_file *current(const struct partition *p)
{
    return &p->files.items[p->files.count - 1];
}

/* `whole`, if it is not NULL, holds just these bytes, and is swapped for an empty buffer to spare a copy. */
static void digest(struct partition *p, struct workbench *bench, struct span stored, struct buffer *whole)
{
    digest_add(p->digest, stored);
    current(p)->stored_bytes += stored.len;
    if (!p->path || !stored.len)
        return;
    struct buffer *entry = backlog_add(bench->backlog, p->path, false), spare = *entry;
    if (whole) {
        *entry = *whole;
        *whole = spare;
    } else {
        buffer_add(entry, stored);
    }
}

static void add_packed(struct partition *p, struct workbench *bench, struct buffer *packed, uint64_t plain_bytes)
{
    struct span stored = sink_add(p->sink, buffer_span(packed));
    current(p)->bytes += plain_bytes;
    digest(p, bench, stored, stored.data == packed->data ? packed : NULL);
}

static bool add_rendering(struct partition *p, struct workbench *bench, struct error *err)
{
    if (!pack_rendering(bench, &bench->packed, err))
        return false;
    add_packed(p, bench, &bench->packed, bench->rendering.bytes.len);
    return true;
}

static bool start_file(struct outlet *o, struct partition *p, struct workbench *bench, struct error *err)
{
    const struct outlet_setup *setup = &o->setup;
    struct file_id id = { setup->kind, (unsigned)(p - o->partitions) + 1, (unsigned)p->files.count + 1 };
    struct file_names names;
    if (!form_file_names(setup->form, id, &p->mem, &names, err))
        return false;
    const char *name = arena_printf(&p->mem, "%s%s", names.stored, compression_suffix(setup->compression));
    LIST_ADD(p->files, (struct manifest_file){ .path = name, .member = names.member, .id = id });
    p->path = setup->folder ? path_join(&p->mem, setup->folder, name) : NULL;
    p->digest = digest_start();
    p->totals = totals_new(setup->form);
    p->sink = sink_open(setup->compression, names.member, setup->created);
    start_rendering(bench, p->totals);
    if (p->path)
        backlog_add(bench->backlog, p->path, true);
    return form_header(setup->form, id, &bench->rendering, err) &&
           (!bench->rendering.bytes.len || add_rendering(p, bench, err));
}

static void release_file(struct partition *p)
{
    sink_free(p->sink);
    digest_free(p->digest);
    totals_free(p->totals);
    p->sink = NULL;
    p->digest = NULL;
    p->totals = NULL;
}

static bool end_file(struct outlet *o, struct partition *p, struct workbench *bench, struct error *err)
{
    struct manifest_file *file = current(p);
    start_rendering(bench, p->totals);
    /* A compressed file with nothing in it still needs one frame. */
    if (!form_trailer(o->setup.form, file->id, &bench->rendering, err) ||
        ((bench->rendering.bytes.len || !file->bytes) && !add_rendering(p, bench, err)))
        return false;
    digest(p, bench, sink_finish(p->sink), NULL);
    file->records = totals_records(p->totals);
    file->lines = totals_lines(p->totals);
    file->sha256 = digest_finish(p->digest, &p->mem);
    if (o->setup.total_scale >= 0) {
        char *total = arena_take(&p->mem, NUMBER_ROOM, 1);
        sum_write(totals_sum(p->totals), (unsigned)o->setup.total_scale, total);
        sum_merge(&p->total, totals_sum(p->totals));
        file->total = total;
    }
    release_file(p);
    return true;
}

static bool add_frame(struct outlet *o, struct partition *p, struct workbench *bench, struct frame *f,
                      struct error *err)
{
    if (!p->sink && !start_file(o, p, bench, err))
        return false;
    totals_merge(p->totals, f->totals);
    add_packed(p, bench, &f->packed, f->plain_bytes);
    return true;
}

static void drop_waiting(struct partition *p)
{
    for (size_t i = 0; i < p->waiting.count; i++)
        frame_free(&p->waiting.items[i]);
    p->waiting.count = 0;
}

static bool add_waiting(struct outlet *o, struct partition *p, struct workbench *bench, struct error *err)
{
    for (size_t i = 0; i < p->waiting.count; i++)
        if (!add_frame(o, p, bench, &p->waiting.items[i], err))
            return false;
    drop_waiting(p);
    return true;
}

static bool take_frame(struct outlet *o, struct partition *p, struct workbench *bench, struct frame *f,
                       struct error *err)
{
    if ((f->settles && !add_waiting(o, p, bench, err)) || (f->cuts && !end_file(o, p, bench, err)))
        return false;
    if (!f->waits)
        return add_waiting(o, p, bench, err) && add_frame(o, p, bench, f, err);
    LIST_ADD(p->waiting, *f);
    *f = (struct frame){ .partition = f->partition };
    return true;
}

bool outlet_digest(struct outlet *o, struct workbench *bench, struct frame *frames, size_t count, struct error *err)
{
    struct partition *p = &o->partitions[frames->partition];
    for (size_t i = 0; i < count; i++)
        if (!take_frame(o, p, bench, &frames[i], err))
            return false;
    return true;
}

bool outlet_finish(struct outlet *o, struct workbench *bench, unsigned partition, struct error *err)
{
    struct partition *p = &o->partitions[partition];
    if (!add_waiting(o, p, bench, err) ||
        (!p->files.count && o->setup.kind == FILE_UPSERT && !start_file(o, p, bench, err)))
        return false;
    return !p->sink || end_file(o, p, bench, err);
}

bool outlet_store(struct outlet *o, unsigned partition, struct backlog *backlog, struct error *err)
{
    return backlog_store(backlog, &o->partitions[partition].unchecked_bytes, err);
}

static const char *kept(struct arena *mem, const char *text)
{
    return text ? arena_text(mem, span_of(text)) : NULL;
}

void outlet_list(const struct outlet *o, struct arena *mem, struct file_list *list)
{
    for (const struct partition *p = o->partitions; p < o->partitions + o->setup.partitions; p++) {
        sum_merge(&list->total, &p->total);
        for (size_t i = 0; i < p->files.count; i++) {
            struct manifest_file file = p->files.items[i];
            file.path = kept(mem, file.path);
            file.member = kept(mem, file.member);
            file.total = kept(mem, file.total);
            file.sha256 = kept(mem, file.sha256);
            LIST_ADD(list->files, file);
        }
    }
}

void outlet_free(struct outlet *o)
{
    for (struct partition *p = o->partitions; p < o->partitions + o->setup.partitions; p++) {
        release_file(p);
        drop_waiting(p);

        free(p->waiting.items);
        free(p->files.items);
        arena_free(&p->mem);
    }
    free(o->partitions);
    free(o);
}
