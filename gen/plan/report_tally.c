#include "gen/plan/report_tally.h"

#include "base/figures.h"

enum { MOST_GROUPS_SHOWN = 200 };

void report_add_rules(struct page *p, const struct manifest *m)
{
    const struct manifest_entity *end = m->entities + m->entity_count;
    size_t rules = 0;
    for (const struct manifest_entity *e = m->entities; e < end; e++)
        rules += e->tally.rule_count;
    if (!rules)
        return;
    page_section(p, "Cleansing",
                 "How many values each rule changed, and how many rows had a code that its table lacks. Such codes are "
                 "listed in the folder " REJECTS_FOLDER "/" UNKNOWN_CODES_FOLDER ".");
    page_table_start(p, NAMES("Entity", "Column", "Rule", "Changed", "Rows with unknown codes", "Unknown codes"), 3);
    for (const struct manifest_entity *e = m->entities; e < end; e++)
        for (const struct rule_count *r = e->tally.rules; r < e->tally.rules + e->tally.rule_count; r++)
            page_table_row(p, NAMES(e->name, r->column, r->rule, page_count(p, r->changed),
                                    page_count(p, r->unknown_rows), page_count(p, r->unknown_codes)));
    page_table_end(p);
}

/* A canonical number with its thousands marked, digit for digit. */
static const char *grouped(struct page *p, const char *number)
{
    char *text = arena_zeroed(&p->mem, 2, strlen(number) + 1), *end = text;
    size_t first = number[0] == '-', point = strcspn(number, ".");
    for (size_t i = 0; number[i]; i++) {
        if (i > first && i < point && (point - i) % 3 == 0)
            *end++ = ',';
        *end++ = number[i];
    }
    return text;
}

static const char **group_cells(struct page *p, const struct business_total *total, const struct group_total *group)
{
    const char **cells = ARENA_NEW(&p->mem, const char *, total->by_count + total->sum_count + 2);
    size_t count = 0;
    for (size_t i = 0; i < total->by_count; i++) {
        if (group == &total->all)
            cells[count++] = i ? "" : "Total";
        else
            cells[count++] = group->values[i] ? group->values[i] : "(none)";
    }
    cells[count++] = page_count(p, group->rows);
    for (size_t i = 0; i < group->sum_count; i++)
        cells[count++] = grouped(p, group->sums[i]);
    return cells;
}

static void add_total(struct page *p, const char *entity, const struct business_total *total)
{
    page_element(p, "h3", "%s", entity);
    LIST(const char *) headings = { 0 };
    for (size_t i = 0; i < total->by_count; i++)
        LIST_ADD(headings, total->by[i]);
    LIST_ADD(headings, "Rows");
    for (size_t i = 0; i < total->sum_count; i++)
        LIST_ADD(headings, total->sum[i]);
    LIST_ADD(headings, NULL);
    page_table_start(p, ARENA_KEEP(&p->mem, headings), total->by_count);
    for (size_t i = 0; total->by_count && i < MIN(total->group_count, MOST_GROUPS_SHOWN); i++)
        page_table_row(p, group_cells(p, total, &total->groups[i]));
    page_table_total(p, group_cells(p, total, &total->all));
    page_table_end(p);
    if (total->group_count > MOST_GROUPS_SHOWN)
        page_element(p, "p",
                     "These are the first %d of %s groups. The total is over all, and " MANIFEST_FILE " lists each.",
                     MOST_GROUPS_SHOWN, figure_count(total->group_count).text);
}

void report_add_totals(struct page *p, const struct manifest *m)
{
    size_t shown = 0;
    for (const struct manifest_entity *e = m->entities; e < m->entities + m->entity_count; e++) {
        for (size_t i = 0; i < e->tally.total_count; i++) {
            if (!shown++)
                page_section(p, "Business totals",
                             "Exact sums over the rows that are neither rejected nor filtered, to compare with the "
                             "source system.");
            add_total(p, e->name, &e->tally.totals[i]);
        }
    }
}
