#include "mapping/mapping.h"

#include "formats/value/date.h"
#include "formats/value/text.h"
#include "mapping/legacy.h"
#include "mapping/where.h"

struct mapper {
    struct pattern *patterns;
};

struct mapper *mapper_new(const struct job *job, const char *date)
{
    (void)job, (void)date;
    return memory_zeroed(1, sizeof(struct mapper));
}

bool mapper_load(struct mapper *mapper, unsigned threads, struct error *err)
{
    (void)mapper, (void)threads, (void)err;
    return true;
}

void mapper_free(struct mapper *mapper)
{
    if (mapper)
        patterns_free(mapper->patterns);
    free(mapper);
}

struct column_plan {
    const struct column *column;
    int source;
    bool canonical; /* the source already has this type */
    const struct date_format *dates;
    struct legacy_plan reference;
};

struct mapping {
    struct schema schema;
    struct column_plan *plans;
    struct legacy_plan key;
    struct notation notation;
    enum type *source_types;
    const struct where *where;
    int total;
};

static const struct flaw over_size = { "is longer than its column's `size`", "shorten the value, or raise `size`" };

const struct source_request *mapping_request(struct arena *mem, const struct job *job, const struct entity_spec *entity,
                                             const char *date)
{
    LIST(struct wanted_column) wanted = { 0 };
    for (const struct key_step *step = entity->key.steps; step < entity->key.steps + entity->key.levels; step++)
        for (unsigned part = 0; part < step->table->parts; part++)
            LIST_ADD(wanted, (struct wanted_column){ .name = step->from[part], .at = step->at });
    for (const struct column_spec *c = entity->columns; c < entity->columns + entity->column_count; c++)
        for (unsigned part = 0; part < c->from_count; part++)
            LIST_ADD(wanted, (struct wanted_column){ .name = c->from[part], .at = c->node->at });
    for (size_t i = 0; i < node_count(entity->where); i++) {
        const struct node *map = node_item(entity->where, i);
        for (const struct node *n = map->items; n < map->items + map->count; n++)
            LIST_ADD(wanted, (struct wanted_column){ .name = n->key, .at = n->at });
    }
    struct source_request *request = ARENA_NEW(mem, struct source_request, 1);
    *request = (struct source_request){
        .spec = entity->source,
        .folder = job->folder,
        .wanted = ARENA_KEEP(mem, wanted),
        .wanted_count = wanted.count,
        .all_columns = !entity->column_count,
        .date = date,
    };
    return request;
}

static bool is_number(enum type type)
{
    return type == TYPE_INTEGER || type == TYPE_DECIMAL;
}

static bool compile_value(struct arena *mem, const struct column_spec *spec, const struct column *source,
                          struct column *column, struct column_plan *plan, struct error *err)
{
    column->type = spec->typed ? spec->type : source->type;
    if (column->type == TYPE_DECIMAL && !spec->scaled && !is_number(source->type))
        return error_usage(err, spec->node->at, "add the number of digits after the point, such as `scale: 2`",
                           "the decimal column %s needs a `scale`", spec->name);
    if (column->type == TYPE_DECIMAL)
        column->scale = spec->scaled ? spec->scale : source->scale;
    plan->canonical = column->type != TYPE_TEXT && column->type == source->type && column->scale == source->scale;
    bool as_source = column->type == source->type && column->scale == source->scale;
    column->size = spec->size || !as_source ? spec->size : source->size;
    if (column->type == TYPE_DECIMAL && spec->size && spec->size < column->scale)
        return error_usage(err, spec->node->at, "count the digits after the point in `size` too",
                           "the `size` of %s is less than its `scale`", spec->name);
    if (column->type != TYPE_DATE && column->type != TYPE_TIMESTAMP)
        return true;
    bool already_a_date = source->type == TYPE_DATE || source->type == TYPE_TIMESTAMP;
    plan->dates =
        date_reader(mem, column->type, already_a_date ? NULL : spec->format, spec->pivot, spec->node->at, err);
    return plan->dates != NULL;
}

static bool compile_column(struct arena *mem, const struct column_spec *spec, const struct source_facts *facts,
                           struct column *column, struct column_plan *plan, struct error *err)
{
    *column = (struct column){ .name = spec->name, .size = spec->size, .key_level = spec->key_level };
    if (spec->key_level || spec->path.levels) {
        column->type = TYPE_INTEGER;
        column->keyed = true;
        return legacy_compile(mem, &spec->path, spec->name, facts, &plan->reference, err);
    }
    plan->column = column;
    plan->source = source_column(facts, spec->from[0], spec->node->at, err);
    return plan->source >= 0 && compile_value(mem, spec, &facts->schema.columns[plan->source], column, plan, err);
}

/* A column for each of the source's, as if the job had listed them. */
static struct column_spec *every_column(struct arena *mem, const struct entity_spec *entity,
                                        const struct schema *source)
{
    struct column_spec *specs = ARENA_NEW(mem, struct column_spec, source->count);
    for (size_t i = 0; i < source->count; i++) {
        specs[i] = (struct column_spec){ .node = entity->node, .from_count = 1 };
        specs[i].name = arena_text(mem, span_of(source->columns[i].name));
        specs[i].from = &specs[i].name;
    }
    return specs;
}

static bool find_total(struct mapping *m, const struct node *total, struct error *err)
{
    m->total = total ? schema_find(&m->schema, total->text) : -1;
    if (!total)
        return true;
    if (m->total < 0) {
        error_usage(err, total->at, NULL, "the entity has no column `%s` to total", total->text);
        return schema_suggest(&m->schema, total->text, err);
    }
    const struct column *column = &m->schema.columns[m->total];
    return (is_number(column->type) && !column->keyed) ||
           error_usage(err, total->at, "list it under `columns` with `type: decimal` or `type: integer`",
                       "%s cannot be totalled, since it is no amount", column->name);
}

const struct mapping *mapping_compile(struct arena *mem, struct mapper *mapper, const struct entity_spec *entity,
                                      const struct source_facts *facts, struct error *err)
{
    size_t count = entity->column_count ? entity->column_count : facts->schema.count;
    const struct column_spec *specs =
        entity->column_count ? entity->columns : every_column(mem, entity, &facts->schema);
    struct mapping *m = ARENA_NEW(mem, struct mapping, 1);
    m->schema = (struct schema){ ARENA_NEW(mem, struct column, count), count };
    m->plans = ARENA_NEW(mem, struct column_plan, count);
    m->notation = facts->notation;
    m->source_types = ARENA_NEW(mem, enum type, facts->schema.count);
    for (size_t i = 0; i < facts->schema.count; i++)
        m->source_types[i] = facts->schema.columns[i].type;
    for (size_t i = 0; i < count; i++)
        if (!compile_column(mem, &specs[i], facts, &m->schema.columns[i], &m->plans[i], err))
            return NULL;
    if (entity->where && !(m->where = where_compile(mem, &mapper->patterns, entity->where, facts, err)))
        return NULL;
    return legacy_compile(mem, &entity->key, NULL, facts, &m->key, err) && find_total(m, entity->total, err) ? m : NULL;
}

const struct schema *mapping_schema(const struct mapping *m)
{
    return &m->schema;
}

int mapping_total(const struct mapping *m)
{
    return m->total;
}

static struct cell *convert(const struct mapping *m, const struct column_plan *plan, struct batch *b)
{
    struct cell *in = b->columns[plan->source];
    if (plan->canonical)
        return in;
    if (plan->column->type == TYPE_TEXT)
        return text_read_column(b, in, plan->column->name);
    struct cell *out = batch_cells(b, b->rows);
    if (plan->dates)
        date_read_column(b, in, out, plan->column, plan->dates);
    else
        number_read_column(b, in, out, plan->column,
                           m->source_types[plan->source] == TYPE_TEXT ? m->notation : PLAIN_NOTATION);
    return out;
}

static size_t digits_of(struct span number, unsigned scale)
{
    bool negative = number.data[0] == '-';
    return number.len - negative - (scale > 0) - (scale > 0 && number.data[negative] == '0');
}

/* A companion file declares the size to the target, so it must hold. */
static void check_size(const struct column *column, struct batch *b, const struct cell *cells)
{
    for (uint32_t row = 0; row < b->rows; row++) {
        if (cells[row].len <= column->size || b->flags[row] & ROW_FILTERED)
            continue;
        struct span value = batch_span(b, cells[row]);
        size_t size = is_number(column->type) ? digits_of(value, column->scale) : text_length(value);
        if (size > column->size)
            batch_reject(b, row, column->name, value, &over_size, "%zu %s for %u", size,
                         is_number(column->type) ? "digits" : "characters", column->size);
    }
}

bool mapping_selects(const struct mapping *m)
{
    return m->where != NULL;
}

void mapping_select(const struct mapping *m, struct batch *b, uint8_t *taken)
{
    if (m->where)
        where_select(m->where, b, taken);
    else
        memset(taken, 1, b->rows);
}

void mapping_keys(const struct mapping *m, struct batch *b, struct cell *legacy[MOST_KEY_LEVELS])
{
    legacy_read(&m->key, b, legacy);
}

void mapping_apply(const struct mapping *m, struct batch *b, struct mapped *out)
{
    *out = (struct mapped){
        .rows = { .batch = b, .values = ARENA_NEW(&b->mem, struct cell *, m->schema.count) },
        .references = ARENA_NEW(&b->mem, struct legacy_keys, m->schema.count),
    };
    out->pass = ARENA_NEW(&b->mem, struct pass, 1);
    out->pass->batch = b;
    if (m->where)
        where_reject_unsure(m->where, out->pass);
    mapping_keys(m, b, out->rows.legacy);
    for (size_t i = 0; i < m->schema.count; i++) {
        const struct column *column = &m->schema.columns[i];
        if (column->keyed) {
            legacy_read(&m->plans[i].reference, b, out->references[i].levels);
            continue;
        }
        out->rows.values[i] = convert(m, &m->plans[i], b);
        if (column->size && !m->plans[i].dates)
            check_size(column, b, out->rows.values[i]);
    }
}
