#include "gen/plan/order.h"

/* Links are made twice: first they are only counted. */
static void add_link(struct links *links, size_t stage)
{
    if (links->items)
        links->items[links->count] = stage;
    links->count++;
}

static void make_wait(struct load_order *order, size_t stage, size_t first)
{
    add_link(&order->waits_for[stage], first);
    add_link(&order->holds_up[first], stage);
}

static void link_stages(struct load_order *order, const struct links *after, bool deletes)
{
    for (size_t entity = 0; entity < order->entities; entity++) {
        for (size_t i = 0; i < after[entity].count; i++) {
            size_t parent = after[entity].items[i];
            make_wait(order, entity, parent);
            if (deletes)
                make_wait(order, stage_of(order, parent, true), stage_of(order, entity, true));
        }
        if (deletes) {
            make_wait(order, order->stages - 1, entity);
            make_wait(order, stage_of(order, entity, true), order->stages - 1);
        }
    }
}

static void make_room(struct arena *mem, struct links *links)
{
    *links = (struct links){ ARENA_NEW(mem, size_t, links->count), 0 };
}

static bool sort_stages(struct arena *mem, struct load_order *order)
{
    size_t *met = ARENA_NEW(mem, size_t, order->stages), count = 0;
    for (size_t stage = 0; stage < order->stages; stage++)
        if (!order->waits_for[stage].count)
            order->sorted[count++] = stage;
    for (size_t done = 0; done < count; done++) {
        struct links next = order->holds_up[order->sorted[done]];
        for (size_t i = 0; i < next.count; i++)
            if (++met[next.items[i]] == order->waits_for[next.items[i]].count)
                order->sorted[count++] = next.items[i];
    }
    return count == order->stages;
}

const struct load_order *load_order_make(struct arena *mem, const struct links *after, size_t entities, bool deletes)
{
    size_t stages = deletes ? 2 * entities + 1 : entities;
    struct load_order *order = ARENA_NEW(mem, struct load_order, 1);
    *order = (struct load_order){ entities, stages, ARENA_NEW(mem, struct links, stages),
                                  ARENA_NEW(mem, struct links, stages), ARENA_NEW(mem, size_t, stages) };
    link_stages(order, after, deletes);
    for (size_t stage = 0; stage < stages; stage++) {
        make_room(mem, &order->waits_for[stage]);
        make_room(mem, &order->holds_up[stage]);
    }
    link_stages(order, after, deletes);
    return sort_stages(mem, order) ? order : NULL;
}

static double heaviest(struct links links, const double *weights, const double *beyond)
{
    double most = 0;
    for (size_t i = 0; i < links.count; i++)
        most = MAX(most, weights[links.items[i]] + beyond[links.items[i]]);
    return most;
}

void load_order_chains(const struct load_order *order, const double *weights, double *before, double *after)
{
    for (size_t i = 0; before && i < order->stages; i++)
        before[order->sorted[i]] = heaviest(order->waits_for[order->sorted[i]], weights, before);
    for (size_t i = order->stages; after && i-- > 0;)
        after[order->sorted[i]] = heaviest(order->holds_up[order->sorted[i]], weights, after);
}
