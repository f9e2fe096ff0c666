#include "mapping/totals.h"

#include "mapping/reading.h"

/* A group's key is its values, each followed by one of these, which UTF-8 never holds. */
#define VALUE_END '\xff'
#define NULL_END '\xfe'

static bool find_columns(struct arena *mem, const struct node *list, const struct schema *schema, bool summed,
                         size_t **columns, struct error *err)
{
    *columns = ARENA_NEW(mem, size_t, node_count(list));
    for (size_t i = 0; i < node_count(list); i++) {
        const struct node *n = node_item(list, i);
        const char *name = NULL;
        if (!node_text(n, &name, err))
            return false;
        int found = schema_find(schema, name);
        if (found < 0) {
            error_usage(err, n->at, NULL, "the entity has no column `%s` to total", name);
            return schema_suggest(schema, name, err);
        }
        if (schema->columns[found].keyed)
            return error_usage(err, n->at, "use a `write: false` column that holds the legacy key",
                               "%s is a new key, which a business total cannot use", name);
        if (summed && !type_is_number(schema->columns[found].type))
            return error_usage(err, n->at, "list it under `columns` with `type: decimal` or `type: integer`",
                               "%s cannot be summed, since it is no amount", name);
        (*columns)[i] = (size_t)found;
    }
    return true;
}

bool total_compile(struct arena *mem, const struct node *n, const struct schema *schema, struct total_plan *plan,
                   struct error *err)
{
    const struct node *by = node_get(n, "by"), *sum = node_get(n, "sum");
    *plan =
        (struct total_plan){ .at = n->at, .schema = schema, .by_count = node_count(by), .sum_count = node_count(sum) };
    return node_check_keys(n, NAMES("by", "sum"), "a business total", err) &&
           find_columns(mem, by, schema, false, &plan->by, err) &&
           find_columns(mem, sum, schema, true, &plan->sum, err);
}

static size_t group_of(struct groups *groups, struct span key, size_t sum_count)
{
    size_t id = dictionary_add(&groups->keys, key);
    if (id == groups->rows.count) {
        LIST_ADD(groups->rows, 0);
        for (size_t i = 0; i < sum_count; i++)
            LIST_ADD(groups->sums, (struct sum){ 0 });
    }
    return id;
}

static bool is_held(const struct batch *b, uint32_t row)
{
    return row < b->rows && !(b->flags[row] & (ROW_REJECTED | ROW_FILTERED));
}

void total_of_batch(const struct total_plan *plan, const struct pass *pass, struct total_part *part)
{
    struct batch *b = pass->batch;
    struct groups groups = { 0 };
    struct buffer key = { 0 };
    part->ids = arena_take(&b->mem, b->rows, sizeof *part->ids);
    for (uint32_t row = 0; row < b->rows; row++) {
        part->ids[row] = NO_ENTRY;
        if (!is_held(b, row))
            continue;
        key.len = 0;
        for (size_t i = 0; i < plan->by_count; i++) {
            struct cell c = pass->values[plan->by[i]][row];
            buffer_add(&key, batch_span(b, c));
            buffer_add_byte(&key, cell_is_null(c) ? NULL_END : VALUE_END);
        }
        size_t id = group_of(&groups, buffer_span(&key), plan->sum_count);
        part->ids[row] = (uint32_t)id;
        groups.rows.items[id]++;
        for (size_t i = 0; i < plan->sum_count; i++)
            sum_add(&groups.sums.items[id * plan->sum_count + i], batch_span(b, pass->values[plan->sum[i]][row]));
    }
    buffer_free(&key);
    dictionary_keep(&groups.keys, &b->mem);
    groups.rows.items = ARENA_KEEP(&b->mem, groups.rows);
    groups.sums.items = ARENA_KEEP(&b->mem, groups.sums);
    part->groups = groups;
}

static void take_back(const struct total_plan *plan, const struct pass *pass, struct total_part *part, uint32_t row)
{
    size_t id = part->ids[row];
    part->groups.rows.items[id]--;
    for (size_t i = 0; i < plan->sum_count; i++) {
        struct sum value = { 0 };
        sum_add(&value, batch_span(pass->batch, pass->values[plan->sum[i]][row]));
        sum_merge(&part->groups.sums.items[id * plan->sum_count + i], &(struct sum){ -value.high, -value.low });
    }
}

void total_merge(const struct total_plan *plan, const struct pass *pass, struct total_part *part, struct groups *groups)
{
    for (uint32_t row = 0; row < pass->rows; row++)
        if (!is_held(pass->batch, row) && part->ids[row] != NO_ENTRY)
            take_back(plan, pass, part, row);
    const struct groups *own = &part->groups;
    for (uint32_t own_id = 0; own_id < own->rows.count; own_id++) {
        if (!own->rows.items[own_id])
            continue;
        size_t id = group_of(groups, dictionary_key(&own->keys, own_id), plan->sum_count);
        groups->rows.items[id] += own->rows.items[own_id];
        for (size_t i = 0; i < plan->sum_count; i++)
            sum_merge(&groups->sums.items[id * plan->sum_count + i], &own->sums.items[own_id * plan->sum_count + i]);
    }
}

static const char **names_of(struct arena *mem, const struct schema *schema, const size_t *columns, size_t count)
{
    const char **names = ARENA_NEW(mem, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = arena_text(mem, span_of(schema->columns[columns[i]].name));
    return names;
}

static struct group_total group_total_of(struct arena *mem, const struct total_plan *plan, uint64_t rows,
                                         const struct sum *sums, size_t first)
{
    struct group_total group = { .rows = rows, .sum_count = plan->sum_count };
    group.sums = ARENA_NEW(mem, const char *, plan->sum_count);
    for (size_t i = 0; i < plan->sum_count; i++) {
        char text[NUMBER_ROOM];
        size_t len = sum_write(&sums[first + i], plan->schema->columns[plan->sum[i]].scale, text);
        group.sums[i] = arena_text(mem, (struct span){ text, len });
    }
    return group;
}

static void split_key(struct arena *mem, struct span key, size_t count, struct group_total *group)
{
    group->values = ARENA_NEW(mem, const char *, count);
    for (size_t at = 0, start = 0; at < key.len; at++) {
        if (key.data[at] != VALUE_END && key.data[at] != NULL_END)
            continue;
        struct span value = { key.data + start, at - start };
        group->values[group->value_count++] = key.data[at] == NULL_END ? NULL : arena_text(mem, value);
        start = at + 1;
    }
}

static int compare_groups(const void *first, const void *second, void *context)
{
    const struct total_plan *plan = context;
    const char *const *a = ((const struct group_total *)first)->values, *const *b = ((const struct group_total *)second)
                                                                                        ->values;
    int order = 0;
    for (size_t i = 0; !order && i < plan->by_count; i++) {
        if (!a[i] || !b[i])
            order = !b[i] - !a[i];
        else if (type_is_number(plan->schema->columns[plan->by[i]].type))
            order = number_compare(span_of(a[i]), span_of(b[i]));
        else
            order = strcmp(a[i], b[i]);
    }
    return order;
}

struct business_total total_finish(struct arena *mem, const struct total_plan *plan, const struct groups *groups)
{
    struct business_total total = { .by = names_of(mem, plan->schema, plan->by, plan->by_count),
                                    .sum = names_of(mem, plan->schema, plan->sum, plan->sum_count),
                                    .by_count = plan->by_count,
                                    .sum_count = plan->sum_count,
                                    .groups = ARENA_NEW(mem, struct group_total, groups->rows.count),
                                    .group_count = plan->by_count ? groups->rows.count : 0 };
    struct sum *all = ARENA_NEW(mem, struct sum, plan->sum_count);
    uint64_t rows = 0;
    for (uint32_t id = 0; id < groups->rows.count; id++) {
        total.groups[id] = group_total_of(mem, plan, groups->rows.items[id], groups->sums.items, id * plan->sum_count);
        split_key(mem, dictionary_key(&groups->keys, id), plan->by_count, &total.groups[id]);
        rows += groups->rows.items[id];
        for (size_t i = 0; i < plan->sum_count; i++)
            sum_merge(&all[i], &groups->sums.items[id * plan->sum_count + i]);
    }
    qsort_r(total.groups, total.group_count, sizeof *total.groups, compare_groups, (void *)plan);
    total.all = group_total_of(mem, plan, rows, all, 0);
    return total;
}

void groups_free(struct groups *groups)
{
    dictionary_free(&groups->keys);
    free(groups->rows.items);
    free(groups->sums.items);
}
