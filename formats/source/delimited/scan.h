/* Finds the separators of delimited text, 64 bytes at a time. Every scan starts at the start of a row, and may read
 * BUFFER_SLACK bytes past the text. */
#pragma once

#include "formats/source/delimited/dialect.h"

struct whole_rows {
    size_t len;     /* with the last one's line end */
    uint32_t rows;  /* empty ones too */
    uint32_t lines; /* quoted line breaks too */
    size_t broken;  /* the offset of text that follows a closing quote in the row after them, or 0 */
};
/* The whole rows that `text` starts with, stopping soon after `most_rows`. A CR at its very end is a line end. */
struct whole_rows scan_rows(const struct dialect *d, struct span text, size_t most_rows);

/* Ascending offsets. Zero it to start, and use it any number of times. */
struct separators {
    uint32_t *fields; /* where each field ends: at a delimiter or a line end */
    uint32_t *rows;   /* where each row ends */
    /* Within, or at the end of, fields whose value is more than the bytes between their separators or quotes: padding,
     * doubled quotes, escapes and line breaks. */
    uint32_t *odd;
    size_t field_count, row_count, capacity;
};
/* Scans text[from, to), which scan_rows found unbroken. UINT32_MAX follows the last of `odd`. */
void scan_separators(const struct dialect *d, const char *text, size_t from, size_t to, struct separators *out);
void separators_free(struct separators *s);

/* The bytes that the line end at `at` takes. The byte after it must be readable. */
static inline unsigned line_end_len(const char *at)
{
    return 1U + (at[0] == '\r' && at[1] == '\n');
}
uint32_t count_line_ends(struct span text);
