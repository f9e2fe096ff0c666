/* Every draft is run as it is. */
#include "base/names.h"
#include "tests/support/support.h"

#define RUN "echo compression: none >> job.yaml && loadsmith run job.yaml >/dev/null && cat out/G000001/*.csv"

static const struct {
    const char *why, *file, *options, *in_job, *loaded;
} cases[] = {
    { "types hold for every row", "id,paid,born,seen\n1,5,2020-01-31,2020-01-31 00:00\n2,-0.125,,2020/2/1 10:30:00\n",
      "", "{name: paid, type: decimal, scale: 3}",
      "id,paid,born,seen\n1,5.000,2020-01-31,2020-01-31 00:00:00.000000\n2,-0.125,,2020-02-01 10:30:00.000000\n" },
    { "codes stay text", "zip,phone,lot,groups\n1000,+351912,12E3,912 345 678\n0731,+44,1E5,913 000 111\n", "",
      "- zip  # text, to keep its leading zeros",
      "zip,phone,lot,groups\n1000,+351912,12E3,912 345 678\n0731,+44,1E5,913 000 111\n" },
    { "more digits than a decimal holds", "v\n12345678901234567890123456789012345678\n0.5\n", "", "      - v\n",
      "v\n12345678901234567890123456789012345678\n0.5\n" },
    { "a European export", "Sinistros\nJaneiro, 2027\n\nid;valor;data\n1;1.234,5;31.01.2020\n2;7;01.02.2020\n", "",
      "decimal: \",\"\n      thousands: \".\"", "id,valor,data\n1,1234.5,2020-01-31\n2,7.0,2020-02-01\n" },
    { "amounts as accountants and Db2 write them", "v;w\n1\u00a0234,5;+00012,50\n(7,25);-00001,00\n", "",
      "thousands: \" \"", "v,w\n1234.50,12.50\n-7.25,-1.00\n" },
    { "month first", "d\n01/31/2020 1:05 PM\n", "", "type: timestamp, format: MM/DD/YYYY",
      "d\n2020-01-31 13:05:00.000000\n" },
    { "a month's name", "d,e\n31-JAN-2020,\"Jan 5, 2020\"\n", "", "{name: d, type: date}",
      "d,e\n2020-01-31,2020-01-05\n" },
    { "day or month first", "d\n01/02/2020\n", "", "{name: d}  # CHECK: add `type: date`", "d\n01/02/2020\n" },
    { "a date that does not exist", "d\n2020-01-31\n0000-00-00\n", "", "{name: d}  # CHECK: these look like dates",
      "d\n2020-01-31\n0000-00-00\n" },
    { "a stray among numbers", "v\n1\n2\n3\n4\n5\n6\n7\n8\n9.5\nn/a\n", "", "{name: v}  # CHECK: nearly all", NULL },
    { "a two-digit year", "d\n31/01/20\n", "", "`pivot`", "d\n31/01/20\n" },
    { "eight digits", "code,start_date\n20200131,20200131\n", "", "type: integer}  # CHECK",
      "code,start_date\n20200131,2020-01-31\n" },
    { "decimals or thousands", "id;v\n1;1,234\n2;12,500\n", "", "{name: v}  # CHECK: its sign",
      "id,v\n1,\"1,234\"\n2,\"12,500\"\n" },
    { "settled by another column", "w;v\n0,5;1,234\n", "", "decimal: \",\"", "w,v\n0.5,1.234\n" },
    { "or by an option", "v\n1.234\n", "--with 'thousands: \".\"' --with 'decimal: \",\"'", "type: integer",
      "v\n1234\n" },
    { "a word for NULL among numbers", "id,v\n1,NULL\n2,5\n", "", "nulls: \"NULL\"  # CHECK", "id,v\n1,\n2,5\n" },
    { "among text", "id,v\n1,NULL\n2,x\n", "", "word for NULL", "id,v\n1,NULL\n2,x\n" },
    { "from sqlcmd", "id,v\n--,-\n1,NULL\n2,x\n\n(2 rows affected)\n", "", "nulls:", "id,v\n1,\n2,x\n" },
    { "a key of two columns", "account,image,note\nA1,1,x\nA1,2,y\nA2,1,z\n", "",
      "key:\n      - {from: account}\n      - {from: image}\n    columns", NULL },
    { "a key by its name", "name,zip,customerId\nBo,10,7\nAl,11,8\n", "",
      "key:\n      - {from: customerId}\n    columns", NULL },
    { "an empty value is no key", "id,code\n,a\n1,b\n", "", "key:\n      - {from: code}\n", NULL },
    { "nor are values that differ only in spaces or accents' form", "id\n\"\u00e9 \"\ne\u0301\n", "",
      "CHECK: no columns", NULL },
    { "names stay text", "\"a: b\",${HOME},$${x},no,\"q\"\"\\ #\",\"two\nlines\",{x},país\n1,2,3,4,5,6,7,8\n", "",
      "\"$${HOME}\"", "a: b,${HOME},$${x},no,\"q\"\"\\ #\",\"two\nlines\",{x},país\n1,2,3,4,5,6,7,8\n" },
    { "a nameless column", ",a\n0,x\n", "", "COLUMN_1", "COLUMN_1,a\n0,x\n" },
    { "another encoding", "n\n\xe7\n", "--encoding windows-1252", "encoding: windows-1252", "n\nç\n" },
    { "no header", "1,x\n2,y\n", "--with 'header: false'", "COLUMN_2", "COLUMN_1,COLUMN_2\n1,x\n2,y\n" },
    { "a header that may be a row", "1,x\n2,y\n", "", "CHECK: `1` looks like a value", NULL },
    { "no rows", "a,b\n", "", "allow_empty: true", "a,b\n" },
};

START_TEST(drafts_run_as_they_are)
{
    write_text("t.csv", cases[_i].file);
    shell_expect(0, "loadsmith init t.csv %s > job.yaml", cases[_i].options);
    assert_contains(read_text("job.yaml"), cases[_i].in_job);
    const char *loaded = shell_expect(0, RUN).out;
    ck_assert_msg(!cases[_i].loaded || strcmp(loaded, cases[_i].loaded) == 0, "%s: %s", cases[_i].why, loaded);
}
END_TEST

START_TEST(the_last_row_counts_as_much_as_the_first)
{
    shell_expect(0, "{ echo id,part,v; seq 400000 | sed 's/$/,1,5/'; echo 1,2,5.5; } > t.csv");
    const char *job = shell_expect(0, "loadsmith init t.csv").out;
    assert_contains(job, "key:\n      - {from: id}\n      - {from: part}\n");
    assert_contains(job, "{name: v, type: decimal, scale: 1}");
}
END_TEST

START_TEST(each_source_is_an_entity_of_its_own_name)
{
    write_text("a/ação 1.csv", "id\n1\n");
    write_text("b/acao-1.txt", "id\n1\n");
    write_text("${x}\n.csv", "id\n1\n");
    shell_expect(0, "loadsmith init a/* b/* *.csv > job.yaml && loadsmith run job.yaml");
    ck_assert_str_eq(shell("cd out/G000001 && ls *.zst").out,
                     "ACAO_1.001.csv.zst\nACAO_1_2.001.csv.zst\nX.001.csv.zst\n");
}
END_TEST

static const struct {
    const char *format, *records; /* for printf */
} framings[] = {
    { "fixed", "\\301\\361\\001\\054\\301\\362\\064\\135" },
    { "variable", "\\0\\10\\0\\0\\301\\361\\001\\054\\0\\10\\0\\0\\301\\362\\064\\135" },
    { "blocked", "\\0\\24\\0\\0\\0\\10\\0\\0\\301\\361\\001\\054\\0\\10\\0\\0\\301\\362\\064\\135" },
};

START_TEST(a_copybook_gives_the_types_and_the_file_its_framing)
{
    write_text("r.cpy", "       01 R.\n          05 CLAIM-NO PIC XX.\n          05 PAID PIC S9V99 COMP-3.\n");
    shell_expect(0, "printf '%s' > r.bin", framings[_i].records);
    shell_expect(0, "loadsmith init %s > job.yaml", NAMES("r.bin r.cpy", "r.cpy r.bin", "r.bin --copybook r.cpy")[_i]);
    assert_contains(read_text("job.yaml"), arena_printf(test_arena(), "record_format: %s\n", framings[_i].format));
    assert_contains(read_text("job.yaml"), "{from: CLAIM-NO}");
    ck_assert_str_eq(shell_expect(0, RUN).out, "CLAIM-NO,PAID\nA1,0.12\nA2,-3.45\n");
}
END_TEST

START_TEST(bad_rows_are_marked_and_never_allowed)
{
    write_text("t.csv", "id,v\n1,x\n2\n3,\xe7\n");
    struct outcome init = shell_expect(0, "loadsmith init t.csv > job.yaml");
    assert_contains(init.err, "marked CHECK");
    assert_contains(read_text("job.yaml"), "CHECK: 2 rows will be rejected");
    assert_contains(read_text("job.yaml"), "t.csv:3: ");
    shell_expect(1, "loadsmith run job.yaml");
}
END_TEST

START_TEST(standard_input_is_drafted)
{
    write_text("in.csv", "id,paid\n1,2.50\n2,NULL\n"); /* the NULL takes a second pass */
    shell_expect(0, "gzip < in.csv | loadsmith init - > job.yaml && loadsmith run job.yaml < in.csv");
    assert_contains(read_text("job.yaml"), "{name: paid, type: decimal, scale: 2}");
    assert_contains(read_text("job.yaml"), "# 2 rows");
}
END_TEST

START_TEST(what_cannot_be_drafted_prints_no_job)
{
    write_text("good.csv", "id\n1\n");
    write_text("twice.csv", "id,id\n1,2\n");
    struct outcome init = shell_expect(1, "loadsmith init good.csv twice.csv");
    ck_assert_str_eq(init.out, "");
    assert_contains(init.err, "--with");
    assert_contains(shell_expect(2, "loadsmith init god.csv").err, "`good.csv`");
    assert_contains(shell_expect(2, "cat good.csv | loadsmith init /dev/stdin").err, "more than once");
    assert_contains(shell_expect(2, "loadsmith init good.csv --with skip=2").err, "skip: 2");
    assert_contains(shell_expect(2, "loadsmith init claims.cpy").err, "no file of records");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, standard_input_is_drafted);
    tcase_add_loop_test(tests, drafts_run_as_they_are, 0, COUNT_OF(cases));
    tcase_add_test(tests, the_last_row_counts_as_much_as_the_first);
    tcase_add_test(tests, each_source_is_an_entity_of_its_own_name);
    tcase_add_loop_test(tests, a_copybook_gives_the_types_and_the_file_its_framing, 0, COUNT_OF(framings));
    tcase_add_test(tests, bad_rows_are_marked_and_never_allowed);
    tcase_add_test(tests, what_cannot_be_drafted_prints_no_job);
}
