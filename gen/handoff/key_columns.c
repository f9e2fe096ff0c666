#include "gen/handoff/key_columns.h"

#include "formats/value/number.h"

const char *const key_column_names[MOST_KEY_LEVELS] = { "key1", "key2", "key3", "key4" };

static const struct flaw not_a_key = { "is not a new key",
                                       "give the whole number that loadsmith wrote, of up to 18 digits" };

bool key_cell_read(const struct batch *b, const struct cell *cells, uint32_t row, const char *column, uint64_t *number,
                   struct error *err)
{
    struct span text = span_trim(batch_span(b, cells[row]));
    char digits[NUMBER_ROOM];
    size_t len = 0;
    bool read = span_to_number(text, number) || !text.len ||
                (!number_read(text, PLAIN_NOTATION, TYPE_INTEGER, 0, digits, &len) &&
                 span_to_number((struct span){ digits, len }, number));
    return (read && *number <= HIGHEST_KEY) ||
           batch_reject_error(b, &(struct reject){ row, column, text, &not_a_key, NULL }, NULL, err);
}

bool key_finder_open(struct key_finder *f, struct ledger *ledger, const struct entity_spec *entity, struct error *err)
{
    f->levels = entity->key.levels;
    if (!f->levels)
        return error_usage(err, entity->node->at, "give it a `key`, and write it again with `loadsmith run JOB`",
                           "%s has no key to tell its rows apart", entity->name);
    if (!ledger_tables(ledger, entity->key.steps[f->levels - 1].table, f->tables, err))
        return false;
    for (unsigned level = 0; level < f->levels; level++)
        f->reverses[level] = reverse_build(f->tables[level]);
    return true;
}

uint32_t key_finder_id(const struct key_finder *f, const uint64_t keys[MOST_KEY_LEVELS])
{
    uint32_t id = 0;
    for (unsigned level = 0; level < f->levels; level++)
        id = reverse_find(f->reverses[level], id, keys[level]);
    return id;
}

void key_finder_close(struct key_finder *f)
{
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        reverse_free(f->reverses[level]);
}
