#include "tests/support/sources.h"

#include <inttypes.h>

static void want_columns(struct source_request *request, const char *list)
{
    char *names = arena_text(test_arena(), span_of(list));
    struct wanted_column *wanted = ARENA_NEW(test_arena(), struct wanted_column, strlen(list));
    request->wanted = wanted;
    for (char *name; (name = strsep(&names, ","));) {
        char *mark = strchr(name, '?');
        if (mark)
            *mark = '\0';
        wanted[request->wanted_count++] = (struct wanted_column){ name, { "job.yaml", 1 }, mark != NULL };
    }
}

static bool is_shown(const struct source_request *request, const struct column *column)
{
    for (size_t i = 0; i < request->wanted_count; i++)
        if (names_match(span_of(request->wanted[i].name), span_of(column->name)))
            return true;
    return request->all_columns;
}

/* The names if `b` is NULL. */
static void add_row(struct buffer *out, const struct source_request *request, const struct schema *schema,
                    const struct batch *b, uint32_t row)
{
    for (size_t i = 0, shown = 0; i < schema->count; i++) {
        if (!is_shown(request, &schema->columns[i]))
            continue;
        buffer_add_text(out, shown++ ? "|" : "");
        if (!b)
            buffer_add_text(out, schema->columns[i].name);
        else
            buffer_add(out, cell_is_null(b->columns[i][row]) ? span_of("~") : batch_span(b, b->columns[i][row]));
    }
}

static void add_batch(struct buffer *out, const struct source_request *request, const struct schema *schema,
                      struct batch *b, bool lines)
{
    batch_sort_rejects(b);
    for (uint32_t row = 0, next = 0; row < b->rows; row++) {
        buffer_add_byte(out, '/');
        if (lines)
            buffer_printf(out, "%" PRIu64 ":", batch_place(b, row).line);
        if (!(b->flags[row] & ROW_REJECTED))
            add_row(out, request, schema, b, row);
        for (; next < b->rejects.count && b->rejects.items[next].row == row; next++)
            buffer_printf(out, "!%s", b->rejects.items[next].flaw->reason);
    }
}

struct read_result read_source(struct reading reading)
{
    struct error err;
    struct source_request request = { .all_columns = !reading.wanted, .date = reading.date };
    request.spec = node_parse(test_arena(), span_of(reading.spec), "job.yaml", &err);
    assert_ok(request.spec, &err);
    if (reading.wanted)
        want_columns(&request, reading.wanted);
    struct read_result result = { 0 };
    struct buffer out = { 0 };
    struct batch b = { 0 };
    struct source *s = source_open(&request, &err);
    enum pull pull = s ? PULL_ROWS : PULL_FAILED;
    if (s)
        add_row(&out, &request, &source_facts(s)->schema, NULL, 0);
    while (pull == PULL_ROWS &&
           (pull = source_cut(s, reading.batch_bytes ? reading.batch_bytes : 1 << 20, &b, &err)) == PULL_ROWS) {
        if (!source_split(s, &b, &err)) {
            pull = PULL_FAILED;
            break;
        }
        source_count(s, &b);
        result.empty_rows += b.empty_rows;
        add_batch(&out, &request, &source_facts(s)->schema, &b, reading.lines);
    }
    result.failed = pull == PULL_FAILED || !source_finish(s, &err);
    result.text = result.failed ? arena_printf(test_arena(), "%d %s; %s", err.blame, err.message, err.remedy)
                                : arena_text(test_arena(), buffer_span(&out));
    source_close(s);
    batch_free(&b);
    buffer_free(&out);
    return result;
}

/* Whether `text` starts with the first part, and has the others after it. */
static bool has_parts(const char *text, const char *parts, bool open_end)
{
    for (bool first = true;; first = false) {
        const char *gap = strstr(parts, "...");
        size_t len = gap ? (size_t)(gap - parts) : strlen(parts);
        if (!gap && !first && !open_end)
            return strlen(text) >= len && strcmp(text + strlen(text) - len, parts) == 0;
        const char *found = memmem(text, strlen(text), parts, len);
        if (!found || (first && found != text))
            return false;
        text = found + len;
        if (!gap)
            return open_end || !*text;
        parts = gap + strlen("...");
    }
}

void assert_reads(struct reading reading, const char *expected, const char *why)
{
    struct read_result result = read_source(reading);
    bool fails = expected[0] >= '1' && expected[0] <= '3' && expected[1] == ' ';
    ck_assert_msg(result.failed == fails && has_parts(result.text, expected, fails),
                  "%s, in batches of %zu:\n got %.900s\nwant %.900s", why, reading.batch_bytes, result.text, expected);
}
