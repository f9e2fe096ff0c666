/* A batch's rows as an entity has them: what mapping and key conversion produce, and a layout renders. All arrays
 * are by row and live in the batch's arena; all cells lie in its text. */
#pragma once

#include "formats/batch.h"
#include "formats/schema.h"

enum operation { OP_INSERT, OP_UPDATE, OP_DELETE, OP_NONE /* not written */ };

/* Stands between the parts of a compound legacy key. UTF-8 never holds it, so parts cannot run together. */
#define KEY_PART_SEPARATOR '\xff'

struct rows {
    struct batch *batch;

    /* From mapping. */
    struct cell **values;                 /* by entity column: canonical. NULL for a keyed column */
    struct cell *legacy[MOST_KEY_LEVELS]; /* by key level */

    /* From form_prepare: the layout's own. */
    struct cell **prepared;

    /* From key conversion. */
    uint64_t *keys[MOST_KEY_LEVELS];
    uint64_t **numbers; /* by entity column: a keyed column's numbers, 0 for NULL. NULL for the others */
    /* Of a nested family's records only: the number of each within its family, where the root's is 1, and that of its
     * parent's record, which is 0 for the root. NULL otherwise, and then they read as 1 and 0. */
    uint64_t *positions, *parent_positions;
    uint8_t *operations; /* enum operation. A deleted row has its keys, and NULL in all but key_level columns */
};
