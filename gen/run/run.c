#include "base/figures.h"
#include "base/files.h"
#include "base/machine.h"
#include "gen/run/family.h"
#include "gen/run/intake.h"
#include "gen/state/generations.h"
#include "gen/state/publish.h"
#include "gen/state/shapes.h"

#include <time.h>
#include <unistd.h>

struct run *run_new(const struct run_request *request)
{
    struct run *run = memory_zeroed(1, sizeof *run);
    run->request = request;
    run->started = clock_seconds();
    run->claim = -1;
    run->mapper = mapper_new(request->job, request->date, (struct parent_sources){ run, intake_enlist });
    pthread_mutex_init(&run->publishing, NULL);
    return run;
}

static bool reopen_state(struct run *run, enum state_access access, struct error *err)
{
    const struct job *job = run->request->job;
    state_close(run->state);
    run->state = state_open(job->state, job->output, access, err);
    return run->state && publish_check_output(run->state, err) && shapes_check(run->state, job, err);
}

static bool start_manifest(struct run *run, struct error *err)
{
    const struct run_request *request = run->request;
    const struct job *job = request->job;
    struct tm utc;
    char *created = arena_take(&run->mem, TIMESTAMP_LEN + 1, 1);
    strftime(created, TIMESTAMP_LEN + 1, "%Y-%m-%d %H:%M:%S.000000", gmtime_r(&(time_t){ request->created }, &utc));
    run->manifest = (struct manifest){
        .kind = request->kind,
        .generation = catalog_number(run->state->catalog, "SELECT max(number) FROM generations", "") + 1,
        .date = request->date,
        .created = created,
        .incremental = request->incremental,
        .threads = request->threads,
        .run = new_identity(&run->mem, err),
        .layout = layout_name(job->layout),
        .compression = job->compression,
        .encoding = job->encoding,
        .newline = job->newline,
        .constants = job->constants,
        .entities = ARENA_NEW(&run->mem, struct manifest_entity, job->entity_count),
    };
    run->tasks = ARENA_NEW(&run->mem, struct task, job->entity_count);
    return run->manifest.run && catalog_ok(run->state->catalog, err);
}

/* Rows that were written without a key are in the target, and not in the baseline. */
static bool check_base_is_keyed(struct state *s, const struct entity_spec *spec, uint64_t base, struct error *err)
{
    if (!base || catalog_number(s->catalog, "SELECT max(rows) FROM layers WHERE entity = ? AND generation = ?", "tn",
                                spec->name, base))
        return catalog_ok(s->catalog, err);
    const struct manifest *m = generation_manifest(s, base, err);
    const struct manifest_entity *written = m ? manifest_find(m, spec->name) : NULL;
    if (!written || written->key_levels)
        return m != NULL;
    error_usage(err, spec->node->at, NULL, "%s was written without a key, so all its rows would be inserted again",
                spec->name);
    return error_hint(err, "take them out of the target, and write them with `loadsmith run JOB --entity %s --full`",
                      spec->name);
}

static bool check_kind_of_run(struct run *run, struct task *task, struct error *err)
{
    const struct run_request *request = run->request;
    const struct entity_spec *spec = task->spec;
    if (!request->incremental && spec->changes.on && !request->check_only)
        return error_usage(err, spec->source->at, "add --incremental, or run a whole extract with `changes: false`",
                           "%s's source holds only changes, which cannot stand for all of its rows", spec->name);
    if (!request->incremental)
        return request->kind != RUN_GENERATION || request->full || entity_check_untouched(run->state, spec->name, err);
    if (!spec->key.levels)
        return error_usage(err, spec->node->at, "give it a `key`, or leave it out with --entity",
                           "%s has no key, so its changes cannot be found", spec->name);
    task->summary->base = entity_base(run->state, spec->name);
    return check_base_is_keyed(run->state, spec, task->summary->base, err);
}

static void add_task(struct run *run, const struct entity_spec *spec, unsigned partitions)
{
    struct manifest_entity *summary = &run->manifest.entities[run->manifest.entity_count];
    *summary = (struct manifest_entity){
        .name = spec->name,
        .partitions = partitions ? partitions : spec->settings.partitions,
        .after = ARENA_NEW(&run->mem, const char *, spec->after_count),
        .after_count = spec->after_count,
        .key_levels = spec->key.levels,
        .constants = spec->constants,
    };
    for (size_t i = 0; i < spec->after_count; i++) {
        summary->after[i] = spec->after[i]->name;
        for (struct task *earlier = run->tasks; earlier < run->tasks + run->manifest.entity_count; earlier++)
            earlier->needed_whole |= earlier->spec == spec->after[i];
    }
    run->tasks[run->manifest.entity_count++] = (struct task){ .spec = spec, .summary = summary };
}

static bool compile_task(struct run *run, struct task *task, struct error *err)
{
    const struct job *job = run->request->job;
    if (!intake_open(run, task, err))
        return false;
    struct manifest_entity *summary = task->summary;
    int total = mapping_total(task->mapping);
    summary->schema = *mapping_schema(task->mapping);
    summary->total_column = total < 0 ? NULL : summary->schema.columns[total].name;
    struct form_spec *spec = ARENA_NEW(&run->mem, struct form_spec, 1);
    *spec = manifest_form_spec(&run->manifest, summary, task->spec->node->at);
    task->form = form_compile(&run->mem, job->layout, spec, err);
    run->failed_on_job = !task->form && task->spec->column_count;
    return task->form != NULL;
}

/* A nested family is run whole. */
static bool is_chosen(const struct run_request *request, const struct entity_spec *entity)
{
    for (size_t i = 0; request->chosen && i < request->job->entity_count; i++)
        if (request->chosen[i] && nest_root(request->job->entities[i]) == nest_root(entity))
            return true;
    return !request->chosen;
}

static bool open_state(struct run *run, struct error *err)
{
    const struct run_request *request = run->request;
    if (request->session) {
        run->state = request->session->state;
        run->ledger = request->session->ledger;
        return true;
    }
    /* A new state is made only once the output is known to hold no generations of a lost one. */
    if (request->kind == RUN_GENERATION && !request->check_only && !path_exists(request->job->output))
        return reopen_state(run, STATE_CREATE, err);
    return reopen_state(run, request->check_only ? STATE_LOOK : STATE_HOLD, err) &&
           (request->kind != RUN_GENERATION || run->state->exists || reopen_state(run, STATE_CREATE, err));
}

bool run_open(struct run *run, struct error *err)
{
    const struct run_request *request = run->request;
    if (!open_state(run, err) || !start_manifest(run, err))
        return false;
    run->manifest.state = run->state->identity;
    for (size_t i = 0; i < request->job->entity_count; i++)
        if (is_chosen(request, request->job->entities[i]))
            add_task(run, request->job->entities[i], request->partitions ? request->partitions[i] : 0);
    if (!families_form(run, err))
        return false;
    for (size_t i = 0; i < run->manifest.entity_count; i++)
        if (!check_kind_of_run(run, &run->tasks[i], err))
            return false;
    for (size_t i = 0; i < run->manifest.entity_count; i++)
        if (!compile_task(run, &run->tasks[i], err))
            return false;
    return staging_check_names(run, err);
}

static bool too_many_rejects(struct run *run, struct error *err)
{
    const struct manifest_entity *e = run->overrun->summary;
    if (!staging_keep_rejects(run, err))
        return false;
    run->failed_on_rejects = true;
    error_data(err, NOWHERE, NULL, "nothing is published: %s of %s's %s rows %s rejected, and `max_rejects` allows %s",
               figure_count(e->rejected).text, e->name, figure_count(e->read).text, e->rejected == 1 ? "is" : "are",
               figure_count(limit_of(run->overrun->spec->settings.max_rejects, e->read)).text);
    return error_hint(err, "mend the rows listed in %s/%s.csv, or raise `max_rejects` to write the others",
                      path_join(&run->mem, run->state->output, REJECTS_FOLDER), e->name);
}

bool run_execute(struct run *run, struct error *err)
{
    const struct run_request *request = run->request;
    size_t count = run->manifest.entity_count;
    if (!run->ledger && publish_sweep(run->state, err))
        run->ledger = ledger_open(run->state, request->kind != RUN_GENERATION, err);
    if (!run->ledger || !staging_make(run, err) || !mapper_load(run->mapper, request->threads, err))
        return false;
    run->pipeline = pipeline_new(request->threads, request->job->compression, request->batch_bytes);
    for (size_t i = 0; i < count; i++)
        if (!task_write_upserts(run, &run->tasks[i], err))
            return false;
    if (run->overrun)
        return too_many_rejects(run, err);
    /* Children first, since a child that goes no longer needs its parent. A trial has not seen all rows. */
    for (size_t i = count; request->kind != RUN_TRIAL && i-- > 0;)
        if (run->tasks[i].summary->base && !task_write_deletes(run, &run->tasks[i], err))
            return false;
    for (struct task *task = run->tasks; task < run->tasks + count; task++) {
        if (task->family && !task->member && !family_write(run, task, err))
            return false;
        task_sum_up(run, task);
    }
    return staging_publish(run, err);
}

void run_abandon(struct run *run)
{
    pthread_mutex_lock(&run->publishing);
    staging_remove(run);
}

void run_finish(struct run *run)
{
    pthread_mutex_lock(&run->publishing);
    staging_remove(run);
    run->staging = NULL;
    pthread_mutex_unlock(&run->publishing);
}

void run_free(struct run *run)
{
    intake_close_all(run);
    for (size_t i = 0; i < run->manifest.entity_count; i++) {
        family_free(run->tasks[i].member ? NULL : run->tasks[i].family);
        free(run->tasks[i].written.files.items);
    }
    pipeline_free(run->pipeline);
    mapper_free(run->mapper);
    if (!run->request->session) {
        ledger_close(run->ledger);
        state_close(run->state);
    }
    if (run->claim >= 0)
        close(run->claim);
    pthread_mutex_destroy(&run->publishing);
    arena_free(&run->mem);
    free(run);
}

const struct manifest *run_manifest(const struct run *run)
{
    return &run->manifest;
}

struct state *run_state(const struct run *run)
{
    return run->state;
}

struct span run_manifest_text(const struct run *run)
{
    return run->manifest_text;
}

const char *run_folder(const struct run *run)
{
    return run->folder;
}

bool run_failed_on_rejects(const struct run *run)
{
    return run->failed_on_rejects;
}

bool run_failed_on_job(const struct run *run)
{
    return run->failed_on_job;
}
