/* The feed of a family's sorted rows. */
#include "base/machine.h"
#include "gen/run/family.h"
#include "gen/run/family_record.h"
#include "gen/run/interleave.h"

enum { FEW_RECORDS = 24 };

struct merge {
    struct run *run;
    struct family *family;
    struct bucket_range range;
    double started;
    uint64_t records, bytes, all_bytes;
};

static enum pull next_buckets(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    (void)err;
    struct merge *m = self;
    m->range = sorter_next(m->family->sorter, m->range, bytes);
    if (!m->range.bytes)
        return PULL_END;
    batch_reset(&p->batch);
    p->notes = memcpy(ARENA_NEW(&p->batch.mem, struct bucket_range, 1), &m->range, sizeof m->range);
    p->source_bytes = m->range.bytes;
    m->bytes += m->range.bytes;
    p->done = (double)m->bytes / (double)m->all_bytes;
    return PULL_ROWS;
}

static unsigned levels_of(const struct family *f, unsigned member)
{
    return f->members.items[member].task->spec->key.levels;
}

/* Depth first: by the keys of the nearest entity that both lie under, then a parent before its children, and those in
 * the order of their entities. */
static int compare_records(const struct family *f, const struct family_record *a, const struct family_record *b)
{
    unsigned x = a->member, y = b->member;
    int by_entity = 0;
    while (x != y) {
        unsigned x_depth = f->members.items[x].depth, y_depth = f->members.items[y].depth;
        by_entity = x_depth == y_depth ? (x > y) - (x < y) : (x_depth > y_depth) - (x_depth < y_depth);
        x = x_depth >= y_depth ? f->members.items[x].parent : x;
        y = y_depth >= x_depth ? f->members.items[y].parent : y;
    }
    for (unsigned level = 0, levels = levels_of(f, x); level < levels; level++)
        if (a->numbers[level] != b->numbers[level])
            return a->numbers[level] < b->numbers[level] ? -1 : 1;
    return by_entity;
}

static int compare_pointers(const void *a, const void *b, void *family)
{
    return compare_records(family, *(const struct family_record *const *)a, *(const struct family_record *const *)b);
}

static void sort_one_key(const struct family *f, const struct family_record **records, size_t count)
{
    if (count > FEW_RECORDS) {
        qsort_r(records, count, sizeof(const struct family_record *), compare_pointers, (void *)f);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const struct family_record *record = records[i];
        size_t at = i;
        for (; at && compare_records(f, records[at - 1], record) > 0; at--)
            records[at] = records[at - 1];
        records[at] = record;
    }
}

/* The records of the families that are to be written, in order. Sets the batch's rows to their count. */
static const struct family_record **sort_records(const struct family *f, struct batch *b, struct bucket_range range)
{
    size_t first = range.first << FAMILY_BUCKET_BITS, groups = (range.end - range.first) << FAMILY_BUCKET_BITS;
    uint32_t *ends = ARENA_NEW(&b->mem, uint32_t, groups + 2);
    const char *start = b->text.data + BATCH_TEXT_START, *end = b->text.data + b->text.len;
    for (const struct family_record *r = (const void *)start; (const char *)r < end;
         r = (const void *)((const char *)r + r->head.size))
        ends[r->head.group - first + 2] += bits_has(f->changed, r->root);
    for (size_t group = 0; group < groups; group++)
        ends[group + 2] += ends[group + 1];
    b->rows = ends[groups + 1];
    const struct family_record **records = ARENA_NEW(&b->mem, const struct family_record *, b->rows);
    for (const struct family_record *r = (const void *)start; (const char *)r < end;
         r = (const void *)((const char *)r + r->head.size))
        if (bits_has(f->changed, r->root))
            records[ends[r->head.group - first + 1]++] = r;
    for (size_t group = 0; group < groups; group++)
        sort_one_key(f, records + ends[group], ends[group + 1] - ends[group]);
    return records;
}

static uint64_t *new_numbers(struct batch *b, size_t count)
{
    return arena_take(&b->mem, count, sizeof(uint64_t));
}

/* The arrays that a member's records are unpacked into, in the order of their fields. */
struct unpacking {
    uint64_t **numbers;
    struct cell **cells;
    size_t number_count, cell_count;
    uint32_t rows;
};

static void shape_rows(const struct task *task, struct batch *b, struct strand *s, struct unpacking *u)
{
    const struct schema *schema = &task->summary->schema;
    struct rows *rows = &s->rows;
    *rows = (struct rows){ .batch = b,
                           .values = ARENA_NEW(&b->mem, struct cell *, schema->count),
                           .numbers = ARENA_NEW(&b->mem, uint64_t *, schema->count),
                           .positions = new_numbers(b, s->count),
                           .parent_positions = new_numbers(b, s->count),
                           .operations = arena_take(&b->mem, s->count, 1) };
    s->form = task->form;
    u->numbers = ARENA_NEW(&b->mem, uint64_t *, schema->count + MOST_KEY_LEVELS);
    u->cells = ARENA_NEW(&b->mem, struct cell *, schema->count + MOST_KEY_LEVELS);
    for (unsigned level = 0; level < task->spec->key.levels; level++) {
        u->numbers[u->number_count++] = rows->keys[level] = new_numbers(b, s->count);
        if (form_writes_legacy(task->form))
            u->cells[u->cell_count++] = rows->legacy[level] = batch_cells(b, s->count);
    }
    for (size_t i = 0; i < schema->count; i++) {
        if (!schema->columns[i].keyed)
            u->cells[u->cell_count++] = rows->values[i] = batch_cells(b, s->count);
        else if (!schema->columns[i].key_level)
            u->numbers[u->number_count++] = rows->numbers[i] = new_numbers(b, s->count);
        else
            rows->numbers[i] = rows->keys[schema->columns[i].key_level - 1];
    }
}

static void unpack_fields(const struct family_record *r, const char *text, const struct unpacking *u, uint32_t row)
{
    for (size_t i = 0; i < u->number_count; i++)
        u->numbers[i][row] = r->numbers[i];
    uint32_t at = (uint32_t)((const char *)(r->numbers + u->number_count) - text);
    for (size_t i = 0; i < u->cell_count; i++)
        u->cells[i][row] = unpack_cell(text, &at);
}

static void unpack_records(const struct family *f, const struct family_record **records, struct parcel *p,
                           struct strands *s)
{
    struct batch *b = &p->batch;
    struct unpacking *unpackings = ARENA_NEW(&b->mem, struct unpacking, s->count);
    uint32_t *turns = arena_take(&b->mem, b->rows, sizeof *turns);
    uint64_t *latest = new_numbers(b, s->count), position = 0; /* each member's, in the family at hand */
    for (uint32_t i = 0; i < b->rows; i++)
        s->items[s->owners[i] = records[i]->member].count++;
    for (size_t i = 0; i < s->count; i++)
        shape_rows(f->members.items[i].task, b, &s->items[i], &unpackings[i]);
    for (uint32_t i = 0; i < b->rows; i++) {
        const struct family_record *r = records[i];
        struct strand *strand = &s->items[r->member];
        uint32_t row = s->rows[i] = unpackings[r->member].rows++;
        unpack_fields(r, b->text.data, &unpackings[r->member], row);
        position = r->member ? position + 1 : 1;
        strand->rows.positions[row] = latest[r->member] = position;
        strand->rows.parent_positions[row] = r->member ? latest[f->members.items[r->member].parent] : 0;
        strand->rows.operations[row] = r->operation == OP_NONE ? OP_UPDATE : r->operation;
        strand->resent += r->operation == OP_NONE;
        turns[i] = r->head.group;
    }
    p->turns = turns;
}

static bool merge_buckets(void *self, struct parcel *p, struct error *err)
{
    const struct family *f = ((const struct merge *)self)->family;
    struct batch *b = &p->batch;
    struct bucket_range range = *(const struct bucket_range *)p->notes;
    if (range.bytes > INT32_MAX)
        return error_data(err, f->members.items[0].task->spec->node->at,
                          "leave `nest` out for the entity with the most rows",
                          "%d neighbouring families take over 2 GB", 1 << FAMILY_BUCKET_BITS);
    if (!sorter_read(f->sorter, range, &b->text, err))
        return false;
    const struct family_record **records = sort_records(f, b, range);
    uint32_t count = b->rows;
    batch_shape(b, 0, count);
    struct strands *s = p->strands = ARENA_NEW(&b->mem, struct strands, 1);
    *s = (struct strands){ ARENA_NEW(&b->mem, struct strand, f->members.count), f->members.count,
                           arena_take(&b->mem, count, 1), arena_take(&b->mem, count, sizeof(uint32_t)) };
    unpack_records(f, records, p, s);
    p->mapped.rows = (struct rows){ .batch = b, .operations = memset(arena_take(&b->mem, count, 1), OP_INSERT, count) };
    /* The members share the batch's text. Their rows were prepared once before, so none is rejected now. */
    size_t bytes = 0;
    for (struct strand *strand = s->items; strand < s->items + s->count; strand++) {
        b->rows = strand->count;
        if (strand->count) {
            form_prepare(strand->form, FILE_UPSERT, &strand->rows);
            bytes += strand->count * form_record_estimate(strand->form, &strand->rows);
        }
    }
    b->rows = count;
    p->record_estimate = bytes / MAX(count, 1) + 1;
    return true;
}

static bool count_records(void *self, struct parcel *p, struct error *err)
{
    (void)err;
    struct merge *m = self;
    m->records += p->batch.rows;
    run_report_progress(m->run, m->family->members.items[0].task->spec->name, m->records, m->started, p->done);
    for (size_t i = 0; i < p->strands->count; i++) {
        const struct strand *strand = &p->strands->items[i];
        struct member *member = &m->family->members.items[i];
        int total = i ? mapping_total(member->task->mapping) : -1; /* the root's is in its files' totals */
        member->task->summary->updated += strand->resent;
        member->task->summary->unchanged -= strand->resent;
        for (uint32_t row = 0; total >= 0 && row < strand->count; row++)
            sum_add(&member->task->written.total, batch_span(&p->batch, strand->rows.values[total][row]));
    }
    return true;
}

bool family_write(struct run *run, struct task *root, struct error *err)
{
    struct family *f = root->family;
    struct merge m = { .run = run, .family = f, .started = clock_seconds() };
    if (!sorter_seal(f->sorter, err))
        return false;
    m.all_bytes = sorter_next(f->sorter, m.range, SIZE_MAX).bytes;
    bool ok =
        task_write(run, root, FILE_UPSERT,
                   &(struct feed){ .self = &m, .read = next_buckets, .map = merge_buckets, .key = count_records }, err);
    sorter_close(f->sorter);
    f->sorter = NULL;
    root->summary->seconds += clock_seconds() - m.started;
    return ok;
}
