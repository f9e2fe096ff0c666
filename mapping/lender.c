/* A bundle is a byte that says whether its row is rejected, and then its values, packed. */
#include "mapping/lender.h"

#include "formats/packed.h"
#include "mapping/compiled.h"

static const struct flaw no_parent = { "has no row to take columns from in its parent's source",
                                       "add the parent's row to its source, or remove this one" };
static const struct flaw rejected_parent = { "takes columns from a parent whose values are rejected",
                                             "mend the parent's row" };

static struct cell bundle_row(struct batch *b, struct cell *const *values, size_t columns, uint32_t row)
{
    size_t most = 1 + columns * PACKED_OVERHEAD;
    for (size_t i = 0; i < columns; i++)
        most += values[i][row].len;
    char *start = buffer_room(&b->text, most), *next = start;
    *next++ = (char)(b->flags[row] & ROW_REJECTED);
    for (size_t i = 0; i < columns; i++)
        next = pack_cell(next, b->text.data, values[i][row]);
    return batch_commit(b, (size_t)(next - start));
}

bool lender_bundle(const struct lender *l, const struct inheritance *inherited, struct batch *b, struct cell **keys,
                   struct cell **bundles, struct error *err)
{
    struct mapped mapped;
    mapping_apply_heir(l->mapping, inherited, b, &mapped);
    *keys = legacy_whole(b, mapped.rows.legacy, l->parent->key.levels);
    *bundles = batch_cells(b, b->rows);
    batch_add(b, (struct span){ (char[SHORT_COPY]){ 0 }, SHORT_COPY }); /* so that no copy overlaps its source */
    for (uint32_t row = 0; row < b->rows; row++)
        (*bundles)[row] = bundle_row(b, mapped.rows.values, l->mapping->schema.count, row);
    return pass_ok(mapped.pass, err);
}

struct cell *lender_keys_wanted(const struct lender *l, const struct mapping *heir, struct batch *b)
{
    struct cell *legacy[MOST_KEY_LEVELS];
    mapping_keys(heir, b, legacy);
    return legacy_whole(b, legacy, l->parent->key.levels);
}

static void unbundle_row(const struct batch *b, struct cell bundle, struct cell **columns, size_t count, uint32_t row)
{
    uint32_t at = bundle.at + 1;
    for (size_t i = 0; i < count; i++)
        columns[i][row] = unpack_cell(b->text.data, &at);
}

const struct inherited *lender_unbundle(const struct lender *l, size_t index, struct pass *pass)
{
    struct inherited *got = &pass->inherited[index];
    if (got->columns)
        return got;
    struct batch *b = pass->batch;
    const struct inheritance *from = &pass->inheritances[index];
    const struct cell *keys = legacy_whole(b, pass->legacy, l->parent->key.levels);
    const struct cell *bundles = from->table ? from->fetch(from->table, b, keys) : from->bundles;
    size_t count = l->mapping->schema.count;
    *got = (struct inherited){ ARENA_NEW(&b->mem, struct cell *, count), ARENA_NEW(&b->mem, uint8_t, b->rows) };
    for (size_t i = 0; i < count; i++)
        got->columns[i] = ARENA_NEW(&b->mem, struct cell, b->rows);
    for (uint32_t row = 0; row < b->rows; row++) {
        bool missing = cell_is_null(bundles[row]);
        got->lacking[row] = cell_is_null(keys[row]) || missing || b->text.data[bundles[row].at];
        if (!got->lacking[row])
            unbundle_row(b, bundles[row], got->columns, count, row);
        else if (!cell_is_null(keys[row]))
            batch_reject(b, row, NULL, (struct span){ 0 }, missing ? &no_parent : &rejected_parent, "%s %s",
                         l->parent->name, legacy_shown(&b->mem, batch_span(b, keys[row])));
    }
    return got;
}
