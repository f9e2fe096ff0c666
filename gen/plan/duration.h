/* Durations as people type them: 90, 90s, 1.5h, 2h17m, 2h 17m, 2h17, 2 hours 17 min, 1:40:05, PT2H17M. */
#pragma once

#include "formats/batch.h"

/* What the surroundings say of the decimal mark. It matters only for a figure such as 1.234 or 1,234. */
enum decimal_mark { MARK_UNKNOWN, MARK_POINT, MARK_COMMA };

/* Returns NULL, or why the text is no duration above zero. */
const struct flaw *duration_read(struct span text, enum decimal_mark mark, double *seconds);
/* A whole number above zero, whose digits may be grouped: 470563, 470,563, 470.563, 470 563. */
const struct flaw *count_read(struct span text, uint64_t *count);
/* The decimal mark that a duration, or else a count, gives away. */
enum decimal_mark mark_shown_by(struct span text, bool is_count);
