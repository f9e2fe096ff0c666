/* A source and the entities that read it. One entity takes its rows as they come. Where several share it, or it holds
 * changes, it is read once first, and each entity's rows are stashed. */
#pragma once

#include "gen/run/stash.h"
#include "gen/run/task.h"

struct intake {
    struct source *source;
    bool stashes, routed;
    bool keys_unread; /* some row could be any entity's */
    uint64_t rows, empty_rows;
    struct spool *spool;
    size_t readers_left;
    /* All of the job's, since a row that belongs to an entity outside this run is not unrouted. */
    LIST(struct intake_member) members;
};

struct intake_member {
    const struct entity_spec *spec;
    const struct source_request *request;
    const struct mapping *mapping;
    struct task *task; /* NULL if it is not in this run */
};

/* Opens the task's source, unless an earlier task has, and compiles its mapping. */
bool intake_open(struct run *run, struct task *task, struct error *err);
/* Makes the task's rows ready to be read: from task->stash if that is set, else from the source. */
bool intake_start(struct run *run, struct task *task, struct error *err);
/* The task has read all it wants. The last one closes the source. Harmless if repeated. */
void intake_leave(struct task *task);

/* How far a source is read, from 0 to 1; negative if that is unknown. */
double source_done(const struct source *source);
