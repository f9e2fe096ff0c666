/* What the catalog keeps of loads: how far each file got, and how long it took. Calls that change it belong in the
 * caller's transaction. Failures stick to the catalog, as catalog.h says. */
#pragma once

#include "gen/plan/timings.h"
#include "gen/state/state.h"

enum file_status {
    LOAD_WAITING,
    LOAD_INTERRUPTED, /* also while it runs: nobody knows what the target holds of it */
    LOAD_FAILED,      /* the loader said so, or never saw the file */
    LOAD_DONE,
};
extern const char *const file_status_names[]; /* ends in NULL */

enum file_status journal_status(struct state *s, uint64_t generation, const char *path);
void journal_note(struct state *s, uint64_t generation, const char *path, enum file_status status, double seconds);

/* The timings of one load share their `load`, the time at which it began. `generation` is 0 for a trial. */
void journal_add_timing(struct state *s, uint64_t load, uint64_t generation, const struct timing *timing);
/* Adds each entity's timings from its last few loads, so that an old state of the target fades out. */
bool journal_read_timings(struct state *s, struct timings *timings, struct error *err);
