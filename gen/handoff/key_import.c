#include "base/machine.h"
#include "formats/source/sweep.h"
#include "gen/handoff/key_columns.h"
#include "gen/handoff/key_exchange.h"

#include <inttypes.h>

enum { ROWS_AT_ONCE = 512 };

static const char conflict_remedy[] = "keys never change, so mend the file; nothing was imported";

struct import {
    struct key_path path;
    struct key_reader reader;
    struct source *source;
    struct arena *mem;
    struct import_counts *counts;
    struct import_level {
        struct keytab *table;
        int column;
        uint32_t first_new;
        LIST(uint64_t) lines; /* of the new keys */
    } levels[MOST_KEY_LEVELS];
};

static bool open_file(struct import *im, struct arena *mem, const struct table_spec *table, const char *path,
                      struct error *err)
{
    size_t count = 0;
    struct wanted_column *wanted = ARENA_NEW(mem, struct wanted_column, table_parts(table) + table->level);
    for (const char **name = keys_legacy_names(mem, table); *name; name++)
        wanted[count++].name = *name;
    for (unsigned level = 0; level < table->level; level++)
        wanted[count++].name = key_column_names[level];
    struct source_request *request = ARENA_NEW(mem, struct source_request, 1);
    *request =
        (struct source_request){ .spec = source_spec_of_path(mem, path), .wanted = wanted, .wanted_count = count };
    im->source = source_open(request, err);
    if (!im->source)
        return false;
    const struct source_facts *facts = source_facts(im->source);
    for (unsigned level = 0; level < table->level; level++)
        im->levels[level].column = schema_find(&facts->schema, key_column_names[level]);
    return true;
}

/* A batch's keys at one level. */
struct given_keys {
    struct key_lookup found;
    uint64_t *numbers;
};

static bool read_numbers(const struct import *im, const struct batch *b, unsigned level, uint64_t *numbers,
                         struct error *err)
{
    for (uint32_t row = 0; row < b->rows; row++) {
        if (!key_cell_read(b, b->columns[im->levels[level].column], row, key_column_names[level], &numbers[row], err))
            return false;
        if (!numbers[row])
            return error_data(err, batch_place(b, row), "give each row its new key, from 1 up", "%s is empty or 0",
                              key_column_names[level]);
    }
    return true;
}

static void *read_batch(const void *self, struct batch *b, struct error *err)
{
    const struct import *im = self;
    struct cell *legacy[MOST_KEY_LEVELS];
    if (!batch_check_no_rejects(b, err) || !key_reader_read(&im->reader, b, legacy, err))
        return NULL;
    struct given_keys *given = ARENA_NEW(&b->mem, struct given_keys, im->path.levels);
    for (unsigned level = 0; level < im->path.levels; level++) {
        struct key_text *texts = arena_take(&b->mem, b->rows, sizeof *texts);
        for (uint32_t row = 0; row < b->rows; row++)
            texts[row] = key_text_of(batch_span(b, legacy[level][row]));
        given[level].found = (struct key_lookup){ .texts = texts,
                                                  .scopes = level ? given[level - 1].found.ids : NULL,
                                                  .ids = ARENA_NEW(&b->mem, uint32_t, b->rows),
                                                  .numbers = ARENA_NEW(&b->mem, uint64_t, b->rows) };
        given[level].numbers = arena_take(&b->mem, b->rows, sizeof(uint64_t));
        if (!read_numbers(im, b, level, given[level].numbers, err))
            return NULL;
    }
    return given;
}

static bool import_key(struct import_level *l, unsigned level, struct batch *b, const struct given_keys *given,
                       uint32_t row, struct error *err)
{
    const struct key_lookup *found = &given->found;
    uint64_t number = given->numbers[row];
    /* An earlier row of this batch may have brought it since. */
    if (found->ids[row] == NO_KEY && !keytab_resolve(l->table, found, row, row + 1, err))
        return false;
    if (found->ids[row] != NO_KEY)
        return found->numbers[row] == number ||
               error_data(err, batch_place(b, row), conflict_remedy, "\"%s\" already has %s %" PRIu64 ", not %" PRIu64,
                          legacy_shown(&b->mem, (struct span){ found->texts[row].data, found->texts[row].len }),
                          key_column_names[level], found->numbers[row], number);
    LIST_ADD(l->lines, batch_place(b, row).line);
    return keytab_adopt(l->table, found->scopes ? found->scopes[row] : 0, found->texts[row], number, &found->ids[row],
                        err);
}

/* A few rows at a time, so that what the look-up fetched is still in the cache when they are added. */
static bool import_level(void *self, unsigned level, struct batch *b, void *notes, struct error *err)
{
    struct import *im = self;
    const struct given_keys *given = (struct given_keys *)notes + level;
    for (uint32_t row = 0; row < b->rows; row++) {
        if (row % ROWS_AT_ONCE == 0 &&
            !keytab_resolve(im->levels[level].table, &given->found, row, MIN(row + ROWS_AT_ONCE, b->rows), err))
            return false;
        if (!import_key(&im->levels[level], level, b, given, row, err))
            return false;
    }
    if (!level)
        im->counts->rows += b->rows;
    return true;
}

static bool check_numbers_differ(struct import *im, unsigned level, const char *file, struct error *err)
{
    const struct import_level *l = &im->levels[level];
    struct reverse *reverse = reverse_build(l->table);
    uint32_t earlier, later;
    bool conflict = reverse_conflict(reverse, &earlier, &later);
    reverse_free(reverse);
    im->counts->added[level] = l->lines.count;
    if (!conflict)
        return true;
    struct key owner = keytab_key(l->table, earlier), claimant = keytab_key(l->table, later);
    return error_data(err, ((struct place){ file, later < l->first_new ? 0 : l->lines.items[later - l->first_new] }),
                      conflict_remedy, "%s %" PRIu64 " already belongs to \"%s\", so \"%s\" cannot have it",
                      key_column_names[level], owner.number, legacy_shown(im->mem, owner.legacy),
                      legacy_shown(im->mem, claimant.legacy));
}

static bool import_file(struct import *im, struct ledger *ledger, struct error *err)
{
    for (unsigned level = 0; level < im->path.levels; level++) {
        im->levels[level].table = ledger_table(ledger, im->path.steps[level].table, err);
        if (!im->levels[level].table)
            return false;
        im->levels[level].first_new = keytab_count(im->levels[level].table);
    }
    bool ok = source_sweep(im->source,
                           &(struct sweep){ im, machine_threads(), read_batch, im->path.levels, import_level }, err);
    for (unsigned level = 0; ok && level < im->path.levels; level++)
        ok = check_numbers_differ(im, level, source_facts(im->source)->name, err);
    return ok;
}

bool keys_import(struct state *s, const struct job *job, const struct table_spec *table, const char *path,
                 enum key_form form, struct import_counts *counts, struct error *err)
{
    struct import im = { .path = job_table_path(job, table), .mem = &s->mem, .counts = counts };
    *counts = (struct import_counts){ 0 };
    bool ok = open_file(&im, &s->mem, table, path, err) &&
              key_reader_open(&im.reader, &s->mem, job, table, form, source_facts(im.source), err);
    struct ledger *ledger = ok ? ledger_open(s, false, err) : NULL;
    ok = ledger && import_file(&im, ledger, err) && ledger_save(ledger, err);
    if (ok) {
        catalog_begin(s->catalog);
        ledger_record(ledger, 0);
        ok = catalog_commit(s->catalog, err);
    }
    ledger_close(ledger);
    key_reader_close(&im.reader);
    source_close(im.source);
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        free(im.levels[level].lines.items);
    return ok;
}
