/* The shape of one delimited file, which its first lines tell. Read-only once it is found, so threads share it. */
#pragma once

#include "formats/source/delimited/dialect.h"

struct delimited_table {
    const char *file;
    const char *encoding; /* that it was decoded from; NULL for UTF-8 */
    struct dialect dialect;
    struct schema names;           /* of its own fields, up to the last that has a name */
    size_t width;                  /* fields in a row, nameless ones at the end included */
    size_t omissible;              /* named fields at the end that a row may leave out, which makes them NULL */
    bool nameless_are_empty;       /* a value in one of those would be lost, and rejects its row */
    struct span header, underline; /* as they came, to know them if they come again; empty if there is none */

    int *fields; /* by the source's column: its field here, FIELD_UNWANTED or FIELD_ABSENT */
};

enum { FIELD_UNWANTED = -1, FIELD_ABSENT = -2 };
