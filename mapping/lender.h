/* A parent whose columns its descendants use. Each of its rows lends one bundle: those columns' values, as one text. */
#pragma once

#include "mapping/mapping.h"

struct lender {
    const struct entity_spec *parent;
    const struct source_request *request; /* what it needs of the parent's source */
    const struct mapping *mapping;        /* of the parent's key and the lent columns */
};

/* Where a batch finds the bundles of one lender. */
struct inheritance {
    const struct cell *bundles; /* by row, NULL where the parent has no such row */
    /* Or else a table, from which `fetch` copies them into the batch. */
    const void *table;
    const struct cell *(*fetch)(const void *table, struct batch *b, const struct cell *keys);
};

/* Maps a split batch of the parent's rows to their keys and bundles. A row with a NULL key lends nothing. */
bool lender_bundle(const struct lender *l, const struct inheritance *inherited, struct batch *b, struct cell **keys,
                   struct cell **bundles, struct error *err);
/* For a split batch of a descendant, whose mapping is `heir`: each row's parent's key. It may reject rows. */
struct cell *lender_keys_wanted(const struct lender *l, const struct mapping *heir, struct batch *b);

/* A batch's share of what a lender has. */
struct inherited {
    struct cell **columns; /* as the lender's mapping lists them */
    uint8_t *lacking;      /* 1 for a row that gets nothing */
};

/* Rejects the rows whose parent is missing or has a bad value. It is done once for each batch and lender. */
const struct inherited *lender_unbundle(const struct lender *l, size_t index, struct pass *pass);
