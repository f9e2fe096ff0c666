/* Turns whole rows of delimited text into cells that point into it. */
#pragma once

#include "formats/source/delimited/lines.h"
#include "formats/source/delimited/table.h"

/* A line among the rows that is no row. */
struct aside {
    enum { ASIDE_HEADER, ASIDE_REORDERED_HEADER, ASIDE_FOOTER, ASIDE_TRAILER } kind;
    uint32_t rows_before; /* in its batch */
    uint64_t line;
    struct cell raw;
    uint64_t declared; /* a footer's row count */
    struct aside *next;
};

struct split_plan {
    const struct delimited_table *table;
    size_t columns; /* of the source */
    const struct node *nulls;
    enum totals totals;
    struct marker trailer;
};

/* The batch's text must be `most_rows` whole and unbroken rows. Returns its asides in order, in the batch's memory. */
struct aside *split_rows(const struct split_plan *plan, size_t most_rows, struct batch *b);
