#include "gen/plan/schedule.h"

#include "base/memory.h"

struct entry {
    double key;
    size_t id;
};

/* Least key first, then least id. */
struct heap {
    struct entry *items;
    size_t count;
};

static bool precedes(struct entry a, struct entry b)
{
    return a.key < b.key || (a.key == b.key && a.id < b.id);
}

static void heap_push(struct heap *h, struct entry entry)
{
    size_t at = h->count++;
    for (; at && precedes(entry, h->items[(at - 1) / 2]); at = (at - 1) / 2)
        h->items[at] = h->items[(at - 1) / 2];
    h->items[at] = entry;
}

static void heap_replace_top(struct heap *h, struct entry entry)
{
    size_t at = 0;
    for (size_t child = 1; child < h->count; at = child, child = 2 * at + 1) {
        child += child + 1 < h->count && precedes(h->items[child + 1], h->items[child]);
        if (!precedes(h->items[child], entry))
            break;
        h->items[at] = h->items[child];
    }
    h->items[at] = entry;
}

static void heap_pop(struct heap *h)
{
    h->count--;
    heap_replace_top(h, h->items[h->count]);
}

struct moment {
    double seconds;
    size_t step; /* the one that ends then */
};

struct stage_progress {
    size_t unmet, dealt;
    struct moment ready, done;
};

struct scheduler {
    const struct load_order *order;
    unsigned slots;
    struct stage_progress *stages;
    double *longest, *tails; /* by stage: its longest partition, and the longest chain that it holds up */
    size_t *last_on_slot;
    struct heap free_slots; /* by when they are free */
    struct heap coming;     /* stages whose start is known, by that start */
    struct heap claiming;   /* stages that may take a slot, most urgent first */
    const struct stage_times *times;
    const struct nudge *nudges;
};

struct scheduler *scheduler_make(struct arena *mem, const struct load_order *order, unsigned slots)
{
    struct scheduler *s = ARENA_NEW(mem, struct scheduler, 1);
    *s = (struct scheduler){ .order = order,
                             .slots = slots,
                             .stages = ARENA_NEW(mem, struct stage_progress, order->stages),
                             .longest = ARENA_NEW(mem, double, order->stages),
                             .tails = ARENA_NEW(mem, double, order->stages),
                             .last_on_slot = ARENA_NEW(mem, size_t, slots),
                             .free_slots.items = ARENA_NEW(mem, struct entry, slots),
                             .coming.items = ARENA_NEW(mem, struct entry, order->stages),
                             .claiming.items = ARENA_NEW(mem, struct entry, order->stages) };
    return s;
}

static void start_deal(struct scheduler *s)
{
    const struct moment start = { 0, NO_STEP };
    s->free_slots.count = 0;
    for (unsigned slot = 0; slot < s->slots; slot++) {
        heap_push(&s->free_slots, (struct entry){ 0, slot });
        s->last_on_slot[slot] = NO_STEP;
    }
    for (size_t stage = 0; stage < s->order->stages; stage++) {
        s->stages[stage] = (struct stage_progress){ s->order->waits_for[stage].count, 0, start, start };
        s->longest[stage] = s->times[stage].count ? s->times[stage].seconds[0] : 0;
        if (!s->stages[stage].unmet)
            heap_push(&s->coming, (struct entry){ 0, stage });
    }
    load_order_chains(s->order, s->longest, NULL, s->tails);
}

static struct moment later(struct moment a, struct moment b)
{
    return b.seconds > a.seconds ? b : a;
}

static void finish_stage(struct scheduler *s, size_t stage)
{
    struct moment done = later(s->stages[stage].ready, s->stages[stage].done);
    struct links held = s->order->holds_up[stage];
    for (size_t i = 0; i < held.count; i++) {
        struct stage_progress *next = &s->stages[held.items[i]];
        next->ready = later(next->ready, done);
        if (--next->unmet == 0)
            heap_push(&s->coming, (struct entry){ next->ready.seconds, held.items[i] });
    }
}

static struct entry claim_of(const struct scheduler *s, size_t stage)
{
    size_t part = s->stages[stage].dealt;
    struct nudge nudge = s->nudges[stage];
    double urgency = s->times[stage].seconds[part] + s->tails[stage] + nudge.boost - (double)part * nudge.fade;
    return (struct entry){ -urgency, stage };
}

/* Lets the stages claim that can start by `now`, or else those that can start soonest. */
static void admit(struct scheduler *s, double now, bool patient)
{
    while (s->coming.count && (patient || !s->claiming.count || s->coming.items[0].key <= now)) {
        struct entry next = s->coming.items[0];
        heap_pop(&s->coming);
        now = MAX(now, next.key);
        if (s->times[next.id].count)
            heap_push(&s->claiming, claim_of(s, next.id));
        else
            finish_stage(s, next.id);
    }
}

static struct step take_slot(struct scheduler *s, struct moment *now, size_t index)
{
    size_t stage = s->claiming.items[0].id;
    struct stage_progress *progress = &s->stages[stage];
    struct entry slot = s->free_slots.items[0];
    *now = later(later(progress->ready, (struct moment){ slot.key, s->last_on_slot[slot.id] }), *now);
    size_t part = progress->dealt++;
    double end = now->seconds + s->times[stage].seconds[part];

    heap_replace_top(&s->free_slots, (struct entry){ end, slot.id });
    s->last_on_slot[slot.id] = index;
    progress->done = later(progress->done, (struct moment){ end, index });
    if (progress->dealt < s->times[stage].count) {
        heap_replace_top(&s->claiming, claim_of(s, stage));
    } else {
        heap_pop(&s->claiming);
        finish_stage(s, stage);
    }
    return (struct step){ stage, part, (unsigned)slot.id, now->seconds, end, now->step };
}

void scheduler_deal(struct scheduler *s, const struct stage_times *times, const struct nudge *nudges, bool patient,
                    struct schedule *out)
{
    s->times = times;
    s->nudges = nudges;
    start_deal(s);
    size_t steps = 0;
    for (size_t stage = 0; stage < s->order->stages; stage++)
        steps += times[stage].count;
    LIST_RESERVE(*out, steps + 1);
    struct moment now = { 0, NO_STEP }, end = now;
    for (size_t i = 0; i < steps; i++) {
        admit(s, MAX(now.seconds, s->free_slots.items[0].key), patient);
        out->items[i] = take_slot(s, &now, i);
        end = later(end, (struct moment){ out->items[i].end, i });
    }
    s->coming.count = 0;
    *out = (struct schedule){ out->items, steps, out->capacity, end.seconds, end.step, patient };
}
