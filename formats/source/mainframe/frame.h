/* Finding where one record ends and the next begins. */
#pragma once

#include "formats/source/mainframe/place.h"

enum { DESCRIPTOR_BYTES = 4 };

struct framing {
    enum record_format format;
    uint32_t length;       /* of a fixed record, or of a line that has bytes which could pass for line ends; else 0 */
    char line_end;         /* a carriage return before it is dropped */
    struct placer *placer; /* for unframed records */
};

struct frame_cursor {
    size_t at;
    size_t block_left;
};

enum framed {
    FRAMED,
    FRAME_INCOMPLETE, /* the bytes end first */
    FRAME_BROKEN,
};

/* Finds the record at the cursor, as a cell of `bytes`, and moves past it. Otherwise the cursor stays. `last` says that
 * no more bytes follow. *why is set for FRAME_BROKEN. */
enum framed frame_next(const struct framing *f, struct span bytes, bool last, struct frame_cursor *cursor,
                       struct cell *record, const char **why);

/* The byte that ends the first line of `bytes`, looking from `from` on. */
char frame_line_end(struct span bytes, size_t from, bool ebcdic);
