/* The load order, as stages that wait for each other: upserts, parents first; then deletes, children first. */
#pragma once

#include "base/arena.h"

struct links {
    size_t *items;
    size_t count;
};

/* Stage e is entity e's upserts. With deletes, stage `entities` + e is its deletes, and a last stage without files
 * stands between the two halves. */
struct load_order {
    size_t entities, stages;
    struct links *waits_for, *holds_up; /* by stage */
    size_t *sorted;                     /* every stage after those it waits for */
};

/* `after` lists, by entity, the entities to load first. The result lives in `mem`. NULL if they form a circle. */
const struct load_order *load_order_make(struct arena *mem, const struct links *after, size_t entities, bool deletes);

static inline size_t stage_of(const struct load_order *order, size_t entity, bool deletes)
{
    return deletes ? order->entities + entity : entity;
}

/* The stage between the halves has none, and gives 0. */
static inline size_t entity_of(const struct load_order *order, size_t stage)
{
    if (stage < order->entities)
        return stage;
    return stage < 2 * order->entities ? stage - order->entities : 0;
}

/* Fills `before` and `after` with the heaviest chain of stages on either side of each, itself left out. Either may be
 * NULL. */
void load_order_chains(const struct load_order *order, const double *weights, double *before, double *after);
