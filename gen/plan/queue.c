#include "gen/plan/queue.h"

#include "gen/plan/search.h"

static bool same_lane(const struct queued_file *a, const struct queued_file *b)
{
    return a->entity == b->entity && a->file->id.kind == b->file->id.kind &&
           a->file->id.partition == b->file->id.partition;
}

static struct lane *find_lanes(struct arena *mem, struct queue *q, struct queued_file *files, size_t count)
{
    struct lane *lanes = ARENA_NEW(mem, struct lane, count);
    for (struct queued_file *f = files; f < files + count; f++) {
        if (f->status == LOAD_DONE)
            continue;
        if (!q->lane_count || !same_lane(lanes[q->lane_count - 1].next, f)) {
            size_t stage = stage_of(q->order, f->entity, f->file->id.kind == FILE_DELETE);
            lanes[q->lane_count++] = (struct lane){ .next = f, .stage = stage };
            q->open_lanes[stage]++;
        }
        lanes[q->lane_count - 1].end = f + 1;
    }
    return lanes;
}

static void weigh(struct lane *lane, const struct cost *cost, size_t loaders)
{
    for (struct queued_file *f = lane->next; f < lane->end; f++) {
        if (f->status == LOAD_DONE)
            continue;
        f->weight = cost ? cost_seconds(cost, (double)f->file->records, (double)loaders) : (double)f->file->bytes + 1;
        lane->weight += f->weight;
    }
}

static int by_stage_then_longest(const void *a, const void *b)
{
    const struct lane *x = a, *y = b;
    if (x->stage != y->stage)
        return x->stage < y->stage ? -1 : 1;
    if (x->weight != y->weight)
        return x->weight > y->weight ? -1 : 1;
    return (x->next > y->next) - (x->next < y->next);
}

static double least_makespan(struct arena *mem, const struct load_order *order, const struct lane *lanes, size_t count,
                             unsigned slots)
{
    double *longest = ARENA_NEW(mem, double, order->stages), *after = ARENA_NEW(mem, double, order->stages);
    double work = 0, chain = 0;
    for (const struct lane *lane = lanes; lane < lanes + count; lane++) {
        work += lane->weight;
        longest[lane->stage] = MAX(longest[lane->stage], lane->weight);
    }
    load_order_chains(order, longest, NULL, after);
    for (size_t stage = 0; stage < order->stages; stage++)
        chain = MAX(chain, longest[stage] + after[stage]);
    return MAX(work / slots, chain);
}

static struct schedule order_lanes(struct arena *mem, struct queue *q, struct lane *lanes, const struct workload *w,
                                   unsigned slots)
{
    qsort(lanes, q->lane_count, sizeof *lanes, by_stage_then_longest);
    double *seconds = ARENA_NEW(mem, double, q->lane_count);
    struct stage_times *times = ARENA_NEW(mem, struct stage_times, q->order->stages);
    for (size_t i = q->lane_count; i-- > 0;) {
        seconds[i] = lanes[i].weight;
        times[lanes[i].stage] = (struct stage_times){ &seconds[i], q->open_lanes[lanes[i].stage] };
    }
    struct search_request request = { w, slots,      times, least_makespan(mem, q->order, lanes, q->lane_count, slots),
                                      0, FULL_EFFORT };
    struct schedule schedule;
    search_schedule(mem, &request, &schedule);
    q->lanes = ARENA_NEW(mem, struct lane *, q->lane_count);
    for (size_t i = 0; i < schedule.count; i++)
        q->lanes[i] = lanes + (times[schedule.items[i].stage].seconds - seconds) + schedule.items[i].part;
    return schedule;
}

/* A stage is met once it has no open lane and all that it waits for is met. */
static void count_unmet(struct queue *q)
{
    for (size_t i = 0; i < q->order->stages; i++) {
        size_t stage = q->order->sorted[i];
        struct links first = q->order->waits_for[stage];
        q->unmet[stage] = 0;
        for (size_t j = 0; j < first.count; j++)
            q->unmet[stage] += q->open_lanes[first.items[j]] || q->unmet[first.items[j]];
    }
}

struct queue queue_make(struct arena *mem, const struct workload *w, bool timed, unsigned slots,
                        struct queued_file *files, size_t count)
{
    struct queue q = { .order = w->order,
                       .unmet = ARENA_NEW(mem, size_t, w->order->stages),
                       .open_lanes = ARENA_NEW(mem, size_t, w->order->stages) };
    struct lane *lanes = find_lanes(mem, &q, files, count);
    bool stuck = false;
    for (struct lane *lane = lanes; lane < lanes + q.lane_count; lane++) {
        const struct workload_entity *entity = &w->entities[lane->next->entity];
        const struct share *share = lane->stage < w->count ? &entity->upserts : &entity->deletes;
        weigh(lane, timed ? &share->cost : NULL, MIN(q.open_lanes[lane->stage], slots));
        lane->taken = !lane->next->due;
        stuck |= lane->taken;
    }
    struct schedule schedule = order_lanes(mem, &q, lanes, w, slots);
    q.in_order = timed && !stuck && schedule.patient;
    q.planned = timed ? schedule.makespan : 0;
    count_unmet(&q);
    return q;
}

struct lane *queue_take(struct queue *q)
{
    while (q->first_open < q->lane_count && q->lanes[q->first_open]->taken)
        q->first_open++;
    for (size_t i = q->first_open; i < q->lane_count; i++) {
        struct lane *lane = q->lanes[i];
        if (!lane->taken && !q->unmet[lane->stage]) {
            lane->taken = true;
            return lane;
        }
        if (q->in_order)
            break;
    }
    return NULL;
}

bool queue_advance(struct queue *q, struct lane *lane)
{
    while (lane->next < lane->end && lane->next->status == LOAD_DONE)
        lane->next++;
    if (lane->next == lane->end) {
        if (--q->open_lanes[lane->stage] == 0)
            count_unmet(q);
        return false;
    }
    bool goes_on = lane->next->due && !lane->next->tried;
    q->in_order &= goes_on; /* what waits for a stuck lane must not hold up the rest */
    return goes_on;
}
