#include "gen/plan/timings.h"

#include "formats/source/source.h"
#include "gen/plan/duration.h"

enum { ENTITY, RECORDS, ELAPSED, PARALLEL, FIELDS };
static const char *const field_names[FIELDS] = { "entity", "records", "elapsed", "parallel" };

/* Rows are read whole before any is understood, since a later one may show which decimal mark the file uses. */
struct typed_row {
    struct span fields[FIELDS];
    struct place at;
    bool semicolons;
};
typedef LIST(struct typed_row) typed_rows;

static void keep_rows(struct arena *mem, const struct schema *schema, const struct batch *b, typed_rows *rows)
{
    const char *file = arena_text(mem, span_of(b->file));
    for (uint32_t row = 0; row < b->rows; row++) {
        struct span raw = batch_span(b, b->origins[row].raw);
        struct typed_row typed = { .at = { file, batch_place(b, row).line },
                                   .semicolons = memchr(raw.data, ';', raw.len) != NULL };
        for (size_t i = 0; i < FIELDS; i++) {
            int column = schema_find(schema, field_names[i]);
            struct span text = span_trim(batch_span(b, column < 0 ? NULL_CELL : b->columns[column][row]));
            typed.fields[i] = (struct span){ arena_text(mem, text), text.len };
        }
        LIST_ADD(*rows, typed);
    }
}

/* A spreadsheet's row of totals is no load. */
static const struct node *spec_of(struct arena *mem, const char *path)
{
    struct node *spec = ARENA_NEW(mem, struct node, 1);
    *spec = *source_spec_of_path(mem, path);
    spec->items = memcpy(ARENA_NEW(mem, struct node, spec->count + 1), spec->items, spec->count * sizeof *spec->items);
    spec->items[spec->count++] = (struct node){ .key = "totals", .text = "skip", .len = strlen("skip") };
    return spec;
}

static bool read_rows(struct arena *mem, const char *path, typed_rows *rows, struct error *err)
{
    struct wanted_column wanted[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        wanted[i] = (struct wanted_column){ field_names[i], { path, 0 }, i == PARALLEL };
    struct source_request request = {
        .spec = spec_of(mem, path), .wanted = wanted, .wanted_count = FIELDS, .short_rows = true
    };
    struct source *source = source_open(&request, err);
    if (!source)
        return false;
    struct batch batch = { 0 };
    enum pull pull = PULL_ROWS;
    while (rows->count <= MOST_TIMINGS && (pull = source_next(source, &batch, err)) == PULL_ROWS)
        keep_rows(mem, &source_facts(source)->schema, &batch, rows);
    if (pull == PULL_FAILED && batch.rejects.count)
        error_hint(err, "give each row its entity, records and elapsed time, and quote figures with a comma");
    batch_free(&batch);
    source_close(source);
    if (pull == PULL_FAILED)
        return false;
    struct place at = { path, 0 };
    if (rows->count > MOST_TIMINGS)
        return error_data(err, at, "keep the latest ones", "there are more than %d timings", MOST_TIMINGS);
    return rows->count || error_data(err, at, "add a row such as CLAIM,29303,5h09m", "there are no timings");
}

static enum decimal_mark mark_of(const typed_rows *rows)
{
    unsigned shown = 0;
    for (size_t i = 0; i < rows->count; i++) {
        shown |= 1U << mark_shown_by(rows->items[i].fields[RECORDS], true);
        shown |= 1U << mark_shown_by(rows->items[i].fields[ELAPSED], false);
    }
    bool point = shown & 1U << MARK_POINT, comma = shown & 1U << MARK_COMMA;
    return point == comma ? MARK_UNKNOWN : point ? MARK_POINT : MARK_COMMA;
}

static bool check_field(const struct typed_row *row, size_t field, const struct flaw *flaw, struct error *err)
{
    return !flaw || error_data(err, row->at, flaw->remedy, "%s: \"%.80s\" %s", field_names[field],
                               row->fields[field].data, flaw->reason);
}

static bool understand(const struct typed_row *row, enum decimal_mark mark, struct timing *t, struct error *err)
{
    for (size_t i = 0; i < PARALLEL; i++)
        if (!row->fields[i].len)
            return error_data(err, row->at, "fill it in, or remove the row", "%s is empty", field_names[i]);
    /* Where no figure gives the mark away, 1.234 is a fraction, except between semicolons, which go with either. */
    if (mark == MARK_UNKNOWN && !row->semicolons && !strchr(row->fields[ELAPSED].data, ','))
        mark = MARK_POINT;
    *t = (struct timing){ .entity = row->fields[ENTITY].data, .at = row->at };
    uint64_t loaders = 1;
    if (!check_field(row, RECORDS, count_read(row->fields[RECORDS], &t->records), err) ||
        !check_field(row, ELAPSED, duration_read(row->fields[ELAPSED], mark, &t->sample.seconds), err) ||
        (row->fields[PARALLEL].len && !check_field(row, PARALLEL, count_read(row->fields[PARALLEL], &loaders), err)))
        return false;
    if (loaders > t->records)
        return error_data(err, row->at, "`parallel` is how many loaders shared the row's records",
                          "there are more loaders than records");
    t->sample.loaders = (double)loaders;
    t->sample.records = (double)t->records / (double)loaders;
    return true;
}

bool timings_read(struct arena *mem, const char *path, struct timings *timings, struct error *err)
{
    typed_rows rows = { 0 };
    timings->typed = true;
    bool ok = read_rows(mem, path, &rows, err);
    enum decimal_mark mark = mark_of(&rows);
    for (size_t i = 0; ok && i < rows.count; i++) {
        struct timing timing;
        ok = understand(&rows.items[i], mark, &timing, err);
        if (ok)
            LIST_ADD(*timings, timing);
    }
    free(rows.items);
    return ok;
}
