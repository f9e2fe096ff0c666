#include "gen/state/catalog.h"

#include "base/files.h"
#include "base/memory.h"
#include "keyconv/stored.h"

#include <sqlite3.h>
#include <xxhash.h>

enum { APPLICATION_ID = 0x4c536d74, BUSY_MILLISECONDS = 30000 };

static const char tables[] =
    "CREATE TABLE meta(identity TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;"
    /* keys/ID.keys, of which the first `length` bytes count. */
    "CREATE TABLE key_tables(id INTEGER PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, above TEXT NOT NULL,"
    " parts INTEGER NOT NULL, length INTEGER NOT NULL, checksum INTEGER NOT NULL, keys INTEGER NOT NULL) STRICT;"
    /* How each entity numbers a level of its key (`target` is '') or one of its columns. */
    "CREATE TABLE key_uses(entity TEXT NOT NULL COLLATE NOCASE, target TEXT NOT NULL COLLATE NOCASE,"
    " level INTEGER NOT NULL, key_table TEXT NOT NULL, unnamed INTEGER NOT NULL, is_integer INTEGER NOT NULL,"
    " sources TEXT NOT NULL, rules TEXT NOT NULL, PRIMARY KEY(entity, target, level)) STRICT, WITHOUT ROWID;"
    /* What an entity's rows point to: its parent (`name` is '') or a `refers` column's row. */
    "CREATE TABLE links(id INTEGER PRIMARY KEY, entity TEXT NOT NULL COLLATE NOCASE, name TEXT NOT NULL COLLATE NOCASE,"
    " target TEXT NOT NULL COLLATE NOCASE, level INTEGER NOT NULL) STRICT;"
    /* Times are seconds since 1970, or 0 for "not yet". */
    "CREATE TABLE generations(number INTEGER PRIMARY KEY, run TEXT NOT NULL, output TEXT NOT NULL, date TEXT NOT NULL,"
    " incremental INTEGER NOT NULL, written INTEGER NOT NULL, sent INTEGER NOT NULL DEFAULT 0,"
    " load_begun INTEGER NOT NULL DEFAULT 0, loaded INTEGER NOT NULL DEFAULT 0, acknowledged INTEGER NOT NULL DEFAULT "
    "0,"
    " discarded INTEGER NOT NULL DEFAULT 0, forgotten INTEGER NOT NULL DEFAULT 0, removed INTEGER NOT NULL DEFAULT 0) "
    "STRICT;"
    /* baselines/FILE.rows, unless `length` is 0. A snapshot stands alone; any other builds on the layers before it.
     * `replaces` tells a full run's snapshot from one that only compacts. */
    "CREATE TABLE layers(id INTEGER PRIMARY KEY, file INTEGER NOT NULL,"
    " entity TEXT NOT NULL COLLATE NOCASE, generation INTEGER NOT NULL,"
    " snapshot INTEGER NOT NULL, replaces INTEGER NOT NULL, length INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    " rows INTEGER NOT NULL) STRICT;"
    /* Only for speed with thousands of entities: a state without them has the same format. */
    "CREATE INDEX tables_by_name ON key_tables(name); CREATE INDEX tables_by_keys ON key_tables(keys);"
    "CREATE INDEX layers_by_entity ON layers(entity); CREATE INDEX layers_by_file ON layers(file);"
    /* Small facts that must change together with a generation. */
    "CREATE TABLE notes(topic TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY(topic, name))"
    " STRICT, WITHOUT ROWID;"
    /* The tables below are outside meta's checksum, so that a commit need not read them. */
    "CREATE TABLE manifests(generation INTEGER PRIMARY KEY, text TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;"
    "CREATE TABLE journal(generation INTEGER NOT NULL, path TEXT NOT NULL, status TEXT NOT NULL, seconds REAL NOT NULL,"
    " PRIMARY KEY(generation, path)) STRICT, WITHOUT ROWID;"
    "CREATE TABLE timings(measured INTEGER NOT NULL, generation INTEGER NOT NULL, entity TEXT NOT NULL COLLATE NOCASE,"
    " kind TEXT NOT NULL, records INTEGER NOT NULL, seconds REAL NOT NULL, parallel REAL NOT NULL) STRICT;";

static const char *const checked_content[] = {
    "SELECT identity FROM meta", "SELECT * FROM key_tables", "SELECT * FROM key_uses", "SELECT * FROM links",
    "SELECT * FROM generations", "SELECT * FROM layers",     "SELECT * FROM notes",
};

struct catalog {
    sqlite3 *db;
    char *path;
    bool failed;
    struct error failure;
    LIST(sqlite3_stmt *) idle; /* compiling a statement takes far longer than running it */
};

struct query {
    struct catalog *catalog;
    sqlite3_stmt *statement;
};

static void damaged(struct catalog *c, const char *cause)
{
    c->failed = true;
    stored_damaged(c->path, cause, &c->failure);
}

static bool check(struct catalog *c, int code)
{
    if (c->failed || code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return !c->failed;
    if (code == SQLITE_NOMEM)
        memory_exhausted();
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
        damaged(c, sqlite3_errmsg(c->db));
        return false;
    }
    c->failed = true;
    return error_system(&c->failure, ((struct place){ c->path, 0 }),
                        "check the disk, its free space and the folder's permissions, then run the command again",
                        "cannot use the catalog: %s", sqlite3_errmsg(c->db));
}

static void execute(struct catalog *c, const char *sql)
{
    if (!c->failed)
        check(c, sqlite3_exec(c->db, sql, NULL, NULL, NULL));
}

static bool take_statement(struct catalog *c, const char *sql, sqlite3_stmt **statement)
{
    for (size_t i = c->idle.count; i-- > 0;) {
        if (strcmp(sqlite3_sql(c->idle.items[i]), sql) == 0) {
            *statement = c->idle.items[i];
            c->idle.items[i] = c->idle.items[--c->idle.count];
            return true;
        }
    }
    return check(c, sqlite3_prepare_v2(c->db, sql, -1, statement, NULL));
}

static void return_statement(struct catalog *c, sqlite3_stmt *statement)
{
    if (!statement)
        return;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    LIST_ADD(c->idle, statement);
}

static struct query *start_query(struct catalog *c, const char *sql, const char *types, va_list args)
{
    struct query *q = memory_zeroed(1, sizeof *q);
    q->catalog = c;
    if (c->failed || !take_statement(c, sql, &q->statement))
        return q;
    for (int i = 0; types[i]; i++) {
        if (types[i] == 't')
            check(c, sqlite3_bind_text(q->statement, i + 1, va_arg(args, const char *), -1, SQLITE_TRANSIENT));
        else if (types[i] == 'd')
            check(c, sqlite3_bind_double(q->statement, i + 1, va_arg(args, double)));
        else
            check(c, sqlite3_bind_int64(q->statement, i + 1, (sqlite3_int64)va_arg(args, uint64_t)));
    }
    return q;
}

struct query *catalog_query(struct catalog *c, const char *sql, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    struct query *q = start_query(c, sql, types, args);
    va_end(args);
    return q;
}

bool query_next(struct query *q)
{
    int code = q->catalog->failed ? SQLITE_DONE : sqlite3_step(q->statement);
    if (check(q->catalog, code) && code == SQLITE_ROW)
        return true;
    return_statement(q->catalog, q->statement);
    free(q);
    return false;
}

uint64_t query_number(struct query *q, int column)
{
    return (uint64_t)sqlite3_column_int64(q->statement, column);
}

double query_real(struct query *q, int column)
{
    return sqlite3_column_double(q->statement, column);
}

static struct span column_text(struct query *q, int column)
{
    const char *text = (const char *)sqlite3_column_text(q->statement, column);
    return (struct span){ text, (size_t)sqlite3_column_bytes(q->statement, column) };
}

const char *query_text(struct query *q, int column, struct arena *mem)
{
    return arena_text(mem, column_text(q, column));
}

static uint64_t first_number(struct query *q)
{
    uint64_t number = 0;
    for (bool first = true; query_next(q); first = false)
        number = first ? query_number(q, 0) : number;
    return number;
}

void catalog_run(struct catalog *c, const char *sql, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    first_number(start_query(c, sql, types, args));
    va_end(args);
}

uint64_t catalog_number(struct catalog *c, const char *sql, const char *types, ...)
{
    va_list args;
    va_start(args, types);
    uint64_t number = first_number(start_query(c, sql, types, args));
    va_end(args);
    return number;
}

/* SQLite notices broken structure but not a changed value, and a lost row here would read as "no keys". */
static uint64_t content_checksum(struct catalog *c)
{
    uint64_t checksum = 0;
    for (size_t i = 0; i < COUNT_OF(checked_content); i++) {
        checksum = XXH3_64bits_withSeed(NULL, 0, checksum);
        for (struct query *q = catalog_query(c, checked_content[i], ""); query_next(q);) {
            for (int column = 0; column < sqlite3_column_count(q->statement); column++) {
                struct span text = column_text(q, column);
                checksum = XXH3_64bits_withSeed(text.data, text.len, checksum);
            }
        }
    }
    return checksum;
}

bool catalog_ok(const struct catalog *c, struct error *err)
{
    if (c->failed)
        *err = c->failure;
    return !c->failed;
}

void catalog_begin(struct catalog *c)
{
    execute(c, "BEGIN IMMEDIATE");
}

void catalog_abandon(struct catalog *c)
{
    if (!sqlite3_get_autocommit(c->db))
        sqlite3_exec(c->db, "ROLLBACK", NULL, NULL, NULL);
}

bool catalog_commit(struct catalog *c, struct error *err)
{
    catalog_run(c, "UPDATE meta SET checksum = ?", "n", content_checksum(c));
    execute(c, "COMMIT");
    catalog_abandon(c);
    return catalog_ok(c, err);
}

static struct catalog *connect_to(const char *path)
{
    struct catalog *c = memory_zeroed(1, sizeof *c);
    c->path = memory_checked(strdup(path ? path : "the catalog"));
    /* "./" keeps a folder named like "file:..." from being read as a URI. */
    char *name =
        memory_checked(path ? sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path) : sqlite3_mprintf(":memory:"));
    int code = sqlite3_open_v2(name, &c->db, SQLITE_OPEN_READWRITE, NULL);
    sqlite3_free(name);
    if (check(c, code))
        sqlite3_busy_timeout(c->db, BUSY_MILLISECONDS);
    /* Only EXTRA flushes the folder after the journal is removed, and that removal is the commit. */
    execute(c, "PRAGMA synchronous = EXTRA; PRAGMA cache_size = 64");
    return c;
}

static bool fill_new(struct catalog *c, const char *identity, struct error *err)
{
    char *stamp = memory_checked(
        sqlite3_mprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID, STATE_FORMAT));
    catalog_begin(c);
    execute(c, stamp);
    execute(c, tables);
    catalog_run(c, "INSERT INTO meta VALUES(?, 0)", "t", identity);
    sqlite3_free(stamp);
    return catalog_commit(c, err);
}

bool catalog_create(const char *path, const char *identity, struct error *err)
{
    struct catalog *c = connect_to(NULL);
    bool ok = fill_new(c, identity, err);
    if (ok) {
        sqlite3_int64 size = 0;
        char *image = memory_checked(sqlite3_serialize(c->db, "main", &size, 0));
        ok = file_replace(path, FILE_PRIVATE, (struct span){ image, (size_t)size }, err);
        sqlite3_free(image);
    }
    catalog_close(c);
    return ok;
}

static bool check_stored(struct catalog *c, struct error *err)
{
    execute(c, "BEGIN");
    uint64_t format = catalog_number(c, "PRAGMA user_version", "");
    bool ours = catalog_number(c, "PRAGMA application_id", "") == APPLICATION_ID && format > 0;
    if (!c->failed && !ours)
        damaged(c, "this is not a loadsmith catalog");
    if (!c->failed && format > STATE_FORMAT)
        return error_system(err, ((struct place){ c->path, 0 }), "use a newer loadsmith",
                            "the state has format %llu, but this version reads up to format %d",
                            (unsigned long long)format, STATE_FORMAT);
    if (content_checksum(c) != catalog_number(c, "SELECT checksum FROM meta", "") && !c->failed)
        damaged(c, "its checksum does not match");
    catalog_abandon(c);
    return catalog_ok(c, err);
}

struct catalog *catalog_open(const char *path, struct error *err)
{
    struct catalog *c = connect_to(path);
    if (path ? check_stored(c, err) : fill_new(c, NO_IDENTITY, err))
        return c;
    catalog_close(c);
    return NULL;
}

void catalog_close(struct catalog *c)
{
    if (!c)
        return;
    for (size_t i = 0; i < c->idle.count; i++)
        sqlite3_finalize(c->idle.items[i]);
    free(c->idle.items);
    sqlite3_close_v2(c->db);
    free(c->path);
    free(c);
}
