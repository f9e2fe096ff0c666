#include "cli/open_job.h"
#include "cli/terminal.h"
#include "gen/state/generations.h"

static bool reset(const struct arguments *args, const struct job *job, struct state *state, struct error *err)
{
    (void)job;
    if (!generations_reset(state, err))
        return false;
    if (args->json)
        print_json(json_pack("{s:b}", "reset", true));
    else
        print_line(stdout, "The baselines are forgotten and the keys are kept. The next run writes every row.");
    return true;
}

static bool run_reset(const struct arguments *args, struct error *err)
{
    return with_job_state(args, args->operands[0], STATE_HOLD, reset, err);
}

const struct command reset_command = {
    .name = "reset",
    .group = GROUP_STATE,
    .operands = "JOB",
    .summary = "the target was emptied: forget the baselines and keep the keys",
    .least_operands = 1,
    .most_operands = 1,
    .takes_job = true,
    .takes_json = true,
    .run = run_reset,
};
