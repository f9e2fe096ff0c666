/* The join of a lender's spooled bundles with the keys of stashed rows. */
#pragma once

#include "gen/run/bundles.h"

/* What the steps of one join work with. */
struct join_site {
    struct run *run;
    struct manifest_entity *summary; /* takes the time */
    size_t budget;                   /* of each sorter */
};

/* The bundle for each stashed row that has one, to be taken in the order of the rows. */
struct answers;
/* Reads `rows` through, and rewinds it. NULL on failure. */
struct answers *answers_find(const struct join_site *site, const struct loan *loan, const struct mapping *heir,
                             struct stash *rows, struct error *err);
/* Copies the bundles of a batch from stash_cut into it. NULL on failure. */
const struct cell *answers_take(struct answers *a, struct parcel *p, struct error *err);
void answers_free(struct answers *a); /* accepts NULL */
