/* A copybook's text as words, without sequence numbers, comments or line breaks. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"

enum margins {
    MARGINS_FIXED, /* columns 8 to 72, with an indicator in column 7 */
    MARGINS_WIDE,  /* the same, with no right margin */
    MARGINS_NONE,
    MARGINS_COUNT
};

struct word {
    const char *text; /* "." ends an entry; a literal is only its opening quote */
    uint64_t line;
};

struct words {
    LIST(struct word) list;
};

/* Appends to `out`; the texts live in `mem`. On failure, *line says how far it got. */
bool words_split(struct arena *mem, struct span text, enum margins margins, const char *file, struct words *out,
                 uint64_t *line, struct error *err);
