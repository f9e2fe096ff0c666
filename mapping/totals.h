/* Business totals: each batch is grouped and summed by itself, on any thread, and the parts are merged in order. */
#pragma once

#include "mapping/pass.h"
#include "mapping/tally.h"

struct total_plan {
    struct place at;
    const struct schema *schema;
    size_t *by, *sum; /* its columns */
    size_t by_count, sum_count;
};

/* Rows and sums by group. */
struct groups {
    struct dictionary keys;
    LIST(uint64_t) rows;
    LIST(struct sum) sums; /* by group, then `sum` column */
};

/* Lives in the batch's arena. */
struct total_part {
    struct groups groups;
    uint32_t *ids; /* by row; NO_ENTRY for one that is left out */
};

/* `schema` must outlive the plan. */
bool total_compile(struct arena *mem, const struct node *n, const struct schema *schema, struct total_plan *plan,
                   struct error *err);
/* Leaves out the rows that are filtered, or rejected so far. */
void total_of_batch(const struct total_plan *plan, const struct pass *pass, struct total_part *part);
/* Takes back the rows that were rejected or cut off since, and adds the rest to zeroed or earlier `groups`. */
void total_merge(const struct total_plan *plan, const struct pass *pass, struct total_part *part,
                 struct groups *groups);
struct business_total total_finish(struct arena *mem, const struct total_plan *plan, const struct groups *groups);
void groups_free(struct groups *groups);
