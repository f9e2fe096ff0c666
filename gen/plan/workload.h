/* What there is to load, and what it costs. */
#pragma once

#include "gen/plan/order.h"
#include "gen/plan/timings.h"

#define LISTED_ORIGIN "each entity's largest load in the timings file"

/* An entity's upserts, or its deletes. */
struct share {
    uint64_t records;
    uint64_t largest_key; /* the most records under one key, which stay in one partition; 0 if unknown */
    struct cost cost;     /* has no samples if it is borrowed from others */
};

struct workload_entity {
    const char *name;
    struct share upserts, deletes;
    struct links after;
    /* The entity whose files hold its upserts and whose partition count it shares, or NULL. */
    const struct workload_entity *nested_in;
    uint64_t nested_records; /* its part of those files' records */
    bool left_out;           /* its size is not known, so it only passes the load order on */
};

struct workload {
    struct workload_entity *entities;
    size_t count;
    const struct load_order *order;
    const char *origin; /* where the record counts are from, to follow "the records of" */
};

/* The entities that the timings name, each with the most records of any of its rows, in no load order. */
bool workload_of_timings(struct arena *mem, const struct timings *timings, struct workload *w, struct error *err);
/* NULL if there is none of that name. The search starts at index `*guess`, and leaves it at the entity found. */
struct workload_entity *workload_find(const struct workload *w, const char *name, size_t *guess);
/* Sets `order` from the entities' `after` lists. */
bool workload_order(struct arena *mem, struct workload *w, struct error *err);
/* Fits every cost, passing over timings of other entities. An entity without timings costs what the middle one does,
 * and deletes without timings cost what the entity's upserts do. Nested entities that a timings file lists are weighed
 * into their root's cost. False if no entity has any. */
bool workload_fit(struct workload *w, const struct timings *timings);

/* NULL for a stage that never has files. */
const struct share *workload_share(const struct workload *w, size_t stage);
/* The records in the `part`-th largest of a share's partitions, from 0. */
uint64_t share_records(const struct share *share, unsigned partitions, size_t part);
/* How long that partition takes, when no more than `slots` are loaded at once. */
double share_seconds(const struct share *share, unsigned partitions, size_t part, unsigned slots);

/* More partitions than slots let the rest pass round a very large key, or fill gaps beside other entities. */
enum { PARTITIONS_PER_SLOT = 2 };

/* What splitting can do for a share that has the slots to itself. */
struct best_split {
    double least_seconds; /* no count of partitions is faster */
    unsigned fastest;     /* up to one for each slot */
    unsigned finest;      /* beyond this, the largest partition gets no shorter */
};
struct best_split share_best_split(const struct share *share, unsigned slots);
