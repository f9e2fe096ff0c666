#include "gen/handoff/key_reader.h"

#define FORM_REMEDY "add --raw if the keys are as the source has them, or --cleansed if as `keys export` prints them"

const char **keys_legacy_names(struct arena *mem, const struct table_spec *table)
{
    const char **names = ARENA_NEW(mem, const char *, table_parts(table) + 1);
    for (; table; table = table->above)
        memcpy(names + table_parts(table->above), table->part_names, table->parts * sizeof *names);
    for (const char **name = names; *name; name++) {
        const char *plain = *name;
        for (unsigned use = 2; names + names_find(names, *name) < name; use++)
            *name = arena_printf(mem, "%s_%u", plain, use);
    }
    return names;
}

/* The key level whose rules the table's keys have been through, or else the column that brought the table in. */
static const struct key_step *rules_owner(const struct job *job, const struct table_spec *table)
{
    for (size_t i = 0; !table->cleansed && i < job->entity_count; i++) {
        const struct entity_spec *e = job->entities[i];
        for (const struct column_spec *c = e->columns; c < e->columns + e->column_count; c++)
            if (c->from == table->part_names && node_count(c->clean))
                return c->path.steps;
    }
    return table->cleansed;
}

/* A rule without options, such as `upper`, leaves its own results alone; `slice` or `replace` may not. */
static bool may_run_twice(const struct key_step *owner)
{
    const struct node *clean = node_get(owner->node, "clean");
    for (size_t i = 0; i < node_count(clean); i++)
        if (node_item(clean, i)->kind != NODE_TEXT)
            return false;
    return owner == owner->table->cleansed;
}

bool key_reader_open(struct key_reader *r, struct arena *mem, const struct job *job, const struct table_spec *table,
                     enum key_form form, const struct source_facts *facts, struct error *err)
{
    static const struct node no_options = { .text = "" };
    struct entity_spec *entity = ARENA_NEW(mem, struct entity_spec, 1);
    *entity = (struct entity_spec){ .node = &no_options,
                                    .key = job_table_path(job, table),
                                    .columns = ARENA_NEW(mem, struct column_spec, 1),
                                    .column_count = 1 };
    *entity->columns = (struct column_spec){ .node = &no_options, .name = table->name, .key_level = 1 };
    *r = (struct key_reader){ 0 };
    const char **names = keys_legacy_names(mem, table);
    bool has_rules = false;
    for (struct key_step *step = entity->key.steps; step < entity->key.steps + entity->key.levels; step++) {
        step->node = &no_options;
        step->from = names + table_parts(step->table->above);
        step->lender = form == KEYS_CLEANSED ? NULL : rules_owner(job, step->table);
        has_rules |= step->lender != NULL;
        r->doubtful |= step->lender && form == KEYS_UNSAID && !may_run_twice(step->lender);
    }
    if (!legacy_compile(mem, &entity->key, NULL, facts, &r->as_given, err))
        return false;
    if (!has_rules)
        return true;
    r->mapper = mapper_new(job, NULL, (struct parent_sources){ 0 });
    r->cleansing = mapping_compile(mem, r->mapper, entity, facts, err);
    return r->cleansing != NULL;
}

static bool check_unchanged(const struct key_reader *r, struct batch *b, struct cell *const *cleansed,
                            struct error *err)
{
    struct cell *given[MOST_KEY_LEVELS];
    legacy_read(&r->as_given, b, given);
    if (!batch_check_no_rejects(b, err))
        return error_hint(err, FORM_REMEDY);
    for (uint32_t row = 0; row < b->rows; row++) {
        for (unsigned level = 0; level < r->as_given.levels; level++) {
            struct span before = batch_span(b, given[level][row]), after = batch_span(b, cleansed[level][row]);
            if (!span_equal(before, after))
                return error_usage(err, batch_place(b, row), FORM_REMEDY,
                                   "the key's `clean` rules turn \"%s\" into \"%s\", so it could mean either",
                                   legacy_shown(&b->mem, before), legacy_shown(&b->mem, after));
        }
    }
    return true;
}

bool key_reader_read(const struct key_reader *r, struct batch *b, struct cell *legacy[MOST_KEY_LEVELS],
                     struct error *err)
{
    if (r->cleansing)
        mapping_keys(r->cleansing, b, legacy);
    else
        legacy_read(&r->as_given, b, legacy);
    return r->doubtful ? check_unchanged(r, b, legacy, err) : batch_check_no_rejects(b, err);
}

void key_reader_close(struct key_reader *r)
{
    mapper_free(r->mapper);
}
