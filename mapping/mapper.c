#include "mapping/mapper.h"

#include "mapping/job_parse.h"
#include "mapping/wanted.h"

struct mapper *mapper_new(const struct job *job, const char *date, struct parent_sources parents)
{
    struct mapper *mapper = memory_zeroed(1, sizeof *mapper);
    *mapper = (struct mapper){ .job = job, .date = date, .parents = parents };
    return mapper;
}

void mapper_free(struct mapper *mapper)
{
    if (!mapper)
        return;
    for (size_t i = 0; i < mapper->feeds.count; i++) {
        source_close(mapper->feeds.items[i]->source);
        table_free(&mapper->feeds.items[i]->table);
    }
    free(mapper->feeds.items);
    free(mapper->lenders.items);
    patterns_free(mapper->patterns);
    arena_free(&mapper->mem);
    free(mapper);
}

static const struct lookup_table *known_table(const struct mapper *mapper, const void *origin)
{
    for (size_t i = 0; i < mapper->feeds.count; i++)
        if (mapper->feeds.items[i]->origin == origin)
            return &mapper->feeds.items[i]->table;
    return NULL;
}

static struct table_feed *new_feed(struct mapper *mapper, const void *origin, const char *name, size_t columns)
{
    struct table_feed *feed = ARENA_NEW(&mapper->mem, struct table_feed, 1);
    *feed = (struct table_feed){ .origin = origin, .first_day = -1, .last_day = -1 };
    feed->table = (struct lookup_table){ .name = name, .key_parts = 1 };
    feed->table.schema = (struct schema){ ARENA_NEW(&mapper->mem, struct column, columns), columns };
    feed->table.notations = ARENA_NEW(&mapper->mem, struct notation, columns);
    return feed;
}

static bool add_code(struct arena *mem, struct lookup_table *t, const struct node *n, struct error *err)
{
    struct span code = span_trim(text_composed(mem, span_of(n->key))), value;
    uint32_t count = dictionary_count(&t->keys);
    if (!code.len)
        return error_usage(err, n->at, "give blank values their own with a `default` rule", "a code cannot be blank");
    if (dictionary_add(&t->keys, code) < count)
        return error_usage(err, n->at, "remove one of the two", "the code `%s` is repeated", n->key);
    if (!n->quoted && n->kind == NODE_TEXT && !n->len)
        return error_usage(err, n->at, "give it one, or `null`", "the code `%s` has no value", n->key);
    if (!literal_read(mem, n, t->schema.columns, &value, err))
        return false;
    table_add_value(t, value);
    return true;
}

const struct lookup_table *mapper_codes(struct mapper *mapper, const struct node *codes, struct error *err)
{
    const struct lookup_table *known = known_table(mapper, codes);
    if (known)
        return known;
    struct table_feed *feed = new_feed(mapper, codes, "the codes", 1);
    LIST_ADD(mapper->feeds, feed);
    feed->table.schema.columns[0].name = "a code table";
    feed->table.notations[0] = PLAIN_NOTATION;
    bool ok = (codes->kind == NODE_MAP && codes->count) ||
              error_usage(err, codes->at, "write `codes: {OLD: new, ...}`, or read a file with `lookup`",
                          "`codes` must map codes to values");
    for (size_t i = 0; ok && i < codes->count; i++)
        ok = add_code(&mapper->mem, &feed->table, &codes->items[i], err);
    return ok ? &feed->table : NULL;
}

/* The table holds the first of the spec's columns. */
static const struct lookup_table *open_feed(struct mapper *mapper, struct table_feed *feed,
                                            const struct entity_spec *spec, struct error *err)
{
    feed->source = source_open(mapping_request(&mapper->mem, mapper->job, spec, NULL), err);
    feed->mapping = feed->source ? mapping_compile(&mapper->mem, mapper, spec, source_facts(feed->source), err) : NULL;
    LIST_ADD(mapper->feeds, feed);
    for (size_t i = 0; feed->mapping && i < feed->table.schema.count; i++) {
        struct content content = mapping_content(feed->mapping, i);
        feed->table.schema.columns[i] = content.column;
        feed->table.notations[i] = content.notation;
    }
    return feed->mapping ? &feed->table : NULL;
}

static void want_looked_up(struct mapper *mapper, const char *table, column_list *columns)
{
    for (size_t i = 0; i < mapper->job->entity_count; i++) {
        const struct entity_spec *e = mapper->job->entities[i];
        for (const struct column_spec *c = e->columns; c < e->columns + all_columns(e); c++) {
            for (size_t k = 0; k < node_count(c->clean); k++) {
                const struct node *lookup = node_get(node_item(c->clean, k), "lookup");
                want_column(&mapper->mem, columns, lookup ? name_within(lookup->text, table) : NULL, lookup);
            }
        }
    }
}

/* The column's index, or -1 if there is no such node. */
static int want_day(struct arena *mem, column_list *columns, const struct lookup_spec *lookup, const struct node *day)
{
    if (!day)
        return -1;
    struct column_spec c = plain_column(mem, day->text, day);
    c.typed = true;
    c.type = TYPE_DATE;
    c.format = lookup->format;
    c.pivot = lookup->pivot;
    return (int)LIST_ADD(*columns, c);
}

static const struct lookup_table *open_reference(struct mapper *mapper, const struct lookup_spec *lookup,
                                                 struct error *err)
{
    column_list columns = { 0 };
    want_looked_up(mapper, lookup->name, &columns);
    struct table_feed *feed = new_feed(mapper, lookup, lookup->name, columns.count);
    feed->table.key_parts = lookup->key.table->parts;
    feed->table.dated = lookup->first_day != NULL;
    feed->first_day = want_day(&mapper->mem, &columns, lookup, lookup->first_day);
    feed->last_day = want_day(&mapper->mem, &columns, lookup, lookup->last_day);
    feed->last_is_valid = lookup->last_is_valid;
    struct entity_spec *spec = ARENA_NEW(&mapper->mem, struct entity_spec, 1);
    *spec = (struct entity_spec){ .node = lookup->node,
                                  .source = lookup->source,
                                  .name = lookup->name,
                                  .key = { 1, { lookup->key } },
                                  .columns = ARENA_KEEP(&mapper->mem, columns),
                                  .column_count = columns.count };
    return open_feed(mapper, feed, spec, err);
}

const struct lookup_table *mapper_table(struct mapper *mapper, const struct lookup_spec *lookup, struct error *err)
{
    if (lookup->codes)
        return mapper_codes(mapper, lookup->codes, err);
    const struct lookup_table *known = known_table(mapper, lookup);
    return known ? known : open_reference(mapper, lookup, err);
}
