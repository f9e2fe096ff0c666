#include "cli/run_options.h"
#include "cli/terminal.h"

static void print_entities(const struct arguments *args, const struct manifest *m)
{
    struct table table = { .mem = args->mem };
    table_add_headings(&table, NAMES("entity", "columns", "key levels", "partitions"));
    for (const struct manifest_entity *e = m->entities; e < m->entities + m->entity_count; e++) {
        table_add(&table, "%s", e->name);
        table_add_count(&table, e->schema.count);
        table_add_count(&table, e->key_levels);
        table_add_count(&table, e->partitions);
    }
    table_print(&table, stdout);
    putchar('\n');
    print_line(stdout, "%s fits its layout, its sources' headers and its state. No rows were read.", args->operands[0]);
}

static void print_entities_as_json(const struct manifest *m)
{
    json_t *entities = json_array();
    for (const struct manifest_entity *e = m->entities; e < m->entities + m->entity_count; e++)
        json_array_append_new(entities,
                              json_pack("{s:s, s:i, s:i, s:i}", "name", e->name, "columns", (int)e->schema.count,
                                        "key_levels", (int)e->key_levels, "partitions", (int)e->partitions));
    print_json(json_pack("{s:s, s:o}", "layout", m->layout, "entities", entities));
}

static bool check_job(const struct arguments *args, struct error *err)
{
    struct run_request request;
    if (!start_run_request(args, &request, err))
        return false;
    request.kind = RUN_DRY;
    request.check_only = true;
    struct run *run = run_new(&request);
    bool ok = run_open(run, err);
    if (ok && args->json)
        print_entities_as_json(run_manifest(run));
    else if (ok)
        print_entities(args, run_manifest(run));
    run_free(run);
    return ok;
}

const struct command check_command = {
    .name = "check",
    .group = GROUP_PREPARE,
    .operands = "JOB",
    .summary = "check a job, its layout and its sources' headers; read no rows",
    .least_operands = 1,
    .most_operands = 1,
    .takes_job = true,
    .takes_json = true,
    .options =
        (const struct option_spec[]){
            { "entity", "A,B", "only these entities' sources" },
            { "incremental", NULL, "check that the job can be run incrementally" },
            { "date", "YYYY-MM-DD", "the business date (default: today)" },
            { 0 },
        },
    .run = check_job,
};
