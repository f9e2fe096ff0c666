/* Steps, bound to the arrays of the rows at hand for one call of form_render. */
#pragma once

#include "formats/layout/lines.h"
#include "formats/layout/steps.h"

enum { CELLS_AHEAD = 16 }; /* how far to prefetch */

/* A number by row; or with a mask of 0, one for all rows. */
struct number_input {
    const uint64_t *by_row;
    uint32_t mask;
};

struct bound {
    const struct program *program;
    const struct steps *steps;
    char *board;
    struct number_input *numbers;
    struct choice *choices;    /* by line */
    const struct step **taken; /* by the record at hand */
    size_t taken_count, lines, room;
    size_t other_lines; /* than column lines */
    bool is_plain;      /* it has neither stamps nor a choice of steps */
};

/* The result lives in `mem`, and reads `values` and `piece` from the writer. */
struct bound *steps_bind(struct arena *mem, const struct writer *w, const struct program *program);
/* Lists the steps that the writer's row takes, and counts its lines and values. */
void steps_select(struct writer *w, struct bound *b);
