/* `lookup` and `codes`: the parts are a key, and give way to a value from its row. */
#include "mapping/job_parse.h"
#include "mapping/legacy.h"
#include "mapping/rule.h"

#define BUSINESS_DATE "business_date"

static const struct flaw unknown_code = { "is an unknown code",
                                          "add it to the table, or give the rule a fallback with `otherwise`" };
static const struct flaw out_of_period = {
    "has no row that is valid on its date", "add the period to the table, or give the rule a fallback with `otherwise`"
};
static const struct flaw no_date = { "has no date to be looked up on", "give the date's column a `default`" };

struct lookup {
    const struct lookup_table *table;
    size_t column;
    int date_column; /* or -1 for `date` */
    const char *date;
    bool keeps_unknown;
};

static bool compile_date(const struct rule *rule, struct rule_scope *scope, struct lookup *lookup)
{
    const struct node *on = node_get(rule->node, "on");
    const char *name = NULL;
    if (on && !lookup->table->dated)
        return error_usage(scope->err, on->at,
                           "give the look-up `valid: {from: COLUMN, to: COLUMN}`, or leave `on` out",
                           "look-up `%s` has no periods", lookup->table->name);
    if (!on && lookup->table->dated)
        return error_usage(scope->err, rule->node->at, "name a date column with `on`, or write `on: " BUSINESS_DATE "`",
                           "look-up `%s` has periods, so it needs a date", lookup->table->name);
    if (!on || !node_text(on, &name, scope->err))
        return !on;
    lookup->date = scope->mapper->date;
    lookup->date_column = schema_find(scope->earlier, name);
    if (lookup->date_column < 0 ? names_same(name, BUSINESS_DATE)
                                : type_is_moment(scope->earlier->columns[lookup->date_column].type))
        return true;
    return error_usage(scope->err, on->at,
                       "list it above with `type: date`, and with `write: false` if the target has no place for it",
                       "no date column %s is listed above %s", name, rule->column);
}

/* Kept codes and the table's values go on in one column, so they must be spelt alike. */
static bool compile_keeping(const struct rule *rule, struct rule_scope *scope, struct content *found)
{
    const struct node *keep = node_get(rule->node, "keep_unknown");
    if (rule->filler || scope->part_count > 1)
        return error_usage(scope->err, keep->at, "remove it",
                           "`keep_unknown` goes neither with `otherwise` nor with a key of several columns");
    struct notation own = content_notation(scope->parts);
    if (scope->spec->typed && type_is_number(scope->spec->type) && own.decimal != content_notation(found).decimal)
        return error_usage(scope->err, keep->at, "read the table from a file in the source's notation",
                           "the source and the table write numbers differently, so unknown ones cannot be kept");
    *found = (struct content){ { .name = rule->column }, own };
    return true;
}

static bool compile_with(struct rule *rule, struct rule_scope *scope, const struct lookup_table *t, size_t column)
{
    if (scope->part_count != t->key_parts)
        return error_usage(scope->err, rule->node->at, "list as many in `from`, in the order of the table's key",
                           "the table's key has %u columns, but %s gives %u", t->key_parts, rule->column,
                           scope->part_count);
    struct lookup *lookup = ARENA_NEW(scope->mem, struct lookup, 1);
    struct content found = { t->schema.columns[column], t->notations[column] };
    *lookup = (struct lookup){ .table = t, .column = column };
    rule->settings = lookup;
    rule->filler = node_get(rule->node, "otherwise");
    if (!node_flag(node_get(rule->node, "keep_unknown"), &lookup->keeps_unknown, scope->err) ||
        (lookup->keeps_unknown && !compile_keeping(rule, scope, &found)))
        return false;
    scope->parts[0] = found;
    return compile_date(rule, scope, lookup);
}

static bool is_no_key(const struct rule *rule, struct rule_scope *scope)
{
    return scope->earlier || error_usage(scope->err, rule->node->at, "key the entity by its legacy key as it is",
                                         "a key cannot come from a table, since mending the table would change it");
}

static bool compile_codes(struct rule *rule, struct rule_scope *scope)
{
    const struct lookup_table *t = is_no_key(rule, scope) ? mapper_codes(scope->mapper, rule->value, scope->err) : NULL;
    return t && compile_with(rule, scope, t, 0);
}

static bool compile_lookup(struct rule *rule, struct rule_scope *scope)
{
    const char *text = NULL;
    struct place at = rule->value->at;
    if (!is_no_key(rule, scope) || !node_text(rule->value, &text, scope->err))
        return false;
    const char *dot = strchrnul(text, '.'), *name = arena_text(scope->mem, (struct span){ text, (size_t)(dot - text) });
    const struct lookup_spec *spec = job_lookup(scope->mapper->job, name, at, scope->err);
    if (!spec)
        return false;
    if (!spec->codes == !*dot) {
        error_usage(scope->err, at, NULL,
                    *dot ? "look-up `%s` has codes, and no columns" : "no column of `%s` is named", name);
        return error_hint(scope->err, "write `lookup: %s%s`", name, *dot ? "" : ".COLUMN");
    }
    rule->label = arena_printf(scope->mem, "lookup %s", text);
    const struct lookup_table *t = mapper_table(scope->mapper, spec, scope->err);
    return t && compile_with(rule, scope, t, *dot ? (size_t)schema_find(&t->schema, dot + 1) : 0);
}

/* NULL where every part is blank. */
static struct cell *keys_of(struct flow *flow)
{
    struct batch *b = flow->batch;
    struct cell *keys = batch_cells(b, b->rows), *parts = batch_cells(b, flow->part_count);
    for (uint32_t row = 0; row < b->rows; row++) {
        uint32_t given = 0;
        for (unsigned i = 0; i < flow->part_count; i++) {
            parts[i] = batch_trimmed(b, flow->parts[i][row]);
            given |= parts[i].len;
        }
        keys[row] = given ? legacy_joined(b, parts, flow->part_count) : NULL_CELL;
    }
    return keys;
}

static void *copy_of(struct batch *b, const void *by_row, size_t size)
{
    return memcpy(arena_take(&b->mem, b->rows, size), by_row, b->rows * size);
}

/* The same cells hold the same keys, since a batch's text is only added to. */
static uint32_t *find_keys(const struct lookup_table *table, struct flow *flow, const struct cell *keys)
{
    struct batch *b = flow->batch;
    struct search *last = &flow->pass->last_search;
    if (last->table != table || memcmp(last->keys, keys, b->rows * sizeof *keys) != 0)
        *last = (struct search){ table, copy_of(b, keys, sizeof *keys), table_find(table, b, keys) };
    return copy_of(b, last->ids, sizeof *last->ids);
}

/* Turns key ids into rows. A key with no row on its date takes the date as a further part, and gets a flaw. */
static const struct flaw **choose_periods(const struct lookup *lookup, struct flow *flow, struct cell *keys,
                                          uint32_t *rows)
{
    struct batch *b = flow->batch;
    const struct flaw **flaws = ARENA_NEW(&b->mem, const struct flaw *, b->rows);
    struct cell fixed = batch_add(b, span_of(lookup->date));
    for (uint32_t row = 0; row < b->rows; row++) {
        if (rows[row] == NO_ENTRY)
            continue;
        struct cell date = lookup->date_column < 0 ? fixed : flow->pass->values[lookup->date_column][row];
        rows[row] = date.len ? table_row_on(lookup->table, rows[row], day_of(b->text.data + date.at)) : NO_ENTRY;
        if (rows[row] != NO_ENTRY)
            continue;
        flaws[row] = date.len ? &out_of_period : &no_date;
        keys[row] = legacy_joined(b, (struct cell[]){ keys[row], { date.at, MIN(date.len, DATE_LEN) } }, 2);
    }
    return flaws;
}

static void note_unknown(struct rule_note *note, struct batch *b, uint32_t row, struct cell key)
{
    if (!note->unknown_ids) {
        note->unknown_ids = arena_take(&b->mem, b->rows, sizeof *note->unknown_ids);
        memset(note->unknown_ids, 0xff, b->rows * sizeof *note->unknown_ids);
    }
    note->unknown_ids[row] = dictionary_add(&note->unknown, batch_span(b, key));
}

static void reject_unknown(const struct rule *rule, struct flow *flow, uint32_t row, struct cell key,
                           const struct flaw *flaw)
{
    struct batch *b = flow->batch;
    batch_reject(b, row, flow->name, span_of(legacy_shown(&b->mem, batch_span(b, key))), flaw ? flaw : &unknown_code,
                 rule->kind == &lookup_rule ? "%s" : NULL, rule->label);
    flow->parts[0][row] = NULL_CELL;
}

static void apply_lookup(const struct rule *rule, struct flow *flow, unsigned part)
{
    const struct lookup *lookup = rule->settings;
    struct batch *b = flow->batch;
    struct rule_note *note = &flow->pass->notes[rule->index];
    struct cell *keys = keys_of(flow), *cells = flow->parts[part], filling = rule_filling(rule, flow);
    uint32_t *rows = find_keys(lookup->table, flow, keys);
    const struct flaw **flaws = lookup->table->dated ? choose_periods(lookup, flow, keys, rows) : NULL;
    const struct cell *found = table_fetch(lookup->table, lookup->column, rows, b);
    for (uint32_t row = 0; row < b->rows; row++) {
        if (rows[row] != NO_ENTRY || cell_is_null(keys[row])) {
            if (!span_equal(batch_span(b, cells[row]), batch_span(b, found[row])))
                rule_note_change(rule, flow, row);
            cells[row] = found[row];
            continue;
        }
        if (lookup->keeps_unknown)
            continue;
        note_unknown(note, b, row, keys[row]);
        if (rule->filler)
            rule_fill(rule, flow, part, row, filling);
        else
            reject_unknown(rule, flow, row, keys[row], flaws ? flaws[row] : NULL);
    }
    dictionary_keep(&note->unknown, &b->mem);
}

const struct rule_kind codes_rule = { "codes", NAMES("otherwise", "keep_unknown"), .merges = true,
                                      .compile = compile_codes, .apply = apply_lookup };
const struct rule_kind lookup_rule = { "lookup", NAMES("on", "otherwise", "keep_unknown"), .merges = true,
                                       .compile = compile_lookup, .apply = apply_lookup };
