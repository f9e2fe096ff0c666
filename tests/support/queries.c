#include "tests/support/queries.h"

struct source *query_open(const char *settings, const char *query, const char *wanted, struct error *err)
{
    struct arena *mem = test_arena();
    struct node *spec = node_parse(mem, span_of(arena_printf(mem, "{%s, query: x}", settings)), "job.yaml", err);
    assert_ok(spec, err);
    spec->items[spec->count - 1].text = query;
    spec->items[spec->count - 1].len = strlen(query);
    struct wanted_column *column = ARENA_NEW(mem, struct wanted_column, 1);
    column->name = wanted;
    struct source_request *request = ARENA_NEW(mem, struct source_request, 1);
    *request =
        (struct source_request){ .spec = spec, .wanted = column, .wanted_count = !!wanted, .all_columns = !wanted };
    return source_open(request, err);
}

static void add_rows(const struct schema *schema, struct batch *b, struct buffer *out)
{
    batch_sort_rejects(b);
    const struct reject *reject = b->rejects.items;
    for (uint32_t row = 0; row < b->rows; row++) {
        if (b->flags[row] & ROW_REJECTED) {
            struct error why;
            while (reject->row != row)
                reject++;
            batch_reject_error(b, reject, NULL, &why);
            buffer_printf(out, "rejected: %s\n", why.message);
            continue;
        }
        for (size_t i = 0; i < schema->count; i++) {
            if (!b->columns[i])
                continue;
            buffer_add(out, cell_is_null(b->columns[i][row]) ? span_of("<null>") : batch_span(b, b->columns[i][row]));
            buffer_add_byte(out, '|');
        }
        out->data[out->len - 1] = '\n';
    }
}

const char *query_read(struct source *s, struct error *err)
{
    struct batch b = { 0 };
    struct buffer out = { 0 };
    enum pull pull;
    while ((pull = source_cut(s, 1 << 16, &b, err)) == PULL_ROWS) {
        assert_ok(source_split(s, &b, err), err);
        source_count(s, &b);
        add_rows(&source_facts(s)->schema, &b, &out);
    }
    const char *text = pull == PULL_END && source_finish(s, err) ? arena_text(test_arena(), buffer_span(&out)) : NULL;
    buffer_free(&out);
    batch_free(&b);
    source_close(s);
    return text;
}

const char *query_rows(const char *settings, const char *query)
{
    struct error err;
    struct source *s = query_open(settings, query, NULL, &err);
    const char *rows = s ? query_read(s, &err) : NULL;
    assert_ok(rows, &err);
    return rows;
}

const char *query_failure(const char *settings, const char *query, enum blame blame)
{
    struct error err;
    struct source *s = query_open(settings, query, NULL, &err);
    ck_assert_msg(!s || !query_read(s, &err), "`%s` did not fail", query);
    ck_assert_msg(err.blame == blame, "blame %d, not %d: %s", err.blame, blame, err.message);
    return arena_printf(test_arena(), "%s\nhint: %s", err.message, err.remedy);
}
