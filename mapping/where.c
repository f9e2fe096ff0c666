#include "mapping/where.h"

#include "mapping/condition.h"
#include "mapping/job_parse.h"
#include "mapping/legacy.h"
#include "mapping/reading.h"

/* In this order, "and" is the least of two verdicts and "or" the greatest. */
enum verdict { NO, UNSURE, YES };

/* What is asked of one source column. */
struct clause {
    int source;
    struct reading reading;
    bool fallible; /* the value must be read first, which may fail */
    struct conditions conditions;
};

struct alternative {
    struct clause *clauses;
    size_t count;
};

struct where {
    struct alternative *alternatives;
    size_t count;
    bool fallible;
};

/* A text that is not UTF-8, or not in NFC, differs from every ASCII value either way. */
static bool needs_reading(const struct clause *c)
{
    bool needed = c->reading.column.type != TYPE_TEXT && !c->reading.canonical;
    for (const struct condition *it = c->conditions.items; it < c->conditions.items + c->conditions.count; it++) {
        if (it->kind == IS_ONE_OF || it->kind == IS_NOT)
            needed |= !it->set.ascii;
        else if (it->kind != IS_GIVEN)
            needed |= it->pattern || !c->reading.canonical;
    }
    return needed;
}

static bool compile_clause(struct arena *mem, struct pattern **patterns, const struct node *n,
                           const struct source_facts *facts, struct clause *c, struct error *err)
{
    struct column_spec spec = { .node = n, .name = n->key };
    if (n->kind == NODE_MAP &&
        !(node_check_keys(n, NAMES(CONDITION_KEYS, "type", "scale", "format", "pivot"), "a condition", err) &&
          parse_type(n, &spec, err) && check_type(&spec, err)))
        return false;
    c->source = source_column(facts, n->key, n->at, err);
    if (c->source < 0 ||
        !reading_compile(mem, &spec, &(struct content){ facts->schema.columns[c->source], facts->notation },
                         &c->reading, err) ||
        !conditions_compile(mem, patterns, n, &c->reading.column, &c->conditions, err))
        return false;
    c->fallible = needs_reading(c);
    return c->conditions.count || error_usage(err, n->at, "give a value, null, or a test such as `min: 1`",
                                              "`where` asks nothing of %s", n->key);
}

const struct where *where_compile(struct arena *mem, struct pattern **patterns, const struct node *n,
                                  const struct source_facts *facts, struct error *err)
{
    struct where *w = ARENA_NEW(mem, struct where, 1);
    w->count = node_count(n);
    w->alternatives = ARENA_NEW(mem, struct alternative, w->count);
    for (size_t i = 0; i < w->count; i++) {
        const struct node *map = node_item(n, i);
        struct clause *clauses = ARENA_NEW(mem, struct clause, map->count);
        w->alternatives[i] = (struct alternative){ clauses, map->count };
        for (size_t k = 0; k < map->count; k++) {
            if (!compile_clause(mem, patterns, &map->items[k], facts, &clauses[k], err))
                return NULL;
            w->fallible |= clauses[k].fallible;
        }
    }
    return w;
}

static uint8_t *bytes_of(struct batch *b, int value)
{
    return memset(arena_take(&b->mem, b->rows, 1), value, b->rows);
}

/* Reads the clause's column with other flags in place of the batch's: only rows without ROW_FILTERED there can be
 * rejected. */
static struct cell *read_under(const struct clause *c, struct batch *b, struct cell *cells, uint8_t *flags)
{
    uint8_t *own = b->flags;
    b->flags = flags;
    cells = reading_apply(&c->reading, b, cells);
    b->flags = own;
    return cells;
}

/* Lowers the verdicts to the clause's own. */
static void judge_clause(const struct clause *c, struct pass *pass, uint8_t *verdicts)
{
    struct batch *b = pass->batch;
    struct cell *raw = b->columns[c->source], *cells = raw;
    if (c->fallible) {
        raw = batch_cells(b, b->rows);
        for (uint32_t row = 0; row < b->rows; row++)
            raw[row] = verdicts[row] ? batch_trimmed(b, b->columns[c->source][row]) : NULL_CELL;
        cells = read_under(c, b, raw, bytes_of(b, ROW_FILTERED));
    }
    uint8_t *met = bytes_of(b, 0);
    for (const struct condition *it = c->conditions.items; it < c->conditions.items + c->conditions.count; it++) {
        uint32_t tested = condition_test(it, b, cells, met);
        if (tested < b->rows)
            pass_note_runaway(pass, it->pattern, tested);
        for (uint32_t row = 0; row < b->rows; row++) {
            unsigned verdict = cell_is_null(cells[row]) && !cell_is_null(raw[row]) ? UNSURE : met[row] * YES;
            verdicts[row] = (uint8_t)MIN(verdicts[row], verdict);
        }
    }
}

static const uint8_t *judge(const struct where *w, struct pass *pass)
{
    struct batch *b = pass->batch;
    uint8_t *best = bytes_of(b, NO);
    for (const struct alternative *a = w->alternatives; a < w->alternatives + w->count; a++) {
        uint8_t *verdicts = bytes_of(b, YES);
        for (size_t i = 0; i < a->count; i++)
            judge_clause(&a->clauses[i], pass, verdicts);
        for (uint32_t row = 0; row < b->rows; row++)
            best[row] = MAX(best[row], verdicts[row]);
    }
    return best;
}

void where_select(const struct where *w, struct batch *b, uint8_t *taken)
{
    const struct clause *first = w->alternatives->clauses;
    if (!w->fallible && w->count == 1 && w->alternatives->count == 1 && first->conditions.count == 1) {
        condition_test(first->conditions.items, b, b->columns[first->source], taken);
        return;
    }
    struct pass pass = { .batch = b };
    const uint8_t *verdicts = judge(w, &pass);
    for (uint32_t row = 0; row < b->rows; row++) /* where_reject_unsure will meet the same runaway, and report it */
        taken[row] = verdicts[row] != NO || pass.runaway;
}

void where_reject_unsure(const struct where *w, struct pass *pass)
{
    struct batch *b = pass->batch;
    const uint8_t *verdicts = w->fallible ? judge(w, pass) : NULL;
    if (!verdicts || !memchr(verdicts, UNSURE, b->rows))
        return;
    uint8_t *flags = bytes_of(b, 0);
    for (uint32_t row = 0; row < b->rows; row++)
        flags[row] = verdicts[row] == UNSURE ? b->flags[row] : ROW_FILTERED;
    for (const struct alternative *a = w->alternatives; a < w->alternatives + w->count; a++)
        for (const struct clause *c = a->clauses; c < a->clauses + a->count; c++)
            if (c->fallible)
                read_under(c, b, b->columns[c->source], flags);
    for (uint32_t row = 0; row < b->rows; row++)
        b->flags[row] |= flags[row] & ROW_REJECTED;
}
