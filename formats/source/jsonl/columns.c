#include "formats/source/jsonl/columns.h"

#include "formats/source/jsonl/rows.h"
#include "formats/source/kind.h"
#include "formats/value/text.h"

#include <fnmatch.h>
#include <strings.h>

/* In fewer changes than this, a member may well be missing from all by chance. */
enum { TELLING_ROWS = 1000, ONLY_NULL = 1 << VALUE_NULL, NO_SCALAR = ONLY_NULL | 1 << VALUE_OBJECT };

bool jsonl_columns_configure(struct jsonl_columns *c, const struct node *spec, struct error *err)
{
    const struct node *unwrap = node_get(spec, "unwrap"), *optional = node_get(spec, "optional");
    if (node_count(unwrap) > MOST_WRAPPERS)
        return error_usage(err, unwrap->at, "name only the members that hold a row", "`unwrap` lists more than %d",
                           MOST_WRAPPERS);
    for (size_t i = 0; i < node_count(unwrap); i++)
        if (!node_text(node_item(unwrap, i), &c->wrappers[i], err))
            return false;
    return node_texts(optional, err);
}

/* Each line is tried on another parser first, so that a broken one adds no members. */
static struct json_parser *explore(struct arena *mem, const struct paths *paths, struct span text)
{
    struct json_parser *trial = json_parser_new(mem, paths, false), *p = json_parser_new(mem, paths, true);
    const char *end;
    for (size_t at = 0; (end = memchr(text.data + at, '\n', text.len - at)); at = (size_t)(end - text.data) + 1)
        if (json_parse_line(trial, text.data, at))
            json_parse_line(p, text.data, at);
    return p;
}

/* The name that a column would need to take the member. */
static const char *column_name(const struct jsonl_columns *c, const struct member *m)
{
    for (const char *const *wrapper = c->wrappers; *wrapper; wrapper++)
        if (strncasecmp(m->name, *wrapper, strlen(*wrapper)) == 0 && m->name[strlen(*wrapper)] == '.')
            return m->name + strlen(*wrapper) + 1;
    return m->name;
}

static bool holds_unread_value(const struct member *m)
{
    return m->path == NO_PATH && (m->kinds_met & ~NO_SCALAR || m->kinds_met == ONLY_NULL);
}

/* Keeps the first of the columns that have one name. */
static void drop_namesakes(struct schema *schema)
{
    struct arena mem = { 0 };
    struct schema_index index = schema_index(&mem, schema);
    schema->count = 0;
    for (size_t i = 0; i < index.count; i++)
        if (schema_index_find(&index, span_of(schema->columns[i].name)) == (int)i)
            schema->columns[schema->count++] = schema->columns[i];
    arena_free(&mem);
}

static const char **list_unread(struct arena *mem, const struct jsonl_columns *c, const struct json_parser *p)
{
    struct schema unread = { memory_zeroed(p->member_count, sizeof *unread.columns), 0 };
    for (const struct member *m = p->root.met_next; m; m = m->met_next)
        if (holds_unread_value(m))
            unread.columns[unread.count++].name = column_name(c, m);
    drop_namesakes(&unread);
    const char **names = ARENA_NEW(mem, const char *, unread.count + 1);
    for (size_t i = 0; i < MIN(unread.count, MOST_COLUMNS + 1); i++)
        names[i] = arena_text(mem, span_of(unread.columns[i].name));
    free(unread.columns);
    return names;
}

static void set_columns(struct arena *mem, struct jsonl_columns *c, const char *const *found)
{
    size_t count = 0;
    while (found[count])
        count++;
    c->schema = (struct schema){ ARENA_NEW(mem, struct column, count + c->request->wanted_count), count };
    for (size_t i = 0; i < count; i++)
        c->schema.columns[i].name = found[i];
    for (size_t i = 0; i < c->request->wanted_count; i++)
        c->schema.columns[c->schema.count++].name = c->request->wanted[i].name;
    drop_namesakes(&c->schema);
    c->index = schema_index(mem, &c->schema);
    c->paths = paths_build(mem, &c->schema, c->wrappers);
    c->kinds_met = ARENA_NEW(mem, uint8_t, c->paths.count);
}

/* An object that was null in every row, as `after` is in a file of deletes, says nothing against its members. */
static bool was_met(const struct jsonl_columns *c, size_t column)
{
    const int *ways = paths_of_column(&c->paths, column);
    for (const int *way = ways; way <= ways + c->paths.wrapper_count; way++) {
        if (c->kinds_met[*way])
            return true;
        for (int up = c->paths.items[*way].parent; up != NO_PATH && !c->paths.items[up].is_wrapper;
             up = c->paths.items[up].parent)
            if (c->kinds_met[up] == ONLY_NULL)
                return true;
    }
    return false;
}

static bool is_missed(const struct jsonl_columns *c, const struct wanted_column *wanted)
{
    const struct node *optional = node_get(c->request->spec, "optional");
    for (size_t i = 0; i < node_count(optional); i++)
        if (fnmatch(node_item(optional, i)->text, wanted->name, FNM_CASEFOLD) == 0)
            return false;
    return !wanted->optional && !was_met(c, (size_t)schema_index_find(&c->index, span_of(wanted->name)));
}

/* The unread member that the name may be a slip for: a near spelling, or the same within an object. */
static const char *look_alike(const struct jsonl_columns *c, const char *name)
{
    for (const char **unread = c->unread; *unread; unread++)
        for (const char *dot = *unread; (dot = strchr(dot, '.'));)
            if (names_same(++dot, name))
                return *unread;
    return names_nearest(c->unread, name);
}

static bool check_wanted(const struct jsonl_columns *c, bool telling, struct error *err)
{
    for (size_t i = 0; i < c->request->wanted_count; i++) {
        const struct wanted_column *w = &c->request->wanted[i];
        const char *alike = is_missed(c, w) ? look_alike(c, w->name) : NULL;
        if (!alike && !(telling && *c->unread && is_missed(c, w)))
            continue;
        error_usage(err, w->at, NULL, "%s has no member `%s`%s", c->file, w->name,
                    telling ? "" : " in its first lines");
        names_suggest(err, alike ? NAMES(alike) : c->unread, alike ? alike : w->name);
        struct error suggested = *err;
        return error_hint(err, "%.300s (if rows may lack it, list it under the source's `optional`)", suggested.remedy);
    }
    return true;
}

static bool has_member(const void *self, const char *name)
{
    const struct jsonl_columns *c = self;
    int column = schema_index_find(&c->index, span_of(name));
    return column >= 0 ? was_met(c, (size_t)column) : names_find(c->unread, name) >= 0;
}

static bool check_shape(const struct jsonl_columns *c, struct span text, struct error *err)
{
    size_t at = 0;
    while (at < text.len && strchr(" \t\r\n", text.data[at]))
        at++;
    const char *end = memchr(text.data + at, '\n', text.len - at);
    bool opens_alone = end && text.data[at] == '{' &&
                       jsonl_line_is_empty((struct span){ text.data + at + 1, (size_t)(end - text.data) - at - 1 });
    if (at == text.len || (text.data[at] != '[' && !opens_alone))
        return true;
    return error_data(err, ((struct place){ c->file, 0 }),
                      "write one object on each line, as `jq -c .` does, or `jq -c '.[]'` for an array",
                      "this is a JSON array or indented JSON, not JSON Lines");
}

bool jsonl_columns_settle(struct arena *mem, struct jsonl_columns *c, struct span first_lines, struct error *err)
{
    if (!check_shape(c, first_lines, err))
        return false;
    struct arena scratch = { 0 };
    const char *const none[] = { NULL };
    if (c->request->all_columns) {
        struct paths wrappers_only = paths_build(&scratch, &(struct schema){ 0 }, c->wrappers);
        c->unread = list_unread(mem, c, explore(&scratch, &wrappers_only, first_lines));
    }
    set_columns(mem, c, c->request->all_columns ? c->unread : none);
    const struct json_parser *p = explore(&scratch, &c->paths, first_lines);
    c->unread = c->request->all_columns ? c->unread : list_unread(mem, c, p);
    jsonl_columns_count(c, p);
    arena_free(&scratch);
    if (c->request->all_columns && c->schema.count > MOST_COLUMNS)
        return error_data(err, ((struct place){ c->file, 0 }), "list the entity's `columns`",
                          "the lines have more than %d members", MOST_COLUMNS);
    for (size_t i = 0; i < c->schema.count; i++)
        if (!text_is_utf8(span_of(c->schema.columns[i].name)))
            return error_data(err, ((struct place){ c->file, 0 }), "set the file's `encoding` under its source",
                              "the name `%s` is not valid UTF-8", c->schema.columns[i].name);
    return check_wanted(c, false, err) && source_check_shunned(c->request, has_member, c, err);
}

void jsonl_columns_count(struct jsonl_columns *c, const struct json_parser *p)
{
    for (size_t i = 0; i < c->paths.count; i++)
        c->kinds_met[i] |= p->values[i].kinds_met;
}

bool jsonl_columns_finish(const struct jsonl_columns *c, uint64_t rows, struct error *err)
{
    return (rows < TELLING_ROWS && !c->request->whole) || check_wanted(c, true, err);
}
