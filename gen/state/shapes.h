/* The state remembers how each entity's keys are made, so that a slip in the job cannot number its rows anew. */
#pragma once

#include "gen/state/state.h"
#include "mapping/job.h"

/* Fails, blaming the usage, if any of the job's key tables or entities differs from what the state remembers. */
bool shapes_check(struct state *s, const struct job *job, struct error *err);
/* Within the caller's transaction. */
void shapes_record(struct state *s, const struct entity_spec *entity);
