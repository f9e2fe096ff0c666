#include "gen/run/intake.h"

#include "base/machine.h"

static const struct flaw unrouted = {
    "no entity's `where` takes the row",
    "add an entity for such rows, or set `unrouted: ignore` under the source to pass over them",
};

static struct task *task_of(struct run *run, const struct entity_spec *spec)
{
    for (size_t i = 0; i < run->manifest.entity_count; i++)
        if (run->tasks[i].spec == spec)
            return &run->tasks[i];
    return NULL;
}

/* What the entity's mapping needs, and its operation column. */
static const struct source_request *request_of(struct run *run, size_t entity)
{
    const struct run_request *r = run->request;
    const struct entity_spec *spec = r->job->entities[entity];
    struct source_request *request = ARENA_NEW(&run->mem, struct source_request, 1);
    *request = *mapping_request(&run->mem, r->job, spec, r->date);
    request->whole = !holds_changes(r, spec);
    if (r->session)
        request->spec = r->session->sources[entity];
    struct wanted_column *wanted = ARENA_NEW(&run->mem, struct wanted_column, request->wanted_count + 1);
    request->wanted = memcpy(wanted, request->wanted, request->wanted_count * sizeof *wanted);
    if (spec->changes.operation)
        wanted[request->wanted_count++] =
            (struct wanted_column){ spec->changes.operation, spec->changes.at, !holds_changes(r, spec) };
    return request;
}

static const struct source_request *joint_request(struct arena *mem, const struct intake *in)
{
    struct source_request *joint = ARENA_NEW(mem, struct source_request, 1);
    LIST(struct wanted_column) wanted = { 0 };
    *joint = *in->members.items[0].request;
    for (const struct intake_member *m = in->members.items; m < in->members.items + in->members.count; m++) {
        joint->all_columns |= m->request->all_columns;
        for (size_t i = 0; i < m->request->wanted_count; i++)
            LIST_ADD(wanted, m->request->wanted[i]);
    }
    joint->wanted = ARENA_KEEP(mem, wanted);
    joint->wanted_count = wanted.count;
    return joint;
}

static void gather_members(struct run *run, struct intake *in, const struct entity_spec *first)
{
    const struct job *job = run->request->job;
    for (size_t i = 0; i < job->entity_count; i++) {
        if (job->entities[i]->first_of_source != first)
            continue;
        struct task *task = task_of(run, job->entities[i]);
        in->stashes |= in->members.count > 0 || holds_changes(run->request, job->entities[i]);
        LIST_ADD(in->members, (struct intake_member){ job->entities[i], request_of(run, i), NULL, task });
        if (task) {
            task->intake = in;
            in->readers_left++;
        }
    }
}

bool intake_open(struct run *run, struct task *task, struct error *err)
{
    if (task->intake)
        return true;
    struct intake *in = ARENA_NEW(&run->mem, struct intake, 1);
    gather_members(run, in, task->spec->first_of_source);
    in->source = source_open(joint_request(&run->mem, in), err);
    for (struct intake_member *m = in->members.items; in->source && m < in->members.items + in->members.count; m++) {
        m->mapping = mapping_compile(&run->mem, run->mapper, m->spec, source_facts(in->source), err);
        if (!m->mapping)
            return false;
        if (m->task)
            m->task->mapping = m->mapping;
    }
    return in->source != NULL;
}

struct routing {
    struct run *run;
    struct intake *intake;
    bool ignores_unrouted;
    double started;
};

/* What one batch holds for one member, in its parcel's `packed`. */
struct routed {
    uint8_t *taken;
    size_t end;
    uint32_t rows;
};

static enum pull read_source(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    struct source *source = ((struct routing *)self)->intake->source;
    enum pull pulled = source_cut(source, bytes, &p->batch, err);
    p->done = source_done(source);
    return pulled;
}

/* An entity by itself takes all, since for a source of changes a row that fails its `where` is a delete. */
static void select_rows(const struct intake *in, struct batch *b, struct routed *routed, uint8_t *claimed)
{
    for (size_t i = 0; i < in->members.count; i++) {
        uint8_t *taken = routed[i].taken = arena_take(&b->mem, b->rows, 1);
        if (in->members.count > 1 && mapping_selects(in->members.items[i].mapping))
            mapping_select(in->members.items[i].mapping, b, taken);
        else
            memset(taken, 1, b->rows);
        for (uint32_t row = 0; row < b->rows; row++)
            claimed[row] |= taken[row];
    }
}

/* A row that cannot be routed is a reject of the first entity. */
static void settle_odd_row(const struct routing *r, struct batch *b, uint32_t row, struct routed *routed)
{
    const struct intake *in = r->intake;
    if (!(b->flags[row] & (ROW_FILTERED | ROW_KEYLESS)) && !r->ignores_unrouted) {
        batch_reject(b, row, NULL, (struct span){ 0 }, &unrouted, NULL);
        b->flags[row] |= ROW_KEYLESS;
    }
    bool first = true;
    for (size_t i = 0; i < in->members.count; i++) {
        const struct intake_member *m = &in->members.items[i];
        routed[i].taken[row] = b->flags[row] & ROW_KEYLESS && m->task && (first || !mapping_selects(m->mapping));
        first &= !m->task;
    }
}

static bool route_rows(void *self, struct parcel *p, struct error *err)
{
    const struct routing *r = self;
    const struct intake *in = r->intake;
    struct batch *b = &p->batch;
    if (!source_split(in->source, b, err))
        return false;
    struct routed *routed = p->notes = ARENA_NEW(&b->mem, struct routed, in->members.count);
    uint8_t *claimed = ARENA_NEW(&b->mem, uint8_t, b->rows);
    p->packed.len = 0;
    if (!b->rows)
        return true;
    select_rows(in, b, routed, claimed);
    for (uint32_t row = 0; row < b->rows; row++)
        if (!claimed[row] || b->flags[row] & (ROW_FILTERED | ROW_KEYLESS))
            settle_odd_row(r, b, row, routed);
    batch_sort_rejects(b);
    for (size_t i = 0; i < in->members.count; i++) {
        const struct task *task = in->members.items[i].task;
        routed[i].rows = task ? stash_pack(task->stash, b, routed[i].taken, &p->packed) : 0;
        routed[i].end = p->packed.len;
    }
    return true;
}

static bool stash_routed(void *self, struct parcel *p, struct error *err)
{
    const struct routing *r = self;
    struct intake *in = r->intake;
    const struct batch *b = &p->batch;
    const struct routed *routed = p->notes;
    source_count(in->source, b);
    in->rows += b->rows;
    in->empty_rows += b->empty_rows;
    run_report_progress(r->run, source_facts(in->source)->name, in->rows, r->started, p->done);
    for (size_t i = 0; i < b->rejects.count; i++)
        in->keys_unread |= (b->flags[b->rejects.items[i].row] & ROW_KEYLESS) != 0;
    for (size_t i = 0, start = 0; i < in->members.count; start = routed[i++].end)
        if (routed[i].rows &&
            !stash_add(in->members.items[i].task->stash, b,
                       (struct span){ p->packed.data + start, routed[i].end - start }, routed[i].rows, err))
            return false;
    return true;
}

static bool route(struct run *run, struct task *first, struct error *err)
{
    struct intake *in = first->intake;
    struct routing r = { .run = run, .intake = in, .started = clock_seconds() };
    in->routed = true;
    in->spool = spool_open(run->staging, err);
    if (!in->spool)
        return false;
    for (const struct intake_member *m = in->members.items; m < in->members.items + in->members.count; m++) {
        r.ignores_unrouted |= m->spec->ignores_unrouted;
        if (m->task)
            m->task->stash = stash_new(in->spool, &source_facts(in->source)->schema, m->request);
    }
    struct feed feed = { .self = &r, .read = read_source, .map = route_rows, .key = stash_routed };
    return pipeline_run(run->pipeline, &feed, NULL, first->summary, err) && source_finish(in->source, err);
}

bool intake_start(struct run *run, struct task *task, struct error *err)
{
    struct intake *in = task->intake;
    if (!in->stashes)
        return true;
    if (!in->routed && !route(run, task, err))
        return false;
    task->summary->read = task->summary->filtered = in->rows - stash_rows(task->stash);
    task->summary->empty_rows = in->empty_rows;
    return stash_rewind(task->stash, err);
}

void intake_leave(struct task *task)
{
    struct intake *in = task->intake;
    stash_free(task->stash);
    task->stash = NULL;
    task->intake = NULL;
    if (!in || --in->readers_left)
        return;
    source_close(in->source);
    spool_close(in->spool);
    free(in->members.items);
}

double source_done(const struct source *source)
{
    uint64_t size = source_facts(source)->size;
    return size ? (double)source_position(source) / (double)size : -1;
}
