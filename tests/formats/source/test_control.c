#include "tests/support/sources.h"

#define BOTH "{header: {marker: H, date: 2}, trailer: {marker: T, count: 2, total: 3}, total_of: paid}"
#define COUNT "{trailer: {marker: T, count: 2}}"
#define TOP "H,20270102\nid,paid\n1,10.50\n2,-0.25\n"
#define READ "id/1/2"

static const struct {
    const char *why, *file, *control, *expected;
} cases[] = {
    { "all agrees", TOP "T,0002,10.250\n", BOTH, READ },
    { "any delimiter, quotes and empty lines", "\n\"H\";2027-01-02\n\nid;paid\n1;1\n2;\n\"T\";2;1\n\n\032", BOTH,
      READ },
    { "a stale extract", "H,20270101\nid,paid\n", BOTH, "1 t.csv:1: ...2027-01-01...2027-01-02...--date 2027-01-01" },
    { "a short one", TOP "T,3,10.25\n", BOTH, "1 t.csv:5: ...3 records...has 2" },
    { "a wrong sum", TOP "T,2,10.26\n", BOTH, "1 t.csv:5: ...10.26, but paid adds up to 10.25" },
    { "a sum with a bad value", TOP "3,n/a\nT,3,11\n", BOTH, "1 t.csv:6: ...cannot be read" },
    { "no trailer", TOP, BOTH, "1 t.csv: ...no control trailer" },
    { "no header", "id,paid\n1,1\nT,1,1\n", BOTH, "1 t.csv:1: ...control header" },
    { "a row after the trailer", TOP "T,2,10.25\n3,0\n", BOTH, "1 t.csv:6: ...line 5" },
    { "two trailers", TOP "T,2,10.25\nT,2,10.25\n", BOTH, "1 t.csv:6: ...second" },
    { "a count that is no number", TOP "T,two,1\n", BOTH, "1 t.csv:5: ...\"two\"" },
    { "a count that is not there", TOP "T\n", BOTH, "1 t.csv:5: ...blank" },
    { "a value that only starts like the marker", "id\nT1\nT,1\n", COUNT, "id/T1" },
    { "a count of every line", "id\n1\n2\nT,4\n", COUNT, "1 t.csv:4: ...count_all" },
    { "declared so", "id\n1\n2\nT,4\n", "{trailer: {marker: T, count: 2}, count_all: true}", READ },
    { "a count in the header", "H|2\nid|x\n1|\n2|\n", "{header: {marker: H, count: 2}}", READ },
    { "values by position, with an implied point", "HDR02/01/2027\nid|paid\n1|10.5\n2|-.25\nTRL0000200001025\n",
      "{header: {marker: HDR, date: {at: 4, width: 10}, format: DD/MM/YYYY}, total_of: paid, total_scale: 2,"
      " trailer: {marker: TRL, count: {at: 4, width: 5}, total: {at: 9, width: 8}}}",
      READ },
    { "a day with no rows", "H,20270102\nT,0,0\n", BOTH ", allow_empty: true", "id" },
    { "a day whose rows are missing", "H,20270102\nT,5,0\n", BOTH ", allow_empty: true", "1 t.csv:2: ...5 records" },
    { "a total of no column", "H,20270102\nid,pain\n", BOTH, "2 job.yaml:1: ...`pain`" },
    { "a total of nothing", "", "{trailer: {marker: T, total: 2}}", "2 ...total_of" },
    { "a record with no marker", "", "{trailer: {count: 2}}", "2 ...`marker`" },
    { "no record", "", "{count_all: true}", "2 ...`header` or a `trailer`" },
};

START_TEST(control_records_are_checked)
{
    write_text("t.csv", cases[_i].file);
    struct reading reading = { arena_printf(test_arena(), "{path: t.csv, control: %s}", cases[_i].control), "id",
                               .date = "2027-01-02" };
    for (; reading.batch_bytes < 12; reading.batch_bytes++)
        assert_reads(reading, cases[_i].expected, cases[_i].why);
}
END_TEST

START_TEST(each_file_answers_for_itself)
{
    struct reading reading = { .spec = "{path: '*.csv', control: " COUNT "}" };
    write_text("a.csv", "id\n1\nT,1\n");
    write_text("b.csv", "id\n2\n3\nT,2\n");
    assert_reads(reading, "id/1/2/3", "both are whole");
    write_text("a.csv", "id\n1\nT,2\n");
    write_text("b.csv", "id\n2\n3\nT,1\n");
    assert_reads(reading, "1 a.csv:3: ", "only the sum of the counts is right");
    write_text("a.csv", "id\n");
    assert_reads(reading, "1 a.csv: ...no control trailer", "one is cut after its header");
}
END_TEST

START_TEST(totals_are_exact_and_follow_the_notation)
{
    write_text("t.csv", "v\n9007199254740993,01\n0,02\nT;2;9007199254740993,03\n");
    struct reading reading = {
        .spec = "{path: t.csv, decimal: ',', control: {trailer: {marker: T, total: 3}, total_of: v}}"
    };
    assert_reads(reading, "v/9007199254740993,01/0,02", "to the cent");
    write_text("t.csv", "v\n9007199254740993,01\n0,02\nT;2;9007199254740993,04\n");
    assert_reads(reading, "1 t.csv:4: ", "a cent off");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, control_records_are_checked, 0, COUNT_OF(cases));
    tcase_add_test(tests, each_file_answers_for_itself);
    tcase_add_test(tests, totals_are_exact_and_follow_the_notation);
}
