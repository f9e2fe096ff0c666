/* When a file is not framed as the job says: what would fit it instead. */
#pragma once

#include "formats/source/mainframe/frame.h"

/* The start of a file, past any `header_bytes`. BUFFER_SLACK bytes follow it. */
struct sample {
    struct span bytes;
    bool whole; /* nothing follows */
};

/* Catches, before any row, a file that the defaults would read without a fault and wrongly. */
bool misfit_check(const struct record_map *map, struct sample sample, const char *file, struct error *err);
/* Sets the remedy of a framing error. `size` is that of the file's records together, or 0 if unknown. */
void misfit_hint(const struct route *route, struct sample sample, uint64_t size, struct error *err);
