/* Columns with a limit are bound and fetched in blocks. A long one must be read in parts with SQLGetData, which ODBC
 * promises only for one row at a time, in column order, and after the last bound column. */
#include "formats/source/odbc_result.h"

#include <inttypes.h>

enum {
    BLOCK_BYTES = 4 << 20,
    MOST_BLOCK_ROWS = 1024,
    PART_BYTES = 32 << 10,
    MOST_FETCHED_ROW_BYTES = 32 << 20,
    UNWRITTEN = 0xab, /* fills a length before the driver does */
};

static size_t terminator_bytes(const struct odbc_field *f)
{
    if (f->c_type == SQL_C_WCHAR)
        return sizeof(SQLWCHAR);
    return f->c_type == SQL_C_CHAR;
}

static bool set_attribute(struct odbc_session *s, SQLINTEGER attribute, SQLPOINTER value, struct error *err)
{
    return odbc_session_did(s, SQLSetStmtAttrW(s->statement, attribute, value, 0), "set up block fetches", err);
}

static bool bind_fields(struct odbc_session *s, struct odbc_result *r, struct error *err)
{
    size_t bound = 0, row_bytes = 1;
    for (; bound < r->field_count && r->fields[bound].room; bound++)
        row_bytes += r->fields[bound].room;
    r->block_rows = bound < r->field_count ? 1 : MAX(1, MIN(BLOCK_BYTES / row_bytes, MOST_BLOCK_ROWS));
    r->statuses = ARENA_NEW(&s->mem, SQLUSMALLINT, r->block_rows);
    SQLPOINTER block_rows = (SQLPOINTER)r->block_rows; /* NOLINT(performance-no-int-to-ptr): ODBC's way */
    if (!set_attribute(s, SQL_ATTR_ROW_ARRAY_SIZE, block_rows, err) ||
        !set_attribute(s, SQL_ATTR_ROW_STATUS_PTR, r->statuses, err) ||
        !set_attribute(s, SQL_ATTR_ROWS_FETCHED_PTR, &r->fetched, err))
        return false;
    for (struct odbc_field *f = r->fields; f < r->fields + bound; f++) {
        f->values = arena_take(&s->mem, r->block_rows, f->room);
        f->lengths = ARENA_NEW(&s->mem, SQLLEN, r->block_rows);
        SQLRETURN result = SQLBindCol(s->statement, f->number, f->c_type, f->values, (SQLLEN)f->room, f->lengths);
        if (!odbc_session_did(s, result, "bind the query's columns", err))
            return false;
    }
    return true;
}

/* Passes over the row counts that a procedure gives around its rows. *columns is 0 if no result is left. */
static bool find_result(struct odbc_session *s, bool next, SQLSMALLINT *columns, struct error *err)
{
    for (*columns = 0; *columns == 0; next = true) {
        SQLRETURN result = next ? SQLMoreResults(s->statement) : (SQLRETURN)SQL_SUCCESS;
        if (result == SQL_NO_DATA)
            break;
        if (!odbc_session_did(s, result, "run the query", err) ||
            !odbc_session_did(s, SQLNumResultCols(s->statement, columns), "run the query", err))
            return false;
    }
    return true;
}

static bool start(struct odbc_session *s, struct odbc_result *r, struct error *err)
{
    SQLSMALLINT columns;
    if (!odbc_session_execute(s, err) || !find_result(s, false, &columns, err))
        return false;
    if ((size_t)columns != r->schema.count)
        return error_usage(err, s->at, "write the query as one SELECT that names its columns",
                           "the query was described with %zu columns, but gives %d", r->schema.count, columns);
    return bind_fields(s, r, err);
}

/* An error may follow the last row. */
static bool end(struct odbc_session *s, struct odbc_result *r, struct error *err)
{
    SQLSMALLINT columns;
    r->ended = true;
    return find_result(s, true, &columns, err) &&
           (columns == 0 ||
            error_usage(err, s->at, "write the query as one SELECT", "the query gives more than one result"));
}

/* IBM's libdb2.so writes lengths of 32 bits where unixODBC has 64, which would turn NULLs into values. */
static bool length_is_sound(const struct odbc_session *s, SQLLEN length, struct error *err)
{
    if (length == SQL_NULL_DATA || length == SQL_NO_TOTAL || (length >= 0 && length <= INT32_MAX))
        return true;
    return error_system(err, s->at, "use the driver that is built for a 64-bit unixODBC: for Db2, libdb2o.so",
                        "the driver gives lengths that make no sense");
}

static void add_length(struct batch *b, uint32_t length)
{
    buffer_add(&b->text, (struct span){ (const char *)&length, sizeof length });
}

static bool copy_bound(const struct odbc_session *s, const struct odbc_field *f, size_t row, struct batch *b,
                       struct error *err)
{
    SQLLEN length = f->lengths[row];
    if (!length_is_sound(s, length, err))
        return false;
    if (length == SQL_NULL_DATA) {
        add_length(b, ODBC_NULL);
        return true;
    }
    size_t terminator = terminator_bytes(f), len = terminator ? (size_t)length : f->room;
    if (length == SQL_NO_TOTAL || len + terminator > f->room)
        return error_usage(err, s->at, "cast the column to a long text type in the query",
                           "in row %" PRIu64 ", `%s` is longer than the driver said that it could be",
                           b->first_line + b->rows, f->column->name);
    add_length(b, (uint32_t)len);
    buffer_add(&b->text, (struct span){ f->values + row * f->room, len });
    return true;
}

static bool read_in_parts(struct odbc_session *s, const struct odbc_field *f, size_t row_start, struct batch *b,
                          struct error *err)
{
    _Alignas(double) char part[PART_BYTES];
    size_t head = b->text.len, terminator = terminator_bytes(f), room = terminator ? sizeof part : f->room;
    add_length(b, ODBC_NULL);
    for (bool more = true; more;) {
        SQLLEN left;
        memset(&left, UNWRITTEN, sizeof left);
        SQLRETURN result = SQLGetData(s->statement, f->number, f->c_type, part, (SQLLEN)room, &left);
        if (!odbc_session_did(s, result, "read a value", err) || !length_is_sound(s, left, err))
            return false;
        if (left == SQL_NULL_DATA)
            return true;
        more = terminator && (left == SQL_NO_TOTAL || (size_t)left > room - terminator);
        buffer_add(&b->text, (struct span){ part, more || !terminator ? room - terminator : (size_t)left });
        if (b->text.len - row_start > MOST_FETCHED_ROW_BYTES)
            return error_data(err, s->at, "leave such rows, or that column, out of the query",
                              "row %" PRIu64 " passes the limit of %d million characters in `%s`",
                              b->first_line + b->rows, MOST_FETCHED_ROW_BYTES >> 21, f->column->name);
    }
    uint32_t length = (uint32_t)(b->text.len - head - sizeof length);
    memcpy(b->text.data + head, &length, sizeof length);
    return true;
}

static bool fetch_block(struct odbc_session *s, struct odbc_result *r, struct batch *b, struct error *err)
{
    const struct odbc_field *last = r->fields + r->field_count;
    for (const struct odbc_field *f = r->fields; f < last && f->lengths; f++)
        memset(f->lengths, UNWRITTEN, r->block_rows * sizeof *f->lengths);
    SQLRETURN result = SQLFetch(s->statement);
    if (result == SQL_NO_DATA)
        return end(s, r, err);
    for (size_t row = 0; result == SQL_SUCCESS_WITH_INFO && row < r->fetched; row++)
        if (r->statuses[row] == SQL_ROW_ERROR)
            result = SQL_ERROR;
    if (!odbc_session_did(s, result, "fetch the query's rows", err))
        return false;
    for (size_t row = 0; row < r->fetched; row++, b->rows++) {
        size_t row_start = b->text.len;
        for (const struct odbc_field *f = r->fields; f < last; f++)
            if (f->lengths ? !copy_bound(s, f, row, b, err) : !read_in_parts(s, f, row_start, b, err))
                return false;
    }
    return true;
}

enum pull odbc_fetch(struct odbc_session *s, struct odbc_result *r, size_t bytes, struct batch *b, struct error *err)
{
    if (!r->block_rows && !start(s, r, err))
        return PULL_FAILED;
    b->first_line = r->rows + 1;
    while (!r->ended && (!b->rows || b->text.len + b->rows < bytes))
        if (!fetch_block(s, r, b, err))
            return PULL_FAILED;
    r->rows += b->rows;
    return b->rows ? PULL_ROWS : PULL_END;
}
