/* From a batch's lines to its cells. */
#pragma once

#include "formats/source/jsonl/parser.h"

/* Whether a line, without its LF, holds no row: it is blank, or `null`, as a feed's tombstones are. */
bool jsonl_line_is_empty(struct span line);
/* The batch's text holds `lines` lines, each ending in LF. A line that cannot be read is a keyless reject. If the
 * parser explores, a line with a value that no column takes is a reject too. */
void jsonl_split_rows(struct json_parser *p, const struct schema *schema, uint32_t lines, struct batch *b);
