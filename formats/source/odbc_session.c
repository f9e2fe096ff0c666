#include "formats/source/odbc_session.h"

#include "base/memory.h"

#include <ctype.h>
#include <strings.h>

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define DRIVER_ENCODING "UTF-16LE"
#else
#define DRIVER_ENCODING "UTF-16BE"
#endif
_Static_assert(sizeof(SQLWCHAR) == 2, "unixODBC's wide text is UTF-16");

enum { MOST_DIAGNOSTICS = 3, DIAGNOSTIC_ROOM = 1024 };

/* Left alone, psqlODBC holds a whole result in memory, makes up a small limit for text that has none, and gives a
 * numeric without a scale the scale 6. */
static const char postgres_settings[] =
    "UseDeclareFetch=1;Fetch=10000;MaxVarcharSize=1000000;MaxLongVarcharSize=1000000;"
    "NumericAs=-1;BoolsAsChar=0;LFConversion=0;";

static iconv_t open_converter(const char *to, const char *from)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        memory_exhausted();
    return converter;
}

iconv_t odbc_decoder(void)
{
    return open_converter("UTF-8", DRIVER_ENCODING);
}

bool odbc_convert(iconv_t converter, struct span text, struct buffer *out)
{
    size_t room = 2 * text.len, left = room;
    char *in = (char *)text.data, *end = buffer_room(out, room);
    if (iconv(converter, &in, &text.len, &end, &left) == (size_t)-1)
        return false;
    out->len += room - left;
    return true;
}

/* NULL if the text is not valid. */
static void *convert_once(struct arena *mem, iconv_t converter, struct span text)
{
    struct buffer out = { 0 };
    bool valid = odbc_convert(converter, text, &out);
    buffer_add_byte(&out, 0); /* with the copy's own, a wide NUL */
    void *copy = valid ? memcpy(arena_zeroed(mem, out.len + 1, 1), out.data, out.len) : NULL;
    buffer_free(&out);
    iconv_close(converter);
    return copy;
}

char *odbc_text(struct arena *mem, const SQLWCHAR *text)
{
    size_t units = 0;
    while (text[units])
        units++;
    char *utf8 = convert_once(mem, odbc_decoder(), (struct span){ (const char *)text, units * sizeof *text });
    return utf8 ? utf8 : arena_printf(mem, "?");
}

static SQLWCHAR *widen(struct odbc_session *s, struct span text, struct error *err)
{
    SQLWCHAR *wide = convert_once(&s->mem, open_converter(DRIVER_ENCODING, "UTF-8"), text);
    if (!wide)
        error_usage(err, s->at, "give the query, the connection and its password in UTF-8", "text is not UTF-8");
    return wide;
}

/* Drivers spell it PWD, Password, KeystoreSecret, AccessToken and so on, some within another setting's braces. */
static bool holds_password(const char *connection)
{
    static const char *const endings[] = { "pwd", "password", "passwd", "passphrase", "secret", "token", "apikey" };
    for (const char *equals = connection; (equals = strchr(equals, '=')); equals++) {
        size_t end = (size_t)(equals - connection);
        while (end && isspace((unsigned char)connection[end - 1]))
            end--;
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            size_t len = strlen(endings[i]);
            if (end >= len && strncasecmp(connection + end - len, endings[i], len) == 0)
                return true;
        }
    }
    const char *url = strstr(connection, "://");
    return url && strchr(url, '@') && strcspn(url + 1, ":") < strcspn(url + 1, "@");
}

bool odbc_session_check(const struct node *spec, struct error *err)
{
    const struct node *odbc = node_get(spec, "odbc");
    const char *connection = "", *variable = NULL;
    if (!node_text(odbc, &connection, err) || !node_text(node_get(spec, "password_env"), &variable, err))
        return false;
    if (!span_trim(span_of(connection)).len)
        return error_usage(err, odbc->at, "give a data source's name or a connection string", "`odbc` is empty");
    if (holds_password(connection))
        return error_usage(err, odbc->at,
                           "keep it in the data source (odbc.ini), or in an environment variable that `password_env` "
                           "names",
                           "a job may not hold a password, since jobs are shared and kept");
    return true;
}

/* Who is at fault, by how an SQLSTATE starts. The first match counts. */
static const struct verdict {
    const char *state;
    enum blame blame;
    const char *remedy;
} verdicts[] = {
    { "IM", BLAME_USAGE, "check the name against odbc.ini and odbcinst.ini, and that the driver is installed" },
    { "01000", BLAME_USAGE, "check the driver's name against odbcinst.ini, and that it is installed" },
    { "28", BLAME_USAGE, "check the user, and the password in the data source or in `password_env`" },
    { "07006", BLAME_USAGE, "use the Unicode form of the driver, or cast the column to text in the query" },
    { "07", BLAME_USAGE, "a query takes no ? parameters: write ${NAME} and give --set NAME=VALUE" },
    { "42", BLAME_USAGE, "try the query in the database's own client, as the same user" },
    { "37", BLAME_USAGE, "try the query in the database's own client, as the same user" },
    { "0A", BLAME_USAGE, "write the query as one SELECT" },
    { "25", BLAME_USAGE, "write the query as one SELECT that changes nothing" },
    { "21", BLAME_DATA, "mend the data, or allow for it in the query" },
    { "22", BLAME_DATA, "mend the data, or allow for it in the query" },
    { "", BLAME_SYSTEM, "check that the database is up and lets this user in, then run again" },
};

/* How much of the text's start is the password, as it was given or as add_password wrote it. */
static size_t password_at(const char *text, const char *password)
{
    size_t len = 0;
    for (; password && *password; password++) {
        if (text[len++] != *password)
            return 0;
        while (*password == '}' && password[1] != '}' && text[len] == '}')
            len++;
    }
    return len;
}

/* Adds the driver's words on one line, without the password. */
static void add_diagnostic(const struct odbc_session *s, const char *text, struct buffer *out)
{
    while (*text) {
        size_t secret = password_at(text, s->password);
        if (secret)
            buffer_add_text(out, "***");
        else
            buffer_add_byte(out, (char)(isspace((unsigned char)*text) ? ' ' : *text));
        text += MAX(secret, 1);
    }
}

static bool fail(struct odbc_session *s, SQLSMALLINT kind, const char *action, struct error *err)
{
    SQLHANDLE handle = kind == SQL_HANDLE_STMT ? s->statement : s->connection;
    const char *worst = "";
    struct buffer words = { 0 };
    for (int record = 1; record <= MOST_DIAGNOSTICS; record++) {
        SQLWCHAR state[SQL_SQLSTATE_SIZE + 1] = { 0 }, message[DIAGNOSTIC_ROOM + 1] = { 0 };
        SQLINTEGER native;
        SQLSMALLINT len;
        if (!SQL_SUCCEEDED(
                SQLGetDiagRecW(kind, handle, (SQLSMALLINT)record, state, &native, message, DIAGNOSTIC_ROOM, &len)))
            break;
        if (record == 1)
            worst = odbc_text(&s->mem, state);
        add_diagnostic(s, odbc_text(&s->mem, message), &words);
        buffer_add_byte(&words, ' ');
    }
    const struct verdict *verdict = verdicts;
    while (strncmp(worst, verdict->state, strlen(verdict->state)) != 0)
        verdict++;
    error_set(err, verdict->blame, s->at, verdict->remedy, "cannot %s: %s(SQLSTATE %s)", action, buffer_text(&words),
              *worst ? worst : "not given");
    buffer_free(&words);
    return false;
}

bool odbc_session_did(struct odbc_session *s, SQLRETURN result, const char *action, struct error *err)
{
    return SQL_SUCCEEDED(result) || fail(s, SQL_HANDLE_STMT, action, err);
}

static void add_password(struct buffer *out, const char *password)
{
    buffer_add_text(out, "PWD={");
    for (; *password; password++) {
        if (*password == '}')
            buffer_add_byte(out, '}');
        buffer_add_byte(out, *password);
    }
    buffer_add_text(out, "};");
}

static bool connect_to(struct odbc_session *s, const char *connection, const char *settings, struct error *err)
{
    struct buffer text = { 0 };
    buffer_printf(&text, "%s%s", strchr(connection, '=') ? "" : "DSN=", connection);
    while (text.len && (text.data[text.len - 1] == ';' || isspace((unsigned char)text.data[text.len - 1])))
        text.len--;
    buffer_printf(&text, ";%s", settings);
    if (s->password)
        add_password(&text, s->password);
    SQLWCHAR *wide = widen(s, buffer_span(&text), err);
    buffer_free(&text);
    if (!wide)
        return false;
    s->connected =
        SQL_SUCCEEDED(SQLDriverConnectW(s->connection, NULL, wide, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
    return s->connected || fail(s, SQL_HANDLE_DBC, "connect to the database", err);
}

static const char *driver_name(struct odbc_session *s)
{
    SQLWCHAR name[128] = { 0 };
    SQLGetInfoW(s->connection, SQL_DRIVER_NAME, name, sizeof name - sizeof *name, NULL);
    return odbc_text(&s->mem, name);
}

bool odbc_session_open(struct odbc_session *s, const struct node *spec, struct error *err)
{
    const struct node *odbc = node_get(spec, "odbc"), *variable = node_get(spec, "password_env");
    s->at = odbc->at;
    s->password = variable ? getenv(variable->text) : NULL;
    if (variable && !s->password) /* the name is not shown, in case it is the password itself */
        return error_usage(err, variable->at, "export that variable, with the password as its value",
                           "the environment lacks the variable that `password_env` names");

    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &s->environment)) ||
        !SQL_SUCCEEDED(SQLSetEnvAttr(s->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0)) ||
        !SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, s->environment, &s->connection)))
        return error_system(err, s->at, "check that unixODBC is installed whole", "cannot start unixODBC");
    SQLSetConnectAttrW(s->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)60, 0); /* a driver may ignore it */
    if (!connect_to(s, odbc->text, "", err))
        return false;

    /* Only a connection tells which driver a data source has. */
    const char *driver = driver_name(s);
    if (strcasestr(driver, "psqlodbca"))
        return error_usage(err, s->at, "use the driver \"PostgreSQL Unicode\"",
                           "PostgreSQL's ANSI driver garbles letters outside ASCII");
    s->postgres = strcasestr(driver, "psqlodbc") != NULL;
    if (s->postgres) {
        SQLDisconnect(s->connection);
        s->connected = false;
        if (!connect_to(s, odbc->text, postgres_settings, err))
            return false;
    }
    return SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, s->connection, &s->statement)) ||
           fail(s, SQL_HANDLE_DBC, "start a statement", err);
}

bool odbc_session_prepare(struct odbc_session *s, const char *query, struct error *err)
{
    SQLWCHAR *wide = widen(s, span_of(query), err);
    return wide && odbc_session_did(s, SQLPrepareW(s->statement, wide, SQL_NTS), "prepare the query", err);
}

bool odbc_session_execute(struct odbc_session *s, struct error *err)
{
    /* A driver without transactions refuses this, and can still be read. */
    SQLSetConnectAttrW(s->connection, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0);
    SQLRETURN result = SQLExecute(s->statement);
    return result == SQL_NO_DATA || odbc_session_did(s, result, "run the query", err);
}

void odbc_session_close(struct odbc_session *s)
{
    if (s->statement)
        SQLFreeHandle(SQL_HANDLE_STMT, s->statement);
    if (s->connected) {
        SQLEndTran(SQL_HANDLE_DBC, s->connection, SQL_ROLLBACK);
        SQLDisconnect(s->connection);
    }
    if (s->connection)
        SQLFreeHandle(SQL_HANDLE_DBC, s->connection);
    if (s->environment)
        SQLFreeHandle(SQL_HANDLE_ENV, s->environment);
    arena_free(&s->mem);
}
