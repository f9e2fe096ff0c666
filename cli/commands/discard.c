#include "base/figures.h"
#include "cli/open_job.h"
#include "cli/terminal.h"
#include "gen/state/generations.h"

static bool discard(const struct arguments *args, const struct job *job, struct state *state, struct error *err)
{
    (void)job;
    struct generation g;
    if (!generation_discard(state, &g, err))
        return false;
    if (g.sent)
        print_line(stderr, "%s was sent: make sure that the far end does not load it",
                   figure_generation(g.number).text);
    if (args->json)
        print_json(json_pack("{s:I}", "discarded", (json_int_t)g.number));
    else
        print_line(stdout, "%s is discarded, and its changes go out again with the next run. Its keys stay taken.",
                   figure_generation(g.number).text);
    return true;
}

static bool run_discard(const struct arguments *args, struct error *err)
{
    return with_job_state(args, args->operands[0], STATE_HOLD, discard, err);
}

const struct command discard_command = {
    .name = "discard",
    .group = GROUP_STATE,
    .operands = "JOB",
    .summary = "take back the newest generation, which will never be loaded",
    .least_operands = 1,
    .most_operands = 1,
    .takes_job = true,
    .takes_json = true,
    .run = run_discard,
};
