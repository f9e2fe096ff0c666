/* A record's program, recast so that rendering only copies blocks and never looks at the layout.
 *
 * Constant bytes lie on a board, of which each call of form_render has a copy. The keys that column lines repeat are
 * stamped onto the board once for each record, and copied from there like any constant. A step writes a few pieces of
 * the board, at most one hole with its padding, and one more piece. A line of gis-style is one step. */
#pragma once

#include "formats/layout/compiled.h"

enum {
    BLOCK = 32, /* bytes are copied and filled this many at a time, past the end of what is wanted */
    STEP_LEADS = 3,
};
#define NO_MARK UINT32_MAX

struct piece {
    uint32_t at, len;
};

enum step_kind {
    STEP_BARE_CELL,   /* a cell and at most a block after it: no leads, padding or mark */
    STEP_BARE_DIGITS, /* the same for a number that is just its digits */
    STEP_COLUMN,      /* a padded and marked cell, with no piece longer than a block */
    STEP_CELL,
    STEP_DIGITS,
    STEP_FILL,   /* no hole, only padding if any */
    STEP_NUMBER, /* one that needs its codec */
    STEP_LINE,   /* a whole line, item by item */
};

struct step {
    enum step_kind kind;
    struct piece leads[STEP_LEADS], after;
    uint32_t width; /* that the hole is padded to */
    uint32_t mark;  /* its `hole`, or NO_MARK */
    char fill;
    bool right;
    uint32_t input; /* a cell's slot, or a number's place among `numbers` */
    uint64_t most;  /* the highest number that is written as just its digits */
    const struct item *item;
    const struct line *line;
};

/* The steps of one line. A wrapping line has a last one more, which stands for all when its value is long. */
struct step_range {
    uint32_t first, count;
};

/* A fixed-width number that is written onto the board. */
struct stamp {
    struct step step;
    uint32_t at;
};

struct steps {
    struct span board;
    const struct step *items;
    size_t count;
    const struct step_range *lines;
    const struct stamp *stamps;
    size_t stamp_count;
    const struct item **numbers; /* one item for each number that steps read */
    size_t number_count;
    bool fills_spaces; /* no step pads with anything else */
    bool selective;    /* not every record takes every step */
    size_t room;       /* holds a record with all its overrun, but for cells that are longer than a block */
    uint32_t marks;    /* above every step's mark */
};

const struct steps *steps_plan(struct arena *mem, const struct form *form, const struct program *program);
