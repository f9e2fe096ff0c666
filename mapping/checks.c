#include "formats/value/text.h"
#include "mapping/recipe.h"

#define MEND "correct the value, or mend its kind with a `clean` rule"
static const struct flaw flaws[] = {
    [IS_GIVEN] = { "is required, but blank", "fill it in, or give the column a `default` rule" },
    [IS_ONE_OF] = { "is not among the allowed values", "correct the value, or add it to `one_of`" },
    [IS_NOT] = { "is a forbidden value", MEND },
    [IS_MATCH] = { "does not match its pattern", MEND },
    [IS_AT_LEAST] = { "is below its minimum", "correct the value, or lower `min`" },
    [IS_AT_MOST] = { "is above its maximum", "correct the value, or raise `max`" },
    [IS_OF_LENGTH] = { "has the wrong length", MEND },
    [IS_NO_SHORTER] = { "is too short", MEND },
    [IS_NO_LONGER] = { "is too long", "shorten the value, or have it cut with a `truncate` rule" },
};

static void reject(const struct condition *c, struct flow *flow, uint32_t row, struct cell cell)
{
    struct batch *b = flow->batch;
    struct span value = c->kind == IS_GIVEN ? (struct span){ 0 } : batch_span(b, cell);
    if (c->kind >= IS_OF_LENGTH)
        batch_reject(b, row, flow->name, value, &flaws[c->kind], "%zu characters for %u", text_length(value),
                     c->length);
    else
        batch_reject(b, row, flow->name, value, &flaws[c->kind], c->kind >= IS_MATCH ? "%s" : NULL, c->node->text);
}

void checks_apply(const struct conditions *checks, struct flow *flow, const struct cell *cells)
{
    struct batch *b = flow->batch;
    uint8_t *met = arena_take(&b->mem, b->rows, 1);
    for (size_t i = 0; i < checks->count; i++) {
        const struct condition *c = &checks->items[i];
        uint32_t tested = condition_test(c, b, cells, met);
        if (tested < b->rows)
            pass_note_runaway(flow->pass, c->pattern, tested);
        bool tests_blanks = c->kind == IS_GIVEN || (c->kind == IS_NOT && c->set.has_null);
        for (uint32_t row = 0; row < tested; row++)
            if (!met[row] && !flow->idle[row] && (tests_blanks || span_trim(batch_span(b, cells[row])).len))
                reject(c, flow, row, cells[row]);
    }
}
