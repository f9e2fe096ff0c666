#include "gen/plan/plan.h"

#include "base/figures.h"
#include "gen/plan/search.h"
#include "gen/plan/wording.h"

#include <math.h>

enum { CURVE_POINTS = 12, CURVE_LEAST_REACH = 8 };

static void reverse(struct links *links)
{
    for (size_t i = 0; i < links->count / 2; i++) {
        size_t *low = &links->items[i], *high = &links->items[links->count - 1 - i], kept = *low;
        *low = *high;
        *high = kept;
    }
}

/* Of `among`, the stage that heads the longest chain. */
static size_t chain_head(struct links among, const double *fastest, const double *after)
{
    size_t head = among.items[0];
    for (size_t i = 1; i < among.count; i++)
        if (fastest[among.items[i]] + after[among.items[i]] > fastest[head] + after[head])
            head = among.items[i];
    return head;
}

static struct bound find_bound(struct arena *mem, const struct workload *w, unsigned slots)
{
    size_t stages = w->order->stages;
    struct bound bound = { .chain_stages.items = ARENA_NEW(mem, size_t, stages) };
    double *fastest = ARENA_NEW(mem, double, stages), *after = ARENA_NEW(mem, double, stages);
    for (size_t stage = 0; stage < stages; stage++) {
        const struct share *share = workload_share(w, stage);
        if (share) {
            bound.work += share_seconds(share, 1, 0, 1);
            fastest[stage] = share_best_split(share, slots).least_seconds;
        }
    }
    load_order_chains(w->order, fastest, NULL, after);
    for (struct links among = { w->order->sorted, stages }; among.count;) {
        size_t stage = chain_head(among, fastest, after);
        bound.chain += fastest[stage];
        if (fastest[stage] > 0)
            bound.chain_stages.items[bound.chain_stages.count++] = stage;
        among = w->order->holds_up[stage];
    }
    bound.seconds = MAX(bound.work / slots, bound.chain);
    return bound;
}

static struct links find_critical(struct arena *mem, const struct schedule *schedule, size_t stages)
{
    struct links critical = { ARENA_NEW(mem, size_t, stages), 0 };
    bool *listed = ARENA_NEW(mem, bool, stages);
    for (size_t at = schedule->last; at != NO_STEP; at = schedule->items[at].follows) {
        size_t stage = schedule->items[at].stage;
        if (!listed[stage])
            critical.items[critical.count++] = stage;
        listed[stage] = true;
    }
    reverse(&critical);
    return critical;
}

static struct plan make_plan(struct arena *mem, const struct workload *w, unsigned slots, double window, size_t effort)
{
    struct plan plan = { .workload = w, .slots = slots, .window = window, .bound = find_bound(mem, w, slots) };
    struct search_request request = {
        .workload = w, .slots = slots, .bound = plan.bound.seconds, .deadline = window, .effort = effort
    };
    plan.partitions = search_schedule(mem, &request, &plan.schedule);
    plan.critical = find_critical(mem, &plan.schedule, w->order->stages);
    return plan;
}

void plan_for_slots(struct arena *mem, const struct workload *w, unsigned slots, struct plan *plan)
{
    *plan = make_plan(mem, w, slots, 0, FULL_EFFORT);
}

static bool refuse_window(struct arena *mem, const struct workload *w, double window, double least, struct error *err)
{
    struct bound bound = find_bound(mem, w, MOST_SLOTS);
    error_data(err, NOWHERE, NULL, "no number of slots fits the load into %s: even on %d it takes %s%s, because %s",
               figure_duration(window).text, MOST_SLOTS, least > 0 ? "" : "at least ",
               figure_duration(MAX(least, bound.seconds)).text, describe_obstacle(mem, w, &bound));
    return error_hint(err, "allow a longer window, or load most rows beforehand and only an incremental run in it");
}

bool plan_for_window(struct arena *mem, const struct workload *w, double window, struct plan *plan, struct error *err)
{
    /* Sums of steps are inexact, and a load that takes just the window fits. */
    double allowed = window * (1 + 1e-9);
    struct bound bound = find_bound(mem, w, MOST_SLOTS);
    if (bound.seconds > allowed)
        return refuse_window(mem, w, window, 0, err);
    /* The answer is mostly near the bound, so strides grow from there before the gap is halved. */
    unsigned too_few = (unsigned)fmax(ceil(bound.work / allowed), 1) - 1, enough = 0;
    for (unsigned stride = 1; enough != too_few + 1; stride *= 2) {
        unsigned slots = enough ? (too_few + enough) / 2 : MIN(too_few + stride, MOST_SLOTS);
        struct plan tried = make_plan(mem, w, slots, allowed, FULL_EFFORT);
        if (tried.schedule.makespan <= allowed) {
            enough = slots;
            *plan = tried;
        } else if (slots == MOST_SLOTS) {
            return refuse_window(mem, w, window, tried.schedule.makespan, err);
        } else {
            too_few = slots;
        }
    }
    plan->window = window;
    return true;
}

static struct curve_point curve_point(const struct plan *plan, unsigned slots)
{
    struct arena scratch = { 0 };
    struct plan other = slots == plan->slots ? *plan : make_plan(&scratch, plan->workload, slots, 0, QUICK_EFFORT);
    arena_free(&scratch);
    return (struct curve_point){ slots, other.schedule.makespan, other.bound.seconds };
}

struct curve plan_curve(struct arena *mem, const struct plan *plan)
{
    struct curve curve = { ARENA_NEW(mem, struct curve_point, CURVE_POINTS + 1), 0 };
    /* From a quarter of the slots to twice as many: with fewer, the first point would flatten all the rest. */
    unsigned first = MAX(plan->slots / 4, 1), last = MIN(MAX(2 * plan->slots, CURVE_LEAST_REACH), MOST_SLOTS);
    for (unsigned i = 0, previous = 0; i < CURVE_POINTS; i++) {
        unsigned slots = (unsigned)lround(first * pow((double)last / first, (double)i / (CURVE_POINTS - 1)));
        if (previous < plan->slots && plan->slots < slots)
            curve.points[curve.count++] = curve_point(plan, plan->slots);
        if (slots > previous)
            curve.points[curve.count++] = curve_point(plan, slots);
        previous = slots;
    }
    /* A slot can always be left idle. */
    for (size_t i = 1; i < curve.count; i++)
        if (curve.points[i].slots != plan->slots)
            curve.points[i].makespan = MIN(curve.points[i].makespan, curve.points[i - 1].makespan);
    return curve;
}

const size_t *plan_ranks(struct arena *mem, const struct plan *plan)
{
    size_t count = plan->workload->count, *ranks = ARENA_NEW(mem, size_t, count);
    double *busy = ARENA_NEW(mem, double, count);
    for (const struct step *step = plan->schedule.items; step < plan->schedule.items + plan->schedule.count; step++)
        busy[entity_of(plan->workload->order, step->stage)] += step->end - step->start;
    for (size_t entity = 0; entity < count; entity++) {
        ranks[entity] = busy[entity] > 0 ? 0 : UNRANKED;
        for (size_t other = 0; busy[entity] > 0 && other < count; other++)
            ranks[entity] += busy[other] > busy[entity] || (busy[other] == busy[entity] && other < entity);
    }
    return ranks;
}

const struct stretch *plan_stretches(struct arena *mem, const struct plan *plan)
{
    struct stretch *stretches = ARENA_NEW(mem, struct stretch, plan->workload->order->stages);
    for (size_t i = 0; i < plan->schedule.count; i++) {
        const struct step *step = &plan->schedule.items[i];
        struct stretch *stretch = &stretches[step->stage];
        if (step->part == 0)
            stretch->start = step->start;
        stretch->end = MAX(stretch->end, step->end);
    }
    return stretches;
}
