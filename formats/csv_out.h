/* CSV that commands print or keep for people: RFC 4180, with line feeds. */
#pragma once

#include "base/buffer.h"

/* Appends one field, in quotes only where it needs them to be read back the same: so an empty one, too. NULL `data`
 * appends nothing, which reads back as NULL. The caller adds the commas. */
void csv_add(struct buffer *out, struct span value);
/* The same for a file that is meant for a spreadsheet: an apostrophe goes before what would be taken for a formula,
 * and bytes that are not UTF-8 text are spelt \xNN. */
void csv_add_for_sheet(struct buffer *out, struct span value);
void csv_add_number(struct buffer *out, uint64_t number);
