/* A plan as JSON: what `plan --json` prints and `run --plan` reads. */
#pragma once

#include "gen/plan/plan.h"

#include <jansson.h>

json_t *plan_to_json(const struct plan *plan);

/* Reads the partition counts of a plan. `names` are the job's entities and end in NULL. `partitions` is by the same
 * index, and stays as it is for an entity that the plan leaves out. An entity that the job lacks, or a count above
 * `most`, is an error of usage. */
bool plan_read_partitions(const char *path, const char *const *names, unsigned most, unsigned *partitions,
                          struct error *err);
