/* Deals partitions to slots: whenever a slot is free, it takes the one with the longest way to the end of the load. */
#pragma once

#include "gen/plan/order.h"

#define NO_STEP SIZE_MAX

/* A stage's partitions, by how long each takes, longest first. */
struct stage_times {
    double *seconds;
    size_t count;
};

/* Bends a stage's claim to a slot: its n-th partition, from 0, counts as `boost` - n * `fade` seconds longer. */
struct nudge {
    double boost, fade;
};

struct step {
    size_t stage, part; /* `part` indexes the stage's times */
    unsigned slot;      /* from 0 */
    double start, end;
    size_t follows; /* the step whose end it waited for, or NO_STEP */
};

/* Zero it to start, and free(items) to end. */
struct schedule {
    struct step *items; /* by start */
    size_t count, capacity;
    double makespan;
    size_t last; /* the step that ends last, or NO_STEP */
    /* Whether a slot is kept idle for a more urgent step that cannot start yet, so that the order must be kept. */
    bool patient;
};

struct scheduler;

/* Working memory for any number of deals. It lives in `mem`. */
struct scheduler *scheduler_make(struct arena *mem, const struct load_order *order, unsigned slots);
/* `times` and `nudges` are by stage. Replaces what `out` holds. */
void scheduler_deal(struct scheduler *s, const struct stage_times *times, const struct nudge *nudges, bool patient,
                    struct schedule *out);
