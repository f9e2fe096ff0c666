/* The sections of a generation's report that only a job with cleansing rules or business totals has. */
#pragma once

#include "gen/plan/page.h"
#include "gen/state/manifest.h"

void report_add_rules(struct page *p, const struct manifest *m);
void report_add_totals(struct page *p, const struct manifest *m);
