/* An ODBC driver for test_odbc.c, which does what the drivers of SQL Server, Db2 and Oracle may do. The query is its
 * script, "TYPE SIZE SCALE QUIRK VALUE": one column of that description, whose two rows are the value and NULL. In the
 * value, ~ is half of a surrogate pair. */
#include <sql.h>
#include <sqlext.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-unused-parameters, readability-*) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static struct {
    char script[1024], message[1024];
    long type, size, scale;
    const char *quirk, *value;
    int rows_given, results_passed;
    bool executed;
    size_t sent; /* by SQLGetData */
    SQLULEN block_rows, *fetched;
    SQLUSMALLINT *statuses;
    SQLSMALLINT c_type;
    char *values;
    SQLLEN room, *lengths;
} self;

static bool has(const char *quirk)
{
    return strncmp(self.quirk, quirk, strlen(quirk)) == 0;
}

static SQLRETURN complain(SQLRETURN result, const char *message)
{
    snprintf(self.message, sizeof self.message, "%s", message);
    return result;
}

static const char *narrow(const SQLWCHAR *text)
{
    for (size_t i = 0; i == 0 || text[i - 1]; i++)
        self.script[i] = (char)text[i];
    return self.script;
}

/* Writes what fits of the text, and a NUL. Returns the bytes that all of it takes. */
static SQLLEN give(const char *text, size_t unit, void *out, SQLLEN room)
{
    size_t len = strlen(text), fits = (size_t)room / unit - 1;
    for (size_t i = 0; i <= len && i <= fits; i++) {
        SQLWCHAR c = i == fits ? 0 : text[i] == '~' ? 0xd800 : (SQLWCHAR)text[i];
        if (unit == 1)
            ((char *)out)[i] = (char)c;
        else
            ((SQLWCHAR *)out)[i] = c;
    }
    return (SQLLEN)(len * unit);
}

SQLRETURN SQLAllocHandle(SQLSMALLINT kind, SQLHANDLE parent, SQLHANDLE *handle)
{
    *handle = &self;
    return SQL_SUCCESS;
}

SQLRETURN SQLFreeHandle(SQLSMALLINT kind, SQLHANDLE handle)
{
    return SQL_SUCCESS;
}

SQLRETURN SQLSetEnvAttr(SQLHENV h, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER len)
{
    return SQL_SUCCESS;
}

/* unixODBC knows a Unicode driver by this function. */
SQLRETURN SQLConnectW(SQLHDBC h, SQLWCHAR *a, SQLSMALLINT b, SQLWCHAR *c, SQLSMALLINT d, SQLWCHAR *e, SQLSMALLINT f)
{
    return SQL_ERROR;
}

/* A login with a password fails, and repeats what it was given. */
SQLRETURN SQLDriverConnectW(SQLHDBC h, SQLHWND window, SQLWCHAR *in, SQLSMALLINT in_len, SQLWCHAR *out,
                            SQLSMALLINT room, SQLSMALLINT *len, SQLUSMALLINT prompt)
{
    memset(&self, 0, sizeof self);
    const char *password = strstr(narrow(in), "PWD=");
    return password ? complain(SQL_ERROR, password) : (SQLRETURN)SQL_SUCCESS;
}

SQLRETURN SQLDisconnect(SQLHDBC h)
{
    return SQL_SUCCESS;
}

SQLRETURN SQLGetDiagRecW(SQLSMALLINT kind, SQLHANDLE h, SQLSMALLINT record, SQLWCHAR *state, SQLINTEGER *native,
                         SQLWCHAR *message, SQLSMALLINT room, SQLSMALLINT *len)
{
    if (record > 1 || !*self.message)
        return SQL_NO_DATA;
    give("08S01", 2, state, 12);
    *native = 0;
    *len = (SQLSMALLINT)(give(self.message, 2, message, 2 * room) / 2);
    return SQL_SUCCESS;
}

SQLRETURN SQLGetDiagFieldW(SQLSMALLINT kind, SQLHANDLE h, SQLSMALLINT record, SQLSMALLINT field, SQLPOINTER value,
                           SQLSMALLINT room, SQLSMALLINT *len)
{
    return SQL_NO_DATA;
}

SQLRETURN SQLPrepareW(SQLHSTMT h, SQLWCHAR *query, SQLINTEGER len)
{
    char *end;
    self.type = strtol(narrow(query), &end, 10);
    self.size = strtol(end, &end, 10);
    self.scale = strtol(end, &end, 10);
    self.quirk = end + 1;
    self.value = strchr(self.quirk, ' ') + 1;
    return SQL_SUCCESS;
}

SQLRETURN SQLNumResultCols(SQLHSTMT h, SQLSMALLINT *count)
{
    *count = !(has("count-first") && self.executed && self.results_passed == 0);
    return SQL_SUCCESS;
}

SQLRETURN SQLDescribeColW(SQLHSTMT h, SQLUSMALLINT column, SQLWCHAR *name, SQLSMALLINT room, SQLSMALLINT *len,
                          SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *scale, SQLSMALLINT *nullable)
{
    give(has("unnamed") ? "" : "v", 2, name, room);
    *type = (SQLSMALLINT)self.type;
    *size = (SQLULEN)self.size;
    *scale = (SQLSMALLINT)self.scale;
    return SQL_SUCCESS;
}

SQLRETURN SQLColAttributeW(SQLHSTMT h, SQLUSMALLINT column, SQLUSMALLINT field, SQLPOINTER text, SQLSMALLINT room,
                           SQLSMALLINT *len, SQLLEN *number)
{
    if (field == SQL_DESC_DISPLAY_SIZE)
        *number = self.size;
    return SQL_SUCCESS;
}

SQLRETURN SQLExecute(SQLHSTMT h)
{
    self.executed = true;
    return SQL_SUCCESS;
}

SQLRETURN SQLSetStmtAttrW(SQLHSTMT h, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER len)
{
    if (attribute == SQL_ATTR_ROW_ARRAY_SIZE)
        self.block_rows = (SQLULEN)value;
    if (attribute == SQL_ATTR_ROWS_FETCHED_PTR)
        self.fetched = value;
    if (attribute == SQL_ATTR_ROW_STATUS_PTR)
        self.statuses = value;
    return SQL_SUCCESS;
}

SQLRETURN SQLBindCol(SQLHSTMT h, SQLUSMALLINT column, SQLSMALLINT type, SQLPOINTER values, SQLLEN room, SQLLEN *lengths)
{
    self.c_type = type;
    self.values = values;
    self.room = room;
    self.lengths = lengths;
    return SQL_SUCCESS;
}

static void set_length(SQLLEN *lengths, size_t row, SQLLEN length)
{
    if (has("narrow"))
        ((int32_t *)lengths)[row] = (int32_t)length;
    else
        lengths[row] = length;
}

SQLRETURN SQLFetch(SQLHSTMT h)
{
    size_t row = 0;
    for (; row < self.block_rows && self.rows_given < 2; row++, self.rows_given++) {
        self.statuses[row] = has("row-error") && self.rows_given ? SQL_ROW_ERROR : SQL_ROW_SUCCESS;
        size_t unit = self.c_type == SQL_C_WCHAR ? 2 : 1;
        if (self.values)
            set_length(self.lengths, row,
                       self.rows_given ? SQL_NULL_DATA : give(self.value, unit, self.values, self.room));
    }
    *self.fetched = row;
    if (has("row-error"))
        return complain(SQL_SUCCESS_WITH_INFO, "error in row");
    return row ? SQL_SUCCESS : SQL_NO_DATA;
}

/* Gives the value 20,000 times over, and tells its length only with the last part. */
SQLRETURN SQLGetData(SQLHSTMT h, SQLUSMALLINT column, SQLSMALLINT type, SQLPOINTER out, SQLLEN room, SQLLEN *length)
{
    if (self.block_rows != 1)
        return complain(SQL_ERROR, "no SQLGetData in a block");
    size_t len = strlen(self.value), left = 20000 * len - self.sent, fits = (size_t)room / 2 - 1;
    for (size_t i = 0; i < left && i < fits; i++)
        ((SQLWCHAR *)out)[i] = (SQLWCHAR)self.value[self.sent++ % len];
    set_length(length, 0, self.rows_given == 2 ? SQL_NULL_DATA : left > fits ? SQL_NO_TOTAL : (SQLLEN)(2 * left));
    return left > fits ? SQL_SUCCESS_WITH_INFO : SQL_SUCCESS;
}

SQLRETURN SQLMoreResults(SQLHSTMT h)
{
    if (has("late-error"))
        return complain(SQL_ERROR, "the link failed");
    return self.results_passed++ == 0 && (has("count-first") || has("two-results")) ? SQL_SUCCESS : SQL_NO_DATA;
}
/* NOLINTEND(misc-unused-parameters, readability-*) */
