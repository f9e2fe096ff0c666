/* One thread decides and keeps the journal. Each turn notes the files that ended and those about to start in one
 * transaction, and only then starts them, so the journal never knows less than the target. */
#include "base/files.h"
#include "base/machine.h"
#include "gen/plan/load.h"
#include "gen/state/generations.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_MILLISECONDS = 250 };
static const double MOST_GUESSED = 0.95; /* of a running file, since only its end is sure */

struct slot {
    struct lane *lane; /* NULL if it is free */
    bool running;
    struct loader loader;
    struct arena mem;
    double started;
    double company; /* the seconds of all loaders on its stage meanwhile, its own among them */
};

struct runner {
    struct load *load;
    const struct load_request *request;
    struct slot *slots, *slots_end;
    unsigned *on_stage; /* running loaders */
    int notify, signals;
    uint64_t identity;
    double began, now;
    bool journalled, begun, closing;
    struct load_progress progress;
    double weight, weight_done;
};

static void note(struct runner *r, const struct queued_file *f)
{
    if (r->journalled)
        journal_note(r->request->state, r->request->manifest->generation, f->file->path, f->status, f->seconds);
}

static void pass_time(struct runner *r)
{
    double now = clock_seconds();
    for (struct slot *slot = r->slots; slot < r->slots_end; slot++)
        if (slot->running)
            slot->company += r->on_stage[slot->lane->stage] * (now - r->now);
    r->now = now;
}

static void add_timing(struct runner *r, const struct queued_file *f, double loaders)
{
    const struct manifest *m = r->request->manifest;
    struct timing timing = { .entity = m->entities[f->entity].name,
                             .deletes = f->file->id.kind == FILE_DELETE,
                             .records = f->file->records,
                             .sample = { (double)f->file->records, MAX(loaders, 1), f->seconds } };
    journal_add_timing(r->request->state, r->identity, r->journalled ? m->generation : 0, &timing);
}

static void end_file(struct runner *r, struct slot *slot, enum file_status status, const struct error *failure)
{
    struct queued_file *f = slot->lane->next;
    f->status = status;
    f->seconds = r->now - slot->started;
    note(r, f);
    r->weight_done += f->weight;
    if (status == LOAD_DONE) {
        add_timing(r, f, slot->company / f->seconds);
        r->progress.loaded++;
    } else {
        r->load->blame = MAX(r->load->blame, failure->blame);
        r->progress.failed++;
    }
    r->request->observer.ended(r->request->observer.self, f, status == LOAD_DONE ? NULL : failure);
    if (!queue_advance(&r->load->queue, slot->lane))
        slot->lane = NULL;
}

static void collect(struct runner *r)
{
    for (struct slot *slot = r->slots; slot < r->slots_end; slot++) {
        if (!slot->running || !slot->loader.ended)
            continue;
        loader_finish(&slot->loader);
        slot->running = false;
        r->progress.running--;
        r->on_stage[slot->lane->stage]--;
        end_file(r, slot, slot->loader.status, &slot->loader.failure);
    }
}

/* Gives free slots a lane, and journals the files that are to start. Returns how many there are. */
static size_t claim(struct runner *r)
{
    size_t claimed = 0;
    bool more = true;
    for (struct slot *slot = r->slots; !r->closing && slot < r->slots_end; slot++) {
        if (!slot->lane && more) {
            slot->lane = queue_take(&r->load->queue);
            more = slot->lane != NULL;
        }
        if (slot->lane && !slot->running) {
            note(r, &(struct queued_file){ .file = slot->lane->next->file, .status = LOAD_INTERRUPTED });
            claimed++;
        }
    }
    return claimed;
}

static bool launch(struct runner *r, struct slot *slot, struct error *err)
{
    struct loader_task task;
    arena_reset(&slot->mem);
    slot->started = r->now;
    slot->company = 0;
    slot->lane->next->tried = true;
    if (!load_task(&slot->mem, r->load, slot->lane->next, &task, err) ||
        !loader_start(&slot->loader, task, r->notify, err))
        return false;
    slot->running = true;
    r->progress.running++;
    r->on_stage[slot->lane->stage]++;
    return true;
}

/* Before its first loader, a load makes sure that the generation still stands, and keeps it from being discarded. */
static bool take_turn(struct runner *r, struct error *err)
{
    struct state *state = r->request->state;
    catalog_begin(state->catalog);
    collect(r);
    size_t claimed = claim(r);
    if (claimed && r->journalled && !r->begun &&
        !generation_note(state, r->request->manifest->generation, MILESTONE_LOAD_BEGUN, err)) {
        catalog_abandon(state->catalog);
        return false;
    }
    r->begun |= claimed > 0;
    if (!catalog_commit(state->catalog, err))
        return false;
    for (struct slot *slot = r->slots; claimed && slot < r->slots_end; slot++)
        if (slot->lane && !slot->running && !launch(r, slot, err))
            return false;
    return true;
}

static void show_progress(struct runner *r)
{
    double done = r->weight_done;
    for (const struct slot *slot = r->slots; slot < r->slots_end; slot++) {
        if (!slot->running)
            continue;
        const struct queued_file *f = slot->lane->next;
        double share = (double)slot->loader.fed / ((double)f->file->bytes + 1);
        if (slot->loader.task.expanded && r->load->queue.planned > 0)
            share = (r->now - slot->started) / f->weight;
        done += f->weight * MIN(share, MOST_GUESSED);
    }
    r->progress.done = r->weight > 0 ? done / r->weight : 0;
    r->progress.seconds = r->now - r->began;
    r->request->observer.progress(r->request->observer.self, &r->progress);
}

static void heed_signals(struct runner *r)
{
    struct signalfd_siginfo info;
    while (read(r->signals, &info, sizeof info) == sizeof info) {
        for (struct slot *slot = r->slots; slot < r->slots_end; slot++)
            if (slot->running)
                loader_stop(&slot->loader, r->load->signal_number ? SIGKILL : SIGTERM);
        r->load->signal_number = (int)info.ssi_signo;
        r->closing = true;
    }
}

static void await_an_end(struct runner *r)
{
    struct pollfd watched[] = { { .fd = r->notify, .events = POLLIN }, { .fd = r->signals, .events = POLLIN } };
    eventfd_t ended;
    do {
        show_progress(r);
        poll(watched, COUNT_OF(watched), PROGRESS_MILLISECONDS);
        pass_time(r);
        heed_signals(r);
    } while (eventfd_read(r->notify, &ended) != 0);
}

/* After a failure of our own, running loaders may finish, but no more start. */
static bool run_turns(struct runner *r, struct error *err)
{
    struct error later;
    bool ok = true;
    heed_signals(r);
    for (;; await_an_end(r)) {
        ok &= take_turn(r, ok ? err : &later);
        r->closing |= !ok;
        if (!r->progress.running)
            return ok;
    }
}

/* Files that are only assumed to be loaded are journalled here. */
static bool take_stock(struct runner *r, struct error *err)
{
    struct load *load = r->load;
    bool assumed = *r->request->assume_loaded != NULL;
    if (assumed)
        catalog_begin(r->request->state->catalog);
    for (const struct queued_file *f = load->files; f < load->files + load->file_count; f++) {
        r->progress.files += f->status != LOAD_DONE;
        r->weight += f->weight;
        if (assumed && f->status == LOAD_DONE && names_find(r->request->assume_loaded, f->file->path) >= 0)
            note(r, f);
    }
    return !assumed || catalog_commit(r->request->state->catalog, err);
}

static uint64_t microseconds_since_1970(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

bool load_run(struct load *load, const sigset_t *stop_signals, struct error *err)
{
    const struct load_request *request = load->request;
    struct runner r = { .load = load,
                        .request = request,
                        .slots = ARENA_NEW(load->mem, struct slot, request->slots),
                        .on_stage = ARENA_NEW(load->mem, unsigned, load->queue.order->stages),
                        .notify = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                        .signals = signalfd(-1, stop_signals, SFD_CLOEXEC | SFD_NONBLOCK),
                        .identity = microseconds_since_1970(),
                        .journalled = request->manifest->kind != RUN_TRIAL };
    r.slots_end = r.slots + request->slots;
    bool ok = ((r.notify >= 0 && r.signals >= 0) || error_errno(err, "watch", "the loaders")) &&
              folder_make(load->logs, FOLDER_SHARED, err) && folder_make(load->expanded, FOLDER_SHARED, err) &&
              take_stock(&r, err);
    r.began = r.now = clock_seconds();
    ok = ok && run_turns(&r, err);
    load->seconds = r.now - r.began;
    load->complete = r.progress.loaded == r.progress.files;
    rmdir(load->expanded); /* it stays if a loader put files of its own there */
    for (struct slot *slot = r.slots; slot < r.slots_end; slot++)
        arena_free(&slot->mem);
    close(r.notify);
    close(r.signals);
    return ok && (!load->complete || !r.journalled ||
                  generation_reach(request->state, request->manifest->generation, MILESTONE_LOADED, err));
}
