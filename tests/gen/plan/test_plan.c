#include "gen/plan/plan.h"
#include "tests/support/support.h"

#include <math.h>

static double uniform(struct rng *r, double low, double high)
{
    return low + (high - low) * rng_below(r, 1000001) / 1e6;
}

static struct share random_share(struct rng *r)
{
    struct share share = { .records = (uint64_t)pow(10, uniform(r, 2, 4)), .cost.samples = 1 };
    share.cost.per_record = pow(10, uniform(r, -1, 0));
    share.cost.per_file = rng_below(r, 2) ? uniform(r, 0, 200) : 0;
    share.cost.slowdown = rng_below(r, 2) ? uniform(r, 0, 0.6) : 0;
    share.largest_key = rng_below(r, 3) ? 1 : 1 + rng_below(r, share.records);
    return share;
}

static struct workload random_family(struct rng *r, size_t count, bool deletes)
{
    struct workload w = { .entities = ARENA_NEW(test_arena(), struct workload_entity, count), .count = count };
    for (size_t i = 0; i < count; i++) {
        struct workload_entity *entity = &w.entities[i];
        *entity = (struct workload_entity){ .name = arena_printf(test_arena(), "E%zu", i), .upserts = random_share(r) };
        entity->after.items = ARENA_NEW(test_arena(), size_t, i);
        for (size_t parent = 0; parent < i; parent++)
            if (rng_below(r, i + 1) == 0)
                entity->after.items[entity->after.count++] = parent;
        if (deletes && rng_below(r, 2)) {
            entity->deletes = random_share(r);
            entity->upserts.records *= rng_below(r, 2);
        }
    }
    struct error err;
    assert_ok(workload_order(test_arena(), &w, &err), &err);
    return w;
}

static bool descends(const struct workload *w, size_t entity, size_t ancestor)
{
    for (size_t i = 0; i < w->entities[entity].after.count; i++)
        if (w->entities[entity].after.items[i] == ancestor || descends(w, w->entities[entity].after.items[i], ancestor))
            return true;
    return false;
}

/* The load order as the manual states it, worked out from the entities and not from the planner's stages. */
static bool must_precede(const struct workload *w, size_t first, size_t second)
{
    if (first < w->count)
        return second >= w->count || descends(w, second, first);
    return second >= w->count && descends(w, first - w->count, second - w->count);
}

static void check_valid(const struct plan *plan)
{
    const struct workload *w = plan->workload;
    const struct step *steps = plan->schedule.items;
    uint64_t *records = ARENA_NEW(test_arena(), uint64_t, 2 * w->count);
    double last = 0;
    bool sound = true;
    for (const struct step *a = steps; a < steps + plan->schedule.count; a++) {
        const struct share *share = workload_share(w, a->stage);
        unsigned partitions = plan->partitions[a->stage % w->count];
        uint64_t held = share_records(share, partitions, a->part);
        records[a->stage] += held;
        last = MAX(last, a->end);
        ck_assert(a->slot < plan->slots && a->start >= 0 && a->part < partitions);
        ck_assert_double_eq_tol(a->end - a->start,
                                cost_seconds(&share->cost, (double)held, MIN(partitions, plan->slots)), 1e-6);
        for (const struct step *b = steps; b < steps + plan->schedule.count; b++) {
            sound &= a == b || a->slot != b->slot || a->end <= b->start || b->end <= a->start;
            sound &= !must_precede(w, a->stage, b->stage) || a->end <= b->start;
        }
    }
    ck_assert_msg(sound, "two steps share a slot or break the load order");
    for (size_t i = 0; i < w->count; i++)
        ck_assert(records[i] == w->entities[i].upserts.records &&
                  records[w->count + i] == w->entities[i].deletes.records);
    ck_assert(last == plan->schedule.makespan && last >= plan->bound.seconds * (1 - 1e-9));
    for (size_t at = plan->schedule.last; at != NO_STEP; at = steps[at].follows)
        ck_assert(steps[at].start == (steps[at].follows == NO_STEP ? 0 : steps[steps[at].follows].end));
}

START_TEST(schedules_are_valid_on_random_families)
{
    struct rng r = { (uint64_t)_i };
    struct workload w = random_family(&r, 1 + rng_below(&r, 25), _i % 2);
    struct plan plan;
    plan_for_slots(test_arena(), &w, 1 + rng_below(&r, 12), &plan);
    check_valid(&plan);
}
END_TEST

enum { SMALL_ENTITIES = 4, SMALL_SLOTS = 3 };

static const double SLACK = 0.005; /* gains below this are not searched for */

/* Every order of the files, each put on the slot that is free first, includes a best schedule. */
struct attempt {
    unsigned partitions[SMALL_ENTITIES], started[SMALL_ENTITIES];
    double done[SMALL_ENTITIES], free_at[SMALL_SLOTS];
    double work_left;
};

static double ready_at(const struct workload *w, const struct attempt *a, size_t entity)
{
    double ready = 0;
    for (size_t i = 0; i < w->entities[entity].after.count; i++) {
        size_t parent = w->entities[entity].after.items[i];
        ready = a->started[parent] == (1U << a->partitions[parent]) - 1 ? MAX(ready, a->done[parent]) : INFINITY;
    }
    return ready;
}

static void try_orders(const struct workload *w, unsigned slots, const struct attempt *a, double earliest, double *best)
{
    size_t slot = 0;
    double end = 0, busy = a->work_left;
    for (size_t i = 0; i < slots; i++) {
        slot = a->free_at[i] < a->free_at[slot] ? i : slot;
        end = MAX(end, a->free_at[i]);
        busy += MAX(a->free_at[i], earliest);
    }
    if (busy / slots >= *best * (1 - SLACK))
        return;
    bool complete = true;
    for (size_t entity = 0; entity < w->count; entity++) {
        const struct share *share = &w->entities[entity].upserts;
        for (unsigned part = 0; part < a->partitions[entity]; part++) {
            /* Partitions past the first are alike to within a record, so they are taken in order. */
            if (a->started[entity] >> part & 1 || (part > 1 && !(a->started[entity] >> (part - 1) & 1)))
                continue;
            complete = false;
            struct attempt next = *a;
            double start = fmax(fmax(ready_at(w, a, entity), a->free_at[slot]), earliest);
            double seconds = share_seconds(share, a->partitions[entity], part, slots);
            next.free_at[slot] = start + seconds;
            next.work_left -= seconds;
            next.done[entity] = MAX(next.done[entity], next.free_at[slot]);
            next.started[entity] |= 1U << part;
            if (next.free_at[slot] < *best * (1 - SLACK))
                try_orders(w, slots, &next, start, best);
        }
    }
    if (complete)
        *best = MIN(*best, end);
}

static double brute_force(const struct workload *w, unsigned slots)
{
    double best = INFINITY;
    unsigned most = PARTITIONS_PER_SLOT * slots;
    for (unsigned choice = 0; choice < pow(most, (double)w->count); choice++) {
        struct attempt a = { 0 };
        for (unsigned entity = 0, rest = choice; entity < w->count; entity++, rest /= most) {
            a.partitions[entity] = 1 + rest % most;
            for (size_t part = 0; part < a.partitions[entity]; part++)
                a.work_left += share_seconds(&w->entities[entity].upserts, a.partitions[entity], part, slots);
        }
        try_orders(w, slots, &a, 0, &best);
    }
    return best;
}

START_TEST(small_plans_are_within_5_percent_of_brute_force)
{
    struct rng r = { 1000 + (uint64_t)_i };
    struct workload w = random_family(&r, _i % 20 ? 2 + rng_below(&r, 2) : SMALL_ENTITIES, false);
    struct plan plan;
    plan_for_slots(test_arena(), &w, w.count > 2 ? 2 : 2 + rng_below(&r, SMALL_SLOTS - 1), &plan);
    check_valid(&plan);
    double best = brute_force(&w, plan.slots);
    ck_assert_double_le(plan.bound.seconds, best * (1 + 1e-9));
    ck_assert_double_le(best, plan.schedule.makespan / (1 - SLACK));
    ck_assert_double_le(plan.schedule.makespan, best * (1 - SLACK) * 1.05);
}
END_TEST

START_TEST(a_window_gets_the_fewest_slots)
{
    struct rng r = { 2000 + (uint64_t)_i };
    struct workload w = random_family(&r, 5, false);
    struct plan known, found, fewer;
    struct error err;
    plan_for_slots(test_arena(), &w, 4, &known);
    double window = known.schedule.makespan * 1.02;
    assert_ok(plan_for_window(test_arena(), &w, window, &found, &err), &err);
    check_valid(&found);
    ck_assert(found.slots <= 4 && found.schedule.makespan <= window);
    plan_for_slots(test_arena(), &w, MAX(found.slots - 1, 1), &fewer);
    ck_assert(found.slots == 1 || fewer.schedule.makespan > window);
}
END_TEST

static struct workload alone(struct share share)
{
    struct workload w = { .entities = ARENA_NEW(test_arena(), struct workload_entity, 1), .count = 1 };
    w.entities[0] = (struct workload_entity){ .name = "CLAIM", .upserts = share };
    struct error err;
    assert_ok(workload_order(test_arena(), &w, &err), &err);
    return w;
}

static const struct {
    struct share share;
    unsigned partitions; /* on 8 slots */
    double makespan;
    const char *obstacle;
} singles[] = {
    { { 1000, 1, { .per_record = 1 } }, 8, 125, "has 1,000 records" },
    { { 1000, 200, { .per_record = 1 } }, 16, 250, "has 200 records under one key" },
    { { 1000, 999, { .per_record = 1 } }, 1, 1000, "has 999 records under one key" },
    { { 3, 1, { .per_record = 10 } }, 3, 10, "takes 10.0s for a single record" },
    { { 10, 1, { .per_record = 0.01, .per_file = 100 } }, 1, 100.1, "takes 1m40s for any file" },
    { { 1000, 1, { .per_record = 1, .slowdown = 1.5 } }, 1, 1000, "slows down by 150%" },
};

START_TEST(an_entity_gets_no_more_files_than_help)
{
    struct workload w = alone(singles[_i].share);
    struct plan plan;
    struct error err;
    plan_for_slots(test_arena(), &w, 8, &plan);
    ck_assert_uint_eq(plan.partitions[0], singles[_i].partitions);
    ck_assert_double_eq_tol(plan.schedule.makespan, singles[_i].makespan, 1e-6);
    ck_assert(!plan_for_window(test_arena(), &w, 0.5, &plan, &err));
    assert_contains(err.message, singles[_i].obstacle);
}
END_TEST

START_TEST(a_large_plan_stays_lean)
{
    struct rng r = { 7 };
    struct workload w = random_family(&r, 500, false);
    for (size_t i = 0; i < w.count; i++)
        w.entities[i] =
            (struct workload_entity){ .upserts = { 1000000, 1, { .per_record = pow(10, uniform(&r, -5, -1)) } } };
    struct error err;
    struct plan plan;
    assert_ok(workload_order(test_arena(), &w, &err), &err);
    plan_for_slots(test_arena(), &w, 200 + 40 * (unsigned)_i, &plan);
    ck_assert_double_le(plan.schedule.makespan, plan.bound.seconds * 1.02);
    ck_assert_uint_le(plan.schedule.count, 4 * w.count);
}
END_TEST

START_TEST(a_circle_is_refused)
{
    struct links after[] = { { (size_t[]){ 1 }, 1 }, { (size_t[]){ 0 }, 1 } };
    ck_assert(!load_order_make(test_arena(), after, 2, false));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, schedules_are_valid_on_random_families, 0, 20);
    tcase_add_loop_test(tests, small_plans_are_within_5_percent_of_brute_force, 0, 40);
    tcase_add_loop_test(tests, a_window_gets_the_fewest_slots, 0, 4);
    tcase_add_loop_test(tests, an_entity_gets_no_more_files_than_help, 0, COUNT_OF(singles));
    tcase_add_loop_test(tests, a_large_plan_stays_lean, 0, 3);
    tcase_add_test(tests, a_circle_is_refused);
}
