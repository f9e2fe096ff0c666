#include "gen/handoff/reconcile.h"

#include "base/machine.h"
#include "formats/source/sweep.h"
#include "gen/handoff/key_columns.h"
#include "gen/state/generations.h"
#include "mapping/fingerprint.h"
#include "mapping/mapping.h"

struct comparison {
    struct reconciliation *result;
    struct arena *mem;
    struct schema schema; /* as the entity's last generation wrote it */
    struct source *source;
    const struct mapping *mapping; /* from the export to the columns that are not keyed */
    const struct fingerprinter *fingerprinter;
    int *sources; /* by column: where the export has a keyed one */
    int key_sources[MOST_KEY_LEVELS];
    struct key_finder finder;
    struct baseline *baseline;
};

/* A batch of the export, by row. */
struct exported {
    struct difference *found;
    uint32_t *ids;
    struct mapped mapped;
    const uint64_t *fingerprints;
};

static bool open_export(struct comparison *c, struct error *err)
{
    size_t count = 0;
    struct wanted_column *wanted = ARENA_NEW(c->mem, struct wanted_column, c->schema.count + MOST_KEY_LEVELS);
    for (size_t i = 0; i < c->schema.count; i++)
        wanted[count++] =
            (struct wanted_column){ .name = c->schema.columns[i].name, .optional = c->schema.columns[i].key_level > 0 };
    for (unsigned level = 0; level < c->finder.levels; level++)
        if (schema_find(&c->schema, key_column_names[level]) < 0)
            wanted[count++] = (struct wanted_column){ .name = key_column_names[level], .optional = true };
    struct source_request *request = ARENA_NEW(c->mem, struct source_request, 1);
    *request = (struct source_request){ .spec = c->result->source, .wanted = wanted, .wanted_count = count };
    if (!source_check(request->spec, err))
        return false;
    c->source = source_open(request, err);
    if (!c->source && err->blame == BLAME_USAGE)
        error_hint(err, "the file must be an export from the target, with the entity's column names and new keys; %s",
                   err->remedy);
    return c->source != NULL;
}

/* Each level's number is in a key_level column, or else in key1 to key4. */
static bool find_keys(struct comparison *c, const struct source_facts *facts, struct error *err)
{
    for (unsigned level = 0; level < c->finder.levels; level++) {
        int found = -1;
        for (size_t i = 0; found < 0 && i < c->schema.count; i++)
            found = c->schema.columns[i].key_level == level + 1 ? c->sources[i] : -1;
        c->key_sources[level] = found < 0 ? schema_find(&facts->schema, key_column_names[level]) : found;
        if (c->key_sources[level] < 0) {
            error_usage(err, ((struct place){ facts->name, 0 }), NULL,
                        "the export has no column with the new key of level %u", level + 1);
            return error_hint(err, "export it as a column named %s", key_column_names[level]);
        }
    }
    return true;
}

static bool compile_export(struct comparison *c, struct error *err)
{
    const struct source_facts *facts = source_facts(c->source);
    struct entity_spec *entity = ARENA_NEW(c->mem, struct entity_spec, 1);
    *entity = (struct entity_spec){ .node = c->result->source,
                                    .columns = ARENA_NEW(c->mem, struct column_spec, c->schema.count) };
    c->sources = ARENA_NEW(c->mem, int, c->schema.count);
    for (size_t i = 0; i < c->schema.count; i++) {
        struct column *column = &c->schema.columns[i];
        c->sources[i] = schema_find(&facts->schema, column->name);
        entity->columns[entity->column_count++] = (struct column_spec){
            .node = entity->node,
            .name = column->name,
            .from = &column->name,
            .from_count = 1,
            .typed = true,
            .scaled = true,
            .type = column->type,
            .scale = column->scale,
            .key_level = column->key_level,
        };
    }
    c->fingerprinter = fingerprinter_new(c->mem, &c->schema);
    c->mapping = find_keys(c, facts, err) ? mapping_compile(c->mem, NULL, entity, facts, err) : NULL;
    return c->mapping != NULL;
}

/* A reference that is no key can equal none. */
static void read_references(const struct comparison *c, struct rows *rows)
{
    struct batch *b = rows->batch;
    rows->numbers = ARENA_NEW(&b->mem, uint64_t *, c->schema.count);
    for (size_t i = 0; i < c->schema.count; i++) {
        if (!c->schema.columns[i].keyed || c->schema.columns[i].key_level)
            continue;
        rows->numbers[i] = ARENA_NEW(&b->mem, uint64_t, b->rows);
        for (uint32_t row = 0; row < b->rows; row++)
            if (rows->values[i][row].len &&
                !span_to_number(batch_span(b, rows->values[i][row]), &rows->numbers[i][row]))
                rows->numbers[i][row] = UINT64_MAX;
    }
}

static const uint64_t *fingerprints_of(const struct comparison *c, const struct rows *rows)
{
    uint64_t *hashes = fingerprint_values(c->fingerprinter, rows);
    fingerprint_numbers(c->fingerprinter, rows, hashes);
    return hashes;
}

/* Exports of fixed-width columns pad their text, and write NULL as spaces. */
static const uint64_t *fingerprints_unpadded(const struct comparison *c, struct rows *rows)
{
    struct batch *b = rows->batch;
    for (size_t i = 0; i < c->schema.count; i++) {
        for (uint32_t row = 0; c->schema.columns[i].type == TYPE_TEXT && row < b->rows; row++) {
            struct cell *cell = &rows->values[i][row];
            *cell = cell->len ? batch_trimmed(b, *cell) : *cell;
        }
    }
    return fingerprints_of(c, rows);
}

static bool report(struct comparison *c, struct difference *d, enum drift drift, struct error *err)
{
    d->drift = drift;
    c->result->counts[drift]++;
    return c->result->found(c->result->self, d, err);
}

static bool find_rows(const struct comparison *c, const struct batch *b, struct difference *found, uint32_t *ids,
                      struct error *err)
{
    const struct schema *export = &source_facts(c->source)->schema;
    for (uint32_t row = 0; row < b->rows; row++) {
        found[row].line = batch_place(b, row).line;
        for (unsigned level = 0; level < c->finder.levels; level++) {
            int source = c->key_sources[level];
            if (!key_cell_read(b, b->columns[source], row, export->columns[source].name, &found[row].keys[level], err))
                return false;
        }
    }
    for (uint32_t row = 0; row < b->rows; row++) /* by itself, so that the cache misses overlap */
        ids[row] = key_finder_id(&c->finder, found[row].keys);
    return true;
}

static void note_unreadable(struct reconciliation *r, struct batch *b)
{
    batch_sort_rejects(b);
    if (b->rejects.count && !r->unreadable)
        batch_reject_error(b, b->rejects.items, NULL, &r->first_unreadable);
    r->unreadable += b->rejects.count;
}

static void *read_batch(const void *self, struct batch *b, struct error *err)
{
    const struct comparison *c = self;
    struct exported *e = ARENA_NEW(&b->mem, struct exported, 1);
    e->found = ARENA_NEW(&b->mem, struct difference, b->rows);
    e->ids = ARENA_NEW(&b->mem, uint32_t, b->rows);
    if (!batch_check_no_rejects(b, err) || !find_rows(c, b, e->found, e->ids, err))
        return NULL;
    mapping_apply(c->mapping, b, &e->mapped);
    read_references(c, &e->mapped.rows);
    e->fingerprints = fingerprints_of(c, &e->mapped.rows);
    return e;
}

static bool compare_batch(void *self, unsigned turn, struct batch *b, void *notes, struct error *err)
{
    (void)turn;
    struct comparison *c = self;
    struct exported *e = notes;
    struct difference *found = e->found;
    const uint32_t *ids = e->ids;
    const uint64_t *exact = e->fingerprints, *unpadded = NULL;
    bool ok = true;
    note_unreadable(c->result, b);
    uint64_t *words = baseline_words(c->baseline);
    for (uint32_t row = 0; ok && row < b->rows; row++) {
        if (ids[row] == NO_KEY || words[ids[row]] & BASELINE_SEEN) {
            found[row].beyond_repair =
                ids[row] == NO_KEY ? "loadsmith never gave out this key" : "an earlier row has the same key";
            ok = report(c, &found[row], DRIFT_EXTRA, err);
            continue;
        }
        /* A row whose delete is still to be sent must stay so, whatever its values. */
        uint64_t word = words[ids[row]] == BASELINE_DOOMED ? 0 : words[ids[row]];
        words[ids[row]] |= BASELINE_SEEN;
        if (word && word != baseline_word(exact[row]) && !unpadded)
            unpadded = fingerprints_unpadded(c, &e->mapped.rows);
        if (word && !b->flags[row] && (word == baseline_word(exact[row]) || word == baseline_word(unpadded[row])))
            c->result->matched++;
        else
            ok = report(c, &found[row], word ? DRIFT_DIFFERS : DRIFT_EXTRA, err);
    }
    c->result->rows += b->rows;
    return ok;
}

static bool report_missing(struct comparison *c, struct error *err)
{
    const uint64_t *words = baseline_words(c->baseline);
    for (size_t row = 0; row < c->baseline->count; row++) {
        if (!baseline_is_unseen(words[row]))
            continue;
        struct difference d = { 0 };
        struct key key = { .scope = (uint32_t)row };
        for (unsigned level = c->finder.levels; level-- > 0;) {
            key = keytab_key(c->finder.tables[level], key.scope);
            d.keys[level] = key.number;
        }
        if (!report(c, &d, DRIFT_MISSING, err))
            return false;
    }
    return true;
}

static bool open_baseline(struct comparison *c, struct state *s, struct ledger *ledger, struct error *err)
{
    const struct entity_spec *entity = c->result->entity;
    c->result->base = entity_base(s, entity->name);
    if (!catalog_ok(s->catalog, err) || !key_finder_open(&c->finder, ledger, entity, err))
        return false;
    if (!c->result->base)
        return error_usage(err, NOWHERE, "write it with `loadsmith run JOB` and load it first, or check --state",
                           "%s has no baseline to compare with", entity->name);
    const struct manifest *m = generation_manifest(s, c->result->base, err);
    struct book *book = m ? ledger_book(ledger, entity->name, err) : NULL;
    if (!book)
        return false;
    c->schema = manifest_find(m, entity->name)->schema;
    c->baseline = &book->rows;
    baseline_cover(c->baseline, keytab_count(c->finder.tables[c->finder.levels - 1]));
    return true;
}

bool reconcile(struct state *s, struct reconciliation *r, struct error *err)
{
    struct comparison c = { .result = r, .mem = &s->mem };
    struct ledger *ledger = ledger_open(s, true, err);
    bool ok = ledger && open_baseline(&c, s, ledger, err) && open_export(&c, err) && compile_export(&c, err);
    ok = ok && source_sweep(c.source, &(struct sweep){ &c, machine_threads(), read_batch, 1, compare_batch }, err) &&
         report_missing(&c, err);
    source_close(c.source);
    key_finder_close(&c.finder);
    ledger_close(ledger);
    return ok;
}
