/* Code tables, reference sources, and parents' columns. */
#include "tests/support/project.h"

#define CSV_JOB "layout: csv\ncompression: none\n"

static void write_job(const char *lookup, const char *column, const char *table, const char *rows)
{
    write_text("job.yaml", arena_printf(test_arena(),
                                        CSV_JOB "max_rejects: 9\nlookups:\n  t: {%s}\nentities:\n- name: E\n"
                                                "  source: e.csv\n  columns:\n  - {name: D, type: date, write: false}\n"
                                                "  - A\n  - {name: V, %s}\n",
                                        lookup, column));
    write_text("t.csv", table);
    write_text("e.csv", arena_printf(test_arena(), "a,b,d\n%s", rows));
}

#define PLAIN "source: t.csv, key: k"
#define DATED(end) PLAIN ", valid: {from: s, " end "}"
#define LOOK(options) "from: a, clean: {lookup: t.v, " options "}"
#define RATES "k,s,e,v\nA,2021-01-01,,new\nA,,2019-12-31,old\nA,2020-01-01,2020-06-30,mid\n"
#define DAYS "A,,2019-12-31\nA,,2020-01-01\nA,,2020-06-30\nA,,2020-07-01\nA,,2021-01-01\nA,,\n"

static const struct {
    const char *lookup, *column, *table, *rows, *written;
} findings[] = {
    { PLAIN, LOOK(""), "k,v\nA,x\nB,\n", "A,,\nB,,\n,1,\nC,,\n", "A,x\nB,\n,\n" },
    { PLAIN, LOOK("otherwise: null"), "Codes of 2026\n\nV;K\nJoa\u0303o; A\n;\n", "A,,\nC,,\n", "A,João\nC,\n" },
    { "codes: {A: x}", "from: a, clean: [upper, {lookup: T}, upper]", "", "a,,\n", "a,X\n" },
    { "source: t.csv, key: {from: k, clean: {pad: 3}}", LOOK(""), "k,v\n7,x\n", "007,,\n7,,\n", "007,x\n" },
    { "source: t.csv, key: [k, l]", "from: [a, b], clean: {lookup: t.v, otherwise: '?'}", "k,l,v\nAB,C,1\nA,BC,2\n",
      "A,BC,\nAB,C,\nAB,,\n", "A,2\nAB,1\nAB,?\n" },
    { "source: {path: t.csv, decimal: ','}, key: k", "type: decimal, scale: 2, " LOOK("otherwise: 0.1"), "k;v\nA;1,5\n",
      "A,,\nB,,\n", "A,1.50\nB,0.10\n" },
    { DATED("to: e"), LOOK("on: D"), RATES, DAYS, "A,old\nA,mid\nA,mid\nA,new\n" },
    { DATED("until: e"), LOOK("on: D, otherwise: x"), RATES, DAYS, "A,x\nA,mid\nA,x\nA,x\nA,new\nA,x\n" },
    { DATED(""), LOOK("on: D"), RATES, DAYS, "A,old\nA,mid\nA,mid\nA,mid\nA,new\n" },
    { DATED("format: DD/MM/YYYY"), LOOK("on: business_date"), "k,s,v\nA,02/01/2027,x\nA,03/01/2027,y\n", "A,,\n",
      "A,x\n" },
};

START_TEST(lookups_find_these_values)
{
    write_job(findings[_i].lookup, findings[_i].column, findings[_i].table, findings[_i].rows);
    ck_assert_str_eq(entity_text(run_job(""), "E", FILE_UPSERT) + strlen("A,V\n"), findings[_i].written);
}
END_TEST

/* A column may use the search of the one before it, but not what that made of it. */
START_TEST(neighbouring_lookups_keep_their_own_tables_keys_and_dates)
{
    write_text("t.csv", "k,first,v,w\nA,2020-01-01,1,a\nA,2021-01-01,2,b\nB,2021-01-01,3,c\n");
    write_text("u.csv", "k,v\nB,8\nA,9\n");
    write_text("e.csv", "a,b,early,late\nA,B,2020-06-01,2021-06-01\nB,A,2020-06-01,2021-06-01\n");
    write_text("job.yaml",
               CSV_JOB "lookups: {t: {source: t.csv, key: k, valid: {from: first}}, u: {source: u.csv, key: k}}\n"
                       "entities:\n- name: E\n  source: e.csv\n  columns:\n"
                       "  - {name: early, type: date, write: false}\n  - {name: late, type: date, write: false}\n"
                       "  - {name: P, from: a, clean: {lookup: t.v, on: early, otherwise: x}}\n"
                       "  - {name: Q, from: a, clean: {lookup: t.w, on: late}}\n"
                       "  - {name: R, from: b, clean: {lookup: t.w, on: late}}\n"
                       "  - {name: S, from: b, clean: {lookup: u.v}}\n");
    ck_assert_str_eq(entity_text(run_job(""), "E", FILE_UPSERT), "P,Q,R,S\n1,b,c,8\nx,c,b,9\n");
}
END_TEST

START_TEST(a_table_too_large_for_the_cache_finds_the_same)
{
    enum { ROWS = 100000 };
    struct rng rng = { 1 };
    struct buffer table = { 0 }, rows = { 0 }, wanted = { 0 };
    buffer_add_text(&table, "k,v\n");
    for (unsigned row = 0; row < ROWS; row++) {
        unsigned key = row % 100 ? rng_below(&rng, ROWS + ROWS / 10) : 0;
        buffer_printf(&table, "K%u,%u\n", row, row * 7);
        buffer_printf(&rows, "K%u,,\n", key);
        buffer_printf(&wanted, "K%u,%u\n", key, key < ROWS ? key * 7 : 1);
    }
    write_job(PLAIN, LOOK("otherwise: 1"), buffer_text(&table), buffer_text(&rows));
    ck_assert(strcmp(entity_text(run_job(""), "E", FILE_UPSERT) + strlen("A,V\n"), buffer_text(&wanted)) == 0);
    buffer_free(&table);
    buffer_free(&rows);
    buffer_free(&wanted);
}
END_TEST

static const struct {
    int status; /* of the run; `check` sees only the job's faults */
    const char *lookup, *column, *table, *message;
} faults[] = {
    { 1, PLAIN, LOOK(""), "k,v\nA,x\nB,y\nA,x\n", "t.csv:4: look-up `t`: the key \"A\" is repeated from t.csv:2" },
    { 1, PLAIN, LOOK(""), "k,v\nA,x\n,y\n", "t.csv:3: t.k: is empty" },
    { 1, PLAIN, LOOK(""), "k,v\n", "no rows" },
    { 1, DATED("to: e"), LOOK("on: D"), RATES "A,2020-02-01,2020-02-02,x\n", "overlaps the one at t.csv:4" },
    { 1, DATED("to: e"), LOOK("on: D"), RATES "A,2020-06-30,2020-07-05,x\n", "with `until`" },
    { 1, DATED(""), LOOK("on: D"), RATES "A,2021-01-01,,x\n", "overlaps" },
    { 1, DATED("to: e"), LOOK("on: D"), RATES "B,2020-02-02,2020-02-01,x\n", "holds no day" },
    { 1, DATED("to: e"), LOOK("on: D"), RATES "B,2020-02-30,,x\n", "t.csv:5: t.s" },
    { 1, DATED("to: e"), LOOK("on: D"), RATES "B,,01/02/2020,x\n", "give `valid` a `format`" },
    { 0, PLAIN, "type: integer, " LOOK(""), "k,v\nA,x\n", "\"x\" is not a number (after lookup t.v)" },
    { 2, DATED("to: e"), LOOK(""), RATES, "needs a date" },
    { 2, DATED("to: e"), LOOK("on: A"), RATES, "no date column A" },
    { 2, PLAIN, LOOK("on: D"), RATES, "has no periods" },
    { 2, PLAIN, "from: a, clean: {lookup: t.valeu}", "k,value\nA,1\n", "did you mean `value`" },
    { 2, PLAIN, "from: a, clean: {lookup: t}", RATES, "t.COLUMN" },
    { 2, PLAIN, "from: a, clean: {lookup: u.v}", RATES, "no look-up `u`" },
    { 2, PLAIN, "from: [a, b], clean: {lookup: t.v}", RATES, "gives 2" },
    { 2, "source: '-', key: k", LOOK(""), RATES, "standard input" },
};

START_TEST(a_faulty_lookup_is_named)
{
    write_job(faults[_i].lookup, faults[_i].column, faults[_i].table, "A,,2020-01-01\n");
    shell_expect(faults[_i].status == 2 ? 2 : 0, "loadsmith check job.yaml");
    assert_contains(shell_expect(faults[_i].status, RUN).err, faults[_i].message);
}
END_TEST

START_TEST(unknown_codes_are_listed_but_do_not_travel)
{
    write_job(PLAIN, LOOK("otherwise: x"), "k,v\nA,x\n", "secret1,,\n=secret2,,\nA,,\n=secret2,,\n");
    const char *listed = "\ufeffcolumn,rule,code,rows\nV,lookup t.v,'=secret2,2\nV,lookup t.v,secret1,1\n";
    assert_contains(shell_expect(0, RUN).err, " 2  =secret2\n");
    ck_assert_str_eq(read_text("out/G000001/rejects/codes/E.csv"), listed);
    shell_expect(1, "cat out/G000001/manifest.json out/G000001/*.html | grep secret");
    const struct rule_count *rule = run_job("")->entities->tally.rules;
    ck_assert(rule->unknown_codes == 2 && rule->unknown_rows == 3);

    shell_expect(0, "sed -i 's/otherwise: x//; /max_rejects/d' job.yaml");
    assert_contains(shell_expect(1, RUN).err, " 1  secret1\n");
    ck_assert_str_eq(read_text("out/rejects/codes/E.csv"), listed);
}
END_TEST

/* Numbers here arrive typed, and the table's source passes over one type of record. */
START_TEST(rules_work_on_copybook_fields)
{
    write_text("r.cpy", "       01 R.\n          05 KIND PIC 99.\n          05 CODE PIC 999.\n"
                        "          05 ENDS PIC 9(8).\n          05 ALIAS REDEFINES ENDS PIC X(8).\n"
                        "          05 RATE PIC 9V999.\n");
    write_text("r.dat", "01007000000001255"
                        "02007202701021000"
                        "01000202701020500");
    write_text("job.yaml",
               CSV_JOB "lookups:\n  t: {key: code, source: {path: r.dat, copybook: r.cpy, encoding: ISO-8859-1,\n"
                       "      record_types: {by: KIND, types: {ALIAS: 2}, otherwise: skip}}}\n"
                       "entities:\n- name: E\n  source: {path: r.dat, copybook: r.cpy, encoding: ISO-8859-1}\n"
                       "  where: {kind: '01'}\n  columns:\n"
                       "  - {name: ENDS, type: date, format: YYYYMMDD, clean: {nulls: 00000000}}\n"
                       "  - {name: RATE, type: decimal, scale: 2, clean: round}\n"
                       "  - {name: P, from: code, clean: {pad: 2}}\n"
                       "  - {name: T, from: code, type: text, clean: [{nulls: 0}, {default: none}]}\n"
                       "  - {name: L, from: code, clean: {lookup: t.rate, otherwise: 2}}\n");
    ck_assert_str_eq(entity_text(run_job(""), "E", FILE_UPSERT),
                     "ENDS,RATE,P,T,L\n,1.26,07,7,1.000\n2027-01-02,0.50,00,none,2.000\n");
}
END_TEST

static void write_family(const char *policy_source, const char *event_columns)
{
    write_text("job.yaml",
               arena_printf(test_arena(),
                            CSV_JOB
                            "max_rejects: 9\nentities:\n"
                            "- name: POLICY\n  source: %s\n  key: p\n  where: {kind: {not: test}}\n  columns:\n"
                            "  - {name: PRODUCT, from: kind, clean: upper}\n"
                            "  - {name: SUM, type: decimal, scale: 3, write: false}\n"
                            "  - {name: AGENT, from: kind, key_table: agent}\n"
                            "- name: TERM\n  source: terms.csv\n  parent: POLICY\n  key: [p, t]\n"
                            "  columns: [months, {name: LINE, from: POLICY.PRODUCT}]\n"
                            "- {name: EVENT, source: events.csv, parent: TERM, key: [p, t, e], columns: [%s]}\n",
                            policy_source, event_columns));
    write_text("policies.csv", "p,kind,sum\nP1,car,1\nP2,home,2\nP1,again,3\nP3,test,4\nP4,boat,x\n");
    write_text("terms.csv", "p,t,months\nP2,1,6\nP1,1,12\nP1,2,3\nP3,1,1\nP4,1,1\n");
    write_text("events.csv", "p,t,e\nP1,2,a\nP2,1,a\nP9,1,a\nP3,1,a\nP4,1,a\nP1,1,a\n");
}

START_TEST(a_child_uses_its_ancestors_columns)
{
    write_family("policies.csv", "{name: M, from: TERM.MONTHS}, {name: L, from: term.line, clean: lower}, "
                                 "{name: S, from: POLICY.SUM}, {name: I, from: POLICY.SUM, type: integer}");
    const char *written = "M,L,S,I\n3,car,1.000,1\n6,home,2.000,2\n12,car,1.000,1\n";
    ck_assert_str_eq(entity_text(run_job(""), "EVENT", FILE_UPSERT), written);
    assert_contains(read_text("out/G000001/rejects/EVENT.csv"), "parent's source (POLICY P3)");
    assert_contains(read_text("out/G000001/rejects/EVENT.csv"), "values are rejected (POLICY P4)");
    ck_assert_str_eq(entity_text(run_job("--entity EVENT"), "EVENT", FILE_UPSERT), written);
    shell_expect(0, "sed -i s/home/flat/ policies.csv");
    ck_assert_uint_eq(manifest_find(run_job("--incremental"), "EVENT")->updated, 1);
}
END_TEST

static const struct {
    const char *source, *column, *message;
} impossibles[] = {
    { "{path: policies.csv, changes: true}", "e", "holds only changes" },
    { "policies.csv", "{name: A, from: POLICY.AGENT}", "is a new key" },
    { "policies.csv", "{name: A, from: POLICY.PRODUKT}", "did you mean `PRODUCT`" },
};

START_TEST(what_cannot_be_inherited_is_refused)
{
    write_family(impossibles[_i].source, impossibles[_i].column);
    assert_contains(shell_expect(2, "loadsmith check job.yaml < policies.csv").err, impossibles[_i].message);
}
END_TEST

START_TEST(a_lending_parent_may_come_through_a_pipe)
{
    static const char *const options[] = { "", "--entity EVENT", "--entity POLICY,EVENT --limit 2" };
    write_family("'-'", "{name: L, from: POLICY.PRODUCT}");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        shell_expect(0, "cat policies.csv | " RUN " %s", options[i]);
    ck_assert_str_eq(shell_expect(0, "cat out/G*/EVENT.*csv").out, "L\nCAR\nHOME\nCAR\nL\nCAR\nHOME\nCAR\n");
    ck_assert_str_eq(shell_expect(0, "cat out/trial/EVENT.*csv").out, "L\nCAR\nHOME\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lookups_find_these_values, 0, COUNT_OF(findings));
    tcase_add_test(tests, neighbouring_lookups_keep_their_own_tables_keys_and_dates);
    tcase_add_test(tests, a_table_too_large_for_the_cache_finds_the_same);
    tcase_add_loop_test(tests, a_faulty_lookup_is_named, 0, COUNT_OF(faults));
    tcase_add_test(tests, unknown_codes_are_listed_but_do_not_travel);
    tcase_add_test(tests, rules_work_on_copybook_fields);
    tcase_add_test(tests, a_child_uses_its_ancestors_columns);
    tcase_add_loop_test(tests, what_cannot_be_inherited_is_refused, 0, COUNT_OF(impossibles));
    tcase_add_test(tests, a_lending_parent_may_come_through_a_pipe);
}
