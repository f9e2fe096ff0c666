/* Random layouts, and rows that are awkward for them. */
#pragma once

#include "tests/support/forms.h"

enum { RANDOM_ROWS = 40 };

/* Draws layouts until one compiles, and fills the rig with rows of inserts and, if it is incremental, updates. */
void rig_fill_randomly(struct rig *r, struct rng *rng);
