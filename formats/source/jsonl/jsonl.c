#include "formats/source/jsonl/jsonl.h"

#include "formats/source/jsonl/columns.h"
#include "formats/source/jsonl/rows.h"
#include "formats/source/text/reader.h"

#include <fnmatch.h>

enum { FIRST_LINES_BYTES = 1 << 20, MOST_LINE_BYTES = 16 << 20 };

struct jsonl {
    struct jsonl_columns columns; /* read-only after opening, but for what the counts note */

    /* The cuts' own: */
    struct arena mem;
    struct reader reader;
    bool in_file;
    uint64_t line;
};

struct cut {
    uint32_t lines;
    struct json_parser *parser;
};

bool jsonl_is_named(const struct node *spec)
{
    const struct node *names = node_get(spec, "member");
    names = names ? names : source_paths(spec);
    return node_count(names) && fnmatch("*.@(jsonl|ndjson|json)?(.gz|.zst|.xz|.bz2|.zip)", node_item(names, 0)->text,
                                        FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool jsonl_check(const struct node *spec, struct error *err)
{
    struct jsonl_columns columns = { 0 };
    unsigned format;
    const char *encoding;
    return input_check(spec, err) && node_choice(node_get(spec, "format"), NAMES("jsonl", "ndjson"), &format, err) &&
           node_text(node_get(spec, "encoding"), &encoding, err) && jsonl_columns_configure(&columns, spec, err);
}

/* Passes over empty files where they are allowed. Otherwise one is what a failed transfer leaves. */
static enum pull start_file(struct jsonl *j, struct error *err)
{
    enum pull pull;
    while ((pull = input_next_file(j->reader.input, err)) == PULL_ROWS) {
        struct place file = { input_file_name(j->reader.input), 0 };
        j->line = 1;
        if (!reader_start(&j->reader, err))
            return PULL_FAILED;
        j->in_file = !reader_at_end(&j->reader);
        if (j->in_file)
            break;
        if (!source_allows_empty(j->columns.request->spec)) {
            error_data(err, file, ALLOW_EMPTY_REMEDY, "the file has no rows");
            return PULL_FAILED;
        }
    }
    return pull;
}

/* Returns the length of the whole lines, of which there are at most `most`. */
static size_t count_lines(struct span text, size_t most, uint32_t *lines)
{
    size_t len = 0;
    for (const char *end; *lines < most && (end = memchr(text.data + len, '\n', text.len - len)); ++*lines)
        len = (size_t)(end - text.data) + 1;
    return len;
}

static bool take_lines(struct jsonl *j, size_t bytes, struct batch *b, uint32_t *lines, struct error *err)
{
    for (bytes = MIN(bytes, MOST_LINE_BYTES);;) {
        if (!reader_take(&j->reader, bytes, &b->text, err))
            return false;
        struct span text = { b->text.data + BATCH_TEXT_START, b->text.len - BATCH_TEXT_START };
        size_t len = count_lines(text, MOST_CELLS_IN_A_BATCH / (j->columns.schema.count + 1), lines);
        if (len) {
            reader_put_back(&j->reader, (struct span){ text.data + len, text.len - len });
            b->text.len = BATCH_TEXT_START + len;
            return true;
        }
        if (reader_at_end(&j->reader)) { /* after a last CR, or after nothing */
            *lines = text.len > 0;
            buffer_add_byte(&b->text, '\n');
            return true;
        }
        if (text.len > MOST_LINE_BYTES)
            return error_data(err, ((struct place){ b->file, j->line }), "write one object on each line",
                              "the line is longer than %d MiB", MOST_LINE_BYTES >> 20);
        bytes = MIN(text.len + 1, MOST_LINE_BYTES + 1 - text.len);
    }
}

static enum pull jsonl_cut(void *self, size_t bytes, struct batch *b, struct error *err)
{
    struct jsonl *j = self;
    enum pull pull = j->in_file ? PULL_ROWS : start_file(j, err);
    if (pull != PULL_ROWS)
        return pull;
    struct cut *cut = b->cut = ARENA_NEW(&b->mem, struct cut, 1);
    b->file = input_file_name(j->reader.input);
    b->first_line = j->line;
    if (!take_lines(j, bytes, b, &cut->lines, err))
        return PULL_FAILED;
    j->line += cut->lines;
    j->in_file = !reader_at_end(&j->reader);
    return PULL_ROWS;
}

static bool jsonl_split(const void *self, struct batch *b, struct error *err)
{
    const struct jsonl_columns *columns = &((const struct jsonl *)self)->columns;
    struct cut *cut = b->cut;
    (void)err;
    cut->parser = json_parser_new(&b->mem, &columns->paths, columns->request->all_columns);
    jsonl_split_rows(cut->parser, &columns->schema, cut->lines, b);
    return true;
}

static void jsonl_count(void *self, const struct batch *b)
{
    jsonl_columns_count(&((struct jsonl *)self)->columns, ((const struct cut *)b->cut)->parser);
}

static bool jsonl_finish(void *self, uint64_t rows, struct error *err)
{
    return jsonl_columns_finish(&((const struct jsonl *)self)->columns, rows, err);
}

static uint64_t jsonl_position(const void *self)
{
    return input_position(((const struct jsonl *)self)->reader.input);
}

static void jsonl_close(void *self)
{
    struct jsonl *j = self;
    reader_free(&j->reader);
    input_close(j->reader.input);
    arena_free(&j->mem);
    free(j);
}

static bool look_at_first_lines(struct jsonl *j, struct error *err)
{
    enum pull pull = start_file(j, err);
    if (pull != PULL_ROWS) {
        j->columns.file = "the source";
        return pull == PULL_END && jsonl_columns_settle(&j->mem, &j->columns, span_of(""), err);
    }
    j->columns.file = input_file_name(j->reader.input);
    struct span ahead = { 0 };
    for (size_t size = FIRST_LINES_BYTES; size <= MOST_LINE_BYTES; size *= 2) {
        if (!reader_look(&j->reader, size, err))
            return false;
        ahead = reader_ahead(&j->reader);
        if (memchr(ahead.data, '\n', ahead.len))
            break;
    }
    return jsonl_columns_settle(&j->mem, &j->columns, ahead, err);
}

static void *jsonl_open(const struct source_request *request, struct source_facts *facts, struct error *err)
{
    struct jsonl *j = memory_zeroed(1, sizeof *j);
    j->columns.request = request;
    j->reader = (struct reader){ .input = input_open(request, err), .encoding = node_get(request->spec, "encoding") };
    if (!j->reader.input || !jsonl_columns_configure(&j->columns, request->spec, err) || !look_at_first_lines(j, err)) {
        jsonl_close(j);
        return NULL;
    }
    facts->schema = j->columns.schema;
    facts->name = j->columns.file;
    facts->form = "JSON Lines";
    facts->size = input_size(j->reader.input);
    return j;
}

const struct source_kind jsonl_source = {
    .markers = NAMES("format", "unwrap"),
    .keys = NAMES(INPUT_KEYS, "format", "encoding", "unwrap", "optional"),
    .check = jsonl_check,
    .open = jsonl_open,
    .cut = jsonl_cut,
    .split = jsonl_split,
    .count = jsonl_count,
    .finish = jsonl_finish,
    .position = jsonl_position,
    .close = jsonl_close,
    .assumes_wanted = true,
};
