/* The rows of a database query. */
#include "formats/source/kind.h"
#include "formats/source/odbc_result.h"

/* Stands where a file's name would, before a row's number. */
static const char source_name[] = "query";

struct query_source {
    struct odbc_session session;
    struct odbc_result result;
};

static bool check_options(const struct node *spec, struct error *err)
{
    const char *text;
    bool trim;
    const struct node *query = node_need(spec, "query", "a database source", err);
    return query && node_text(query, &text, err) && node_flag(node_get(spec, "trim"), &trim, err) &&
           odbc_session_check(spec, err);
}

static void close_query(void *self)
{
    struct query_source *q = self;
    odbc_session_close(&q->session);
    free(q);
}

static void *open_query(const struct source_request *request, struct source_facts *facts, struct error *err)
{
    const struct node *query = node_get(request->spec, "query");
    struct query_source *q = memory_zeroed(1, sizeof *q);
    q->result.trim = true;
    if (!node_flag(node_get(request->spec, "trim"), &q->result.trim, err) ||
        !odbc_session_open(&q->session, request->spec, err) ||
        !odbc_describe(&q->session, query, request, &q->result, err)) {
        close_query(q);
        return NULL;
    }
    *facts = (struct source_facts){ .schema = q->result.schema, .notation = PLAIN_NOTATION, .name = source_name };
    return q;
}

static enum pull cut_rows(void *self, size_t bytes, struct batch *b, struct error *err)
{
    struct query_source *q = self;
    b->file = source_name;
    return odbc_fetch(&q->session, &q->result, bytes, b, err);
}

static bool split_rows(const void *self, struct batch *b, struct error *err)
{
    (void)err;
    const struct query_source *q = self;
    odbc_split(&q->result, b);
    return true;
}

static uint64_t rows_fetched(const void *self)
{
    const struct query_source *q = self;
    return q->result.rows;
}

const struct source_kind odbc_source = {
    .markers = NAMES("odbc"),
    .keys = NAMES(ODBC_SESSION_KEYS, "query", "trim"),
    .check = check_options,
    .open = open_query,
    .cut = cut_rows,
    .split = split_rows,
    .position = rows_fetched,
    .close = close_query,
};
