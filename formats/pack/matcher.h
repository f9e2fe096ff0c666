/* Finds zstd's matches in rendered lines by looking only where the marks point, instead of searching. */
#pragma once

#include "base/span.h"
#include "formats/marks.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum { MATCHER_WINDOW_LOG = 24, MATCHER_SHORTEST = 4 };

/* Zero it to start. */
struct matcher {
    bool vectors; /* set it from machine_has_avx2 */
    unsigned frames;
    LIST(ZSTD_Sequence) sequences;
    LIST(struct hole_history) holes;
    LIST(const struct mark *) lasts;
};

/* Fills `sequences`, with block delimiters, and returns their count. `plain` is no larger than the window, and
 * BUFFER_SLACK readable bytes follow it. */
size_t matcher_run(struct matcher *m, struct span plain, const struct marks *marks);
void matcher_free(struct matcher *m);
