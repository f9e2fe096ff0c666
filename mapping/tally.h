/* What an entity's rules did over a whole run, and its business totals. */
#pragma once

#include "mapping/mapping.h"

enum { MOST_GROUPS = 10000 };

struct unknown_code {
    const char *code; /* with a slash between the parts of a compound one */
    uint64_t rows;
};

/* One cleansing rule of one column or key level, over the rows that `where` takes, rejected ones too. */
struct rule_count {
    const char *column;
    const char *rule; /* "upper", "lookup branches.region" */
    uint64_t changed;
    uint64_t unknown_rows, unknown_codes; /* of a code table or look-up */
    /* Those codes, the commonest first. They are rows' values, so no manifest or report holds them: this is NULL in a
     * manifest that was read back. */
    struct unknown_code *codes;
};

struct group_total {
    const char **values; /* by `by` column: canonical, or NULL for NULL */
    size_t value_count;
    uint64_t rows;
    const char **sums; /* by `sum` column: canonical and exact */
    size_t sum_count;
};

/* Over the rows that are neither rejected nor filtered. */
struct business_total {
    const char **by, **sum; /* names of columns */
    size_t by_count, sum_count;
    struct group_total *groups; /* by ascending values, NULL first */
    size_t group_count;
    struct group_total all; /* has no values */
};

/* The part of an entity's manifest that comes from here. */
struct tally_results {
    struct rule_count *rules;
    size_t rule_count;
    struct business_total *totals;
    size_t total_count;
};

struct tally;

struct tally *tally_new(const struct mapping *m);
/* In source order, once every reject of the batch is known. The batch has rows, but may have fewer than were mapped. */
void tally_add(struct tally *t, const struct mapped *mapped);
/* False once a pattern has run away on an added batch, or a total has passed MOST_GROUPS. The run must then fail. */
bool tally_ok(const struct tally *t, struct error *err);
/* The results live in `mem`. */
void tally_finish(struct tally *t, struct arena *mem, struct tally_results *out);
void tally_free(struct tally *t); /* accepts NULL */

/* If there are unknown codes, lists them all as CSV in UNKNOWN_CODES_FOLDER/ENTITY.csv under `folder`. */
#define UNKNOWN_CODES_FOLDER "codes"
bool tally_write_codes(const struct tally_results *results, const char *folder, const char *entity, struct error *err);
