/* A key's source column may be renamed, but the key must not move to another column, nor its columns change places. */
#include "gen/state/shapes_columns.h"

#include "mapping/draft/spelling.h"

#define SEPARATOR ", "

struct column_names {
    const char *names[MOST_KEY_PARTS];
    unsigned count;
};

static const char *joined(struct arena *mem, const char *const *names, unsigned count, bool as_yaml)
{
    const char *text = "";
    for (unsigned i = 0; i < count; i++)
        text = arena_printf(mem, "%s%s%s", text, i ? SEPARATOR : "", as_yaml ? spell_scalar(mem, names[i]) : names[i]);
    return text;
}

const char *step_columns(struct arena *mem, const struct key_step *step)
{
    return joined(mem, step->from, step->table->parts, false);
}

static bool step_has(const struct key_step *step, struct span name)
{
    for (unsigned i = 0; i < step->table->parts; i++)
        if (names_match(name, span_of(step->from[i])))
            return true;
    return false;
}

static bool path_has(const struct key_path *path, struct span name)
{
    for (unsigned level = 0; level < path->levels; level++)
        if (step_has(&path->steps[level], name))
            return true;
    return false;
}

static const char *next_separator(const char *text)
{
    const char *found = strstr(text, SEPARATOR);
    return found ? found : text + strlen(text);
}

/* A name may itself hold the separator. The first is the longest that the key still has, or else takes all the
 * separators that the `later` names do not need. */
static struct span first_name(const char *text, unsigned later, const struct key_path *path)
{
    unsigned separators = 0;
    for (const char *at = next_separator(text); *at; at = next_separator(at + 1))
        separators++;
    struct span name = { text, (size_t)(next_separator(text) - text) }, known = { 0 };
    for (;; separators--) {
        known = later && path_has(path, name) ? name : known;
        if (separators <= later)
            return known.data ? known : name;
        name.len = (size_t)(next_separator(text + name.len + 1) - text);
    }
}

/* None if the job says that they have changed. */
static struct column_names former_columns(struct arena *mem, const char *stored, const struct key_path *path,
                                          const struct key_step *step)
{
    struct column_names former = { 0 };
    if (names_same(stored, step_columns(mem, step)) ||
        (step->was && names_same(stored, joined(mem, step->was, step->table->parts, false))))
        return former;
    while (*stored && former.count < step->table->parts) {
        struct span name = first_name(stored, step->table->parts - former.count - 1, path);
        former.names[former.count++] = arena_text(mem, name);
        stored += name.len + (stored[name.len] ? strlen(SEPARATOR) : 0);
    }
    return former;
}

static bool suggest_columns(struct arena *mem, const struct column_names *former, bool is_level, struct error *err)
{
    const char *list = joined(mem, former->names, former->count, true);
    return is_level
               ? error_hint(err, "write `from: [%s]`; only if the same keys have moved, add `was: [%s]`", list, list)
               : error_hint(err, "write `from: [%s]`", list);
}

bool step_check_order(struct arena *mem, const char *subject, const char *stored, const struct key_path *path,
                      unsigned level, bool is_level, struct error *err)
{
    const struct key_step *step = &path->steps[level];
    struct column_names former = former_columns(mem, stored, path, step);
    for (unsigned i = 0; i < former.count; i++) {
        if (names_same(former.names[i], step->from[i]) || !path_has(path, span_of(former.names[i])))
            continue;
        error_usage(err, step->at, NULL, "%s has the key's columns in another order, which would number the rows anew",
                    subject);
        return suggest_columns(mem, &former, is_level, err);
    }
    return true;
}

static void shun_former(struct arena *mem, const struct entity_spec *e, unsigned level, const char *stored,
                        struct shunned_columns *out)
{
    const struct key_step *step = &e->key.steps[level];
    struct column_names former = former_columns(mem, stored, &e->key, step);
    for (const char **name = former.names; name < former.names + former.count; name++) {
        if (step_has(step, span_of(*name)))
            continue;
        struct shunned_column column = { .name = *name };
        error_usage(&column.refusal, step->at, NULL,
                    "level %u of %s is from `%s`, but was numbered by `%s`, which the source still has, so its rows "
                    "could get other keys",
                    level + 1, e->name, step_columns(mem, step), *name);
        suggest_columns(mem, &former, true, &column.refusal);
        LIST_ADD(out->list, column);
    }
}

void shapes_shun_columns(struct state *s, struct arena *mem, const struct entity_spec *entity,
                         struct shunned_columns *out)
{
    struct query *q = catalog_query(
        s->catalog, "SELECT sources FROM key_uses WHERE entity = ? AND target = '' ORDER BY level", "t", entity->name);
    for (unsigned level = 0; query_next(q); level++)
        if (level < entity->key.levels)
            shun_former(mem, entity, level, query_text(q, 0, mem), out);
}
