/* One connection through unixODBC, with one statement. Text crosses as UTF-16, the only form whose meaning depends
 * on neither the driver nor the locale. No error that is made here holds the password. */
#pragma once

#include "base/buffer.h"
#include "base/yaml.h"

#include <iconv.h>
#include <sql.h>
#include <sqlext.h>

#define ODBC_SESSION_KEYS "odbc", "password_env"

struct odbc_session {
    SQLHENV environment;
    SQLHDBC connection;
    SQLHSTMT statement;
    bool connected;
    bool postgres;        /* the driver is psqlODBC */
    const char *password; /* from the environment, or NULL */
    struct place at;      /* what errors point to */
    struct arena mem;     /* lasts until close */
};

/* Checks the options, and refuses a password among them. */
bool odbc_session_check(const struct node *spec, struct error *err);
/* `s` starts zeroed. Close it even after a failure. */
bool odbc_session_open(struct odbc_session *s, const struct node *spec, struct error *err);
bool odbc_session_prepare(struct odbc_session *s, const char *query, struct error *err);
/* Runs what was prepared, in a transaction that is never committed. */
bool odbc_session_execute(struct odbc_session *s, struct error *err);
/* Whether a call on the statement succeeded. If not, the error is "cannot ACTION: " and the driver's words. */
bool odbc_session_did(struct odbc_session *s, SQLRETURN result, const char *action, struct error *err);
void odbc_session_close(struct odbc_session *s);

/* Converts the driver's text to UTF-8. One thread at a time may use a decoder; iconv_close frees it. */
iconv_t odbc_decoder(void);
/* Adds `text` to `out`, or returns false and adds nothing. `text` must not lie in `out`. */
bool odbc_convert(iconv_t converter, struct span text, struct buffer *out);
/* A name or message of the driver's, which ends in NUL, as UTF-8 in `mem`. */
char *odbc_text(struct arena *mem, const SQLWCHAR *text);
