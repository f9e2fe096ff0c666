#include "mapping/pass.h"

#include <inttypes.h>

struct pass *pass_new(struct batch *b, size_t rules)
{
    struct pass *pass = ARENA_NEW(&b->mem, struct pass, 1);
    *pass = (struct pass){ .batch = b, .rows = b->rows, .idle = arena_take(&b->mem, b->rows, 1) };
    for (uint32_t row = 0; row < b->rows; row++)
        pass->idle[row] = (b->flags[row] & (ROW_FILTERED | ROW_KEYLESS)) != 0;
    pass->notes = ARENA_NEW(&b->mem, struct rule_note, rules);
    for (size_t i = 0; i < rules; i++)
        pass->notes[i].changed = (struct bits){ ARENA_NEW(&b->mem, uint64_t, b->rows / 64 + 1), b->rows };
    return pass;
}

void pass_note_runaway(struct pass *pass, const struct pattern *pattern, uint32_t row)
{
    if (pass->runaway)
        return;
    pass->runaway = pattern;
    pass->runaway_row = row;
}

bool pass_ok(const struct pass *pass, struct error *err)
{
    if (!pass->runaway)
        return true;
    const struct node *pattern = pattern_node(pass->runaway);
    struct place row = batch_place(pass->batch, pass->runaway_row);
    return error_usage(err, pattern->at, "write it so that a text can match in only one way: `a+`, not `(a+)+`",
                       "the pattern `%s` ran away on the row at %s:%" PRIu64 ", and was stopped", pattern->text,
                       row.file, row.line);
}
