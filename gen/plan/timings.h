/* Measured loads, from a timings file or from the state. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "gen/plan/cost.h"

enum { MOST_TIMINGS = 100000 };

struct timing {
    const char *entity;
    bool deletes;
    uint64_t records; /* over all its loaders */
    struct sample sample;
    struct place at;
};

/* Zero it to start, and free(items) to end. */
struct timings {
    struct timing *items;
    size_t count, capacity;
    bool typed; /* they are from a file */
};

/* Adds the rows of a file with the columns entity, records, elapsed and, if it likes, parallel. Names live in `mem`. */
bool timings_read(struct arena *mem, const char *path, struct timings *timings, struct error *err);
