#include "formats/source/jsonl/rows.h"

#include "formats/source/jsonl/scalars.h"

static const struct flaw half_a_character = { "holds half of a surrogate pair",
                                              "the text was cut within a character; mend it where it is written" };
static const struct flaw huge_exponent = { "has an exponent beyond 400", "mend it where it is written" };
static const struct flaw stray_member = { "the line has a member that the first lines lack, and so no column takes",
                                          "list the entity's `columns`" };

bool jsonl_line_is_empty(struct span line)
{
    while (line.len && strchr(" \t\r", line.data[line.len - 1]) && line.data[line.len - 1])
        line.len--;
    return !line.len || span_equal(span_trim(line), span_of("null"));
}

static void reject_line(const struct json_parser *p, size_t start, struct batch *b)
{
    size_t byte = (size_t)(p->fault - p->text) - start + 1;
    struct span none = { 0 };
    if (p->culprit)
        batch_reject(b, b->rows, NULL, none, p->flaw, "`%s`", p->culprit->name);
    else if (p->expected)
        batch_reject(b, b->rows, NULL, none, p->flaw, "%s should be at byte %zu", p->expected, byte);
    else
        batch_reject(b, b->rows, NULL, none, p->flaw, NULL);
    b->flags[b->rows] |= ROW_KEYLESS;
}

static struct cell rewrite(const struct value *v, const char *column, struct batch *b)
{
    bool is_string = v->kind == VALUE_ESCAPED;
    char *out = buffer_room(&b->text, v->cell.len + JSON_MOST_EXPONENT);
    struct span written = batch_span(b, v->cell);
    size_t len = is_string ? json_unescape(written, out) : json_expand_exponent(written, out);
    if (len != JSON_UNSPELLABLE)
        return batch_commit(b, len);
    batch_reject(b, b->rows, column, written, is_string ? &half_a_character : &huge_exponent, NULL);
    return NULL_CELL;
}

/* The first wrapper that the line has as an object; past the last if there is none. */
static size_t choose_wrapper(const struct json_parser *p)
{
    size_t i = 0;
    for (; i < p->paths->wrapper_count; i++) {
        const struct value *v = &p->values[p->paths->wrappers[i]];
        if (v->stamp == p->stamp && v->kind == VALUE_OBJECT)
            break;
    }
    return i;
}

static void store_row(const struct json_parser *p, const struct schema *schema, struct batch *b)
{
    const struct paths paths = *p->paths;
    const struct value *values = p->values;
    size_t wrapper = choose_wrapper(p);
    uint32_t stamp = p->stamp, row = b->rows;
    for (size_t i = 0; i < schema->count; i++) {
        const int *ways = paths_of_column(&paths, i);
        const struct value *v = &values[ways[wrapper]];
        v = v->stamp == stamp ? v : &values[ways[paths.wrapper_count]];
        if (v->stamp != stamp || v->kind == VALUE_NULL)
            b->columns[i][row] = NULL_CELL;
        else if (v->kind == VALUE_PLAIN || v->kind == VALUE_OBJECT)
            b->columns[i][row] = v->cell;
        else
            b->columns[i][row] = rewrite(v, schema->columns[i].name, b);
    }
}

static void split_row(struct json_parser *p, const struct schema *schema, size_t start, struct batch *b)
{
    if (json_parse_line(p, b->text.data, start)) {
        store_row(p, schema, b);
        if (p->stray)
            batch_reject(b, b->rows, NULL, (struct span){ 0 }, &stray_member, "`%s`", p->stray->name);
        return;
    }
    reject_line(p, start, b);
    for (size_t i = 0; i < schema->count; i++)
        b->columns[i][b->rows] = NULL_CELL;
}

void jsonl_split_rows(struct json_parser *p, const struct schema *schema, uint32_t lines, struct batch *b)
{
    batch_shape(b, schema->count, lines);
    for (size_t i = 0; i < schema->count; i++)
        b->columns[i] = batch_cells(b, lines);
    size_t start = BATCH_TEXT_START;
    for (uint32_t number = 0; number < lines; number++) {
        struct span line = { b->text.data + start, 0 };
        line.len = (size_t)((const char *)rawmemchr(line.data, '\n') - line.data);
        if (line.data[0] != '{' && jsonl_line_is_empty(line)) {
            b->empty_rows++;
        } else {
            struct cell raw = { (uint32_t)start, (uint32_t)line.len - (line.data[line.len - 1] == '\r') };
            b->origins[b->rows] = (struct origin){ number, raw };
            split_row(p, schema, start, b);
            b->rows++;
        }
        start += line.len + 1;
    }
}
