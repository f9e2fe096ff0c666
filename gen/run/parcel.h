/* A batch on its way through the pipeline, with what each stage adds. What it points to lives in the batch's arena. */
#pragma once

#include "keyconv/keytab.h"
#include "mapping/mapping.h"

/* The look-ups along one key path, by level and then row. */
struct path_lookups {
    struct key_text *texts[MOST_KEY_LEVELS];
    uint32_t *ids[MOST_KEY_LEVELS];
    uint64_t *numbers[MOST_KEY_LEVELS];
};

struct parcel {
    struct batch batch;
    struct mapped mapped;
    uint64_t *fingerprints;
    struct path_lookups *lookups; /* the row's own key, then each key_table or refers column's */
    uint32_t keys_known;          /* in the last level's table, once the rows' keys are numbered */
    /* Decides each row's partition: the id of its key1. NULL where the entity has no key. */
    const uint32_t *turns;
    size_t source_bytes, record_estimate; /* the pipeline works them out unless the feed sets them */
    struct strands *strands; /* set if the rows are a nested family's; `mapped` then has only their operations */

    /* For the feed's own use. */
    double done;        /* how far its reading had got, from 0 to 1; negative if that is unknown */
    uint64_t first_row; /* its position among stashed rows */
    void *notes;
    const struct inheritance *inheritances;
    struct buffer packed, set_aside; /* kept from batch to batch */
};
