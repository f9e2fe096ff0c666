/* A load plan: how many partitions each entity gets, and when and on which slot each is loaded. */
#pragma once

#include "gen/plan/schedule.h"
#include "gen/plan/workload.h"

enum { MOST_SLOTS = 999 };

/* No schedule is shorter than all the work spread evenly over the slots, nor than the longest chain in the load order
 * with each of its stages split as well as it can be. */
struct bound {
    double seconds; /* the larger of the two */
    double work;    /* on one slot */
    double chain;
    struct links chain_stages;
};

/* All of it lives in the arena that it was made in. */
struct plan {
    const struct workload *workload;
    unsigned slots;
    double window;              /* that it was made to fit, or 0 */
    const unsigned *partitions; /* by entity */
    struct schedule schedule;
    struct bound bound;
    struct links critical; /* the stages that the end of the load waits for, first to last, each once */
};

/* The workload needs its order and costs. */
void plan_for_slots(struct arena *mem, const struct workload *w, unsigned slots, struct plan *plan);
/* The plan on the fewest slots that fits in `window` seconds. If none does, the error says why. */
bool plan_for_window(struct arena *mem, const struct workload *w, double window, struct plan *plan, struct error *err);

struct curve_point {
    unsigned slots;
    double makespan, bound;
};
struct curve {
    struct curve_point *points; /* by slots, the plan's own among them */
    size_t count;
};
/* What fewer and more slots would give. */
struct curve plan_curve(struct arena *mem, const struct plan *plan);

/* Tells entities apart in a chart: by entity, its rank from 0 by the time that it keeps slots busy, longest first;
 * UNRANKED if it keeps none busy. */
#define UNRANKED SIZE_MAX
const size_t *plan_ranks(struct arena *mem, const struct plan *plan);

/* When a stage's first step starts and its last one ends, by stage. */
struct stretch {
    double start, end;
};
const struct stretch *plan_stretches(struct arena *mem, const struct plan *plan);
