/* Numbers as COBOL and Db2 store them, to and from the canonical spelling. */
#pragma once

#include "formats/value/number.h"

enum { MOST_BINARY_BYTES = 16 };

enum number_storage { STORED_ZONED, STORED_PACKED, STORED_BINARY };
enum number_sign { SIGN_NONE, SIGN_TRAILING, SIGN_LEADING, SIGN_TRAILING_SEPARATE, SIGN_LEADING_SEPARATE };

struct stored_number {
    enum number_storage storage;
    enum number_sign sign; /* packed and binary numbers only tell SIGN_NONE from the rest */
    unsigned width;        /* in bytes */
    int scale;             /* digits after the implied point; below 0 for implied trailing zeros */
    bool ascii;            /* zoned digits are ASCII, not EBCDIC */
    bool little_endian;    /* of a binary number */
    unsigned digits;       /* the most that a packed number has, or 0 for all that fit */
};

/* Reads `width` bytes. *len is 0 for a field that is NULL: blank, or low-values that are no valid number. */
const struct flaw *stored_number_read(const struct stored_number *n, const char *bytes, char out[NUMBER_ROOM],
                                      size_t *len);

/* Reads many numbers of one kind quickly. Lives in `mem`, and threads may share one. NULL if there is no quick way. */
struct stored_reader;
struct stored_reader *stored_reader_new(struct arena *mem, const struct stored_number *n);
/* Reads the number at `starts[row] + offset` of the batch's text into `out[row]`, from `row` up to `end`. A start of 0
 * gives NULL. Returns `end`, or the first row that is left to stored_number_read, being blank or bad or rare. */
uint32_t stored_reader_run(const struct stored_reader *r, struct batch *b, const uint32_t *starts, uint32_t offset,
                           struct cell *out, uint32_t row, uint32_t end);

/* Writes `width` bytes from a canonical number of the same scale. Returns NULL, or why it does not fit. */
const struct flaw *stored_number_write(const struct stored_number *n, struct span canonical, char *out);
