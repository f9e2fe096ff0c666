/* Batches and bytes for tests of values. */
#pragma once

#include "formats/batch.h"
#include "tests/support/support.h"

/* Makes later calls take the portable twins of vector code, or not. */
void use_portable_code(bool portable);

/* Resets `b` to one column of these values, which lie side by side. A value whose `data` is NULL is NULL. */
struct cell *column_of(struct batch *b, const struct span *values, size_t count);
/* "~" for NULL. */
const char *cell_text(const struct batch *b, struct cell c);

/* "C1 C2" as bytes, with BUFFER_SLACK bytes after them. */
struct span from_hex(const char *hex);
/* Up to `longest` bytes from `alphabet`. */
struct span random_text(struct rng *r, const char *alphabet, size_t longest);
