/* New keys in a table that a user brings: the columns key1 to key4. */
#pragma once

#include "gen/state/ledger.h"
#include "keyconv/reverse.h"

#include "formats/batch.h"

extern const char *const key_column_names[MOST_KEY_LEVELS];

/* Reads a new key, which is 0 for a blank cell. Spreadsheets' spellings such as 12.0 are accepted. */
bool key_cell_read(const struct batch *b, const struct cell *cells, uint32_t row, const char *column, uint64_t *number,
                   struct error *err);

/* Finds an entity's rows by their new keys. */
struct key_finder {
    unsigned levels;
    struct keytab *tables[MOST_KEY_LEVELS];
    struct reverse *reverses[MOST_KEY_LEVELS];
};
/* Zero it first, and close it after a failure too. */
bool key_finder_open(struct key_finder *f, struct ledger *ledger, const struct entity_spec *entity, struct error *err);
/* The row's id, or NO_KEY if these numbers were never handed out. */
uint32_t key_finder_id(const struct key_finder *f, const uint64_t keys[MOST_KEY_LEVELS]);
void key_finder_close(struct key_finder *f);
