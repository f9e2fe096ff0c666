/* A query's result, in the three steps that make rows of it: odbc_describe.c, odbc_fetch.c and odbc_values.c.
 *
 * Between fetching and splitting, a batch's text holds each row's needed values in order: a uint32_t length, or
 * ODBC_NULL, and then the bytes as the driver gave them. */
#pragma once

#include "formats/source/odbc_session.h"
#include "formats/source/source.h"
#include "formats/value/date.h"

#define ODBC_NULL UINT32_MAX

struct odbc_field {
    const struct column *column;
    SQLUSMALLINT number; /* in the result, from 1 */
    SQLSMALLINT c_type;  /* SQL_C_WCHAR for text, SQL_C_FLOAT, SQL_C_DOUBLE, or SQL_C_CHAR for the other types */
    size_t room;         /* bytes that hold any value and its NUL; 0 if there is no useful limit */
    bool padded;         /* CHAR(n) */
    const struct date_format *dates;
    /* If it is bound, a block of each: */
    char *values;
    SQLLEN *lengths;
};

/* Its memory is the session's. */
struct odbc_result {
    struct schema schema;
    struct odbc_field *fields; /* the needed columns, in order */
    size_t field_count;
    bool trim;

    SQLULEN block_rows, fetched; /* block_rows is 0 until the query runs */
    SQLUSMALLINT *statuses;
    uint64_t rows;
    bool ended;
};

/* Prepares the query and learns its columns, without running it. `r` starts zeroed. */
bool odbc_describe(struct odbc_session *s, const struct node *query, const struct source_request *request,
                   struct odbc_result *r, struct error *err);
/* Adds about `bytes` of rows to `b`. The first call runs the query. */
enum pull odbc_fetch(struct odbc_session *s, struct odbc_result *r, size_t bytes, struct batch *b, struct error *err);
/* Turns fetched rows into canonical cells, on any thread. */
void odbc_split(const struct odbc_result *r, struct batch *b);
