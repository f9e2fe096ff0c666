/* Writes a line item by item. This is how headers, trailers and the rarer kinds of record line are written, and it
 * defines the bytes that the steps must give. */
#pragma once

#include "formats/layout/compiled.h"

/* What is being written. Zero the rest to start, and release `work` at the end. */
struct writer {
    const struct form *form;
    struct file_id file;
    const struct totals *totals; /* for a trailer */
    const struct rows *rows;     /* for a record */
    uint32_t row;
    uint64_t values, piece;
    struct codec_work work;
    struct error *err;
};

/* A converted column's numbers by row, or NULL if the column has cells. */
static inline const uint64_t *column_numbers(const struct form *form, const struct rows *rows, int column)
{
    const struct column *c = &form->spec.schema.columns[column];
    if (c->key_level)
        return rows->keys[c->key_level - 1];
    return c->keyed ? rows->numbers[column] : NULL;
}

/* Of FROM_POSITION or FROM_PARENT_POSITION; NULL where all rows have those of a root. */
static inline const uint64_t *family_numbers(const struct rows *rows, enum origin_word from)
{
    return from == FROM_POSITION ? rows->positions : rows->parent_positions;
}

static inline const struct program *record_program(const struct form *form, enum file_kind kind,
                                                   const struct rows *rows, uint32_t row)
{
    if (kind == FILE_DELETE)
        return &form->record[OP_DELETE];
    return &form->record[form->spec.incremental && rows->operations[row] == OP_UPDATE ? OP_UPDATE : OP_INSERT];
}

struct span count_text(uint64_t count, char room[NUMBER_ROOM]);

/* Leaves the whole field of an ITEM_NUMBER in `w->work.bytes`. */
bool number_write(struct writer *w, const struct item *item);
/* Appends the line as often as it wraps, and adds that to *lines. */
bool line_write(struct writer *w, const struct line *line, struct buffer *out, uint64_t *lines);
/* Appends the record of `w->row`. */
bool record_write(struct writer *w, struct buffer *out, uint64_t *lines);
