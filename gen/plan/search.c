/* Three passes. Seeds try whole families of splits; annealing then shortens the best by changing a count or a stage's
 * urgency at a time; last, files that buy next to nothing are given back. */
#include "gen/plan/search.h"

#include <math.h>

enum { MOST_SEEDS = 64, MOST_TRIES = 24000, ROUNDS = 6 };
static const double SEED_STEP = 0.85, FINEST_TAPER = 0.02;
static const double NEAR_BOUND = 1.001;
static const double PRICE_OF_FEWER_FILES = 1.005;
static const double PRICE_OF_PATIENCE = 1.01; /* idle slots rest on estimates, so they must earn this much */
static const double LEAST_GAIN = 1e-9;
static const double FIRST_HEAT = 0.02;

struct candidate {
    unsigned *partitions; /* by entity */
    struct nudge *nudges; /* by stage */
    bool patient;
    double makespan;
    size_t files;
};

struct search {
    struct arena *mem;
    const struct search_request *request;
    const struct workload *w;
    struct scheduler *scheduler;
    struct stage_times *times;
    unsigned *timed_split;                     /* by entity: the count that `times` stands at */
    unsigned *fastest_split, *most_partitions; /* by entity: where seeds stop, and where annealing does */
    struct candidate best, current, trial;
    struct schedule schedule; /* of the last candidate dealt */
    size_t spent;
    unsigned short random[3];
};

static struct candidate new_candidate(const struct search *s)
{
    struct candidate c = { ARENA_NEW(s->mem, unsigned, s->w->count),
                           ARENA_NEW(s->mem, struct nudge, s->w->order->stages), .makespan = INFINITY };
    for (size_t entity = 0; entity < s->w->count; entity++)
        c.partitions[entity] = 1;
    return c;
}

static void copy(const struct search *s, struct candidate *to, const struct candidate *from)
{
    memcpy(to->partitions, from->partitions, s->w->count * sizeof *to->partitions);
    memcpy(to->nudges, from->nudges, s->w->order->stages * sizeof *to->nudges);
    *to = (struct candidate){ to->partitions, to->nudges, from->patient, from->makespan, from->files };
}

/* A partition without deletes has no file for them, while one without upserts has an empty file. */
static void time_stage(struct search *s, size_t stage, unsigned partitions)
{
    const struct share *share = workload_share(s->w, stage);
    if (!share)
        return;
    struct stage_times *times = &s->times[stage];
    times->count = stage < s->w->count ? partitions : MIN(partitions, share->records);
    for (size_t part = 0; part < times->count; part++)
        times->seconds[part] = share_seconds(share, partitions, part, s->request->slots);
}

static void deal(struct search *s, struct candidate *c)
{
    for (size_t entity = 0; !s->request->written && entity < s->w->count; entity++) {
        if (s->w->entities[entity].nested_in)
            c->partitions[entity] = c->partitions[s->w->entities[entity].nested_in - s->w->entities];
        if (s->timed_split[entity] == c->partitions[entity])
            continue;
        s->timed_split[entity] = c->partitions[entity];
        time_stage(s, stage_of(s->w->order, entity, false), c->partitions[entity]);
        time_stage(s, stage_of(s->w->order, entity, true), c->partitions[entity]);
    }
    scheduler_deal(s->scheduler, s->times, c->nudges, c->patient, &s->schedule);
    c->makespan = s->schedule.makespan;
    c->files = s->schedule.count;
    s->spent += c->files + s->w->order->stages + s->request->slots / 8;
}

static double score(const struct candidate *c)
{
    return c->patient ? c->makespan * PRICE_OF_PATIENCE : c->makespan;
}

static bool near_bound(const struct search *s)
{
    return score(&s->best) <= s->request->bound * NEAR_BOUND;
}

static void keep_if_shorter(struct search *s, const struct candidate *c)
{
    if (score(c) < score(&s->best) * (1 - LEAST_GAIN))
        copy(s, &s->best, c);
}

static double slots_busy(const struct schedule *schedule)
{
    double seconds = 0;
    for (size_t i = 0; i < schedule->count; i++)
        seconds += schedule->items[i].end - schedule->items[i].start;
    return seconds;
}

/* Splits every entity in proportion to its stages' `needs`, ever finer, until that cannot pay any more. */
static void seed_family(struct search *s, const double *needs)
{
    const struct load_order *order = s->w->order;
    double grain = 2 * s->request->bound;
    size_t allowed = s->spent + s->request->effort / 2;
    for (unsigned seed = 0; seed < MOST_SEEDS && !near_bound(s) && s->spent < allowed; seed++) {
        bool changed = seed == 0;
        for (size_t entity = 0; entity < order->entities; entity++) {
            double need =
                MAX(needs[entity], order->stages > order->entities ? needs[stage_of(order, entity, true)] : 0);
            unsigned partitions = (unsigned)fmax(fmin(ceil(need / grain), s->fastest_split[entity]), 1);
            changed |= partitions != s->trial.partitions[entity];
            s->trial.partitions[entity] = partitions;
        }
        grain *= SEED_STEP;
        if (!changed)
            continue;
        deal(s, &s->trial);
        /* Doubling the files must pay, for a large plan has no time to give thousands back. */
        double price = pow(PRICE_OF_FEWER_FILES, log2((double)s->trial.files / (double)s->best.files));
        if (s->trial.makespan * price < s->best.makespan)
            copy(s, &s->best, &s->trial);
        if (slots_busy(&s->schedule) / s->request->slots * price > s->best.makespan)
            break;
    }
}

/* A chain reaches a given length with the fewest files when each stage is split by the root of its work. */
static const double *chain_needs(const struct search *s, const double *work)
{
    size_t stages = s->w->order->stages;
    double *roots = ARENA_NEW(s->mem, double, stages);
    double *before = ARENA_NEW(s->mem, double, stages), *after = ARENA_NEW(s->mem, double, stages);
    for (size_t stage = 0; stage < stages; stage++)
        roots[stage] = sqrt(work[stage]);
    load_order_chains(s->w->order, roots, before, after);
    for (size_t stage = 0; stage < stages; stage++)
        roots[stage] *= before[stage] + roots[stage] + after[stage];
    return roots;
}

static int by_value(const void *a, const void *b)
{
    double x = **(const double *const *)a, y = **(const double *const *)b;
    return (x > y) - (x < y);
}

/* Slots end together with the fewest files when pieces shrink with the work that is left: large ones go first. */
static const double *tapered_needs(const struct search *s, const double *work)
{
    size_t stages = s->w->order->stages;
    const double **rising = ARENA_NEW(s->mem, const double *, stages);
    double *needs = ARENA_NEW(s->mem, double, stages), all = 0, left = 0;
    for (size_t stage = 0; stage < stages; stage++) {
        rising[stage] = &work[stage];
        all += work[stage];
    }
    qsort(rising, stages, sizeof *rising, by_value);
    for (size_t i = 0; all > 0 && i < stages; i++) {
        left += *rising[i];
        needs[rising[i] - work] = *rising[i] / fmax(left / all, FINEST_TAPER);
    }
    return needs;
}

static void seed(struct search *s)
{
    double *work = ARENA_NEW(s->mem, double, s->w->order->stages); /* that a split can spread */
    for (size_t stage = 0; stage < s->w->order->stages; stage++) {
        const struct share *share = workload_share(s->w, stage);
        unsigned fastest = s->fastest_split[entity_of(s->w->order, stage)];
        if (share)
            work[stage] = fmax(share_seconds(share, 1, 0, 1) - share_seconds(share, fastest, 0, fastest), 0) *
                          (1 + 1.0 / s->request->slots);
    }
    seed_family(s, tapered_needs(s, work));
    seed_family(s, chain_needs(s, work));
    seed_family(s, work);
}

static size_t random_below(struct search *s, size_t bound)
{
    return (size_t)(erand48(s->random) * (double)bound);
}

/* Half of the time a stage on the critical path of the last deal, where a change is most likely to tell. */
static size_t pick_stage(struct search *s)
{
    const struct step *steps = s->schedule.items;
    size_t picked = random_below(s, s->schedule.count), length = 0;
    if (random_below(s, 2))
        for (size_t at = s->schedule.last; at != NO_STEP; at = steps[at].follows)
            if (random_below(s, ++length) == 0)
                picked = at;
    return steps[picked].stage;
}

static void change_split(struct search *s, size_t entity)
{
    unsigned *partitions = &s->trial.partitions[entity], most = s->most_partitions[entity];
    unsigned reach = random_below(s, 2) ? 1 : 1 + (unsigned)random_below(s, *partitions);
    switch (random_below(s, 5)) {
    case 0:
        *partitions = 1 + (unsigned)random_below(s, most);
        break;
    case 1:
    case 2:
        *partitions = MIN(*partitions + reach, most);
        break;
    default:
        *partitions = *partitions > reach ? *partitions - reach : 1;
    }
}

static void change_urgency(struct search *s, size_t stage)
{
    double reach = s->best.makespan * erand48(s->random);
    struct nudge *nudge = &s->trial.nudges[stage];
    *nudge = (struct nudge){ reach * (2 * erand48(s->random) - 1), 0 };
    if (random_below(s, 3) == 0)
        nudge->fade = reach * erand48(s->random);
}

static void try_a_neighbour(struct search *s)
{
    copy(s, &s->trial, &s->current);
    do {
        size_t stage = pick_stage(s), kind = random_below(s, 16);
        if (kind == 0)
            s->trial.patient = !s->trial.patient;
        else if (kind < 10 && s->most_partitions[entity_of(s->w->order, stage)] > 1)
            change_split(s, entity_of(s->w->order, stage));
        else
            change_urgency(s, stage);
    } while (random_below(s, 2));
    deal(s, &s->trial);
}

static size_t tries_within(const struct search *s, size_t effort)
{
    return MIN(effort / (s->best.files + s->w->order->stages + s->request->slots / 8), MOST_TRIES);
}

/* With few tries for each stage there is no time to climb out of a worse schedule, so the heat is lower. */
static void anneal(struct search *s)
{
    size_t tries = tries_within(s, s->request->effort) / ROUNDS;
    double first_heat = FIRST_HEAT * fmin((double)tries / (double)(100 * s->best.files), 1);
    for (unsigned round = 0; round < ROUNDS; round++) {
        copy(s, &s->current, &s->best);
        for (size_t left = tries; left && !near_bound(s); left--) {
            double heat = first_heat * (double)left / (double)tries * (ROUNDS - round) / ROUNDS * 2;
            try_a_neighbour(s);
            if (score(&s->trial) <= score(&s->current) * (1 - heat * log(1 - erand48(s->random))))
                copy(s, &s->current, &s->trial);
            keep_if_shorter(s, &s->trial);
        }
    }
}

static bool keep_if_leaner(struct search *s, double ceiling)
{
    bool kept =
        s->trial.makespan <= ceiling && s->trial.patient <= s->best.patient &&
        (s->trial.files < s->best.files || (s->trial.files == s->best.files && s->trial.makespan < s->best.makespan));
    if (kept)
        copy(s, &s->best, &s->trial);
    return kept;
}

static bool try_fewer(struct search *s, size_t entity, unsigned partitions, double ceiling)
{
    copy(s, &s->trial, &s->best);
    s->trial.partitions[entity] = partitions;
    deal(s, &s->trial);
    return keep_if_leaner(s, ceiling);
}

static void merge_partitions(struct search *s, double ceiling)
{
    size_t allowed = s->spent + s->request->effort;
    for (bool merged = true; merged;) {
        merged = false;
        for (size_t entity = 0; entity < s->w->count && s->spent < allowed; entity++) {
            unsigned now = s->best.partitions[entity];
            merged |= (now > 1 && try_fewer(s, entity, 1, ceiling)) ||
                      (now > 3 && try_fewer(s, entity, now / 2, ceiling)) ||
                      (now > 2 && try_fewer(s, entity, now - 1, ceiling));
        }
    }
}

static void give_back_files(struct search *s)
{
    double ceiling = s->best.makespan * PRICE_OF_FEWER_FILES;
    if (s->best.makespan <= s->request->deadline)
        ceiling = MIN(ceiling, s->request->deadline);
    merge_partitions(s, ceiling);
    for (size_t left = tries_within(s, s->request->effort) / 4; left && s->best.files > s->w->count; left--) {
        copy(s, &s->current, &s->best);
        try_a_neighbour(s);
        keep_if_leaner(s, ceiling);
    }
}

static void prepare_splits(struct search *s)
{
    s->times = ARENA_NEW(s->mem, struct stage_times, s->w->order->stages);
    s->timed_split = ARENA_NEW(s->mem, unsigned, s->w->count);
    s->fastest_split = ARENA_NEW(s->mem, unsigned, s->w->count);
    for (size_t stage = 0; stage < s->w->order->stages; stage++) {
        const struct share *share = workload_share(s->w, stage);
        if (!share)
            continue;
        size_t entity = entity_of(s->w->order, stage);
        struct best_split best = share_best_split(share, s->request->slots);
        s->fastest_split[entity] = MAX(s->fastest_split[entity], best.fastest);
        s->most_partitions[entity] = MAX(s->most_partitions[entity], best.finest);
        s->times[stage].seconds = arena_take(s->mem, s->request->slots, PARTITIONS_PER_SLOT * sizeof(double));
    }
}

const unsigned *search_schedule(struct arena *mem, const struct search_request *request, struct schedule *out)
{
    struct arena scratch = { 0 };
    const struct workload *w = request->workload;
    struct search s = { .mem = &scratch,
                        .request = request,
                        .w = w,
                        .scheduler = scheduler_make(&scratch, w->order, request->slots),
                        .times = request->written,
                        .most_partitions = ARENA_NEW(&scratch, unsigned, w->count),
                        .random = { 0x330e, 0xabcd, 0x1234 } };
    s.best = new_candidate(&s);
    s.current = new_candidate(&s);
    s.trial = new_candidate(&s);
    if (!request->written)
        prepare_splits(&s);
    deal(&s, &s.best);
    if (s.best.makespan > 0) {
        if (!request->written)
            seed(&s);
        anneal(&s);
        if (!request->written)
            give_back_files(&s);
    }
    deal(&s, &s.best);

    *out = s.schedule;
    out->items = memcpy(ARENA_NEW(mem, struct step, out->count), s.schedule.items, out->count * sizeof *out->items);
    const unsigned *partitions =
        memcpy(ARENA_NEW(mem, unsigned, w->count), s.best.partitions, w->count * sizeof(unsigned));
    free(s.schedule.items);
    arena_free(&scratch);
    return partitions;
}
