#include "gen/run/intake.h"

#include "gen/run/sorter.h"
#include "gen/state/shapes_columns.h"
#include "mapping/lender.h"

static struct task *task_of(struct run *run, const struct entity_spec *spec)
{
    for (size_t i = 0; i < run->manifest.entity_count; i++)
        if (run->tasks[i].spec == spec)
            return &run->tasks[i];
    return NULL;
}

/* What the entity's mapping needs, and its operation column. */
static const struct source_request *request_of(struct run *run, size_t entity, const struct run_session *session)
{
    const struct run_request *r = run->request;
    const struct entity_spec *spec = r->job->entities[entity];
    struct source_request *request = ARENA_NEW(&run->mem, struct source_request, 1);
    *request = *mapping_request(&run->mem, r->job, spec, r->date);
    request->whole &= !session;
    if (session)
        request->spec = session->sources[entity];
    struct wanted_column *wanted = ARENA_NEW(&run->mem, struct wanted_column, request->wanted_count + 1);
    request->wanted = memcpy(wanted, request->wanted, request->wanted_count * sizeof *wanted);
    if (spec->changes.operation)
        wanted[request->wanted_count++] =
            (struct wanted_column){ spec->changes.operation, spec->changes.at, request->whole };
    return request;
}

static const struct source_request *joint_request(struct run *run, const struct intake *in)
{
    struct arena *mem = &run->mem;
    struct shunned_columns shunned = { 0 };
    struct source_request *joint = ARENA_NEW(mem, struct source_request, 1);
    LIST(struct wanted_column) wanted = { 0 };
    *joint = *in->members.items[0].request;
    for (const struct intake_member *m = in->members.items; m < in->members.items + in->members.count; m++) {
        shapes_shun_columns(run->state, mem, m->spec, &shunned);
        joint->all_columns |= m->request->all_columns;
        for (size_t i = 0; i < m->request->wanted_count; i++)
            LIST_ADD(wanted, m->request->wanted[i]);
    }
    joint->wanted = ARENA_KEEP(mem, wanted);
    joint->wanted_count = wanted.count;
    joint->shunned = ARENA_KEEP(mem, shunned.list);
    joint->shunned_count = shunned.list.count;
    return joint;
}

static void gather_members(struct run *run, struct intake *in)
{
    const struct job *job = run->request->job;
    bool has_tasks = in->session == run->request->session;
    for (size_t i = 0; i < job->entity_count; i++) {
        if (job->entities[i]->first_of_source != in->first)
            continue;
        struct task *task = has_tasks ? task_of(run, job->entities[i]) : NULL;
        in->stashes |= in->members.count > 0 || holds_changes(run->request, job->entities[i]);
        LIST_ADD(in->members, (struct intake_member){ job->entities[i], request_of(run, i, in->session), NULL, task });
        if (task)
            task->intake = in;
        in->tasks += task != NULL;
    }
    in->readers_left = in->tasks;
}

static bool compile_members(struct run *run, struct intake *in, struct error *err)
{
    for (struct intake_member *m = in->members.items; m < in->members.items + in->members.count; m++) {
        m->mapping = mapping_compile(&run->mem, run->mapper, m->spec, source_facts(in->source), err);
        if (!m->mapping)
            return false;
        if (m->task)
            m->task->mapping = m->mapping;
    }
    return true;
}

static struct intake *intake_of(struct run *run, const struct entity_spec *entity, const struct run_session *session,
                                struct error *err)
{
    for (size_t i = 0; i < run->intakes.count; i++)
        if (run->intakes.items[i]->first == entity->first_of_source && run->intakes.items[i]->session == session)
            return run->intakes.items[i];
    struct intake *in = ARENA_NEW(&run->mem, struct intake, 1);
    *in = (struct intake){ .first = entity->first_of_source, .session = session };
    LIST_ADD(run->intakes, in);
    gather_members(run, in);
    const struct source_request *request = joint_request(run, in);
    in->source = catalog_ok(run->state->catalog, err) ? source_open(request, err) : NULL;
    return in->source ? in : NULL;
}

bool intake_open(struct run *run, struct task *task, struct error *err)
{
    if (task->mapping)
        return true;
    struct intake *in = intake_of(run, task->spec, run->request->session, err);
    return in && compile_members(run, in, err);
}

/* A watched parent's whole extract lacks the changes that came since. */
static bool check_unwatched(struct run *run, const struct entity_spec *parent, struct error *err)
{
    const struct run_request *r = run->request;
    for (size_t i = 0; r->session && i < r->job->entity_count; i++)
        run->failed_on_job |= r->job->entities[i] == parent && (!r->session->watched || r->session->watched[i]);
    return !run->failed_on_job ||
           error_usage(err, parent->node->at,
                       "leave it out with --entity, and keep its own source whole and up to date",
                       "the columns of %s cannot be used, since a watched folder holds only its changes", parent->name);
}

const struct source_facts *intake_enlist(void *self, const struct lender *lender, struct error *err)
{
    struct run *run = self;
    struct intake *in = check_unwatched(run, lender->parent, err) ? intake_of(run, lender->parent, NULL, err) : NULL;
    if (!in)
        return NULL;
    struct loan *loan = ARENA_NEW(&run->mem, struct loan, 1);
    *loan = (struct loan){ .lender = lender, .intake = in };
    LIST_ADD(in->loans, loan);
    in->readers_left++;
    struct task *task = task_of(run, lender->parent);
    if (task)
        task->needed_whole = true;
    return source_facts(in->source);
}

struct loan *intake_loan(const struct run *run, const struct lender *lender)
{
    for (struct intake **in = run->intakes.items;; in++)
        for (size_t i = 0; i < (*in)->loans.count; i++)
            if ((*in)->loans.items[i]->lender == lender)
                return (*in)->loans.items[i];
}

static void leave(struct intake **intake, struct stash **stash)
{
    struct intake *in = *intake;
    stash_free(*stash);
    *stash = NULL;
    *intake = NULL;
    if (!in || --in->readers_left)
        return;
    source_close(in->source);
    spool_close(in->spool);
    in->source = NULL;
    in->spool = NULL;
}

void intake_leave(struct task *task)
{
    leave(&task->intake, &task->stash);
}

void intake_leave_loan(struct loan *loan)
{
    leave(&loan->intake, &loan->stash);
}

void intake_close_all(struct run *run)
{
    for (size_t i = 0; i < run->manifest.entity_count; i++)
        intake_leave(&run->tasks[i]);
    for (size_t i = 0; i < run->intakes.count; i++) {
        struct intake *in = run->intakes.items[i];
        for (size_t k = 0; k < in->loans.count; k++) {
            intake_leave_loan(in->loans.items[k]);
            sorter_close(in->loans.items[k]->bundles);
        }
        free(in->members.items);
        free(in->loans.items);
    }
    free(run->intakes.items);
}
