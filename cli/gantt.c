#include "cli/gantt.h"

#include "base/buffer.h"
#include "cli/terminal.h"
#include "gen/plan/wording.h"

#include <math.h>

enum { LETTERS = 26, LABEL_WIDTH = 14, NARROWEST = 20, WIDEST = 100, TICK_WIDTH = 9 };

/* A partition starts with its entity's capital. Entities beyond the alphabet share two marks. */
static char mark_of(size_t rank, bool first)
{
    if (rank >= LETTERS)
        return first ? '#' : '=';
    return (char)((first ? 'A' : 'a') + (int)rank);
}

/* A cell shows what runs at its middle. Returns a line of `width` bytes for each slot. */
static char *draw_slots(struct arena *mem, const struct plan *plan, const size_t *ranks, size_t width)
{
    char *cells = memset(arena_take(mem, plan->slots, width), '.', plan->slots * width);
    double scale = (double)width / plan->schedule.makespan;
    for (const struct step *step = plan->schedule.items; step < plan->schedule.items + plan->schedule.count; step++) {
        size_t first = (size_t)lround(step->start * scale), end = MIN((size_t)lround(step->end * scale), width);
        for (size_t cell = first; cell < end; cell++)
            cells[step->slot * width + cell] =
                mark_of(ranks[entity_of(plan->workload->order, step->stage)], cell == first);
    }
    return cells;
}

static void print_axis(double makespan, size_t width, FILE *to)
{
    double step = axis_step(makespan, (unsigned)(width / TICK_WIDTH));
    int column = 0;
    for (unsigned i = 0; i * step <= makespan; i++) {
        int at = LABEL_WIDTH + (int)lround(i * step / makespan * (double)width);
        column += fprintf(to, "%*s|%s", MAX(at - column, 0), "", figure_tick(i * step).text);
    }
    fputc('\n', to);
}

static void print_legend(const struct workload *w, const size_t *ranks, size_t width, FILE *to)
{
    const char *names[LETTERS + 1] = { 0 };
    for (size_t entity = 0; entity < w->count; entity++)
        if (ranks[entity] != UNRANKED)
            names[MIN(ranks[entity], LETTERS)] = ranks[entity] < LETTERS ? w->entities[entity].name : "others";
    struct buffer line = { 0 };
    for (size_t rank = 0; rank <= LETTERS; rank++) {
        if (!names[rank])
            continue;
        if (line.len && line.len + strlen(names[rank]) + 5 > width) {
            print_line(to, "%*s%s", LABEL_WIDTH, "", buffer_text(&line));
            line.len = 0;
        }
        buffer_printf(&line, "%s%c %s", line.len ? "   " : "", mark_of(rank, true), names[rank]);
    }
    print_line(to, "%*s%s", LABEL_WIDTH, "", buffer_text(&line));
    buffer_free(&line);
}

void gantt_print(struct arena *mem, const struct plan *plan, FILE *to)
{
    if (!(plan->schedule.makespan > 0))
        return;
    unsigned columns = terminal_width(to);
    size_t width = MIN(MAX(columns, LABEL_WIDTH + TICK_WIDTH + NARROWEST) - LABEL_WIDTH - TICK_WIDTH, WIDEST);
    const size_t *ranks = plan_ranks(mem, plan);
    const char *cells = draw_slots(mem, plan, ranks, width);
    for (size_t slot = 0, last = 0; slot < plan->slots; slot = ++last) {
        while (last + 1 < plan->slots && memcmp(cells + slot * width, cells + (last + 1) * width, width) == 0)
            last++;
        const char *label = last == slot ? arena_printf(mem, "slot %zu", slot + 1)
                                         : arena_printf(mem, "slots %zu-%zu", slot + 1, last + 1);
        fprintf(to, "%-*s%.*s\n", LABEL_WIDTH, label, (int)width, cells + slot * width);
    }
    print_axis(plan->schedule.makespan, width, to);
    print_legend(plan->workload, ranks, width, to);
}
