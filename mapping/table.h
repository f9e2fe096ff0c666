/* Rows held in memory by key: a code table or a reference source. Zero a
 * table to start. Once it is filled, any number of threads may search it. */
#pragma once

#include "mapping/dictionary.h"
#include "mapping/reading.h"

/* When a row is valid, in days as day_of has them: from `first` to before `end`. */
struct period {
    uint32_t key, row;
    uint32_t first, end;
};
enum { END_OF_DAYS = 100000000 };

struct lookup_table {
    const char *name;
    unsigned key_parts;
    struct schema schema;
    struct notation *notations; /* by column */
    bool dated;

    struct dictionary keys; /* without periods, a key's id is its row */
    LIST(uint64_t) ends;    /* by row, then column: twice the value's end in `text`, plus one unless it is NULL */
    struct buffer text;
    LIST(struct period) periods; /* by key, then first day */
    size_t *period_starts;       /* by key, and one more */
};

/* Orders canonical dates and the dates of timestamps. One more than a day lies after it, and not after the next. */
uint32_t day_of(const char *canonical);

/* Adds the next column's value; NULL `data` for NULL. */
void table_add_value(struct lookup_table *t, struct span value);
/* Sorts the periods; with `open_ended`, each then ends where its key's next one starts. Returns NULL, or a period that
 * overlaps the one before it. */
const struct period *table_order_periods(struct lookup_table *t, bool open_ended);
void table_free(struct lookup_table *t);

/* Of a column of keys, all at once, so that the cache misses of their searches can overlap. */
uint32_t *table_hashes(struct batch *b, const struct cell *keys);

/* Values are numbered by row, then column. NULL `data` for NULL. */
struct span table_value(const struct lookup_table *t, size_t index);
/* The id of each row's key, or NO_ENTRY, in the batch's arena. */
uint32_t *table_find(const struct lookup_table *t, struct batch *b, const struct cell *keys);
/* The key's row that is valid on the day, or NO_ENTRY. */
uint32_t table_row_on(const struct lookup_table *t, uint32_t key, uint32_t day);
/* Copies one column of these rows into the batch. NO_ENTRY gives NULL. */
struct cell *table_fetch(const struct lookup_table *t, size_t column, const uint32_t *rows, struct batch *b);
