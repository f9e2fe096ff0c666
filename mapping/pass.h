/* One batch on its way through an entity's rules, and what they note for the tally. All of it lives in the batch's
 * arena. */
#pragma once

#include "base/bits.h"
#include "formats/batch.h"
#include "mapping/dictionary.h"
#include "mapping/pattern.h"

/* By row, since a trial counts only the first rows of its last batch. */
struct rule_note {
    struct bits changed;
    struct dictionary unknown;
    uint32_t *unknown_ids; /* NO_ENTRY for a known code; NULL if all are known */
};

/* A search of a table, which the next column often wants again. */
struct search {
    const struct lookup_table *table;
    const struct cell *keys;
    const uint32_t *ids;
};

struct pass {
    struct batch *batch;
    uint32_t rows;
    uint8_t *idle;                          /* 1 for a row that is filtered out, or that the source could not split */
    struct cell *const *legacy;             /* the rows' own keys, by level */
    struct cell **values;                   /* of the columns mapped so far */
    const struct inheritance *inheritances; /* by the mapping's lenders */
    struct inherited *inherited;            /* likewise, once they are needed */
    struct search last_search;

    struct rule_note *notes; /* by rule */
    struct total_part *totals;
    const struct pattern *runaway; /* the first that hit its limits, which fails the run */
    uint32_t runaway_row;
};

struct pass *pass_new(struct batch *b, size_t rules);
void pass_note_runaway(struct pass *pass, const struct pattern *pattern, uint32_t row);
/* False if a pattern ran away. */
bool pass_ok(const struct pass *pass, struct error *err);
