#include "mapping/table.h"

enum { LOOK_AHEAD = 16, RECENT_ROWS = 256, ROWS_IN_CACHE = 1 << 14 };

uint32_t day_of(const char *canonical)
{
    uint32_t day = 0;
    for (size_t i = 0; i < DATE_LEN; i++)
        if (i != 4 && i != 7)
            day = day * 10 + (uint32_t)(canonical[i] - '0');
    return day;
}

void table_add_value(struct lookup_table *t, struct span value)
{
    buffer_add(&t->text, value);
    LIST_ADD(t->ends, t->text.len * 2 + (value.data != NULL));
}

static int compare_periods(const void *first, const void *second)
{
    const struct period *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

const struct period *table_order_periods(struct lookup_table *t, bool open_ended)
{
    struct period *periods = t->periods.items;
    if (t->periods.count)
        qsort(periods, t->periods.count, sizeof *periods, compare_periods);
    t->period_starts = memory_zeroed((size_t)dictionary_count(&t->keys) + 1, sizeof *t->period_starts);
    for (size_t i = 0; i < t->periods.count; i++) {
        t->period_starts[periods[i].key + 1] = i + 1;
        if (!i || periods[i - 1].key != periods[i].key)
            continue;
        if (open_ended)
            periods[i - 1].end = periods[i].first;
        if (periods[i - 1].end > periods[i].first || periods[i - 1].first == periods[i].first)
            return &periods[i];
    }
    return NULL;
}

void table_free(struct lookup_table *t)
{
    dictionary_free(&t->keys);
    buffer_free(&t->text);
    free(t->ends.items);
    free(t->periods.items);
    free(t->period_starts);
}

uint32_t *table_hashes(struct batch *b, const struct cell *keys)
{
    uint32_t *hashes = arena_take(&b->mem, b->rows, sizeof *hashes);
    for (uint32_t row = 0; row < b->rows; row++)
        hashes[row] = dictionary_hash(batch_span(b, keys[row]));
    return hashes;
}

uint32_t *table_find(const struct lookup_table *t, struct batch *b, const struct cell *keys)
{
    uint32_t *ids = table_hashes(b, keys); /* each id takes the place of its hash */
    for (uint32_t row = 0; row < b->rows; row++) {
        if (dictionary_count(&t->keys) > ROWS_IN_CACHE)
            dictionary_fetch_ahead(&t->keys, ids + row, b->rows - row);
        ids[row] = keys[row].len ? dictionary_find_hashed(&t->keys, batch_span(b, keys[row]), ids[row]) : NO_ENTRY;
    }
    return ids;
}

uint32_t table_row_on(const struct lookup_table *t, uint32_t key, uint32_t day)
{
    const struct period *p = t->periods.items + t->period_starts[key];
    for (size_t count = t->period_starts[key + 1] - t->period_starts[key]; count > 1; count -= count / 2)
        p += p[count / 2].first <= day ? count / 2 : 0;
    return p->first <= day && day < p->end ? p->row : NO_ENTRY;
}

struct span table_value(const struct lookup_table *t, size_t index)
{
    uint64_t start = index ? t->ends.items[index - 1] / 2 : 0, end = t->ends.items[index];
    return (struct span){ end & 1 ? t->text.data + start : NULL, end / 2 - start };
}

static struct cell fetch_value(const struct lookup_table *t, size_t index, struct batch *b)
{
    struct span value = table_value(t, index);
    return value.data ? batch_add(b, value) : NULL_CELL;
}

/* Where the value before this one ends, or else the first. */
static inline const uint64_t *end_before(const struct lookup_table *t, size_t column, uint32_t row)
{
    return t->ends.items + (row == NO_ENTRY ? 0 : MAX(row * t->schema.count + column, 1) - 1);
}

struct cell *table_fetch(const struct lookup_table *t, size_t column, const uint32_t *rows, struct batch *b)
{
    /* Rows share the copy of a value that was fetched lately. */
    struct {
        uint32_t row;
        struct cell cell;
    } recent[RECENT_ROWS];
    for (size_t i = 0; i < RECENT_ROWS; i++) {
        recent[i].row = NO_ENTRY;
        recent[i].cell = NULL_CELL;
    }
    struct cell *out = batch_cells(b, b->rows);
    for (uint32_t row = 0; row < b->rows; row++) {
        if (t->ends.count > ROWS_IN_CACHE && row + 2 * LOOK_AHEAD < b->rows) {
            __builtin_prefetch(end_before(t, column, rows[row + 2 * LOOK_AHEAD]));
            __builtin_prefetch(t->text.data + *end_before(t, column, rows[row + LOOK_AHEAD]) / 2);
        }
        uint32_t wanted = rows[row], slot = wanted % RECENT_ROWS;
        if (recent[slot].row != wanted) {
            recent[slot].row = wanted;
            recent[slot].cell = wanted == NO_ENTRY ? NULL_CELL : fetch_value(t, wanted * t->schema.count + column, b);
        }
        out[row] = recent[slot].cell;
    }
    return out;
}
