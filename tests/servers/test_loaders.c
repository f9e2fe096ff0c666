/* A parent and a child go into real PostgreSQL and MariaDB through the built-in layouts' companions: in full, and then
 * as three sets of changes. After each, what the server holds is what the source says. */
#include "tests/support/project.h"

#include <unistd.h>

#define BIG "123456789012345678901234567890123456.78"

static const char job[] = "layout: %s\n"
                          "compression: %s\n"
                          "partitions: 2\n"
                          "max_deletes: 100%%\n"
                          "entities:\n"
                          "  - name: POLICY\n"
                          "    source: policies.csv\n"
                          "    key: [{from: no, key_table: policy}]\n"
                          "    columns:\n"
                          "      - {name: ID, key_level: 1}\n"
                          "      - {name: NOTE}\n"
                          "      - {name: \"we\\\"ird`); -- 'x\", from: no}\n"
                          "  - name: TERM\n"
                          "    source: terms.csv\n"
                          "    parent: POLICY\n"
                          "    key: [{from: no, key_table: policy}, {from: term}]\n"
                          "    columns:\n"
                          "      - {name: POLICY_ID, key_level: 1}\n"
                          "      - {name: NUMBER, key_level: 2}\n"
                          "      - {name: PREMIUM, type: decimal, scale: 2}\n"
                          "      - {name: STARTS, type: date}\n"
                          "      - {name: SIGNED, type: timestamp}\n";

/* The sources, and the server's rows as `fetch` below prints them: notes in hexadecimal, and NULL as a dash. */
static const struct {
    const char *policies, *terms, *held;
} generations[] = {
    { "A,C:\\new\\table\\\nB,\"tab\there\r\nnext\"\nC,\\N\nD,\"\"\nE,\nF,\"😀 \"\nG,\\.\nH,\"\x1a\"\"'\"\n",
      "A,1," BIG ",2024-02-29,2024-02-29 23:59:59.000001\nA,2,-0.01,,\nB,1,,9999-12-31,\nC,1,0,1000-01-01,\n",
      "1 433a5c6e65775c7461626c655c\n2 74616209686572650d0a6e657874\n3 5c4e\n4 \n5 -\n6 f09f988020\n7 5c2e\n8 1a2227\n"
      "1 1 " BIG " 2024-02-29 2024-02-29 23:59:59.000001\n1 2 -0.01 - -\n2 1 - 9999-12-31 -\n3 1 0.00 1000-01-01 -\n" },
    /* NULL and empty text change places, and a new parent brings a child. */
    { "A,\nB,\"tab\there\r\nnext\"\nC,\\N\nD,\nE,\"\"\nF,\"😀 \"\nG,\\.\nI,NULL\n",
      "A,1,,,\nA,2,-" BIG ",,\nB,1,,9999-12-31,\nC,1,0,1000-01-01,\nI,1,5,,\n",
      "1 -\n2 74616209686572650d0a6e657874\n3 5c4e\n4 -\n5 \n6 f09f988020\n7 5c2e\n9 4e554c4c\n"
      "1 1 - - -\n1 2 -" BIG " - -\n2 1 - 9999-12-31 -\n3 1 0.00 1000-01-01 -\n9 1 5.00 - -\n" },
    /* Parents go with their children. */
    { "A,a\nI,NULL\n", "A,2,1,,\nI,1,5,,\n", "1 61\n9 4e554c4c\n1 2 1.00 - -\n9 1 5.00 - -\n" },
    /* One returns, under its old key, and another changes only its case. */
    { "B,back\nA,A\nI,NULL\n", "B,1,2,,\nA,2,1,,\nI,1,5,,\n",
      "1 41\n2 6261636b\n9 4e554c4c\n1 2 1.00 - -\n2 1 2.00 - -\n9 1 5.00 - -\n" },
};

static const struct server {
    const char *layout;
    const char *admin;  /* runs the SQL on its standard input */
    const char *client; /* the same, in the database $DB */
    const char *foreign_key, *fetch;
    const char *export_policies, *export_terms; /* as CSV */
    const char *load_file;                      /* the command for `loadsmith load` */
    const char *load_entity;                    /* loads all of $ENTITY, within its generation's folder */
} servers[] = {
    { "postgres", "psql -X -q -v ON_ERROR_STOP=1", "psql -X -q -A -t -v ON_ERROR_STOP=1 -d $DB",
      "ALTER TABLE \"TERM\" ADD FOREIGN KEY (\"POLICY_ID\") REFERENCES \"POLICY\" (\"ID\");",
      "SELECT \"ID\" || ' ' || coalesce(encode(convert_to(\"NOTE\", 'UTF8'), 'hex'), '-') FROM \"POLICY\" ORDER BY "
      "\"ID\";"
      "SELECT concat_ws(' ', \"POLICY_ID\", \"NUMBER\", coalesce(\"PREMIUM\"::text, '-'), coalesce(\"STARTS\"::text, "
      "'-'),"
      " coalesce(\"SIGNED\"::text, '-')) FROM \"TERM\" ORDER BY \"POLICY_ID\", \"NUMBER\";",
      "COPY \"POLICY\" TO STDOUT (FORMAT csv, HEADER, FORCE_QUOTE *);", "COPY \"TERM\" TO STDOUT (FORMAT csv, HEADER);",
      "psql -X -q -d $DB -f '{folder}/{entity}.{kind}.sql'", "psql -X -q -d $DB -f $ENTITY.sql" },
    { "mysql", "mariadb", "mariadb --default-character-set=utf8mb4 --batch --raw --skip-column-names $DB",
      "ALTER TABLE TERM ADD FOREIGN KEY (POLICY_ID) REFERENCES POLICY (ID);",
      "SELECT concat(ID, ' ', coalesce(lower(hex(NOTE)), '-')) FROM POLICY ORDER BY ID;"
      "SELECT concat_ws(' ', POLICY_ID, NUMBER, coalesce(PREMIUM, '-'), coalesce(STARTS, '-'), coalesce(`SIGNED`, '-'))"
      " FROM TERM ORDER BY POLICY_ID, NUMBER;",
      "SELECT 'ID,NOTE,\"we\"\"ird`); -- ''x\"';"
      "SELECT concat(ID, ',', coalesce(concat('\"', replace(NOTE, '\"', '\"\"'), '\"'), ''), ',', `we\"ird``); -- 'x`)"
      " FROM POLICY;",
      "SELECT 'POLICY_ID,NUMBER,PREMIUM,STARTS,SIGNED';"
      "SELECT concat_ws(',', POLICY_ID, NUMBER, coalesce(PREMIUM, ''), coalesce(STARTS, ''), coalesce(`SIGNED`, ''))"
      " FROM TERM;",
      "sh '{folder}/{entity}.{kind}.sh' $DB", "sh $ENTITY.sh $DB" },
};

static const char *sql(const char *client, const char *statements)
{
    write_text("statements.sql", statements);
    return shell_expect(0, "%s < statements.sql", client).out;
}

static void start(const struct server *s, const char *compression)
{
    ck_assert_msg(getenv("LOADSMITH_TEST_SERVERS"), "run this suite by scripts/test --servers");
    const char *database = arena_printf(test_arena(), "loaders_%d", (int)getpid());
    setenv("DB", database, 1);
    sql(s->admin, arena_printf(test_arena(), "CREATE DATABASE %s;", database));
    write_text("job.yaml", arena_printf(test_arena(), job, s->layout, compression));
}

static void write_generation(size_t n)
{
    write_text("policies.csv", arena_printf(test_arena(), "no,note\n%s", generations[n].policies));
    write_text("terms.csv", arena_printf(test_arena(), "no,term,premium,starts,signed\n%s", generations[n].terms));
    run_job(n ? "--incremental" : "");
}

static void create_tables(const struct server *s)
{
    shell_expect(0, "cat out/G000001/POLICY.create.sql out/G000001/TERM.create.sql | %s", s->client);
    sql(s->client, s->foreign_key);
}

static void assert_held(const struct server *s, size_t n)
{
    const char *held = sql(s->client, s->fetch);
    ck_assert_str_eq(held, generations[n].held);
}

static void reconcile(const struct server *s, int status)
{
    write_text("policies-held.csv", sql(s->client, s->export_policies));
    write_text("terms-held.csv", sql(s->client, s->export_terms));
    shell_expect(status, "loadsmith reconcile job.yaml --entity POLICY policies-held.csv");
    shell_expect(0, "loadsmith reconcile job.yaml --entity TERM terms-held.csv");
}

START_TEST(load_applies_each_file_under_foreign_keys)
{
    const struct server *s = &servers[_i];
    start(s, "zstd");
    for (size_t n = 0; n < COUNT_OF(generations); n++) {
        write_generation(n);
        if (!n)
            create_tables(s);
        shell_expect(0, "loadsmith load job.yaml --slots 2 --ack -- %s", s->load_file);
        assert_held(s, n);
        reconcile(s, 0);
    }
    sql(s->client,
        _i ? "UPDATE POLICY SET NOTE = NULL WHERE ID = 9;" : "UPDATE \"POLICY\" SET \"NOTE\" = NULL WHERE \"ID\" = 9;");
    reconcile(s, 1);
}
END_TEST

START_TEST(one_script_creates_expands_and_loads_an_entity)
{
    const struct server *s = &servers[_i % 2];
    start(s, NAMES("zstd", "gzip", "zip", "none")[_i / 2]);
    for (size_t n = 0; n < COUNT_OF(generations); n++) {
        write_generation(n);
        shell_expect(0, "cd out/G00000%zu && for ENTITY in POLICY TERM; do %s || exit; done", n + 1, s->load_entity);
        assert_held(s, n);
    }
}
END_TEST

/* The third generation updates a policy, and deletes others whose terms are still there. */
START_TEST(changes_that_the_server_refuses_leave_nothing_behind)
{
    const struct server *s = &servers[_i];
    start(s, "zstd");
    for (size_t n = 0; n < 2; n++) {
        write_generation(n);
        if (!n)
            create_tables(s);
        shell_expect(0, "loadsmith load job.yaml -- %s", s->load_file);
    }
    write_generation(2);
    struct outcome refused = shell("cd out/G000003 && ENTITY=POLICY && %s", s->load_entity);
    ck_assert_int_ne(refused.status, 0);
    assert_contains(refused.err, "foreign key");
    assert_held(s, 1);
}
END_TEST

/* Left to itself, MariaDB would cut the value and only warn. */
START_TEST(a_value_that_the_table_cannot_hold_fails_the_load)
{
    const struct server *s = &servers[_i];
    start(s, "zstd");
    write_generation(0);
    create_tables(s);
    sql(s->client,
        _i ? "ALTER TABLE POLICY MODIFY NOTE varchar(3);" : "ALTER TABLE \"POLICY\" ALTER \"NOTE\" TYPE varchar(3);");
    struct outcome refused = shell("cd out/G000001 && ENTITY=POLICY && %s", s->load_entity);
    ck_assert_int_ne(refused.status, 0);
    assert_contains(refused.err, "too long");
    ck_assert(!*sql(s->client, s->fetch));
}
END_TEST

START_TEST(postgres_takes_a_schema_and_another_encoding)
{
    const struct server *s = &servers[0];
    start(s, "zstd");
    write_text("job.yaml", "layout: postgres\nencoding: ISO-8859-15\nnewline: crlf\nconstants: {schema: \"it's\"}\n"
                           "entities: [{name: NOTE, source: notes.csv, constants: {table: é}}]");
    write_text("notes.csv", "text\n5 €\n");
    sql(s->client, "CREATE SCHEMA \"it's\";");
    run_job("");
    shell_expect(0, "cd out/G000001 && ENTITY=NOTE && %s", s->load_entity);
    const char *held = sql(s->client, "SELECT text FROM \"it's\".é;");
    ck_assert_str_eq(held, "5 €\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, load_applies_each_file_under_foreign_keys, 0, COUNT_OF(servers));
    tcase_add_loop_test(tests, one_script_creates_expands_and_loads_an_entity, 0, 4 * COUNT_OF(servers));
    tcase_add_test(tests, postgres_takes_a_schema_and_another_encoding);
    tcase_add_loop_test(tests, changes_that_the_server_refuses_leave_nothing_behind, 0, COUNT_OF(servers));
    tcase_add_loop_test(tests, a_value_that_the_table_cannot_hold_fails_the_load, 0, COUNT_OF(servers));
}
