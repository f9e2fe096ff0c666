#include "gen/handoff/ack.h"
#include "base/figures.h"
#include "cli/open_job.h"
#include "cli/terminal.h"
#include "gen/state/generations.h"
#include "gen/state/shapes.h"

static void print_acknowledged(const struct arguments *args, const struct generations *before, uint64_t number,
                               uint64_t failed)
{
    json_t *earlier = json_array();
    for (const struct generation *g = before->items; g->number < number; g++) {
        if (!g->standing || g->acknowledged)
            continue;
        json_array_append_new(earlier, json_integer((json_int_t)g->number));
        if (!args->json)
            print_line(stdout, "%s is acknowledged too, since generations are loaded in order.",
                       figure_generation(g->number).text);
    }
    if (args->json) {
        print_json(json_pack("{s:I, s:o, s:I}", "acknowledged", (json_int_t)number, "also", earlier, "failed",
                             (json_int_t)failed));
        return;
    }
    json_decref(earlier);
    print_line(stdout, "%s is acknowledged.", figure_generation(number).text);
    if (failed)
        print_line(stdout, "The next incremental run mends the listed rows: %s.", figure_count(failed).text);
}

static bool acknowledge(const struct arguments *args, const struct job *job, struct state *state, struct error *err)
{
    const char *failures = option_text(args, "failed");
    struct generations before;
    uint64_t number, failed = 0;
    if (!parse_generation(args->operands[1], &number, err) || !generations_list(state, &before, err))
        return false;
    bool ok = failures ? shapes_check(state, job, err) && ack_with_failures(state, job, number, failures, &failed, err)
                       : generation_reach(state, number, MILESTONE_ACKNOWLEDGED, err);
    if (ok)
        print_acknowledged(args, &before, number, failed);
    return ok;
}

static bool run_ack(const struct arguments *args, struct error *err)
{
    return with_job_state(args, args->operands[0], option_given(args, "failed") ? STATE_HOLD : STATE_LOOK, acknowledge,
                          err);
}

const struct command ack_command = {
    .name = "ack",
    .group = GROUP_LOAD,
    .operands = "JOB N",
    .summary = "note that the target has loaded generation N",
    .least_operands = 2,
    .most_operands = 2,
    .takes_job = true,
    .takes_json = true,
    .options =
        (const struct option_spec[]){
            { "failed", "FILE", "CSV of entity,key1,...: rows that the target refused, which then go out again" },
            { 0 },
        },
    .run = run_ack,
};
