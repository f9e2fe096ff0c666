#include "formats/source/source.h"

#include "formats/source/jsonl/jsonl.h"
#include "formats/source/kind.h"

enum { SMALL_TABLE_BATCH = 256 << 10 };

/* The first whose marker a spec has. The default kind comes last. */
static const struct source_kind *const kinds[] = { &record_source, &odbc_source, &jsonl_source, &delimited_source };

struct source {
    const struct source_kind *kind;
    void *self;
    struct source_facts facts;
    bool allow_empty;
    uint64_t rows;
};

static const struct source_kind *kind_of(const struct node *spec)
{
    for (size_t i = 0; i + 1 < COUNT_OF(kinds); i++)
        for (const char *const *marker = kinds[i]->markers; *marker; marker++)
            if (node_get(spec, *marker))
                return kinds[i];
    return jsonl_is_named(spec) ? &jsonl_source : kinds[COUNT_OF(kinds) - 1];
}

/* A source of the default kind that has another's option has likely lost that kind's marker. */
static bool suggest_marker(const struct source_kind *kind, const struct node *spec, struct error *err)
{
    const struct node *item = spec->items, *end = item + spec->count;
    while (item < end && (names_find(kind->keys, item->key) >= 0 || item == node_get(spec, "allow_empty")))
        item++;
    for (size_t i = 0; !kind->markers && item < end && i + 1 < COUNT_OF(kinds); i++)
        if (names_find(kinds[i]->keys, item->key) >= 0)
            return error_hint(err, "`%s` is for a source that has `%s`", item->key, kinds[i]->markers[0]);
    return false;
}

static bool check_keys(const struct source_kind *kind, const struct node *spec, struct error *err)
{
    LIST(const char *) keys = { 0 };
    for (const char *const *key = kind->keys; *key; key++)
        LIST_ADD(keys, *key);
    LIST_ADD(keys, "allow_empty");
    /* A slip in another kind's marker lands here, and should be told its right spelling. */
    for (size_t i = 0; !kind->markers && i + 1 < COUNT_OF(kinds); i++)
        LIST_ADD(keys, kinds[i]->markers[0]);
    LIST_ADD(keys, NULL);
    bool ok = node_check_keys(spec, keys.items, "this source", err);
    free(keys.items);
    return ok || suggest_marker(kind, spec, err);
}

bool source_allows_empty(const struct node *spec)
{
    bool allowed = false;
    struct error checked_before;
    return node_flag(node_get(spec, "allow_empty"), &allowed, &checked_before) && allowed;
}

const struct node *source_paths(const struct node *spec)
{
    return spec->kind == NODE_MAP ? node_get(spec, "path") : spec;
}

bool source_check(const struct node *spec, struct error *err)
{
    const struct source_kind *kind = kind_of(spec);
    bool allow_empty;
    return (spec->kind != NODE_MAP || check_keys(kind, spec, err)) &&
           node_flag(node_get(spec, "allow_empty"), &allow_empty, err) && kind->check(spec, err);
}

bool source_lacks_column(const struct wanted_column *wanted, const struct schema *schema, const char *file,
                         struct error *err)
{
    error_usage(err, wanted->at, NULL, "%s has no column `%s`", file, wanted->name);
    return schema_suggest(schema, wanted->name, err);
}

struct schema_index source_index_wanted(struct arena *mem, const struct source_request *request)
{
    struct schema wanted = { ARENA_NEW(mem, struct column, request->wanted_count), request->wanted_count };
    for (size_t i = 0; i < wanted.count; i++)
        wanted.columns[i].name = request->wanted[i].name;
    return schema_index(mem, &wanted);
}

const struct wanted_column *source_first_lacking(const struct source_request *request, const struct schema_index *has)
{
    for (size_t i = 0; i < request->wanted_count; i++)
        if (!request->wanted[i].optional && schema_index_find(has, span_of(request->wanted[i].name)) < 0)
            return &request->wanted[i];
    return NULL;
}

bool source_check_shunned(const struct source_request *request, bool (*has)(const void *self, const char *name),
                          const void *self, struct error *err)
{
    for (size_t i = 0; i < request->shunned_count; i++) {
        if (has(self, request->shunned[i].name)) {
            *err = request->shunned[i].refusal;
            return false;
        }
    }
    return true;
}

static bool schema_has(const void *schema, const char *name)
{
    return schema_find(schema, name) >= 0;
}

bool source_check_shunned_in(const struct source_request *request, const struct schema *names, struct error *err)
{
    return source_check_shunned(request, schema_has, names, err);
}

static bool has_wanted(const struct source *s, const struct source_request *request, struct error *err)
{
    struct arena mem = { 0 };
    struct schema_index has = schema_index(&mem, &s->facts.schema);
    const struct wanted_column *lacking = source_first_lacking(request, &has);
    arena_free(&mem);
    return !lacking || source_lacks_column(lacking, &s->facts.schema, s->facts.name, err);
}

struct source *source_open(const struct source_request *request, struct error *err)
{
    if (!source_check(request->spec, err))
        return NULL;
    struct source *s = memory_zeroed(1, sizeof *s);
    s->kind = kind_of(request->spec);
    s->allow_empty = source_allows_empty(request->spec);
    s->facts.notation = PLAIN_NOTATION;
    s->self = s->kind->open(request, &s->facts, err);
    if (s->self && has_wanted(s, request, err) &&
        (s->kind->assumes_wanted || source_check_shunned_in(request, &s->facts.schema, err)))
        return s;
    source_close(s);
    return NULL;
}

const struct source_facts *source_facts(const struct source *s)
{
    return &s->facts;
}

enum pull source_cut(struct source *s, size_t bytes, struct batch *b, struct error *err)
{
    batch_reset(b);
    return s->kind->cut(s->self, MAX(bytes, 1), b, err);
}

bool source_split(const struct source *s, struct batch *b, struct error *err)
{
    return s->kind->split(s->self, b, err);
}

void source_count(struct source *s, const struct batch *b)
{
    s->rows += b->rows;
    if (s->kind->count)
        s->kind->count(s->self, b);
}

bool source_finish(struct source *s, struct error *err)
{
    if (s->kind->finish && !s->kind->finish(s->self, s->rows, err))
        return false;
    if (!s->rows && !s->allow_empty)
        return error_data(err, ((struct place){ s->facts.name, 0 }), ALLOW_EMPTY_REMEDY, "the source has no rows");
    return true;
}

uint64_t source_position(const struct source *s)
{
    return s->kind->position(s->self);
}

void source_close(struct source *s)
{
    if (s && s->self)
        s->kind->close(s->self);
    free(s);
}

const struct node *source_spec_of_path(struct arena *mem, const char *path)
{
    struct node *nodes = ARENA_NEW(mem, struct node, 3);
    nodes[0] = (struct node){ .kind = NODE_MAP, .text = "", .items = nodes + 1, .count = 2 };
    nodes[1] = (struct node){ .key = "path", .text = arena_text(mem, span_of(path)), .len = strlen(path) };
    nodes[2] = (struct node){ .key = "allow_empty", .text = "true", .len = strlen("true") };
    return nodes;
}

enum pull source_next(struct source *s, struct batch *b, struct error *err)
{
    enum pull pull = source_cut(s, SMALL_TABLE_BATCH, b, err);
    if (pull == PULL_END)
        return source_finish(s, err) ? PULL_END : PULL_FAILED;
    if (pull == PULL_FAILED || !source_split(s, b, err))
        return PULL_FAILED;
    source_count(s, b);
    return batch_check_no_rejects(b, err) ? PULL_ROWS : PULL_FAILED;
}
