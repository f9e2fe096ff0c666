#include "gen/handoff/ack.h"

#include "formats/source/source.h"
#include "gen/handoff/key_columns.h"
#include "gen/state/generations.h"
#include "gen/state/layers.h"

#include <inttypes.h>

const char *const drift_names[] = { "missing", "extra", "differs", NULL };

/* One entity that the file names. */
struct amendment {
    const struct entity_spec *entity;
    struct book *book;
    struct key_finder finder;
    bool nested;                     /* so the generation may hold rows that did not change */
    struct baseline before, written; /* the baseline on either side of the generation; empty if that lacks the entity */
};

struct failures {
    struct state *state;
    const struct job *job;
    uint64_t generation;
    bool past_retention; /* so what it changed is no longer known */
    struct ledger *ledger;
    struct batch batch;
    int entity_column, status_column, key_columns[MOST_KEY_LEVELS];
    LIST(struct amendment) amendments;
};

static bool check_newest(struct failures *f, struct error *err)
{
    struct state *s = f->state;
    uint64_t number = f->generation;
    struct generations all;
    const struct generation *g = generations_list(s, &all, err) ? generations_get(&all, number, err) : NULL;
    if (!g || !generation_check_standing(g, "acknowledged", err))
        return false;
    f->past_retention = g->removed;
    for (const struct generation *later = all.items + all.count - 1; later > g; later--) {
        if (!later->standing)
            continue;
        error_usage(err, NOWHERE, NULL,
                    "generation %" PRIu64 " was written as if the target had taken every row of %" PRIu64,
                    later->number, number);
        return error_hint(
            err,
            "take it back first with `loadsmith discard JOB`; if it is loaded already, find the rows with "
            "`loadsmith reconcile`, and give that list to `loadsmith ack JOB %" PRIu64 " --failed`",
            later->number);
    }
    return true;
}

static bool open_amendment(struct failures *f, struct amendment *a, struct place at, struct error *err)
{
    const char *name = a->entity->name;
    uint64_t base = entity_base(f->state, name);
    if (!catalog_ok(f->state->catalog, err) || !key_finder_open(&a->finder, f->ledger, a->entity, err))
        return false;
    if (!base)
        return error_data(err, at, "list only rows that were sent", "no standing generation holds %s", name);
    a->book = ledger_book(f->ledger, name, err);
    if (!a->book || (base == f->generation && !f->past_retention &&
                     !layers_read_around(f->state, name, base, &a->before, &a->written, err)))
        return false;
    const struct manifest *m = generation_manifest(f->state, base, err);
    if (!m)
        return false;
    a->nested = manifest_form_spec(m, manifest_find(m, name), at).nested;
    a->book->changed = true;
    a->book->amends = base;
    for (size_t i = 0; i < a->book->rows.links.count; i++)
        baseline_link(&a->before, a->book->rows.links.items[i].name);
    size_t keys = keytab_count(a->finder.tables[a->finder.levels - 1]);
    baseline_cover(&a->book->rows, keys);
    baseline_cover(&a->before, keys);
    baseline_cover(&a->written, keys);
    return true;
}

static struct amendment *amendment_of(struct failures *f, uint32_t row, struct error *err)
{
    struct batch *b = &f->batch;
    struct span name = batch_span(b, b->columns[f->entity_column][row]);
    for (size_t i = 0; i < f->amendments.count; i++)
        if (names_match(span_of(f->amendments.items[i].entity->name), name))
            return &f->amendments.items[i];
    const struct entity_spec *entity = job_entity(f->job, arena_text(&b->mem, name), batch_place(b, row), err);
    if (!entity) {
        err->blame = BLAME_DATA;
        return NULL;
    }
    LIST_ADD(f->amendments, (struct amendment){ .entity = entity });
    struct amendment *a = &f->amendments.items[f->amendments.count - 1];
    return open_amendment(f, a, batch_place(b, row), err) ? a : NULL;
}

static bool find_row(struct failures *f, const struct amendment *a, uint32_t row, uint32_t *id, struct error *err)
{
    const struct batch *b = &f->batch;
    uint64_t keys[MOST_KEY_LEVELS] = { 0 };
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++) {
        int column = f->key_columns[level];
        if (column >= 0 && !key_cell_read(b, b->columns[column], row, key_column_names[level], &keys[level], err))
            return false;
        if ((keys[level] > 0) != (level < a->finder.levels))
            return error_data(err, batch_place(b, row), "give the row's number at each of its levels, and no others",
                              "%s has %u key levels, but %s is %s", a->entity->name, a->finder.levels,
                              key_column_names[level], keys[level] ? "given" : "not given");
    }
    *id = key_finder_id(&a->finder, keys);
    return *id != NO_KEY ||
           error_data(err, batch_place(b, row), "give the new keys that the loader file holds, not the legacy ones",
                      "no row of %s ever had this key", a->entity->name);
}

/* The target still holds what it did before the generation, though a half-done update may have spoilt it. */
static bool undo_change(struct failures *f, struct amendment *a, uint32_t row, uint32_t id, struct error *err)
{
    struct baseline *rows = &a->book->rows;
    uint64_t before = baseline_words(&a->before)[id];
    if (before == baseline_words(&a->written)[id] && !(before && a->nested))
        return error_data(
            err, batch_place(&f->batch, row),
            "list only its rows; for any other, add a `status` column that says missing, extra or differs",
            "generation %" PRIu64 " does not hold this row of %s", f->generation, a->entity->name);
    uint64_t left = baseline_words(&a->written)[id] ? BASELINE_PRESENT | BASELINE_STALE : BASELINE_DOOMED;
    baseline_words(rows)[id] = BASELINE_CHANGED | (before ? left : 0);
    for (size_t i = 0; i < rows->links.count; i++)
        baseline_targets(rows, i)[id] =
            baseline_targets(&a->before, baseline_link(&a->before, rows->links.items[i].name))[id];
    return true;
}

static bool amend_row(struct failures *f, uint32_t row, struct error *err)
{
    struct batch *b = &f->batch;
    struct amendment *a = amendment_of(f, row, err);
    uint32_t id;
    if (!a || !find_row(f, a, row, &id, err))
        return false;
    /* A loader's own list may have a status such as "refused", which says nothing more. */
    int drift = f->status_column < 0
                    ? -1
                    : names_find(drift_names, arena_text(&b->mem, batch_span(b, b->columns[f->status_column][row])));
    if (drift < 0)
        return undo_change(f, a, row, id, err);
    static const uint64_t words[DRIFT_KINDS] = {
        [DRIFT_EXTRA] = BASELINE_DOOMED, [DRIFT_DIFFERS] = BASELINE_PRESENT | BASELINE_STALE
    };
    baseline_words(&a->book->rows)[id] = BASELINE_CHANGED | words[drift];
    return true;
}

static bool amend_all(struct failures *f, const char *path, uint64_t *rows, struct error *err)
{
    struct wanted_column wanted[2 + MOST_KEY_LEVELS] = { { .name = "entity" }, { .name = "status", .optional = true } };
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        wanted[2 + level] = (struct wanted_column){ .name = key_column_names[level], .optional = level > 0 };
    struct source_request request = { .spec = source_spec_of_path(&f->state->mem, path),
                                      .wanted = wanted,
                                      .wanted_count = COUNT_OF(wanted) };
    struct source *source = source_open(&request, err);
    if (!source)
        return false;
    const struct schema *schema = &source_facts(source)->schema;
    f->entity_column = schema_find(schema, "entity");
    f->status_column = schema_find(schema, "status");
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        f->key_columns[level] = schema_find(schema, key_column_names[level]);
    enum pull pulled = PULL_ROWS;
    for (*rows = 0; pulled == PULL_ROWS && (pulled = source_next(source, &f->batch, err)) == PULL_ROWS;
         *rows += f->batch.rows)
        for (uint32_t row = 0; pulled == PULL_ROWS && row < f->batch.rows; row++)
            pulled = amend_row(f, row, err) ? PULL_ROWS : PULL_FAILED;
    source_close(source);
    return pulled == PULL_END;
}

static bool commit(struct failures *f, struct error *err)
{
    struct catalog *catalog = f->state->catalog;
    catalog_begin(catalog);
    if (!generation_note(f->state, f->generation, MILESTONE_ACKNOWLEDGED, err)) {
        catalog_abandon(catalog);
        return false;
    }
    ledger_record(f->ledger, f->generation);
    return catalog_commit(catalog, err);
}

bool ack_with_failures(struct state *s, const struct job *job, uint64_t generation, const char *path, uint64_t *rows,
                       struct error *err)
{
    struct failures f = { .state = s, .job = job, .generation = generation };
    f.ledger = check_newest(&f, err) ? ledger_open(s, false, err) : NULL;
    bool ok = f.ledger && amend_all(&f, path, rows, err) && ledger_save(f.ledger, err) && commit(&f, err);
    for (size_t i = 0; i < f.amendments.count; i++) {
        key_finder_close(&f.amendments.items[i].finder);
        baseline_free(&f.amendments.items[i].before);
        baseline_free(&f.amendments.items[i].written);
    }
    free(f.amendments.items);
    batch_free(&f.batch);
    ledger_close(f.ledger);
    return ok;
}
