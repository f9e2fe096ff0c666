#include "base/rota.h"

#include <omp.h>
#include <pthread.h>

struct flight {
    unsigned step;
    bool counted;
    size_t jobs, started, finished;
};

struct schedule {
    const struct rota *rota;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct flight flights[ROTA_SLOTS];
    uint64_t oldest, end;            /* the rounds in flight, and the one that may start next */
    uint64_t turns[ROTA_MOST_STEPS]; /* the round that an ordered step takes next */
    unsigned running;

    uint64_t stop_round; /* the earliest that has failed, or that after the last; no job of it is started */
    size_t failed_index;
    bool failed;
    struct error *err;
};

static void leave_step(struct schedule *s, uint64_t round)
{
    struct flight *f = &s->flights[round % ROTA_SLOTS];
    s->turns[f->step] = round + 1;
    *f = (struct flight){ .step = f->step + 1 };
}

/* Takes each round on to a step that has jobs left, or that it must wait for. */
static void move_on(struct schedule *s)
{
    const struct rota *rota = s->rota;
    for (uint64_t round = s->oldest; round <= s->end && round < s->stop_round && round - s->oldest < ROTA_SLOTS;
         round++) {
        struct flight *f = &s->flights[round % ROTA_SLOTS];
        while (f->step < rota->steps && (!rota->in_order[f->step] || s->turns[f->step] == round)) {
            if (!f->counted)
                *f = (struct flight){ f->step, true, rota->count_jobs(rota->self, round % ROTA_SLOTS, f->step), 0, 0 };
            if (!f->step && !f->jobs) {
                s->stop_round = round;
                return;
            }
            s->end += round == s->end;
            if (f->finished < f->jobs)
                break;
            leave_step(s, round);
        }
        if (round == s->oldest && f->step == rota->steps) {
            *f = (struct flight){ 0 };
            s->oldest++;
        }
    }
}

/* Steps in order go first, since other rounds wait for them; then the oldest round's. */
static bool pick(struct schedule *s, uint64_t *picked, struct rota_job *job)
{
    struct flight *best = NULL;
    for (uint64_t round = s->oldest; round < s->end && round < s->stop_round; round++) {
        struct flight *f = &s->flights[round % ROTA_SLOTS];
        if (f->started < f->jobs && (!best || (s->rota->in_order[f->step] && !s->rota->in_order[best->step]))) {
            best = f;
            *picked = round;
        }
    }
    if (best)
        *job = (struct rota_job){ *picked % ROTA_SLOTS, best->step, best->started++ };
    return best != NULL;
}

static void note_failure(struct schedule *s, uint64_t round, size_t index, const struct error *failure)
{
    if (s->failed && (round > s->stop_round || (round == s->stop_round && index > s->failed_index)))
        return;
    s->failed = true;
    s->stop_round = round;
    s->failed_index = index;
    *s->err = *failure;
}

/* Called with the lock held. Returns whether there was a job to do. */
static bool do_one(struct schedule *s, unsigned thread)
{
    uint64_t round = 0;
    struct rota_job job;
    struct error failure;
    if (!pick(s, &round, &job))
        return false;
    s->running++;
    pthread_cond_signal(&s->changed); /* there may be more, and whoever wakes does the same */
    pthread_mutex_unlock(&s->lock);
    bool ok = s->rota->work(s->rota->self, job, thread, &failure);
    pthread_mutex_lock(&s->lock);
    s->running--;
    if (!ok)
        note_failure(s, round, job.index, &failure);
    struct flight *f = &s->flights[job.slot];
    if (++f->finished == f->jobs)
        move_on(s);
    return true;
}

static void serve(struct schedule *s, unsigned thread)
{
    pthread_mutex_lock(&s->lock);
    for (;;) {
        if (do_one(s, thread))
            continue;
        if (!s->running)
            break;
        pthread_cond_wait(&s->changed, &s->lock);
    }
    pthread_cond_broadcast(&s->changed);
    pthread_mutex_unlock(&s->lock);
}

bool rota_run(const struct rota *rota, struct error *err)
{
    struct schedule s = { .rota = rota,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .stop_round = UINT64_MAX,
                          .err = err };
    pthread_mutex_lock(&s.lock);
    move_on(&s);
    do_one(&s, 0);
    pthread_mutex_unlock(&s.lock);
#pragma omp parallel num_threads(rota->count_threads(rota->self))
    serve(&s, (unsigned)omp_get_thread_num());
    pthread_cond_destroy(&s.changed);
    pthread_mutex_destroy(&s.lock);
    return !s.failed;
}
