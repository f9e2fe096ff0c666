#include "mapping/job_parse.h"

#include <inttypes.h>

static struct table_spec *find_table(const struct job_parser *p, const char *name)
{
    uint32_t id = dictionary_find(&p->table_names, name_key(p, name));
    return id == NO_ENTRY ? NULL : p->tables.items[id];
}

static bool same_shape(const struct table_spec *known, const struct table_spec *use, struct error *err)
{
    if (known->above != use->above)
        return error_usage(err, use->at, "use a table at one level, always under the same table; or name another",
                           "key table `%s` is under `%s` here, but under `%s` on line %" PRIu64, use->name,
                           use->above ? use->above->name : "no other", known->above ? known->above->name : "no other",
                           known->at.line);
    if (known->parts != use->parts)
        return error_usage(err, use->at, "list the same number of columns in `from`, or name another table",
                           "key table `%s` gets %u columns here, but %u on line %" PRIu64, use->name, use->parts,
                           known->parts, known->at.line);
    if (known->start && use->start && known->start != use->start)
        return error_usage(err, use->at, "set `start` once", "key table `%s` already starts at %" PRIu64, use->name,
                           known->start);
    return true;
}

/* Finds or adds the table that a level or column describes. NULL on failure. */
static const struct table_spec *use_table(struct job_parser *p, struct table_spec use)
{
    if (use.parts > MOST_KEY_PARTS || !span_trim(span_of(use.name)).len) {
        error_usage(p->err, use.at, "name the table, and list fewer columns or split them over levels",
                    "a key table has a name and at most %d columns", MOST_KEY_PARTS);
        return NULL;
    }
    struct table_spec *table = find_table(p, use.name);
    if (!table) {
        table = ARENA_NEW(p->mem, struct table_spec, 1);
        *table = use;
        table->level = use.above ? use.above->level + 1 : 1;
        LIST_ADD(p->tables, table);
        dictionary_add(&p->table_names, name_key(p, use.name));
    }
    if (!same_shape(table, &use, p->err))
        return NULL;
    table->start = MAX(table->start, use.start);
    return table;
}

/* A child's level, or a reference, means the same key as `owner`, so it is cleansed alike unless it says otherwise. */
static void borrow_rules(struct key_step *step, const struct key_step *owner)
{
    if (node_get(step->node, "clean") || !owner->rules)
        return;
    step->lender = owner->lender ? owner->lender : owner;
    step->rules = owner->rules;
}

static bool parse_former_columns(struct job_parser *p, struct key_step *step)
{
    const struct node *was = node_get(step->node, "was");
    const char **names;
    unsigned count;
    if (!was)
        return true;
    if (!parse_names(p, was, &names, &count))
        return false;
    step->was = names;
    return count == step->table->parts ||
           error_usage(p->err, was->at, "give it the level's former `from`, whole",
                       "`was` lists %u columns, but `from` lists %u", count, step->table->parts);
}

static bool parse_level(struct job_parser *p, struct entity_spec *e, const struct node *n)
{
    unsigned level = e->key.levels++, type = 0;
    const struct table_spec *inherited =
        e->parent && level < e->parent->key.levels ? e->parent->key.steps[level].table : NULL;
    struct table_spec use = {
        .name = inherited ? inherited->name : arena_printf(p->mem, "%s.key%u", e->name, level + 1),
        .at = n->at,
        .above = level ? e->key.steps[level - 1].table : NULL,
        .unnamed = !node_get(n, "key_table"),
    };
    const struct node *from = n;
    if (n->kind == NODE_MAP) {
        if (!node_check_keys(n, NAMES("from", "was", "key_table", "type", "start", "clean", "check"), "a key level",
                             p->err))
            return false;
        from = node_need(n, "from", "a key level", p->err);
    }
    const char **names;
    if (!from || !parse_names(p, from, &names, &use.parts) || !node_text(node_get(n, "key_table"), &use.name, p->err) ||
        !node_choice(node_get(n, "type"), NAMES("text", "integer"), &type, p->err) ||
        !node_number(node_get(n, "start"), 1, HIGHEST_KEY, &use.start, p->err))
        return false;
    use.part_names = names;
    if (inherited && find_table(p, use.name) != inherited)
        return error_usage(p->err, n->at, "leave `key_table` out, since a child's leading levels are its parent's key",
                           "level %u of %s uses key table `%s`, but its parent %s uses `%s`", level + 1, e->name,
                           use.name, e->parent->name, inherited->name);
    struct key_step *step = &e->key.steps[level];
    *step =
        (struct key_step){ .table = use_table(p, use), .from = names, .integer = type == 1, .at = n->at, .node = n };
    step->rules = spell_rules(p->mem, node_get(n, "clean"));
    if (inherited)
        borrow_rules(step, &e->parent->key.steps[level]);
    else if (step->table && step->rules && !step->table->cleansed)
        find_table(p, use.name)->cleansed = step;
    return step->table && parse_former_columns(p, step);
}

static bool parse_key(struct job_parser *p, struct entity_spec *e)
{
    const struct node *key = node_get(e->node, "key");
    if (key && (!node_count(key) || node_count(key) > MOST_KEY_LEVELS))
        return error_usage(p->err, key->at, "for one level made of several columns, write `- from: [a, b]`",
                           "`key` must list 1 to %d levels", MOST_KEY_LEVELS);
    for (size_t i = 0; i < node_count(key); i++)
        if (!parse_level(p, e, node_item(key, i)))
            return false;
    if (e->parent && e->key.levels < e->parent->key.levels)
        return error_usage(p->err, key ? key->at : e->node->at, "start its `key` with the levels of its parent's",
                           "%s has %u key levels, but its parent %s has %u", e->name, e->key.levels, e->parent->name,
                           e->parent->key.levels);
    return true;
}

unsigned table_parts(const struct table_spec *table)
{
    return table ? table->parts + table_parts(table->above) : 0;
}

/* Shares the column's `from` among the levels down to `last`. */
static bool lay_path(struct job_parser *p, struct column_spec *c, const struct table_spec *last)
{
    if (table_parts(last) != c->from_count)
        return error_usage(p->err, c->node->at, "list one source column for each column of the key, from level 1 down",
                           "%s lists %u columns in `from`, but a key of table `%s` takes %u", c->name, c->from_count,
                           last->name, table_parts(last));
    c->path.levels = last->level;
    for (const struct table_spec *t = last; t; t = t->above) {
        struct key_step *step = &c->path.steps[t->level - 1];
        *step = (struct key_step){ .table = t,
                                   .from = c->from + table_parts(t->above),
                                   .integer = c->type == TYPE_INTEGER,
                                   .at = c->node->at,
                                   .node = c->node };
        if (c->refers)
            borrow_rules(step, &c->refers->key.steps[t->level - 1]);
    }
    return true;
}

static bool resolve_column(struct job_parser *p, const struct entity_spec *e, struct column_spec *c)
{
    if (c->key_level > e->key.levels)
        return error_usage(p->err, c->node->at, "add the level to the entity's `key`", "%s has no key level %u",
                           e->name, c->key_level);
    if (c->refers) {
        const struct table_spec *last = c->refers->key.steps[c->refers->key.levels - 1].table;
        while (last->above && table_parts(last->above) >= c->from_count)
            last = last->above;
        return lay_path(p, c, last);
    }
    const char *name = NULL;
    if (!node_text(node_get(c->node, "key_table"), &name, p->err))
        return false;
    if (!name)
        return true;
    const struct table_spec *table = find_table(p, name);
    if (!table)
        table = use_table(
            p, (struct table_spec){ .name = name, .at = c->node->at, .parts = c->from_count, .part_names = c->from });
    return table && lay_path(p, c, table);
}

/* With only a table in common, nothing tells whether a source needs the rules, and a wrong guess would number a key
 * twice. */
static bool check_silent_steps(const struct key_path *path, unsigned first, struct error *err)
{
    for (const struct key_step *step = path->steps + first; step < path->steps + path->levels; step++) {
        const struct key_step *cleansed = step->table->cleansed;
        if (!cleansed || node_get(step->node, "clean"))
            continue;
        error_usage(err, step->at, NULL,
                    "the keys of table `%s` are cleansed on line %" PRIu64
                    ", but not here, so one key could get two numbers",
                    step->table->name, cleansed->at.line);
        return error_hint(err, "if this source's keys are clean already, add `clean: []`; otherwise `clean: [%s]`",
                          cleansed->rules);
    }
    return true;
}

static bool check_shared_tables(const struct job_parser *p)
{
    bool ok = true;
    for (const struct entity_spec *e = p->entities; ok && e < p->entities + p->job->entity_count; e++) {
        ok = check_silent_steps(&e->key, e->parent ? e->parent->key.levels : 0, p->err);
        for (const struct column_spec *c = e->columns; ok && c < e->columns + e->column_count; c++)
            ok = c->refers || check_silent_steps(&c->path, 0, p->err);
    }
    return ok;
}

bool resolve_keys(struct job_parser *p)
{
    struct job *job = p->job;
    for (size_t i = 0; i < job->entity_count; i++)
        if (!parse_key(p, &p->entities[job->entities[i] - p->entities]))
            return false;
    for (struct entity_spec *e = p->entities; e < p->entities + job->entity_count; e++)
        for (size_t i = 0; i < e->column_count; i++)
            if (!resolve_column(p, e, &e->columns[i]))
                return false;
    job->table_count = p->tables.count;
    job->tables = ARENA_NEW(p->mem, const struct table_spec *, p->tables.count);
    for (size_t i = 0; i < p->tables.count; i++)
        job->tables[i] = p->tables.items[i];
    return check_shared_tables(p);
}

static bool path_leads_to(const struct key_path *path, const struct table_spec *table)
{
    return path->levels >= table->level && path->steps[table->level - 1].table == table;
}

static const struct key_path *first_use(const struct job *job, const struct table_spec *table)
{
    for (size_t i = 0; i < job->entity_count; i++)
        if (path_leads_to(&job->entities[i]->key, table))
            return &job->entities[i]->key;
    for (size_t i = 0; i < job->entity_count; i++)
        for (size_t column = 0; column < job->entities[i]->column_count; column++)
            if (path_leads_to(&job->entities[i]->columns[column].path, table))
                return &job->entities[i]->columns[column].path;
    return NULL;
}

struct key_path job_table_path(const struct job *job, const struct table_spec *table)
{
    struct key_path path = { .levels = table->level };
    for (; table; table = table->above) {
        const struct key_path *use = first_use(job, table);
        path.steps[table->level - 1] = (struct key_step){ .table = table,
                                                          .from = table->part_names,
                                                          .integer = use && use->steps[table->level - 1].integer,
                                                          .at = NOWHERE };
    }
    return path;
}
