/* The feed from an entity's source. */
#include "base/files.h"
#include "base/machine.h"
#include "gen/run/changes.h"
#include "gen/run/convert.h"
#include "gen/run/family.h"
#include "gen/run/heritage.h"
#include "gen/run/rejects.h"

#include <stdatomic.h>

enum { REJECTS_SHOWN = 5 };

struct upserts {
    struct run *run;
    struct task *task;
    struct changes *changes; /* NULL for a whole extract */
    struct heritage *heritage;
    struct converter *converter;
    struct reject_log rejects;
    struct tally *tally;
    double started;
    unsigned rejects_shown;
    bool keys_unread; /* some rejected row could be any of those that seem to be gone */
    uint64_t wanted;  /* rows that a trial still takes */
    bool steps_apart;
    atomic_bool stopped; /* a trial has all it needs */
};

static enum pull read_source(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    struct upserts *u = self;
    const struct task *task = u->task;
    if (u->stopped)
        return PULL_END;
    enum pull pulled = task->stash ? stash_cut(task->stash, bytes, p, err) : intake_cut(task->intake, bytes, p, err);
    return pulled != PULL_ROWS || heritage_supply(u->heritage, p, err) ? pulled : PULL_FAILED;
}

static void filter_rows(const struct mapping *mapping, struct batch *b)
{
    if (!mapping_selects(mapping))
        return;
    uint8_t *taken = arena_take(&b->mem, b->rows, 1);
    mapping_select(mapping, b, taken);
    for (uint32_t row = 0; row < b->rows; row++)
        b->flags[row] |= taken[row] || b->flags[row] & ROW_KEYLESS ? 0 : ROW_FILTERED;
}

static bool map_rows(void *self, struct parcel *p, struct error *err)
{
    const struct upserts *u = self;
    const struct task *task = u->task;
    if (task->stash)
        stash_split(task->stash, &p->batch);
    else if (!intake_split(task->intake, p, err))
        return false;
    if (!p->batch.rows)
        return true;
    struct cell *all_keys[MOST_KEY_LEVELS] = { 0 };
    if (u->changes)
        changes_flag_rows(u->changes, p, all_keys);
    else if (task->intake->members.count == 1) /* otherwise routing has done it */
        filter_rows(task->mapping, &p->batch);
    mapping_apply_heir(task->mapping, p->inheritances, &p->batch, &p->mapped);
    form_prepare(task->form, FILE_UPSERT, &p->mapped.rows);
    if (u->changes)
        memcpy(p->mapped.rows.legacy, all_keys, sizeof all_keys);
    converter_prepare(u->converter, p);
    return true;
}

/* A trial takes whole families, so only their roots count towards its limit. */
static bool follows_in_trial(const struct upserts *u)
{
    return u->run->request->kind == RUN_TRIAL && u->task->member;
}

/* How many of the batch's rows a trial still takes. */
static uint32_t rows_wanted(struct upserts *u, const struct batch *b)
{
    if (u->run->request->kind != RUN_TRIAL || follows_in_trial(u))
        return b->rows;
    uint32_t rows = 0;
    for (; rows < b->rows && u->wanted; rows++)
        u->wanted -= !(b->flags[rows] & ROW_FILTERED);
    return rows;
}

static void keep_first_rows(struct batch *b, uint32_t rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < b->rejects.count; i++)
        if (b->rejects.items[i].row < rows)
            b->rejects.items[kept++] = b->rejects.items[i];
    b->rejects.count = kept;
    b->rows = rows;
}

static void count_rows(struct upserts *u, const struct parcel *p)
{
    const struct batch *b = &p->batch;
    uint32_t inserted = 0, updated = 0, rejected = 0, filtered = 0, any_flags = 0;
    for (uint32_t row = 0; row < b->rows; row++) {
        inserted += p->mapped.rows.operations[row] == OP_INSERT;
        updated += p->mapped.rows.operations[row] == OP_UPDATE;
        rejected += b->flags[row] & ROW_REJECTED;
        filtered += (b->flags[row] & (ROW_FILTERED | ROW_REJECTED)) == ROW_FILTERED;
        any_flags |= b->flags[row];
    }
    struct manifest_entity *e = u->task->summary;
    e->read += b->rows;
    e->inserted += inserted;
    e->updated += updated;
    e->rejected += rejected;
    e->filtered += filtered;
    e->unchanged += b->rows - inserted - updated - rejected - filtered;
    e->empty_rows += b->empty_rows;
    u->keys_unread |= (any_flags & ROW_KEYLESS) != 0;
}

static bool log_rejects(struct upserts *u, struct batch *b, struct error *err)
{
    const struct run_observer *observer = &u->run->request->observer;
    batch_sort_rejects(b);
    for (size_t i = 0; observer->reject && i < b->rejects.count && u->rejects_shown < REJECTS_SHOWN; i++) {
        struct error reject;
        batch_reject_error(b, &b->rejects.items[i], u->task->spec->name, &reject);
        observer->reject(observer->self, &reject);
        u->rejects_shown++;
    }
    return reject_log_add(&u->rejects, b, err);
}

static void judge_rejects(struct run *run, const struct task *task, uint64_t rows)
{
    if (!run->overrun && task->summary->rejected > limit_of(task->spec->settings.max_rejects, rows))
        run->overrun = task;
}

static bool lead_rows(void *self, struct parcel *p, struct error *err)
{
    const struct upserts *u = self;
    return !u->steps_apart || !p->batch.rows || converter_lead(u->converter, p, err);
}

static bool number_rows(void *self, struct parcel *p, struct error *err)
{
    const struct upserts *u = self;
    return !u->steps_apart || !p->batch.rows || converter_number(u->converter, p, err);
}

static bool convert_rows(const struct upserts *u, struct parcel *p, struct error *err)
{
    return (u->steps_apart || (converter_lead(u->converter, p, err) && converter_number(u->converter, p, err))) &&
           converter_convert(u->converter, p, err);
}

static bool key_rows(void *self, struct parcel *p, struct error *err)
{
    struct upserts *u = self;
    struct batch *b = &p->batch;
    if (!u->task->stash && !intake_count(u->task->intake, p, err))
        return false;
    uint32_t wanted = rows_wanted(u, b);
    if (!u->task->needed_whole)
        keep_first_rows(b, wanted);
    if (b->rows && !convert_rows(u, p, err))
        return false;
    keep_first_rows(b, wanted);
    if (b->rows && follows_in_trial(u))
        family_pass_over_strays(u->task, p);
    count_rows(u, p);
    if (b->rows && u->task->family)
        family_note_rows(u->task, p);
    if (b->rows)
        tally_add(u->tally, &p->mapped);
    if (!tally_ok(u->tally, err) || !log_rejects(u, b, err))
        return false;
    judge_rejects(u->run, u->task, UINT64_MAX); /* a share is known only at the end */
    if (u->run->overrun && b->rows)
        memset(p->mapped.rows.operations, OP_NONE, b->rows);
    u->stopped = u->run->request->kind == RUN_TRIAL && !u->wanted && !u->task->needed_whole;
    run_report_progress(u->run, u->task->spec->name, u->task->summary->read, u->started, p->done);
    return true;
}

static bool sort_rows(void *self, const struct parcel *p, unsigned thread, struct error *err)
{
    return family_sort_rows(((const struct upserts *)self)->task, p, thread, err);
}

static bool start_reading(struct upserts *u, struct error *err)
{
    struct task *task = u->task;
    u->heritage = heritage_open(u->run, task->mapping, task->summary, err);
    if (!u->heritage)
        return false;
    task->intake->stashes |= heritage_needs_stash(u->heritage);
    return intake_start(u->run, task, err) && heritage_prepare(u->heritage, task->stash, err);
}

static bool start(struct upserts *u, struct error *err)
{
    struct run *run = u->run;
    struct task *task = u->task;
    const char *name = task->spec->name;
    u->rejects.path = arena_printf(&run->mem, "%s/" REJECTS_FOLDER "/%s.csv", run->staging, name);
    u->tally = tally_new(task->mapping);
    task->book = task->summary->base ? ledger_book(run->ledger, name, err) : ledger_fresh_book(run->ledger, name);
    if (!task->book || !start_reading(u, err))
        return false;
    task->book->changed = true;
    u->keys_unread = task->intake->keys_unread;
    if (holds_changes(run->request, task->spec)) {
        u->changes = changes_open(run, task, err);
        if (!u->changes)
            return false;
    }
    u->converter = converter_open(run->ledger, task->book, task->spec, &task->summary->schema, err);
    u->steps_apart = u->converter && converter_can_overlap(u->converter) && run->request->kind != RUN_TRIAL;
    /* A nested row cannot be written without its parent's record. */
    if (u->converter && task->member && !follows_in_trial(u))
        converter_limit_parents(u->converter, family_parents(task));
    return u->converter && (!task->family || family_begin(run, task, err));
}

static bool finish(struct upserts *u, struct error *err)
{
    struct run *run = u->run;
    struct task *task = u->task;
    judge_rejects(run, task, task->summary->read);
    if (u->changes)
        task->book->losses = LOSES_DOOMED;
    else
        task->book->losses = u->keys_unread ? HOLDS_UNSEEN : LOSES_UNSEEN;
    if (u->stopped && !task->stash) /* the count would depend on how far the threads had read ahead */
        task->summary->empty_rows = 0;
    tally_finish(u->tally, &run->mem, &task->summary->tally);
    return (u->stopped || task->stash || source_finish(task->intake->source, err)) &&
           reject_log_finish(&u->rejects, &run->mem, task->summary, err) &&
           tally_write_codes(&task->summary->tally, path_folder(&run->mem, u->rejects.path), task->spec->name, err);
}

bool task_write_upserts(struct run *run, struct task *task, struct error *err)
{
    struct upserts u = { .run = run, .task = task, .started = clock_seconds(), .wanted = run->request->limit };
    struct feed feed = { &u, read_source, map_rows, lead_rows, number_rows, key_rows, task->family ? sort_rows : NULL };
    bool ok = start(&u, err) &&
              (task->family ? pipeline_run(run->pipeline, &feed, NULL, task->summary, err)
                            : task_write(run, task, FILE_UPSERT, &feed, err)) &&
              finish(&u, err);
    converter_close(u.converter);
    changes_close(u.changes);
    heritage_close(u.heritage);
    tally_free(u.tally);
    reject_log_free(&u.rejects);
    intake_leave(task);
    task->summary->seconds += clock_seconds() - u.started;
    return ok;
}
