/* A plan's schedule in text: a line for each slot, and a letter for each entity. */
#pragma once

#include "gen/plan/plan.h"

#include <stdio.h>

void gantt_print(struct arena *mem, const struct plan *plan, FILE *to);
