/* One item's bytes as a value. This is the general way; decode.c has quicker ones for the usual cases. */
#pragma once

#include "formats/source/mainframe/item.h"
#include "formats/source/mainframe/options.h"

/* Settles what the description leaves to the job: digits in ASCII, the byte order, and a float's scale. Fails on an
 * item that cannot be read as the job stands. */
bool value_prepare(const struct record_options *o, const struct item *item, struct item *ready, struct error *err);
/* The type, scale and size of a prepared item's values. */
struct column value_column(const struct item *ready);

/* Replaces what `out` holds by a canonical number or by text without its padding; by nothing for NULL. BUFFER_SLACK
 * bytes may be read past the item's. Returns NULL, or what is wrong with them. */
const struct flaw *value_read(const struct record_options *o, const struct item *ready, const char *bytes,
                              struct buffer *out);

/* Without the spaces and low-values at the end and, if asked, at the start. */
struct span without_padding(struct span bytes, char space, bool both_ends);
/* As in "C1 C2", cut short if there are many. */
const char *hex_text(struct arena *mem, struct span bytes, const char *between);
