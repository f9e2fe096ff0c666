/* Runs rows through a layout, with no job or source. */
#pragma once

#include "formats/layout/form.h"
#include "tests/support/support.h"

/* Fill in the first part, and leave the rest zeroed. */
struct rig {
    const char *layout; /* a built-in one's name, or YAML */
    /* Separated by spaces: NAME, or NAME:KIND, where KIND is a type, decimal.SCALE, converted, or key1 to key4, and
     * may end in (SIZE). */
    const char *columns;
    const char *settings; /* YAML with any of the job's encoding, newline and constants; or NULL */
    unsigned key_levels;
    const char *total; /* a column's name, or NULL */
    bool incremental;
    unsigned depth; /* in a nested family; 0 if it is in none */

    struct form_spec spec;
    const struct form *form;
    struct batch batch;
    struct rows rows;
    struct error err;
};

/* On failure `r->err` says why. */
bool rig_compile(struct rig *r);
/* Compiles if need be, and takes canonical values row by row, with NULL for NULL. Row n is an insert whose key is n at
 * level 1 and 1 below that, and whose legacy keys are Kn; change those before preparing. */
void rig_fill(struct rig *r, const char *const *values, size_t rows);
/* Prepares the rows, and returns a file of those that were not rejected; `data` is NULL if `r->err` is set. */
struct span rig_file(struct rig *r, enum file_kind kind);
/* What the first reject says, or "". */
const char *rig_reject(struct rig *r);
void rig_free(struct rig *r);
