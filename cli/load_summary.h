/* What `load` shows while it runs and when it has ended. */
#pragma once

#include "cli/command.h"
#include "cli/terminal.h"
#include "gen/plan/load.h"

struct load_display {
    const struct load *load;
    struct progress_bar bar;
};
struct load_observer load_display_observer(struct load_display *display);

void load_print_summary(const struct arguments *args, const struct load *load, bool acknowledged);
/* Says what is left of a load that is not complete, and how to go on. Returns false. */
bool load_explain_rest(const struct load *load, struct error *err);
