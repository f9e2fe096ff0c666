#include "mapping/fingerprint.h"

#include "formats/packed.h"

#include <endian.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct fingerprinter {
    uint64_t seed;               /* from the names and types */
    size_t *values, value_count; /* columns, in the order of their names */
    size_t *numbers, number_count;
};

static int by_name(const void *a, const void *b, void *columns)
{
    const struct column *c = columns;
    return strcmp(c[*(const size_t *)a].name, c[*(const size_t *)b].name);
}

const struct fingerprinter *fingerprinter_new(struct arena *mem, const struct schema *schema)
{
    size_t *order = ARENA_NEW(mem, size_t, schema->count);
    for (size_t i = 0; i < schema->count; i++)
        order[i] = i;
    qsort_r(order, schema->count, sizeof *order, by_name, schema->columns);

    struct fingerprinter *f = ARENA_NEW(mem, struct fingerprinter, 1);
    f->values = ARENA_NEW(mem, size_t, schema->count);
    f->numbers = ARENA_NEW(mem, size_t, schema->count);
    struct buffer heading = { 0 };
    for (size_t i = 0; i < schema->count; i++) {
        const struct column *c = &schema->columns[order[i]];
        buffer_printf(&heading, "%zu:%s:%s:%u;", strlen(c->name), c->name, type_names[c->type], c->key_level);
        if (!c->keyed)
            f->values[f->value_count++] = order[i];
        else if (!c->key_level)
            f->numbers[f->number_count++] = order[i];
    }
    f->seed = XXH3_64bits(buffer_text(&heading), heading.len);
    buffer_free(&heading);
    return f;
}

static size_t longest_row(struct cell *const *columns, size_t count, uint32_t rows)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0; /* at least the longest, and less than twice that */
        for (uint32_t row = 0; row < rows; row++)
            bits |= columns[i][row].len;
        total += PACKED_OVERHEAD + bits;
    }
    return total;
}

/* Each value follows its length, so that values cannot run together. */
uint64_t *fingerprint_values(const struct fingerprinter *f, const struct rows *rows)
{
    struct batch *b = rows->batch;
    size_t count = f->value_count;
    struct cell **columns = ARENA_NEW(&b->mem, struct cell *, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = rows->values[f->values[i]];
    uint64_t *hashes = arena_take(&b->mem, b->rows, sizeof *hashes);
    char *joined = arena_take(&b->mem, longest_row(columns, count, b->rows) + SHORT_COPY, 1);
    const char *text = b->text.data;
    for (uint32_t row = 0; row < b->rows; row++) {
        char *out = joined;
        for (size_t i = 0; i < count; i++)
            out = pack_cell(out, text, columns[i][row]);
        hashes[row] = XXH3_64bits(joined, (size_t)(out - joined)) ^ f->seed;
    }
    return hashes;
}

void fingerprint_numbers(const struct fingerprinter *f, const struct rows *rows, uint64_t *hashes)
{
    for (size_t i = 0; i < f->number_count; i++) {
        const uint64_t *numbers = rows->numbers[f->numbers[i]];
        for (uint32_t row = 0; row < rows->batch->rows; row++) {
            uint64_t pair[2] = { htole64(hashes[row]), htole64(numbers[row]) };
            hashes[row] = XXH3_64bits(pair, sizeof pair);
        }
    }
}
