/* Which file a load starts next. A lane is one partition's files, which go one after another. */
#pragma once

#include "gen/plan/journal.h"
#include "gen/plan/workload.h"
#include "gen/state/manifest.h"

struct queued_file {
    const struct manifest_file *file;
    size_t entity;
    enum file_status status;
    bool due;      /* this load is to run it */
    bool tried;    /* and has started it */
    double weight; /* its expected seconds or, without timings, its bytes */
    double seconds;
};

struct lane {
    struct queued_file *next, *end;
    size_t stage;
    double weight;
    bool taken; /* it is running, finished, or stuck at a file that is not loaded */
};

struct queue {
    const struct load_order *order;
    struct lane **lanes; /* as planned */
    size_t lane_count, first_open;
    size_t *unmet, *open_lanes; /* by stage */
    bool in_order;              /* no lane may overtake another */
    double planned;             /* the makespan, or 0 without timings */
};

/* `files` are in the manifest's order, and get their weights. `timed` says whether the workload has costs. The queue
 * lives in `mem`. */
struct queue queue_make(struct arena *mem, const struct workload *w, bool timed, unsigned slots,
                        struct queued_file *files, size_t count);
/* The first planned lane that may start now, or NULL. */
struct lane *queue_take(struct queue *q);
/* Call when the lane's `next` file has its final status. True if the lane goes on with a further one. */
bool queue_advance(struct queue *q, struct lane *lane);
