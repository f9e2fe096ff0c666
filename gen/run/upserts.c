/* The feed from an entity's source. */
#include "base/files.h"
#include "base/machine.h"
#include "gen/run/convert.h"
#include "gen/run/rejects.h"
#include "gen/run/task.h"

enum { REJECTS_SHOWN = 5 };

struct upserts {
    struct run *run;
    struct task *task;
    struct converter *converter;
    struct reject_log rejects;
    struct tally *tally;
    double started;
    unsigned rejects_shown;
    bool keys_unread; /* some rejected row could be any of those that seem to be gone */
    uint64_t wanted;  /* rows that a trial still takes */
    bool stopped;     /* a trial has all it needs; changes only between rounds */
};

static enum pull read_source(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    struct upserts *u = self;
    return u->stopped ? PULL_END : source_cut(u->task->source, bytes, &p->batch, err);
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
    if (!source_split(u->task->source, &p->batch, err))
        return false;
    if (!p->batch.rows)
        return true;
    filter_rows(u->task->mapping, &p->batch);
    mapping_apply(u->task->mapping, &p->batch, &p->mapped);
    form_prepare(u->task->form, FILE_UPSERT, &p->mapped.rows);
    converter_prepare(u->converter, p);
    return true;
}

/* How many of the batch's rows a trial still takes. */
static uint32_t rows_wanted(struct upserts *u, const struct batch *b)
{
    if (u->run->request->kind != RUN_TRIAL)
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
        filtered += b->flags[row] == ROW_FILTERED;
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

static bool key_rows(void *self, struct parcel *p, struct error *err)
{
    struct upserts *u = self;
    struct batch *b = &p->batch;
    source_count(u->task->source, b);
    uint32_t wanted = rows_wanted(u, b);
    if (!u->task->needed_whole)
        keep_first_rows(b, wanted);
    if (b->rows && !converter_convert(u->converter, p, err))
        return false;
    keep_first_rows(b, wanted);
    count_rows(u, p);
    if (b->rows)
        tally_add(u->tally, &p->mapped);
    if (!log_rejects(u, b, err))
        return false;
    judge_rejects(u->run, u->task, UINT64_MAX); /* a share is known only at the end */
    if (u->run->overrun && b->rows)
        memset(p->mapped.rows.operations, OP_NONE, b->rows);
    return true;
}

static void between_rounds(void *self)
{
    struct upserts *u = self;
    const struct run_request *request = u->run->request;
    u->stopped = request->kind == RUN_TRIAL && !u->wanted && !u->task->needed_whole;
    if (!request->observer.progress)
        return;
    uint64_t size = source_facts(u->task->source)->size;
    struct run_progress progress = {
        .entity = u->task->spec->name,
        .rows = u->task->summary->read,
        .seconds = clock_seconds() - u->started,
        .done = size ? (double)source_position(u->task->source) / (double)size : -1,
    };
    request->observer.progress(request->observer.self, &progress);
}

static bool open_book(struct run *run, struct task *task, struct error *err)
{
    task->book = task->summary->base ? ledger_book(run->ledger, task->spec->name, err)
                                     : ledger_fresh_book(run->ledger, task->spec->name);
    if (task->book)
        task->book->changed = true;
    return task->book != NULL;
}

bool task_write_upserts(struct run *run, struct task *task, struct error *err)
{
    struct upserts u = { .run = run, .task = task, .started = clock_seconds(), .wanted = run->request->limit };
    u.rejects.path = arena_printf(&run->mem, "%s/" REJECTS_FOLDER "/%s.csv", run->staging, task->spec->name);
    u.tally = tally_new(task->mapping);
    if (open_book(run, task, err))
        u.converter = converter_open(run->ledger, task->book, task->spec, &task->summary->schema, err);
    bool ok = u.converter &&
              task_write(run, task, FILE_UPSERT, &(struct feed){ &u, read_source, map_rows, key_rows, between_rounds },
                         err) &&
              (u.stopped || source_finish(task->source, err)) &&
              reject_log_finish(&u.rejects, &run->mem, task->summary, err);
    if (ok) {
        judge_rejects(run, task, task->summary->read);
        task->book->judged = !u.keys_unread;
        tally_finish(u.tally, &run->mem, &task->summary->tally);
    }
    converter_close(u.converter);
    tally_free(u.tally);
    reject_log_free(&u.rejects);
    source_close(task->source);
    task->source = NULL;
    task->summary->seconds += clock_seconds() - u.started;
    return ok;
}
