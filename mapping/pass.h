/* One batch on its way through an entity's rules, and what they note for the tally. All of it lives in the batch's
 * arena. */
#pragma once

#include "formats/batch.h"
#include "mapping/pattern.h"

struct pass {
    struct batch *batch;
    const struct pattern *runaway; /* the first that hit its limits, which fails the run */
    uint32_t runaway_row;
};

static inline void pass_note_runaway(struct pass *pass, const struct pattern *pattern, uint32_t row)
{
    if (!pass->runaway) {
        pass->runaway = pattern;
        pass->runaway_row = row;
    }
}
