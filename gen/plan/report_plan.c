#include "gen/plan/page.h"
#include "gen/plan/report.h"
#include "gen/plan/wording.h"

#include <math.h>

enum { GANTT_HEIGHT = 420, THICKEST_SLOT = 26, THINNEST_SLOT = 4, LABEL_HEIGHT = 16, AXIS_HEIGHT = 24 };
enum { CURVE_HEIGHT = 220, CURVE_TOP = 8, MOST_TICKS = 5 };

/* x is a share of the chart's width; y is in pixels. */
struct point {
    double x, y;
};

static void start_plot(struct page *p, const char *label, double height)
{
    buffer_printf(p->html, "<div class=\"plot\"><svg height=\"%.0f\" role=\"img\" aria-label=\"%s\">",
                  height + AXIS_HEIGHT, label);
}

static void end_plot(struct page *p)
{
    buffer_add_text(p->html, "</svg></div>\n");
}

static void draw_line(struct page *p, struct point from, struct point to, const char *classes)
{
    buffer_printf(p->html, "<line class=\"%s\" x1=\"%.2f%%\" y1=\"%.1f\" x2=\"%.2f%%\" y2=\"%.1f\"/>", classes,
                  100 * from.x, from.y, 100 * to.x, to.y);
}

static void label_left(struct page *p, double y, const char *text)
{
    page_element(p, arena_printf(&p->mem, "text x=\"-7\" y=\"%.1f\" text-anchor=\"end\"", y + 4), "%s", text);
}

static void label_below(struct page *p, struct point at, const char *text)
{
    page_element(
        p,
        arena_printf(&p->mem, "text x=\"%.2f%%\" y=\"%.1f\" text-anchor=\"middle\"", 100 * at.x, at.y + LABEL_HEIGHT),
        "%s", text);
}

static void add_entity_legend(struct page *p, const struct workload *w, const size_t *ranks)
{
    struct series series[PAGE_COLOURS + 1] = { [PAGE_COLOURS] = { "Other entities", "quiet" } };
    size_t count = 0;
    for (size_t entity = 0; entity < w->count; entity++)
        if (ranks[entity] < PAGE_COLOURS)
            series[ranks[entity]] = (struct series){ w->entities[entity].name, page_colour(ranks[entity]) };
    for (size_t entity = 0; entity < w->count; entity++)
        count += ranks[entity] != UNRANKED;
    page_legend(p, series, MIN(count, COUNT_OF(series)));
}

static void add_gantt(struct page *p, const struct plan *plan)
{
    const struct workload *w = plan->workload;
    page_section(
        p, "Schedule",
        arena_printf(&p->mem,
                     "A line for each loader, and a block for each partition. The end of the load waits for %s.",
                     describe_stages(&p->mem, w, plan->critical, ", then ")));
    const size_t *ranks = plan_ranks(&p->mem, plan);
    add_entity_legend(p, w, ranks);
    double thickness = fmax(fmin(floor((double)GANTT_HEIGHT / plan->slots), THICKEST_SLOT), THINNEST_SLOT);
    double height = thickness * plan->slots, span = fmax(plan->schedule.makespan, 1e-6),
           tick = axis_step(span, MOST_TICKS);
    start_plot(p, "Gantt chart", height);
    for (unsigned i = 0; i * tick <= span; i++) {
        draw_line(p, (struct point){ i * tick / span, 0 }, (struct point){ i * tick / span, height + 4 }, "grid");
        label_below(p, (struct point){ i * tick / span, height + 2 }, figure_tick(i * tick).text);
    }
    for (unsigned slot = 0; slot < plan->slots; slot += (unsigned)ceil(LABEL_HEIGHT / thickness))
        label_left(p, (slot + 0.5) * thickness, figure_count(slot + 1).text);
    for (const struct step *step = plan->schedule.items; step < plan->schedule.items + plan->schedule.count; step++) {
        struct box box = { step->start / span, step->end / span, step->slot * thickness, thickness * 0.9 };
        page_box(p, box, page_colour(ranks[entity_of(w->order, step->stage)]),
                 arena_printf(&p->mem, "%s, partition %zu: from %s to %s", describe_stage(&p->mem, w, step->stage),
                              step->part + 1, figure_moment(step->start).text, figure_moment(step->end).text));
    }
    end_plot(p);
}

struct curve_scale {
    unsigned first, last;
    double top; /* in seconds */
};

static struct point place(const struct curve_scale *scale, unsigned slots, double seconds)
{
    return (struct point){ (double)(slots - scale->first) / (scale->last - scale->first),
                           CURVE_HEIGHT - (CURVE_HEIGHT - CURVE_TOP) * seconds / scale->top };
}

static struct curve_scale draw_curve_axes(struct page *p, const struct plan *plan, struct curve curve)
{
    double highest = fmax(fmax(curve.points[0].makespan, plan->window), 1e-6), tick = axis_step(highest, MOST_TICKS);
    unsigned ticks = (unsigned)ceil(highest / tick);
    struct curve_scale scale = { curve.points[0].slots, curve.points[curve.count - 1].slots, ticks * tick };
    for (unsigned i = 0; i <= ticks; i++) {
        draw_line(p, place(&scale, scale.first, i * tick), place(&scale, scale.last, i * tick), "grid");
        label_left(p, place(&scale, scale.first, i * tick).y, figure_tick(i * tick).text);
    }
    double free_from = 0;
    for (size_t i = 0; i < curve.count; i++) {
        struct point at = place(&scale, curve.points[i].slots, 0);
        if (at.x < free_from)
            continue;
        label_below(p, at, figure_count(curve.points[i].slots).text);
        free_from = at.x + 0.09;
    }
    return scale;
}

static void draw_curve_point(struct page *p, struct point at, const struct curve_point *point, bool chosen)
{
    const char *text = arena_printf(&p->mem, "%s on %u", figure_duration(point->makespan).text, point->slots);
    buffer_printf(p->html, "<circle class=\"%s\" cx=\"%.2f%%\" cy=\"%.1f\" r=\"%d\">", chosen ? "c1" : "c0", 100 * at.x,
                  at.y, chosen ? 6 : 3);
    page_element(p, "title", "%s", text);
    buffer_add_text(p->html, "</circle>");
    if (chosen)
        page_element(
            p, arena_printf(&p->mem, "text class=\"strong\" x=\"%.2f%%\" y=\"%.1f\" dx=\"6\"", 100 * at.x, at.y - 12),
            "%s", text);
}

static void add_curve(struct page *p, const struct plan *plan)
{
    static const struct series series[] = {
        { "Planned time", "c0" }, { "This plan", "c1" }, { "Lower bound", "quiet" }, { "Window", "bad" }
    };
    page_section(p, "More or fewer loaders", "How long the load takes, by the number of loaders at work at once.");
    page_legend(p, series, COUNT_OF(series) - !(plan->window > 0));
    struct curve curve = plan_curve(&p->mem, plan);
    start_plot(p, "Load time by number of loaders", CURVE_HEIGHT);
    struct curve_scale scale = draw_curve_axes(p, plan, curve);
    if (plan->window > 0)
        draw_line(p, place(&scale, scale.first, plan->window), place(&scale, scale.last, plan->window), "bad dashed");
    for (const struct curve_point *to = curve.points + 1; to < curve.points + curve.count; to++) {
        draw_line(p, place(&scale, to[-1].slots, to[-1].bound), place(&scale, to->slots, to->bound),
                  "quiet thick dashed");
        draw_line(p, place(&scale, to[-1].slots, to[-1].makespan), place(&scale, to->slots, to->makespan), "c0 thick");
    }
    for (const struct curve_point *point = curve.points; point < curve.points + curve.count; point++)
        draw_curve_point(p, place(&scale, point->slots, point->makespan), point, point->slots == plan->slots);
    end_plot(p);
}

static void add_entities(struct page *p, const struct plan *plan)
{
    page_section(p, "Entities",
                 "What the target's loader takes, and how each entity is split. The slowdown is what each further "
                 "loader on an entity adds to a record's cost.");
    page_table_start(p, plan_headings, 1);
    const struct stretch *stretches = plan_stretches(&p->mem, plan);
    for (size_t stage = 0; stage < plan->workload->order->stages; stage++)
        if (workload_share(plan->workload, stage))
            page_table_row(p, describe_row(&p->mem, plan, stretches, stage));
    page_table_end(p);
}

void report_plan(const struct plan *plan, struct buffer *html)
{
    struct page p = { .html = html };
    const char *subtitle = "An estimate from measured loads.";
    if (plan->window > 0)
        subtitle = arena_printf(&p.mem, "The fewest loaders that fit a window of %s, estimated from measured loads.",
                                figure_duration(plan->window).text);
    page_start(&p, "Load plan", subtitle);
    page_headline(&p, figure_duration(plan->schedule.makespan).text, "from start to end", false);
    page_headline(&p, figure_count(plan->slots).text, plan->slots == 1 ? "loader" : "loaders at once", false);
    page_headline(&p, figure_duration(plan->bound.seconds).text, "the lower bound", false);
    page_headline(&p, figure_duration(plan->bound.work).text, "on a single loader", false);
    add_gantt(&p, plan);
    add_entities(&p, plan);
    add_curve(&p, plan);
    page_section(&p, "Assumptions", "What the estimate takes for granted.");
    buffer_add_text(html, "<ul>");
    for (const char **sentence = describe_assumptions(&p.mem, plan); *sentence; sentence++)
        page_element(&p, "li", "%s", *sentence);
    buffer_add_text(html, "</ul>");
    page_finish(&p);
}
