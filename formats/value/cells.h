/* What the readers of typed columns share. */
#pragma once

#include "formats/batch.h"

/* Rejects a value's row unless it is filtered out. Returns the NULL that takes the value's place. */
static inline struct cell cell_refused(struct batch *b, uint32_t row, const char *column, struct span value,
                                       const struct flaw *flaw)
{
    if (!(b->flags[row] & ROW_FILTERED))
        batch_reject(b, row, column, value, flaw, NULL);
    return NULL_CELL;
}

/* A cell for the `len` bytes just written at the end of the batch's text: `old` itself if it already holds them. */
static inline struct cell cell_respelled(struct batch *b, struct cell old, size_t len)
{
    return span_equal(batch_span(b, old), (struct span){ b->text.data + b->text.len, len }) ? old
                                                                                            : batch_commit(b, len);
}
