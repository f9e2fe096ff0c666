/* A line that may be a file's header, as one delimiter splits it, and how well the lines after it bear that out. */
#pragma once

#include "formats/source/delimited/header.h"

struct cursor {
    struct span text; /* the rest of what is in sight */
    uint64_t line;
};
/* Moves past the next line end, whatever the quotes. */
void cursor_skip_line(struct cursor *c);
void cursor_skip_row(struct cursor *c, const struct line *row);

struct candidate {
    struct cursor at;
    struct dialect dialect;
    struct line line; /* of length 0 if no delimiter gives a whole row */
    size_t matched;   /* wanted columns that it names */
    bool holds;       /* it names all that are required, and at least one */
    /* Of the first few rows after it: */
    size_t samples, agreeing; /* those as wide as itself */
    size_t common_width;      /* 0 unless all have the same */
    size_t reach;             /* of their values */
};

struct judge {
    struct arena *mem;
    const struct header_search *search;
    struct dialect dialect; /* with the delimiter that the job or the file states, if either does */
};

/* The line at `at`, under the delimiter that suits it best. */
struct candidate candidate_at(const struct judge *j, struct cursor at);
/* The same for the first line from `at` on that is not empty. Its `at` has no text if there is none. */
struct candidate candidate_next(const struct judge *j, struct cursor at);
/* The first such line after a candidate. */
struct candidate candidate_after(const struct judge *j, const struct candidate *c);
/* Whether it has several fields, and most rows after it have as many. */
bool candidate_fits(const struct candidate *c);
