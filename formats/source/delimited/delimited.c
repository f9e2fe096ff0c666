/* The source kind for CSV and its relatives. */
#include "formats/source/delimited/header.h"
#include "formats/source/delimited/scan.h"
#include "formats/source/delimited/split.h"
#include "formats/source/kind.h"

#include <inttypes.h>

/* Keeps a batch of very short lines under a very wide header small. */
enum { MOST_CELLS_IN_A_BATCH = 4 << 20 };

struct delimited {
    struct arena mem;
    const struct source_request *request;
    struct delimited_options options;
    struct schema schema;
    bool *needed; /* by column */

    /* The cuts' own: */
    struct reader reader;
    const struct file_top *top; /* of the file being cut; NULL between files */
    uint64_t line;
    bool fresh; /* nothing is cut from it yet */
};

struct cut {
    const struct file_top *top;
    uint32_t most_rows;
    bool first, last; /* of its file */
    struct aside *asides;
};

static bool delimited_check(const struct node *spec, struct error *err)
{
    struct delimited_options options;
    return input_check(spec, err) && delimited_options_read(spec, &options, err);
}

static void take_schema(struct delimited *d, const struct schema *names)
{
    d->schema = *names;
    d->needed = ARENA_NEW(&d->mem, bool, names->count);
    memset(d->needed, d->request->all_columns, names->count);
    for (size_t i = 0; i < d->request->wanted_count; i++) {
        int column = schema_find(names, d->request->wanted[i].name);
        if (column >= 0)
            d->needed[column] = true;
    }
}

static enum pull start_file(struct delimited *d, struct error *err)
{
    enum pull pull = input_next_file(d->reader.input, err);
    if (pull != PULL_ROWS)
        return pull;
    struct file_top *top = ARENA_NEW(&d->mem, struct file_top, 1);
    struct header_search search = { .options = &d->options, .request = d->request };
    if (!reader_start(&d->reader, err) || !header_read(&d->mem, &search, &d->reader, top, err))
        return PULL_FAILED;
    if (!d->needed)
        take_schema(d, &top->table.names);
    top->table.fields = ARENA_NEW(&d->mem, int, d->schema.count);
    for (size_t i = 0; i < d->schema.count; i++)
        top->table.fields[i] =
            d->needed[i] ? schema_find(&top->table.names, d->schema.columns[i].name) : FIELD_UNWANTED;
    d->top = top;
    d->line = top->lines + 1;
    d->fresh = true;
    return PULL_ROWS;
}

static void delimited_close(void *self)
{
    struct delimited *d = self;
    reader_free(&d->reader);
    input_close(d->reader.input);
    arena_free(&d->mem);
    free(d);
}

static void *delimited_open(const struct source_request *request, struct source_facts *facts, struct error *err)
{
    struct delimited *d = memory_zeroed(1, sizeof *d);
    d->request = request;
    if (!delimited_options_read(request->spec, &d->options, err) || !(d->reader.input = input_open(request, err)) ||
        start_file(d, err) != PULL_ROWS) {
        delimited_close(d);
        return NULL;
    }
    *facts = (struct source_facts){ d->schema, d->options.notation, d->top->table.file, input_size(d->reader.input) };
    return d;
}

/* Reads on until the batch holds a whole row, or the file ends. */
static bool take_rows(struct delimited *d, size_t bytes, struct batch *b, struct whole_rows *whole, struct error *err)
{
    const struct dialect *dialect = &d->top->table.dialect;
    for (bytes = MIN(bytes, MOST_ROW_BYTES);;) {
        if (!reader_take(&d->reader, bytes, &b->text, err))
            return false;
        struct span text = { b->text.data + BATCH_TEXT_START, b->text.len - BATCH_TEXT_START }, sure = text;
        bool at_end = reader_at_end(&d->reader);
        /* The last bytes may be half a CRLF or half a delimiter. */
        if (!at_end && sure.len && sure.data[sure.len - 1] == '\r')
            sure.len--;
        *whole = scan_rows(dialect, sure, MOST_CELLS_IN_A_BATCH / (d->schema.count + 1));
        bool broken = whole->broken && (at_end || whole->broken + dialect->delimiter.len < text.len);
        if (whole->len || (at_end && !text.len)) {
            reader_put_back(&d->reader, (struct span){ text.data + whole->len, text.len - whole->len });
            b->text.len = BATCH_TEXT_START + whole->len;
            return true;
        }
        if (broken || at_end || text.len > MOST_ROW_BYTES + 1)
            return header_explain_no_row(dialect, text, (struct place){ b->file, d->line }, err);
        bytes = MIN(text.len + 1, MOST_ROW_BYTES + 2 - text.len);
    }
}

static enum pull delimited_cut(void *self, size_t bytes, struct batch *b, struct error *err)
{
    struct delimited *d = self;
    enum pull pull = d->top ? PULL_ROWS : start_file(d, err);
    if (pull != PULL_ROWS)
        return pull;
    struct whole_rows whole;
    b->file = d->top->table.file;
    b->first_line = d->line;
    if (!take_rows(d, bytes, b, &whole, err))
        return PULL_FAILED;
    struct cut *cut = b->cut = ARENA_NEW(&b->mem, struct cut, 1);
    *cut = (struct cut){ .top = d->top, .most_rows = whole.rows, .first = d->fresh, .last = reader_at_end(&d->reader) };
    d->line += whole.lines;
    d->fresh = false;
    if (cut->last)
        d->top = NULL;
    return PULL_ROWS;
}

static bool delimited_split(const void *self, struct batch *b, struct error *err)
{
    const struct delimited *d = self;
    struct cut *cut = b->cut;
    struct split_plan plan = { .table = &cut->top->table, .columns = d->schema.count, .nulls = d->options.nulls };
    (void)err;
    cut->asides = split_rows(&plan, cut->most_rows, b);
    return true;
}

static uint64_t delimited_position(const void *self)
{
    const struct delimited *d = self;
    return input_position(d->reader.input);
}

const struct source_kind delimited_source = {
    .keys = NAMES(INPUT_KEYS, DIALECT_KEYS),
    .check = delimited_check,
    .open = delimited_open,
    .cut = delimited_cut,
    .split = delimited_split,
    .position = delimited_position,
    .close = delimited_close,
};
