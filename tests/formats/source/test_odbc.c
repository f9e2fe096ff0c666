/* Database sources without a server: their options, and the ways of drivers that scripted_driver.c acts out. */
#include "tests/support/queries.h"

#include <sqlext.h>

#define SCRIPTED "odbc: 'Driver=./driver.so'"

enum { SQL_SERVER_TIME_WITH_OFFSET = -155 };

static void hide_real_data_sources(void)
{
    write_text("odbc.ini", "");
    setenv("ODBCSYSINI", ".", 1);
    setenv("ODBCINI", "./odbc.ini", 1);
}

static void build_driver(void)
{
    shell_expect(0, "cc -shared -fPIC -o driver.so '%s/tests/formats/source/scripted_driver.c'", SOURCE_ROOT);
}

static const struct {
    const char *why;
    int type;
    const char *script, *expected;
} values[] = {
    { "SQL Server leaves out the zero", SQL_DECIMAL, "19 4 - -.5000", "-0.5000" },
    { "Db2 follows the territory", SQL_DECIMAL, "9 2 - 12,50", "12.50" },
    { "Db2 ends a whole number with its point", SQL_DECIMAL, "5 0 - 12.", "12" },
    { "Oracle's NUMBER is no double", SQL_DOUBLE, "38 0 - 12345678901234567890.1", "12345678901234567890.1" },
    { "datetime2 has seven digits", SQL_TYPE_TIMESTAMP, "27 7 - 2024-02-29 23:05:09.1234560",
      "2024-02-29 23:05:09.123456" },
    { "the seventh is not dropped", SQL_TYPE_TIMESTAMP, "27 7 - 2024-02-29 23:05:09.1234567",
      "rejected: query:1: v: \"2024-02-29 23:05:09.1234567\"" },
    { "a driver's own type is text", SQL_SERVER_TIME_WITH_OFFSET, "26 0 - 2024-02-29 23:05:09 +02:00",
      "2024-02-29 23:05:09 +02:00" },
    { "nvarchar may hold half a pair", SQL_WVARCHAR, "5 0 - a~b", "rejected: query:1: v: is not valid Unicode" },
    { "a procedure gives row counts", SQL_INTEGER, "10 0 count-first 7", "7" },
};

START_TEST(values_arrive_exactly_or_are_rejected)
{
    build_driver();
    const char *rows = query_rows(SCRIPTED, arena_printf(test_arena(), "%d %s", values[_i].type, values[_i].script));
    size_t len = strlen(values[_i].expected);
    const char *rest = strstr(values[_i].expected, "rejected") ? strchr(rows, '\n') : rows + len;
    ck_assert_msg(strncmp(rows, values[_i].expected, len) == 0 && strcmp(rest, "\n<null>\n") == 0, "%s: %s",
                  values[_i].why, rows);
}
END_TEST

START_TEST(a_long_value_of_untold_length_is_whole)
{
    build_driver();
    struct buffer expected = { 0 };
    for (int i = 0; i < 20000; i++)
        buffer_add_text(&expected, "abcdefg");
    buffer_add_text(&expected, "\n<null>\n");
    const char *rows = query_rows(SCRIPTED, arena_printf(test_arena(), "%d 0 0 - abcdefg", SQL_WVARCHAR));
    ck_assert(strcmp(rows, buffer_text(&expected)) == 0);
    buffer_free(&expected);
}
END_TEST

static const struct {
    const char *script, *says;
    enum blame blame;
} failures[] = {
    { "2 0 - abcde", "in row 1, `v` is longer than the driver said", BLAME_USAGE },
    { "9 0 narrow abc", "libdb2o.so", BLAME_SYSTEM },
    { "0 0 narrow abc", "libdb2o.so", BLAME_SYSTEM },
    { "9 0 row-error abc", "error in row", BLAME_SYSTEM },
    { "9 0 late-error abc", "the link failed", BLAME_SYSTEM },
    { "9 0 two-results abc", "more than one result", BLAME_USAGE },
    { "9 0 unnamed abc", "column 1 of the query has no name", BLAME_USAGE },
};

START_TEST(what_cannot_be_trusted_fails)
{
    build_driver();
    const char *script = arena_printf(test_arena(), "%d %s", SQL_VARCHAR, failures[_i].script);
    assert_contains(query_failure(SCRIPTED, script, failures[_i].blame), failures[_i].says);
}
END_TEST

static const char *const passwords[] = { "hunter2", "hunter}2", "hunter\n2" };

START_TEST(a_driver_cannot_repeat_the_password)
{
    build_driver();
    setenv("SECRET", passwords[_i], 1);
    const char *failure = query_failure(SCRIPTED ", password_env: SECRET", "-", BLAME_SYSTEM);
    assert_contains(failure, "PWD={***}");
    ck_assert(!strstr(failure, "hunter"));
}
END_TEST

static const struct {
    const char *settings, *says;
} refusals[] = {
    { "odbc: 'DSN=absent;PWD=hunter2'", "may not hold a password" },
    { "odbc: 'DSN=absent; password = {hunter2}'", "may not hold a password" },
    { "odbc: 'DSN=absent;pqopt={sslpassword=hunter2}'", "may not hold a password" },
    { "odbc: 'DSN=absent;KeystoreSecret=hunter2'", "may not hold a password" },
    { "odbc: 'postgres://me:hunter2@absent/db'", "may not hold a password" },
    { "odbc: absent, password: hunter2", "password_env" },
    { "odbc: absent, password_env: hunter2", "the environment lacks the variable" },
    { "odbc: absent", "odbc.ini" },
    { "odbc: 'Driver=Absent'", "odbcinst.ini" },
    { "odbc: ''", "`odbc` is empty" },
};

START_TEST(a_bad_connection_is_refused_without_showing_it)
{
    const char *failure = query_failure(refusals[_i].settings, "SELECT 1", BLAME_USAGE);
    assert_contains(failure, refusals[_i].says);
    ck_assert(!strstr(failure, "hunter2"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, hide_real_data_sources, NULL);
    tcase_add_loop_test(tests, values_arrive_exactly_or_are_rejected, 0, COUNT_OF(values));
    tcase_add_test(tests, a_long_value_of_untold_length_is_whole);
    tcase_add_loop_test(tests, what_cannot_be_trusted_fails, 0, COUNT_OF(failures));
    tcase_add_loop_test(tests, a_driver_cannot_repeat_the_password, 0, COUNT_OF(passwords));
    tcase_add_loop_test(tests, a_bad_connection_is_refused_without_showing_it, 0, COUNT_OF(refusals));
}
