/* Decides which thread does what. Work comes in numbered rounds, each of which goes through the same steps in order; a
 * step of a round is some jobs, which may run at the same time. Only so many rounds are in flight, which bounds memory.
 * A thread with nothing to do sleeps, so a busy machine slows a run no more than it must. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { ROTA_SLOTS = 6, ROTA_MOST_STEPS = 9 };

struct rota_job {
    size_t slot; /* of its round, which a later round uses again */
    unsigned step;
    size_t index;
};

struct rota {
    void *self;
    unsigned steps;
    /* A step in order starts only once the round before has finished it. The first step is one. */
    const bool *in_order;
    /* Asked once, after the first job. */
    unsigned (*count_threads)(void *self);
    /* Says how many jobs a round has in the step that it has reached. Calls do not overlap. At the first step, 0 means
     * that there are no more rounds. */
    size_t (*count_jobs)(void *self, size_t slot, unsigned step);
    bool (*work)(void *self, struct rota_job job, unsigned thread, struct error *err);
};

/* Of several failures, gives that of the earliest round and job, so that it does not depend on timing. */
bool rota_run(const struct rota *rota, struct error *err);
