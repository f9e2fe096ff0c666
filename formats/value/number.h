/* Exact numbers as text. Nothing here passes through floating point. */
#pragma once

#include "formats/batch.h"
#include "formats/schema.h"

enum { NUMBER_ROOM = 64 }; /* holds any canonical number, and any sum of them */

/* How a source writes numbers. */
struct notation {
    char decimal;      /* '.' or ',' */
    char thousands[4]; /* one UTF-8 character, or "" */
};
#define PLAIN_NOTATION ((struct notation){ .decimal = '.' })

/* Writes the canonical spelling of `text` at `scale` to `out`. Returns NULL, or why it cannot without a loss. */
const struct flaw *number_read(struct span text, struct notation notation, enum type type, unsigned scale,
                               char out[NUMBER_ROOM], size_t *len);

/* Makes a whole column of `b` canonical, from `in` to `out`, which may be the same. A blank value becomes NULL. A bad
 * one becomes NULL and rejects its row under the column's name. Rows flagged ROW_FILTERED are never rejected. */
void number_read_column(struct batch *b, const struct cell *in, struct cell *out, const struct column *column,
                        struct notation notation);

/* Writes the canonical spelling of ASCII `digits` times 10^-scale, at that scale or at 0 if it is negative. Returns
 * the length, or 0 past MOST_DIGITS. */
size_t number_from_digits(bool negative, struct span digits, int scale, char out[NUMBER_ROOM]);
/* The same with no limit but the room. */
size_t number_spell(bool negative, struct span digits, unsigned scale, char out[NUMBER_ROOM]);

/* Orders two canonical numbers of one scale: below, at or above 0. */
int number_compare(struct span a, struct span b);

/* An exact sum of up to 2^63 canonical numbers of one scale. Zero it to start. */
struct sum {
    __int128 high, low; /* high * 10^19 + low, in units of the last digit */
};
void sum_add(struct sum *sum, struct span canonical); /* an empty span adds nothing */
void sum_merge(struct sum *into, const struct sum *part);
/* Writes the canonical spelling, which may exceed MOST_DIGITS, and a NUL. Returns its length. */
size_t sum_write(const struct sum *sum, unsigned scale, char out[NUMBER_ROOM]);
