/* Database sources, against real PostgreSQL and MariaDB. */
#include "tests/support/queries.h"

#define POSTGRES "odbc: pg, password_env: PGPASSWORD"
#define MARIADB "odbc: maria, password_env: MYSQL_PWD"

static void describe_servers(void)
{
    ck_assert_msg(getenv("LOADSMITH_TEST_SERVERS"), "run this suite with scripts/test --servers");
    write_text("odbc.ini", arena_printf(test_arena(),
                                        "[pg]\nDriver=PostgreSQL Unicode\nServername=127.0.0.1\nPort=%s\n"
                                        "Database=loadsmith\nUsername=loadsmith\n"
                                        "[maria]\nDriver=MariaDB Unicode\nServer=127.0.0.1\nPort=%s\n"
                                        "Database=loadsmith\nUser=loadsmith\n",
                                        getenv("PGPORT"), getenv("MYSQL_TCP_PORT")));
    write_text("odbcinst.ini", "[PostgreSQL Unicode]\nDriver=psqlodbcw.so\n[PostgreSQL ANSI]\nDriver=psqlodbca.so\n"
                               "[MariaDB Unicode]\nDriver=libmaodbc.so\n");
    setenv("ODBCSYSINI", ".", 1);
    setenv("ODBCINI", "./odbc.ini", 1);
}

static const char *sql(const char *statements)
{
    write_text("statements.sql", statements);
    return shell_expect(0, "psql -Atq -v ON_ERROR_STOP=1 -f statements.sql").out;
}

static const struct {
    const char *settings, *value, *expected;
    enum type type;
} values[] = {
    { POSTGRES, "(-32768)::int2", "-32768", TYPE_INTEGER },
    { POSTGRES, "9223372036854775807", "9223372036854775807", TYPE_INTEGER },
    { POSTGRES, "true", "1", TYPE_INTEGER },
    { POSTGRES, "(-0.5)::numeric(9,2)", "-0.50", TYPE_DECIMAL },
    { POSTGRES, "(-1234567890123456789012345678.0123456789)::numeric(38,10)",
      "-1234567890123456789012345678.0123456789", TYPE_DECIMAL },
    { POSTGRES, "1e44::numeric(45)", "100000000000000000000000000000000000000000000", TYPE_TEXT },
    { POSTGRES, "0.1234567890123::numeric", "0.1234567890123", TYPE_TEXT },
    { POSTGRES, "92233720368547758.07::money", "92233720368547758.07", TYPE_TEXT },
    { POSTGRES, "0.1::float8", "0.1", TYPE_TEXT },
    { POSTGRES, "0.1::float8 + 0.2::float8", "0.30000000000000004", TYPE_TEXT },
    { POSTGRES, "1234.56::real", "1234.56", TYPE_TEXT },
    { POSTGRES, "'-infinity'::float8", "-inf", TYPE_TEXT },
    { POSTGRES, "'0001-01-01'::date", "0001-01-01", TYPE_DATE },
    { POSTGRES, "'2024-02-29 23:05:09.00012'::timestamp", "2024-02-29 23:05:09.000120", TYPE_TIMESTAMP },
    { POSTGRES, "'2024-02-29'::timestamp", "2024-02-29 00:00:00.000000", TYPE_TIMESTAMP },
    { POSTGRES, "'23:05:09.5+02'::timetz", "23:05:09.5+02", TYPE_TEXT },
    { POSTGRES, "'João 😀'::varchar(6)", "João 😀", TYPE_TEXT },
    { POSTGRES, "'😀😀'::varchar(2)", "😀😀", TYPE_TEXT },
    { POSTGRES, "E' a\\n\\r\\n\\\\ '::text", " a\n\r\n\\ ", TYPE_TEXT },
    { POSTGRES, "''::text", "", TYPE_TEXT },
    { POSTGRES, "''::varchar(3)", "", TYPE_TEXT },
    { POSTGRES, "' a'::char(5)", " a", TYPE_TEXT },
    { POSTGRES ", trim: false", "' a'::char(5)", " a   ", TYPE_TEXT },
    { POSTGRES, "'\\x00ff10'::bytea", "00ff10", TYPE_TEXT },
    { POSTGRES, "'{\"a\": \"{fn x}?\"}'::jsonb", "{\"a\": \"{fn x}?\"}", TYPE_TEXT },
    { POSTGRES, "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", TYPE_TEXT },
    { POSTGRES, "'1 year 2 days 3 hours'::interval", "1 year 2 days 03:00:00", TYPE_TEXT },
    { POSTGRES, "'1 year 2 days'::interval day", "1 year 2 days", TYPE_TEXT },
    { MARIADB, "CAST(18446744073709551615 AS UNSIGNED)", "18446744073709551615", TYPE_INTEGER },
    { MARIADB, "CAST(-0.5 AS DECIMAL(38,30))", "-0.500000000000000000000000000000", TYPE_DECIMAL },
    { MARIADB, "1e-1 + 2e-1", "0.30000000000000004", TYPE_TEXT },
    { MARIADB, "DATE '2024-02-29'", "2024-02-29", TYPE_DATE },
    { MARIADB, "TIMESTAMP '2024-02-29 23:05:09.000120'", "2024-02-29 23:05:09.000120", TYPE_TIMESTAMP },
    { MARIADB, "'João 😀'", "João 😀", TYPE_TEXT },
};

START_TEST(values_and_nulls_arrive_exactly)
{
    const char *query = arena_printf(test_arena(), "SELECT %s AS v", values[_i].value);
    struct error err;
    struct source *s = query_open(values[_i].settings, query, NULL, &err);
    assert_ok(s, &err);
    ck_assert_int_eq(source_facts(s)->schema.columns[0].type, values[_i].type);
    source_close(s);

    query = arena_printf(test_arena(),
                         "SELECT v FROM (SELECT 1 AS n UNION SELECT 2) AS a LEFT JOIN (%s) AS b ON n = 1 ORDER BY n",
                         query);
    ck_assert_str_eq(query_rows(values[_i].settings, query),
                     arena_printf(test_arena(), "%s\n<null>\n", values[_i].expected));
}
END_TEST

static const char *const unfit[] = { "'infinity'::date", "'-infinity'::timestamp", "'0044-03-15 BC'::date",
                                     "'10000-01-01'::date", "'NaN'::numeric(5,2)" };

START_TEST(a_value_with_no_canonical_spelling_is_rejected)
{
    const char *query = arena_printf(test_arena(), "SELECT %s AS v", unfit[_i]);
    const char *shown = sql(query);
    assert_contains(query_rows(POSTGRES, query),
                    arena_printf(test_arena(), "rejected: query:1: v: \"%.*s\"", (int)strlen(shown) - 1, shown));
}
END_TEST

START_TEST(a_time_zone_keeps_its_offset)
{
    setenv("PGTZ", "Asia/Kolkata", 1);
    ck_assert_str_eq(query_rows(POSTGRES, "SELECT '2024-01-01 00:00Z'::timestamptz AS v"),
                     "2024-01-01 05:30:00+05:30\n");
}
END_TEST

/* Blocks, single rows with parts of every length around the parts' size, and a varchar without a limit. */
static const char *const large[] = {
    "SELECT n, nullif(n % 7, 0) AS m, md5(n::text)::varchar(32) AS t FROM generate_series(1, 25000) n ORDER BY 3",
    "SELECT n, repeat('x', n) || '😀é' AS t, nullif(n % 2, 0) AS m FROM generate_series(16378, 16388) n",
    "/* first */ SELECT repeat('é😀', 300000)::varchar AS t, repeat('9', 500)::numeric AS n -- last",
    "WITH a AS (SELECT 1 AS \"Größe\") SELECT * FROM a;\n",
};

START_TEST(nothing_is_cut_or_reordered)
{
    const char *expected = sql(arena_printf(test_arena(), "\\pset null <null>\n%s", large[_i]));
    ck_assert_msg(strcmp(query_rows(POSTGRES, large[_i]), expected) == 0, "%s", large[_i]);
}
END_TEST

START_TEST(long_values_of_another_driver_are_whole)
{
    const char *rows = query_rows(MARIADB, "SELECT 1 AS a, REPEAT('é😀', 70000) AS t, DATE '2024-02-29' AS d");
    ck_assert(strcmp(rows, sql("SELECT 1, repeat('é😀', 70000), '2024-02-29'")) == 0);
}
END_TEST

START_TEST(opening_reads_no_rows_and_only_wanted_columns_are_fetched)
{
    const char *query = "SELECT n AS \"Größe\", 1 / (n - n) AS broken FROM generate_series(1, 2) n";
    struct error err;
    struct source *s = query_open(POSTGRES, query, "broken", &err);
    assert_ok(s, &err);
    ck_assert(!query_read(s, &err));
    ck_assert_int_eq(err.blame, BLAME_DATA);
    assert_contains(err.message, "division by zero");

    s = query_open(POSTGRES, query, "größe", &err);
    assert_ok(s, &err);
    ck_assert_str_eq(query_read(s, &err), "1\n2\n");
}
END_TEST

/* Only a driver that streams the result still needs the connection by then. */
START_TEST(a_connection_lost_midway_fails)
{
    setenv("PGAPPNAME", "lost", 1);
    struct error err;
    struct batch b = { 0 };
    struct source *s = query_open(POSTGRES, "SELECT generate_series(1, 3000000) AS n", NULL, &err);
    assert_ok(s && source_cut(s, 1, &b, &err) == PULL_ROWS, &err);
    batch_free(&b);
    unsetenv("PGAPPNAME");
    ck_assert_str_eq(
        sql("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE application_name = 'lost'"), "t\n");
    ck_assert(!query_read(s, &err));
    ck_assert_int_eq(err.blame, BLAME_SYSTEM);
    assert_contains(err.message, "cannot fetch the query's rows");
}
END_TEST

static const struct {
    const char *settings, *query, *says;
    enum blame blame;
} failures[] = {
    { POSTGRES, "SELECT * FROM missing", "job.yaml:1: cannot prepare the query: ERROR: relation \"missing\"",
      BLAME_USAGE },
    { MARIADB, "SELECT * FROM missing", "doesn't exist", BLAME_USAGE },
    { POSTGRES, "SELECT 1 AS a, 2 AS \"A\"", "columns 1 and 2 of the query are both `A`", BLAME_USAGE },
    { POSTGRES, "SELECT 1 AS a; SELECT 2 AS a", "one SELECT", BLAME_USAGE },
    { POSTGRES, "SELECT 1 AS a WHERE 1 = ?", "no ? parameters", BLAME_USAGE },
    { POSTGRES, "CREATE TABLE made (a int)", "the query has no columns", BLAME_USAGE },
    { POSTGRES, "SELECT 1 AS a WHERE false", "no rows", BLAME_DATA },
    { POSTGRES, "SELECT 1 / (20000 - generate_series(1, 30000)) AS a", "division by zero", BLAME_DATA },
    { POSTGRES, "SELECT repeat('x', 17000000) AS a", "row 1 passes the limit", BLAME_DATA },
    { "odbc: 'Driver=PostgreSQL ANSI;Server=127.0.0.1', password_env: PGPASSWORD", "SELECT 1 AS a", "Unicode",
      BLAME_USAGE },
};

START_TEST(a_failure_says_why)
{
    assert_contains(query_failure(failures[_i].settings, failures[_i].query, failures[_i].blame), failures[_i].says);
}
END_TEST

START_TEST(a_query_changes_nothing)
{
    sql("CREATE TABLE odbc_kept AS SELECT 1 AS a;"
        "CREATE FUNCTION odbc_empty() RETURNS int AS 'DELETE FROM odbc_kept RETURNING a' LANGUAGE sql");
    query_failure(POSTGRES, "DELETE FROM odbc_kept RETURNING a", BLAME_USAGE);
    ck_assert_str_eq(query_rows(POSTGRES, "SELECT odbc_empty() AS a"), "1\n");
    ck_assert_str_eq(sql("SELECT a FROM odbc_kept"), "1\n");
}
END_TEST

START_TEST(passwords_come_from_the_environment_or_the_data_source)
{
    sql("CREATE ROLE odbc_reader LOGIN PASSWORD 'a;b}}c{ %41+=é'; CREATE ROLE odbc_plain LOGIN PASSWORD 'plain'");
    unsetenv("PGPASSWORD");
    const char *settings = "odbc: 'DSN=pg;UID=odbc_reader;', password_env: SECRET";
    setenv("SECRET", "a;b}}c{ %41+=é", 1);
    ck_assert_str_eq(query_rows(settings, "SELECT user"), "odbc_reader\n");

    setenv("SECRET", "mistyped", 1);
    const char *failure = query_failure(settings, "SELECT user", BLAME_SYSTEM);
    assert_contains(failure, "password authentication failed");
    ck_assert(!strstr(failure, "mistyped"));

    shell_expect(0, "printf '[plain]\\nDriver=PostgreSQL Unicode\\nServername=127.0.0.1\\nPort=%%s\\n"
                    "Database=loadsmith\\nUsername=odbc_plain\\nPassword=plain\\n' $PGPORT >plain.ini");
    setenv("ODBCINI", "./plain.ini", 1);
    ck_assert_str_eq(query_rows("odbc: plain", "SELECT user"), "odbc_plain\n");
}
END_TEST

START_TEST(a_job_follows_a_table_and_keeps_no_password)
{
    sql("CREATE TABLE odbc_claims AS SELECT n AS id, (n / 4.0)::numeric(9,2) AS paid, n / 10.0::float8 AS rate,"
        " 'Zoë ' || n AS name, DATE '2024-02-28' + n % 2 AS opened FROM generate_series(1, 30000) n");
    write_text("job.yaml", "layout: csv\ncompression: none\nentities:\n"
                           "  - name: CLAIM\n"
                           "    source: {" POSTGRES ", query: SELECT * FROM odbc_claims ORDER BY id}\n"
                           "    key: [{from: id}]\n"
                           "    columns: [id, paid, {name: rate, type: decimal, scale: 1}, name, opened]\n");
    shell_expect(0, "loadsmith check job.yaml && loadsmith run job.yaml --threads 4");
    shell_expect(0, "psql --csv -c 'SELECT id, paid, rate::numeric(9,1), name, opened FROM odbc_claims ORDER BY id' |"
                    " cmp - out/G000001/CLAIM.001.csv");

    assert_contains(
        shell_expect(2, "sed 's/from: id/from: name/' job.yaml > slip.yaml && loadsmith check slip.yaml").err,
        "numbered by `id`, which the source still has");

    sql("UPDATE odbc_claims SET rate = 0.1::float8 + 0.2::float8 WHERE id = 29000");
    assert_contains(shell_expect(1, "loadsmith run job.yaml --incremental").err,
                    "query:29000: CLAIM.rate: \"0.30000000000000004\"");
    sql("UPDATE odbc_claims SET rate = 1e20, paid = NULL WHERE id = 29000");
    shell_expect(0, "loadsmith run job.yaml --incremental");
    ck_assert_str_eq(shell_expect(0, "tail -n +2 out/G000002/CLAIM.001.csv").out,
                     "U,29000,,100000000000000000000.0,Zoë 29000,2024-02-28\n");
    shell_expect(1, "grep -r $PGPASSWORD .");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, describe_servers, NULL);
    tcase_add_loop_test(tests, values_and_nulls_arrive_exactly, 0, COUNT_OF(values));
    tcase_add_loop_test(tests, a_value_with_no_canonical_spelling_is_rejected, 0, COUNT_OF(unfit));
    tcase_add_test(tests, a_time_zone_keeps_its_offset);
    tcase_add_loop_test(tests, nothing_is_cut_or_reordered, 0, COUNT_OF(large));
    tcase_add_test(tests, long_values_of_another_driver_are_whole);
    tcase_add_test(tests, opening_reads_no_rows_and_only_wanted_columns_are_fetched);
    tcase_add_test(tests, a_connection_lost_midway_fails);
    tcase_add_loop_test(tests, a_failure_says_why, 0, COUNT_OF(failures));
    tcase_add_test(tests, a_job_follows_a_table_and_keeps_no_password);
    tcase_add_test(tests, a_query_changes_nothing);
    tcase_add_test(tests, passwords_come_from_the_environment_or_the_data_source);
}
