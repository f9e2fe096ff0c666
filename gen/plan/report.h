/* The web pages: a generation's report, and a plan's. Each function appends a whole page to `html`. */
#pragma once

#include "gen/plan/plan.h"
#include "gen/state/manifest.h"
#include "gen/state/state.h"

/* `earlier` are the generations to compare with, oldest first. */
void report_render(const struct manifest *m, const struct manifest *const *earlier, size_t earlier_count,
                   struct buffer *html);
/* The same, compared with the last few generations that the state has before it. */
bool report_generation(struct state *s, const struct manifest *m, struct buffer *html, struct error *err);

void report_plan(const struct plan *plan, struct buffer *html);
