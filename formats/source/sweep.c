#include "formats/source/sweep.h"

#include "base/rota.h"

enum { BATCH_BYTES = 256 << 10, BATCHES_A_ROUND = 4, MOST_THREADS = 16 };
enum { STEP_CUT, STEP_PREPARE, STEP_FIRST_TURN };
static const bool in_order[STEP_FIRST_TURN + MOST_SWEEP_TURNS] = { true, false, true, true, true, true };

struct round {
    struct batch batches[BATCHES_A_ROUND];
    void *notes[BATCHES_A_ROUND];
    size_t count;
};

struct sweeper {
    struct source *source;
    const struct sweep *sweep;
    struct round rounds[ROTA_SLOTS];
    bool drained;
};

static bool cut_round(struct sweeper *s, struct round *r, struct error *err)
{
    enum pull pull = PULL_ROWS;
    for (r->count = 0; r->count < BATCHES_A_ROUND; r->count++)
        if ((pull = source_cut(s->source, BATCH_BYTES, &r->batches[r->count], err)) != PULL_ROWS)
            break;
    s->drained = pull != PULL_ROWS;
    return pull != PULL_FAILED;
}

static bool prepare(const struct sweeper *s, struct batch *b, void **notes, struct error *err)
{
    return source_split(s->source, b, err) && (!b->rows || (*notes = s->sweep->prepare(s->sweep->self, b, err)));
}

static bool take_turn(struct sweeper *s, struct round *r, unsigned turn, struct error *err)
{
    for (size_t i = 0; i < r->count; i++) {
        if (!turn)
            source_count(s->source, &r->batches[i]);
        if (r->batches[i].rows && !s->sweep->take(s->sweep->self, turn, &r->batches[i], r->notes[i], err))
            return false;
    }
    return true;
}

static bool work(void *self, struct rota_job job, unsigned thread, struct error *err)
{
    (void)thread;
    struct sweeper *s = self;
    struct round *r = &s->rounds[job.slot];
    if (job.step == STEP_CUT)
        return cut_round(s, r, err);
    return job.step == STEP_PREPARE ? prepare(s, &r->batches[job.index], &r->notes[job.index], err)
                                    : take_turn(s, r, job.step - STEP_FIRST_TURN, err);
}

static size_t count_jobs(void *self, size_t slot, unsigned step)
{
    const struct sweeper *s = self;
    return step == STEP_CUT ? !s->drained : step == STEP_PREPARE ? s->rounds[slot].count : 1;
}

static unsigned count_threads(void *self)
{
    const struct sweeper *s = self;
    return s->drained ? 1 : MIN(MAX(s->sweep->threads, 1), MOST_THREADS);
}

bool source_sweep(struct source *source, const struct sweep *sweep, struct error *err)
{
    struct sweeper s = { .source = source, .sweep = sweep };
    bool ok =
        rota_run(&(struct rota){ &s, STEP_FIRST_TURN + sweep->turns, in_order, count_threads, count_jobs, work }, err);
    for (struct round *r = s.rounds; r < s.rounds + ROTA_SLOTS; r++)
        for (size_t i = 0; i < BATCHES_A_ROUND; i++)
            batch_free(&r->batches[i]);
    return ok && source_finish(source, err);
}
