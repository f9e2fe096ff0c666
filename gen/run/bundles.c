#include "gen/run/bundles.h"

#include "mapping/dictionary.h"

enum { AHEAD = 16 }; /* look-ups whose memory is being fetched */

void keyed_add(struct buffer *out, struct span key, struct span rest)
{
    char *start = buffer_room(out, sizeof(struct sorted_head) + PACKED_OVERHEAD + key.len + rest.len);
    char *end = copy_with_slack(pack_length(start + sizeof(struct sorted_head), (uint32_t)key.len), key.data, key.len);
    size_t size = (size_t)(copy_with_slack(end, rest.data, rest.len) - start);
    *(struct sorted_head *)start = (struct sorted_head){ (uint32_t)size, dictionary_hash(key) };
    out->len += size;
}

bool bundles_add(struct loan *loan, const struct batch *b, const struct cell *keys, const struct cell *bundles,
                 struct error *err)
{
    struct buffer *out = sorter_buffer(loan->bundles, 0);
    size_t before = out->len;
    for (uint32_t row = 0; row < b->rows; row++)
        if (!cell_is_null(keys[row]))
            keyed_add(out, batch_span(b, keys[row]), batch_span(b, bundles[row]));
    loan->rows += b->rows;
    loan->bytes += out->len - before;
    return sorter_added(loan->bundles, 0, err);
}

/* Leaves one or two records a slot. */
static unsigned slot_shift(const struct loan *loan)
{
    unsigned shift = HASH_BUCKET_SHIFT;
    while (shift && loan->rows >> (32 - shift) > 1)
        shift--;
    return shift;
}

uint64_t bundles_table_bytes(const struct loan *loan)
{
    return loan->bytes + ((uint64_t)sizeof(uint32_t) << (32 - slot_shift(loan)));
}

static size_t slot_of_bucket(const struct bundle_table *t, size_t bucket)
{
    return bucket << (HASH_BUCKET_SHIFT - t->shift);
}

void bundles_shape(struct bundle_table *t, const struct loan *loan, struct bucket_range whole)
{
    if (whole.bytes > UINT32_MAX)
        memory_exhausted();
    t->shift = slot_shift(loan);
    t->first_slot = slot_of_bucket(t, whole.first);
    region_reserve(&t->records, whole.bytes + BUFFER_SLACK);
    region_reserve(&t->starts, (slot_of_bucket(t, whole.end) - t->first_slot + 1) * sizeof(uint32_t));
}

static uint32_t *start_of(const struct bundle_table *t, size_t slot)
{
    return (uint32_t *)t->starts.data + (slot - t->first_slot);
}

enum pull bundles_next_part(const struct loan *loan, struct bundle_part *part, size_t part_bytes, size_t batch_bytes,
                            struct parcel *p)
{
    p->source_bytes = batch_bytes; /* a part is a whole batch of work */
    part->bytes_before += part->range.bytes;
    part->range = sorter_next(loan->bundles, part->range, part_bytes);
    batch_reset(&p->batch);
    p->notes = memcpy(ARENA_NEW(&p->batch.mem, struct bundle_part, 1), part, sizeof *part);
    return part->range.bytes ? PULL_ROWS : PULL_END;
}

bool bundles_fill(struct bundle_table *t, const struct loan *loan, struct bundle_part part, struct buffer *scratch,
                  struct error *err)
{
    size_t first = slot_of_bucket(t, part.range.first);
    scratch->len = 0;
    if (!sorter_read(loan->bundles, part.range, scratch, err))
        return false;
    struct arrangement order = { t->shift, first, slot_of_bucket(t, part.range.end) - first, start_of(t, first) + 1 };
    sorter_arrange(buffer_span(scratch), order, t->records.data, (uint32_t)part.bytes_before);
    return true;
}

struct span bundles_find(const struct bundle_table *t, struct span key, uint32_t hash)
{
    const uint32_t *start = start_of(t, hash >> t->shift);
    for (uint32_t at = start[0]; at < start[1];) {
        const struct sorted_head *head = head_at(t->records.data, at);
        if (head->group == hash && span_equal(keyed_parts(head).key, key))
            return keyed_parts(head).rest;
        at += head->size;
    }
    return (struct span){ 0 };
}

const struct cell *bundles_fetch(const void *table, struct batch *b, const struct cell *keys)
{
    const struct bundle_table *t = table;
    uint32_t *hashes = arena_take(&b->mem, b->rows, sizeof *hashes);
    struct cell *bundles = batch_cells(b, b->rows);
    for (uint32_t next = 0; next < b->rows + 2 * AHEAD; next++) {
        uint32_t nearer = next - AHEAD, row = next - 2 * AHEAD; /* they wrap at first */
        if (next < b->rows) {
            hashes[next] = dictionary_hash(batch_span(b, keys[next]));
            __builtin_prefetch(start_of(t, hashes[next] >> t->shift));
        }
        if (nearer < b->rows) {
            const uint32_t *start = start_of(t, hashes[nearer] >> t->shift);
            __builtin_prefetch((const char *)t->records.data + start[0]);
            __builtin_prefetch((const char *)t->records.data + (start[0] + (size_t)start[1]) / 2);
            __builtin_prefetch((const char *)t->records.data + start[1]);
        }
        if (row < b->rows)
            bundles[row] = bundle_cell(b, bundles_find(t, batch_span(b, keys[row]), hashes[row]));
    }
    return bundles;
}

void bundles_free(struct bundle_table *t)
{
    region_free(&t->records);
    region_free(&t->starts);
}
