#include "gen/state/shapes.h"

#include "base/buffer.h"
#include "gen/state/shapes_columns.h"

#include <inttypes.h>
#include <strings.h>

static bool check_table(struct state *s, const struct table_spec *table, struct error *err)
{
    bool ok = true;
    for (struct query *q =
             catalog_query(s->catalog, "SELECT above, parts FROM key_tables WHERE name = ?", "t", table->name);
         query_next(q);) {
        const char *above = query_text(q, 0, &s->mem), *now_above = table->above ? table->above->name : "";
        if (!names_same(above, now_above))
            ok = error_usage(err, table->at, "put the key back as it was; for other keys, use a new name for the table",
                             "key table `%s` is under `%s` here, but the state has it under `%s`", table->name,
                             *now_above ? now_above : "no other", *above ? above : "no other");
        else if (query_number(q, 1) != table->parts)
            ok = error_usage(err, table->at, "put `from` back as it was; for other keys, use a new name for the table",
                             "key table `%s` gets %u columns here, but its keys in the state have %" PRIu64,
                             table->name, table->parts, query_number(q, 1));
    }
    return ok;
}

static bool check_step(struct state *s, const char *subject, const struct key_path *path, unsigned level,
                       struct query *known, struct error *err)
{
    const struct key_step *step = &path->steps[level];
    const char *table = query_text(known, 1, &s->mem), *sources = query_text(known, 4, &s->mem);
    if (!names_same(table, step->table->name)) {
        error_usage(err, step->at, NULL, "%s uses key table `%s`, but its numbers in the state come from `%s`", subject,
                    step->table->name, table);
        return error_hint(err, "write `key_table: %s`; another table would number the rows anew", table);
    }
    if (query_number(known, 3) != step->integer)
        return error_usage(err, step->at, step->integer ? "remove `type: integer`" : "put `type: integer` back",
                           "%s was numbered as %s, so `007` and `7` would no longer find their keys", subject,
                           step->integer ? "text" : "an integer");
    const char *rules = query_text(known, 5, &s->mem);
    bool is_level = !*query_text(known, 6, &s->mem);
    /* A column's rules may be mended: its rows then go out as updates, and keep their own keys. */
    if (is_level && strcmp(rules, step->rules ? step->rules : "") != 0) {
        error_usage(err, step->at, NULL,
                    "%s is cleaned by other rules than it was numbered with, so its rows could get new keys", subject);
        return *rules ? error_hint(err, "put `clean` back as it was: %s", rules)
                      : error_hint(err, "remove its `clean`");
    }
    return step_check_order(&s->mem, subject, sources, path, level, is_level, err);
}

/* `column` is "" for the entity's own key. */
static bool check_path(struct state *s, const struct entity_spec *e, const char *column, const struct key_path *path,
                       struct place at, struct error *err)
{
    struct query *q = catalog_query(s->catalog,
                                    "SELECT level, key_table, unnamed, is_integer, sources, rules, target FROM key_uses"
                                    " WHERE entity = ? AND target = ? ORDER BY level",
                                    "tt", e->name, column);
    const char *owner = arena_printf(&s->mem, "%s%s%s", e->name, *column ? "." : "", column);
    bool ok = true;
    unsigned levels = 0;
    for (; query_next(q); levels++)
        if (ok && levels < path->levels)
            ok = check_step(s, *column ? owner : arena_printf(&s->mem, "level %u of %s", levels + 1, owner), path,
                            levels, q, err);
    if (ok && levels && levels != path->levels)
        return error_usage(err, at,
                           "put the key back as it was; rows with another key need another name, or a new state",
                           "%s has %u key levels, but %u in the state", owner, path->levels, levels);
    return ok;
}

/* An entity's own tables are named after it, so a slip in its name would start new ones. */
static bool check_new_name(struct state *s, const struct job *job, const struct entity_spec *e, struct error *err)
{
    bool own_table = false;
    for (unsigned level = 0; level < e->key.levels; level++)
        own_table |= e->key.steps[level].table->unnamed;
    if (!own_table || catalog_number(s->catalog, "SELECT count(*) FROM key_uses WHERE entity = ?", "t", e->name))
        return true;
    const char *meant = NULL;
    struct query *q =
        catalog_query(s->catalog, "SELECT DISTINCT entity FROM key_uses WHERE unnamed AND target = ''", "");
    while (query_next(q)) {
        const char *known = query_text(q, 0, &s->mem);
        struct error ignored;
        if (names_nearest(NAMES(known), e->name) && !job_entity(job, known, NOWHERE, &ignored))
            meant = known;
    }
    if (!meant)
        return true;
    error_usage(err, e->node->at, NULL,
                "%s is new and would be numbered from the start, while the state's %s is missing from the job", e->name,
                meant);
    return error_hint(err,
                      "write `name: %s`; if it was renamed, give its levels `key_table: %s.key1` and so on; if it is "
                      "another entity, give them tables with new names",
                      meant, meant);
}

static bool check_entity(struct state *s, const struct job *job, const struct entity_spec *e, struct error *err)
{
    if (!check_path(s, e, "", &e->key, e->node->at, err) || !check_new_name(s, job, e, err))
        return false;
    for (const struct column_spec *c = e->columns; c < e->columns + e->column_count; c++)
        if (c->path.levels && !c->refers && !check_path(s, e, c->name, &c->path, c->node->at, err))
            return false;
    return true;
}

/* The catalog ignores the case of ASCII letters only, so to it another case of any other letter is a new name. */
static bool check_spellings(struct state *s, const struct job *job, struct error *err)
{
    bool ok = true;
    struct query *q = catalog_query(s->catalog,
                                    "SELECT name, 1 FROM key_tables UNION SELECT entity, 0 FROM layers"
                                    " UNION SELECT entity, 0 FROM key_uses",
                                    "");
    while (query_next(q)) {
        const char *known = query_text(q, 0, &s->mem);
        bool is_table = query_number(q, 1);
        for (size_t i = 0; ok && i < (is_table ? job->table_count : job->entity_count); i++) {
            const char *name = is_table ? job->tables[i]->name : job->entities[i]->name;
            if (strcasecmp(name, known) != 0 && names_same(name, known))
                ok = error_usage(err, is_table ? job->tables[i]->at : job->entities[i]->node->at,
                                 "spell it as the state does", "`%s` is `%s` in the state", name, known);
        }
    }
    return ok;
}

bool shapes_check(struct state *s, const struct job *job, struct error *err)
{
    bool ok = check_spellings(s, job, err);
    for (size_t i = 0; ok && i < job->entity_count; i++)
        ok = check_entity(s, job, job->entities[i], err);
    for (size_t i = 0; ok && i < job->table_count; i++)
        ok = check_table(s, job->tables[i], err);
    return ok && catalog_ok(s->catalog, err);
}

static void record_path(struct state *s, const char *entity, const char *column, const struct key_path *path)
{
    for (unsigned level = 0; level < path->levels; level++) {
        const struct key_step *step = &path->steps[level];
        catalog_run(s->catalog, "INSERT OR REPLACE INTO key_uses VALUES(?,?,?,?,?,?,?,?)", "ttntnntt", entity, column,
                    (uint64_t)level + 1, step->table->name, (uint64_t)step->table->unnamed, (uint64_t)step->integer,
                    step_columns(&s->mem, step), step->rules ? step->rules : "");
    }
}

void shapes_record(struct state *s, const struct entity_spec *entity)
{
    record_path(s, entity->name, "", &entity->key);
    for (const struct column_spec *c = entity->columns; c < entity->columns + entity->column_count; c++)
        if (!c->refers)
            record_path(s, entity->name, c->name, &c->path);
}
