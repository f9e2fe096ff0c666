#include "formats/layout/bound.h"

/* A line that not every record has alike. It is written when its row's word, under the mask, is 0 or is not. */
struct choice {
    const char *words;
    size_t stride; /* 0 for a line without a guard, whose word is never 0 */
    uint64_t mask;
    bool if_zero;
    const struct step *first;
    uint32_t count;
    uint32_t width;             /* of the value that may wrap, */
    const struct cell *wrapped; /* or NULL */
};

static struct number_input for_all_rows(struct arena *mem, uint64_t number)
{
    return (struct number_input){ memcpy(arena_take(mem, 1, sizeof number), &number, sizeof number), 0 };
}

static struct number_input bind_number(struct arena *mem, const struct writer *w, const struct item *item)
{
    switch (item->from) {
    case FROM_PARTITION:
        return for_all_rows(mem, w->file.partition);
    case FROM_POSITION:
    case FROM_PARENT_POSITION:
        if (!family_numbers(w->rows, item->from))
            return for_all_rows(mem, item->from == FROM_POSITION);
        return (struct number_input){ family_numbers(w->rows, item->from), UINT32_MAX };
    case FROM_VALUES:
        return (struct number_input){ &w->values, 0 };
    case FROM_PIECE:
        return (struct number_input){ &w->piece, 0 };
    case FROM_KEY:
        return (struct number_input){ w->rows->keys[item->level - 1], UINT32_MAX };
    default:
        return (struct number_input){ column_numbers(w->form, w->rows, item->column), UINT32_MAX };
    }
}

static struct choice bind_choice(const struct writer *w, const struct program *program, size_t i)
{
    static const uint64_t always = 1;
    const struct line *line = &program->lines[i];
    struct choice c = { .words = (const char *)&always,
                        .mask = UINT64_MAX,
                        .if_zero = line->guard == GUARD_NULL,
                        .first = &program->steps->items[program->steps->lines[i].first],
                        .count = program->steps->lines[i].count };
    if (line->wrapped) {
        c.wrapped = w->rows->prepared[line->wrapped->slot];
        c.width = line->wrapped->codec->width;
    }
    if (line->guard == GUARD_NONE)
        return c;
    c.stride = sizeof always;
    c.words = (const char *)column_numbers(w->form, w->rows, line->column);
    if (!c.words) {
        c.words = (const char *)w->rows->values[line->column];
        memcpy(&c.mask, &(struct cell){ .at = UINT32_MAX }, sizeof c.mask);
    }
    return c;
}

struct bound *steps_bind(struct arena *mem, const struct writer *w, const struct program *program)
{
    struct bound *b = arena_take(mem, 1, sizeof *b);
    const struct steps *steps = program->steps;
    *b = (struct bound){ .program = program, .steps = steps, .taken_count = steps->count, .lines = program->count };
    b->room = steps->room;
    b->is_plain = !steps->selective && !steps->stamp_count;
    b->board = memcpy(arena_take(mem, steps->board.len, 1), steps->board.data, steps->board.len);
    b->numbers = arena_take(mem, steps->number_count, sizeof *b->numbers);
    for (size_t i = 0; i < steps->number_count; i++)
        b->numbers[i] = bind_number(mem, w, steps->numbers[i]);
    b->taken = arena_take(mem, steps->count + 1, sizeof *b->taken);
    for (size_t i = 0; i < steps->count; i++)
        b->taken[i] = &steps->items[i];
    b->choices = arena_take(mem, steps->selective ? program->count : 0, sizeof *b->choices);
    for (size_t i = 0; steps->selective && i < program->count; i++) {
        b->choices[i] = bind_choice(w, program, i);
        b->other_lines += program->lines[i].column < 0;
    }
    return b;
}

/* Whether a value is NULL cannot be foretold, so nothing branches on it. */
void steps_select(struct writer *w, struct bound *b)
{
    uint32_t row = w->row;
    const struct step **taken = b->taken;
    size_t lines = 0;
    for (const struct choice *c = b->choices, *end = c + b->program->count; c < end; c++) {
        uint64_t word;
        memcpy(&word, c->words + row * c->stride, sizeof word);
        __builtin_prefetch(c->words + (row + CELLS_AHEAD) * c->stride);
        size_t written = !(word & c->mask) == c->if_zero;
        lines += written;
        if (c->count == 1 && !c->wrapped) {
            *taken = c->first;
            taken += written;
            continue;
        }
        bool wraps = c->wrapped && c->wrapped[row].len > c->width;
        for (uint32_t n = wraps ? c->count : 0; n < c->count + wraps; n++, taken += written)
            *taken = c->first + n;
    }
    b->taken_count = (size_t)(taken - b->taken);
    b->lines = lines;
    w->values = lines - b->other_lines;
}
