/* Some consecutive rows of one source file, by column. Zero a batch, then reset and fill it any number of times.
 * One thread at a time may change it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/memory.h"

/* A value: `len` bytes of the batch's text. No value lies at offset 0, so a zeroed cell is NULL. BUFFER_SLACK bytes
 * may be read past the end of any cell, a NULL one too. */
struct cell {
    uint32_t at, len;
};
#define NULL_CELL ((struct cell){ 0, 0 })

/* Why a value is refused. Flaws are static, so rejects can be counted by their address. */
struct flaw {
    const char *reason; /* follows the value: "is not a number" */
    const char *remedy;
};

struct reject {
    uint32_t row;
    const char *column; /* NULL if the row as a whole is at fault; the reason then stands alone */
    struct span value;  /* `data` is NULL where there is none to show */
    const struct flaw *flaw;
    const char *detail; /* this case's particulars, such as "231 bytes for 230"; may be NULL */
};

enum row_flag {
    ROW_REJECTED = 1, /* set by batch_reject */
    ROW_KEYLESS = 2,  /* its key cannot be read. A source sets this on a row whose cells it cannot tell apart */
    ROW_FILTERED = 4, /* not this entity's: later stages pass over it */
    ROW_ORPHAN = 8,   /* rejected for want of its parent or referred row */
    /* In a source of changes, beside ROW_FILTERED: */
    ROW_DELETE = 16,
    ROW_SUPERSEDED = 32, /* by a later change to its key */
};

struct origin {
    uint32_t line;   /* where the row starts, counted from the batch's first_line */
    struct cell raw; /* the row as it came, without its line end */
};

struct batch {
    /* The source's bytes from BATCH_TEXT_START on, then every value that some stage had to rewrite. Growing moves
     * it, so hold cells, not pointers, across anything that adds to it. */
    struct buffer text;
    struct arena mem; /* cell arrays and whatever else lasts until the reset */

    size_t plain_len;       /* of `text`: how far it is known to be ASCII with no NUL */
    struct nfc_memory *nfc; /* in `mem`; NULL until some text needs it */

    const char *file;    /* outlives the batch */
    uint64_t first_line; /* or record number, from 1 */
    void *cut;           /* the source's own notes, from cutting to splitting; in `mem` */
    bool binary;         /* raw rows are not UTF-8, and are shown in hexadecimal */

    uint32_t rows;
    uint32_t empty_rows;   /* passed over, and not among `rows` */
    struct cell **columns; /* by source column, then row; a column that nobody asked for may be NULL */
    struct origin *origins;
    uint8_t *flags;
    LIST(struct reject) rejects; /* in no order; a row may have several */
};

enum { BATCH_TEXT_START = 16 };

void batch_reset(struct batch *b);
void batch_free(struct batch *b);
/* Allocates `columns` (each NULL), `origins` and zeroed `flags` for up to `most_rows`. */
void batch_shape(struct batch *b, size_t columns, size_t most_rows);
/* Room for `count` cells, not cleared. */
struct cell *batch_cells(struct batch *b, size_t count);

static inline bool cell_is_null(struct cell c)
{
    return c.at == 0;
}

static inline struct span batch_span(const struct batch *b, struct cell c)
{
    return (struct span){ b->text.data + c.at, c.len };
}

/* Without surrounding spaces, and NULL if that leaves nothing. */
static inline struct cell batch_trimmed(const struct batch *b, struct cell c)
{
    struct span text = span_trim(batch_span(b, c));
    return text.len ? (struct cell){ (uint32_t)(text.data - b->text.data), (uint32_t)text.len } : NULL_CELL;
}

/* Makes a cell of the `len` bytes just written at buffer_room(&b->text, ...). */
static inline struct cell batch_commit(struct batch *b, size_t len)
{
    struct cell c = { (uint32_t)b->text.len, (uint32_t)len };
    b->text.len += len;
    if (b->text.len > UINT32_MAX)
        memory_exhausted();
    return c;
}

/* Copies a value that lies outside the batch's text. */
static inline struct cell batch_add(struct batch *b, struct span value)
{
    char *end = buffer_room(&b->text, value.len);
    if (value.len)
        memcpy(end, value.data, value.len);
    return batch_commit(b, value.len);
}

static inline struct place batch_place(const struct batch *b, uint32_t row)
{
    return (struct place){ b->file, b->first_line + b->origins[row].line };
}

/* Rejects a row. `column` must outlive the batch; the value is copied. `detail` is a format, or NULL. */
void batch_reject(struct batch *b, uint32_t row, const char *column, struct span value, const struct flaw *flaw,
                  const char *detail, ...) PRINTF_LIKE(6, 7);
/* Sorts the rejects by row, keeping each row's in the order found. */
void batch_sort_rejects(struct batch *b);
/* Fails with the first reject, if there is one. */
bool batch_check_no_rejects(struct batch *b, struct error *err);
/* Says what is wrong, as an error of the data: `file:line: OWNER.COLUMN: "12,5" is not a number`. `owner` may be
 * NULL. Returns false. */
bool batch_reject_error(const struct batch *b, const struct reject *r, const char *owner, struct error *err);
