#include "gen/handoff/key_exchange.h"
#include "mapping/legacy.h"

const char **keys_legacy_names(struct arena *mem, const struct table_spec *table)
{
    const char **names = ARENA_NEW(mem, const char *, table_parts(table) + 1);
    for (; table; table = table->above)
        memcpy(names + table_parts(table->above), table->part_names, table->parts * sizeof *names);
    return names;
}

/* What a filter asks of the leading levels. */
struct wanted_keys {
    unsigned levels;
    bool by_number;
    uint64_t numbers[MOST_KEY_LEVELS];
    struct batch batch;
    struct cell *legacy[MOST_KEY_LEVELS];
};

static bool want_numbers(struct wanted_keys *w, const struct table_spec *table, struct key_filter filter,
                         struct error *err)
{
    if (filter.count > table->level)
        return error_usage(err, NOWHERE, "give one number for each level, from level 1 down",
                           "a key of table `%s` has %u numbers, not %zu", table->name, table->level, filter.count);
    for (; w->levels < filter.count; w->levels++)
        if (!span_to_number(span_of(filter.values[w->levels]), &w->numbers[w->levels]))
            return error_usage(err, NOWHERE, "leave out --new to look up a legacy key", "\"%s\" is not a new key",
                               filter.values[w->levels]);
    return true;
}

/* The values go the way of a source's row, so that the same texts are the same key. */
static bool want_legacy(struct wanted_keys *w, const struct job *job, const struct table_spec *table,
                        struct key_filter filter, struct error *err)
{
    const struct table_spec *last = table;
    while (last->above && table_parts(last) > filter.count)
        last = last->above;
    if (table_parts(last) != filter.count)
        return error_usage(err, NOWHERE, "give one value for each legacy column of the leading levels",
                           "a key of table `%s` has %u legacy columns, not %zu", table->name, table_parts(table),
                           filter.count);
    struct batch *b = &w->batch;
    batch_reset(b);
    batch_shape(b, filter.count, b->rows = 1);
    b->origins[0] = (struct origin){ 0 };
    struct key_path path = job_table_path(job, last);
    struct legacy_plan plan = { .levels = path.levels, .parts = ARENA_NEW(&b->mem, struct legacy_part, filter.count) };
    for (unsigned level = 0; level < path.levels; level++) {
        for (unsigned i = 0; i < path.steps[level].table->parts; i++, plan.part_count++) {
            plan.parts[plan.part_count] = (struct legacy_part){ path.steps[level].from[i], (int)plan.part_count, level,
                                                                path.steps[level].integer };
            b->columns[plan.part_count] = batch_cells(b, 1);
            b->columns[plan.part_count][0] = batch_add(b, span_of(filter.values[plan.part_count]));
        }
    }
    legacy_read(&plan, b, w->legacy);
    w->levels = path.levels;
    return !b->rejects.count || batch_reject_error(b, b->rejects.items, NULL, err);
}

static bool is_wanted(const struct wanted_keys *w, unsigned level, const struct key *key)
{
    if (level >= w->levels)
        return true;
    return w->by_number ? key->number == w->numbers[level]
                        : span_equal(key->legacy, batch_span(&w->batch, w->legacy[level][0]));
}

/* The wanted keys of the levels above the last. */
static struct bits wanted_scopes(const struct wanted_keys *w, struct keytab *const *tables, unsigned levels)
{
    struct bits scopes = bits_new(1);
    bits_add(scopes, 0);
    for (unsigned level = 0; level + 1 < levels; level++) {
        struct bits keys = bits_new(keytab_count(tables[level]));
        struct key key;
        for (size_t cursor = 0; keytab_next(tables[level], &cursor, &key);)
            if (bits_has(scopes, key.scope) && is_wanted(w, level, &key))
                bits_add(keys, key.id);
        free(scopes.words);
        scopes = keys;
    }
    return scopes;
}

static bool list_key(struct keytab *const *tables, unsigned levels, struct key *chain,
                     const struct key_listing *listing, struct error *err)
{
    struct span parts[MOST_KEY_LEVELS * MOST_KEY_PARTS];
    uint64_t numbers[MOST_KEY_LEVELS];
    size_t count = 0;
    for (unsigned level = levels - 1; level-- > 0;)
        if (!chain[level].legacy.data || chain[level].id != chain[level + 1].scope)
            chain[level] = keytab_key(tables[level], chain[level + 1].scope);
    for (unsigned level = 0; level < levels; level++) {
        numbers[level] = chain[level].number;
        for (const char *at = chain[level].legacy.data, *end = at + chain[level].legacy.len;
             at < end && count < COUNT_OF(parts);) {
            const char *stop = memchr(at, KEY_PART_SEPARATOR, (size_t)(end - at));
            parts[count++] = (struct span){ at, (size_t)((stop ? stop : end) - at) };
            at = stop ? stop + 1 : end;
        }
    }
    return listing->row(listing->self, parts, count, numbers, levels, err);
}

bool keys_list(struct ledger *ledger, const struct job *job, const struct table_spec *table, struct key_filter filter,
               const struct key_listing *listing, struct error *err)
{
    struct keytab *tables[MOST_KEY_LEVELS];
    struct wanted_keys w = { .by_number = filter.by_number };
    bool ok = !filter.count ||
              (filter.by_number ? want_numbers(&w, table, filter, err) : want_legacy(&w, job, table, filter, err));
    ok = ok && ledger_tables(ledger, table, tables, err);
    if (ok) {
        unsigned last = table->level - 1;
        struct bits scopes = wanted_scopes(&w, tables, table->level);
        struct key chain[MOST_KEY_LEVELS] = { 0 };
        for (size_t cursor = 0; ok && keytab_next(tables[last], &cursor, &chain[last]);)
            if (bits_has(scopes, chain[last].scope) && is_wanted(&w, last, &chain[last]))
                ok = list_key(tables, table->level, chain, listing, err);
        free(scopes.words);
    }
    batch_free(&w.batch);
    return ok;
}
