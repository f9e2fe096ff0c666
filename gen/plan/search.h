/* Looks for a short schedule, and for the partition counts that allow one. The same request gives the same result. */
#pragma once

#include "gen/plan/schedule.h"
#include "gen/plan/workload.h"

/* Effort is counted in steps dealt, which keeps the time about the same for any size of problem. */
enum { FULL_EFFORT = 1500000, QUICK_EFFORT = FULL_EFFORT / 5 };

struct search_request {
    const struct workload *workload;
    unsigned slots;
    /* By stage, if the files are written and only their order is open. NULL to choose the partition counts. */
    struct stage_times *written;
    double bound;    /* no schedule is shorter, so the search may stop near it */
    double deadline; /* files are not saved at the price of passing this; 0 for none */
    size_t effort;
};

/* Returns the partition counts, by entity. They and the schedule's steps live in `mem`. */
const unsigned *search_schedule(struct arena *mem, const struct search_request *request, struct schedule *out);
