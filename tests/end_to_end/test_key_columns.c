/* A key may follow a renamed column, but not move to another. In these sources `id` and `line` hold the same values in
 * another order, so the rows would swap their keys and no guard on deletes would notice. */
#include "tests/support/project.h"

#define STILL_THERE "numbered by `id`, which the source still has"
#define ROWS "B,1,2,x\nB,2,1,y\n"
#define BOTH "book,ID,line,v\n" ROWS

static void write_job(const char *source, const char *key, const char *others)
{
    write_text("job.yaml", arena_printf(test_arena(),
                                        "layout: jsonl\nentities:\n- {name: T, source: %s, key: %s, columns: [v]}\n%s",
                                        source, key, others));
}

static void assert_refused(const char *options, const char *message)
{
    const char *state = folder_checksum("state");
    assert_contains(shell_expect(2, RUN " --incremental %s", options).err, message);
    ck_assert_str_eq(folder_checksum("state"), state);
}

static const struct {
    const char *source, *rows, *before, *after;
} moves[] = {
    { "t", BOTH, "id", "line" },
    { "t", BOTH, "{from: [book, id]}", "{from: [book, line]}" },
    { "t", BOTH, "[book, id]", "[book, line]" },
    { "{path: t, format: jsonl}", "{\"id\": 1, \"line\": 2, \"v\": 8}\n{\"id\": 2, \"line\": 1, \"v\": 9}\n", "id",
      "line" },
    { "{path: t, fields: [{name: id, width: 1}, {name: line, width: 1}, {name: v, width: 1}]}", "12x\n21y\n", "id",
      "line" },
    { "{path: t, copybook: t.cpy, encoding: ISO-8859-1}", "12x21y", "id", "line" },
};

START_TEST(a_move_is_refused_in_every_kind_of_source)
{
    write_text("t", moves[_i].rows);
    write_text("t.cpy", "       01 R.\n          05 ID PIC X.\n          05 LINE PIC X.\n          05 V PIC X.\n");
    write_job(moves[_i].source, moves[_i].before, "");
    run_job("");
    write_job(moves[_i].source, moves[_i].after, "");
    assert_contains(shell_expect(2, "loadsmith check job.yaml").err, STILL_THERE);
    assert_refused("", STILL_THERE);
}
END_TEST

START_TEST(a_later_file_of_a_set_shows_it)
{
    write_text("t2.csv", BOTH);
    write_job("'t*.csv'", "id", "");
    run_job("");
    write_text("t1.csv", "line,v\n7,z\n");
    write_job("'t*.csv'", "line", "");
    assert_refused("", STILL_THERE);
}
END_TEST

START_TEST(so_does_a_parent_that_only_lends_columns)
{
    static const char child[] = "- {name: C, source: c.csv, parent: T, key: [t, n], columns: [{name: w, from: T.v}]}\n";
    write_text("t.csv", BOTH);
    write_text("c.csv", "t,n\n1,1\n");
    write_job("t.csv", "id", child);
    run_job("");
    write_job("t.csv", "line", child);
    assert_refused("--entity C", STILL_THERE);
}
END_TEST

static const struct {
    const char *header, *before, *new_header, *after, *refusal;
} changes[] = {
    { "book,id,line,v", "id", "book,no,line,v", "no", NULL },
    { "book,id,line,v", "id", "book,no,id,v", "no", "add `was: [id]`" },
    { "book,id,line,v", "id", "book,no,id,v", "{from: no, was: ID}", NULL },
    { "book,id,line,v", "id", "book,no,id,v", "{from: no, was: line}", STILL_THERE },
    { "book,id,line,v", "id", "book,no,id,v", "{from: no, was: [book, id]}", "`was` lists 2 columns" },
    { "a,b,line,v", "[a, b]", "b,c,line,v", "[b, c]", "another order" },
    { "a,b,line,v", "[a, b]", "b,c,line,v", "[b, {from: c, was: b}]", NULL },
    { "\"No, old\",id,line,v", "{from: ['No, old', id]}", "\"No, old\",id,line,v", "{from: ['No, old', id]}", NULL },
    { "\"No, old\",id,line,v", "{from: ['No, old', id]}", "book,id,line,v", "{from: [book, id]}", NULL },
    { "book,\"No, old\",line,v", "{from: [book, 'No, old']}", "book,id,line,v", "{from: [book, id]}", NULL },
    { "book,\"No, old\",line,v", "{from: [book, 'No, old']}", "book,\"No, old\",line,v", "{from: [book, line]}",
      "numbered by `No, old`" },
    { "book,\"No, old\",line,v", "'No, old'", "book,\"No, old\",line,v", "line", "`from: [\"No, old\"]`" },
};

START_TEST(a_rename_keeps_the_keys)
{
    write_text("t.csv", arena_printf(test_arena(), "%s\n" ROWS, changes[_i].header));
    write_job("t.csv", changes[_i].before, "");
    run_job("");
    write_text("t.csv", arena_printf(test_arena(), "%s\n" ROWS, changes[_i].new_header));
    write_job("t.csv", changes[_i].after, "");
    if (changes[_i].refusal)
        assert_refused("", changes[_i].refusal);
    else
        ck_assert_uint_eq(run_job("--incremental")->entities->unchanged, 2);
}
END_TEST

START_TEST(a_member_that_is_only_asked_for_is_not_there)
{
    write_text("t.jsonl", "{\"id\": 1, \"v\": 8}\n");
    write_job("t.jsonl", "id", "");
    run_job("");
    write_text("t.jsonl", "{\"no\": 1, \"v\": 8}\n");
    write_job("{path: t.jsonl, optional: id}", "no, where: {id: null}", "");
    ck_assert_uint_eq(run_job("--incremental")->entities->unchanged, 1);
}
END_TEST

START_TEST(was_serves_once)
{
    static const char sharer[] = "- {name: U, source: t.csv, key: id, columns: [v]}\n";
    write_text("t.csv", "id,no,line,v\n1,1,2,x\n2,2,1,y\n");
    write_job("t.csv", "id", sharer);
    run_job("");
    write_job("t.csv", "{from: no, was: id}", sharer);
    ck_assert_uint_eq(run_job("--incremental")->entities->unchanged, 2);
    write_job("t.csv", "{from: line, was: id}", sharer);
    assert_refused("", "numbered by `no`");
    write_job("t.csv", "no", sharer);
    ck_assert_uint_eq(run_job("--incremental")->entities->unchanged, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_move_is_refused_in_every_kind_of_source, 0, COUNT_OF(moves));
    tcase_add_test(tests, a_later_file_of_a_set_shows_it);
    tcase_add_test(tests, so_does_a_parent_that_only_lends_columns);
    tcase_add_loop_test(tests, a_rename_keeps_the_keys, 0, COUNT_OF(changes));
    tcase_add_test(tests, a_member_that_is_only_asked_for_is_not_there);
    tcase_add_test(tests, was_serves_once);
}
