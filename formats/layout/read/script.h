/* A form's programs, arranged for reading: each line is a row of probes, each a run of known bytes and then a hole. */
#pragma once

#include "formats/layout/compiled.h"
#include "formats/layout/read.h"

/* Everything that a record's bytes can tell has a number. Several fields may tell the same thing, and must agree. */
enum {
    FACT_KEY,
    FACT_LEGACY = FACT_KEY + MOST_KEY_LEVELS,
    FACT_VALUES = FACT_LEGACY + MOST_KEY_LEVELS,
    FACT_COLUMN,
};

enum hole {
    HOLE_NONE, /* the line's last known bytes */
    HOLE_ECHO, /* is most likely the same bytes as the last field that told its fact */
    HOLE_FLAG, /* an indicator of one byte */
    HOLE_OTHER,
    /* These may be read quickly. */
    HOLE_FIXED,
    HOLE_RIGHT,  /* a right-aligned number */
    HOLE_BARE,   /* runs to a stop */
    HOLE_QUOTED, /* the same, and always in quotes */
};

struct probe {
    struct span before; /* with slack behind it */
    enum hole hole;
    unsigned fact;
    const struct item *item; /* the hole, or the line's end */

    /* For reading quickly. */
    enum type type;
    bool translated;          /* its ASCII characters are not their own bytes */
    bool any_utf8;            /* no character from U+00A0 up is special */
    bool spaces_special;      /* at a value's ends */
    bool quotes_stop;         /* its stop is one character, which stands for itself within quotes */
    char quote;               /* encoded; 0 unless the same one opens and closes */
    uint32_t longest;         /* a longer value is left to field_read */
    uint8_t special[2][16];   /* as a byte_set's nibbles: the bytes that do not simply stand for an ASCII character */
    struct span null, empty;  /* the tokens without their fill */
    struct span null_twin;    /* the value that is written like NULL, if there is one */
    const struct probe *like; /* the first probe that writes this fact in the same way */
};

struct script_line {
    const struct line *line;
    const struct probe *probes; /* the last is HOLE_NONE */
    unsigned fact;              /* of its column */
};

struct script {
    struct script_line *lines;
    size_t count;
    bool counts_values;
};

/* How an insert is told from an update. */
enum upserts {
    UPSERTS_ALIKE,  /* it is not, or there are no updates */
    UPSERTS_NAMED,  /* by the operation, so no record fits both scripts */
    UPSERTS_DIFFER, /* by which script fits better, if either does */
};

struct reading {
    const struct form *form;
    struct script header[2], trailer[2], record[3];
    enum upserts upserts;
    struct record_shape shape;
    unsigned *facts; /* by column */
    unsigned char ascii[256];
    bool vector;
};
