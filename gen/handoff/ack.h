/* Acknowledging a generation of which the target did not take every row. */
#pragma once

#include "gen/state/state.h"
#include "mapping/job.h"

/* How a row in the target differs from the baseline: the `status` column of a list of failed rows. */
enum drift { DRIFT_MISSING, DRIFT_EXTRA, DRIFT_DIFFERS, DRIFT_KINDS };
extern const char *const drift_names[]; /* ends in NULL */

/* Acknowledges the generation, and amends the baselines so that the rows listed in the CSV file at `path` go out again.
 * All or nothing. Needs the lock. */
bool ack_with_failures(struct state *s, const struct job *job, uint64_t generation, const char *path, uint64_t *rows,
                       struct error *err);
