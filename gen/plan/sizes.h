/* Workloads from what runs have counted. They live in `mem`, and have their order but no costs yet. */
#pragma once

#include "gen/plan/workload.h"
#include "gen/state/generations.h"
#include "mapping/job.h"

/* A manifest's entities, in its order. `origin` is kept for the workload. */
bool workload_of_manifest(struct arena *mem, const struct manifest *m, const char *origin, struct workload *w,
                          struct error *err);
/* The job's entities, each as the dry run or generation that last held it counted it. Before any run, the records are
 * those that `listed` has, which may be empty. */
bool workload_of_job(struct arena *mem, const struct job *job, struct state *s, const struct timings *listed,
                     struct workload *w, struct error *err);

/* Those of the file at `path`, whose entities must be the job's; or with a NULL path, those that loads have measured.
 */
bool timings_of_job(struct arena *mem, const struct job *job, struct state *s, const char *path,
                    struct timings *timings, struct error *err);
