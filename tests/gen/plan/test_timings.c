#include "base/names.h"
#include "gen/plan/duration.h"
#include "gen/plan/plan_file.h"
#include "tests/support/support.h"

static const struct {
    const char *text;
    double seconds;
} durations[] = {
    { "90", 90 },
    { "90s", 90 },
    { "1.5h", 5400 },
    { "1,5 H", 5400 },
    { ".5m", 30 },
    { "2h17m", 8220 },
    { "2h 17m", 8220 },
    { "2h17", 8220 },
    { "2 hours, 17 min", 8220 },
    { "2 hours and 17 minutes", 8220 },
    { "PT2H17M", 8220 },
    { "1:40:05", 6005 },
    { "238:00:00", 856800 },
    { "0:00:01.250", 1.25 },
    { "1 day, 2:00:00", 93600 },
    { "0m1.234s", 1.234 },
    { "0.125", 0.125 },
    { "500ms", 0.5 },
    { "18 540", 18540 },
    { "1,234,567", 1234567 },
    { "1.234,5", 1234.5 },
    { "1,234.567", 1234.567 },
};

START_TEST(durations_are_read_as_typed)
{
    double seconds;
    ck_assert_msg(!duration_read(span_of(durations[_i].text), MARK_UNKNOWN, &seconds), "%s", durations[_i].text);
    ck_assert_double_eq_tol(seconds, durations[_i].seconds, 1e-9);
}
END_TEST

static const struct {
    const char *row, *message;
} refused[] = {
    { "A,5,2:17,", "elapsed: \"2:17\" could be hours and minutes, or minutes and seconds" },
    { "A,5,\"1,234\",", "could hold a decimal mark or a thousands separator" },
    { "A,5,0,", "elapsed: \"0\" is not above zero" },
    { "A,5,-2h,", "is not above zero" },
    { "A,0,1h,", "records: \"0\" is not above zero" },
    { "A,-5,1h,", "is not above zero" },
    { "A,5,1h,0", "parallel: \"0\" is not above zero" },
    { "A,5,1h,6", "more loaders than records" },
    { "A,5.5,1h,", "is not a whole number" },
    { "A,1.8E+99,1h,", "is not a whole number" },
    { "A,5,17m2h,", "is not a duration" },
    { "A,5,1 2,", "is not a duration" },
    { "A,5,1.2.3,", "is not a duration" },
    { "A,5,1:75:00,", "is not a duration" },
    { "A,5,1:40:05 PM,", "is not a duration" },
    { "A,5,nan,", "is not a duration" },
    { "A,5,999999d,", "is more than 300 years" },
    { "A,5,000,1h,", "quote figures with a comma" },
    { "A,5,,", "elapsed is empty" },
    { "A,5", "fewer fields" },
    { ",5,1h,", "entity is empty" },
};

START_TEST(a_bad_row_is_refused_by_its_line)
{
    write_text("t.csv", arena_printf(test_arena(), "entity,records,elapsed,parallel\nB,1,1,\n%s\n", refused[_i].row));
    struct outcome o = shell_expect(1, "loadsmith plan --timings t.csv --slots 2");
    assert_contains(o.err, "t.csv:3: ");
    assert_contains(o.err, refused[_i].message);
}
END_TEST

static const char *const saved[] = {
    "entity,records,elapsed,parallel,note\nCAR,470563,18540,1\nVAN,12,1.5\n",
    "entity,records,elapsed\nCAR,470563,18540\nVAN,12,1.5\n",
    "\ufeffEntity;Records;Elapsed;Parallel\r\nCAR;470.563;18.540;\r\n;;;\r\nVAN;12;1,5;1\r\n",
    "Load tests\n\nelapsed,note,records,entity\n\"18,540\",slow,\"470,563\",CAR\n1.500,,12.0,VAN",
    "entity\trecords\telapsed\nCAR\t470 563\t5:09:00\nVAN\t12\t1500 ms\n",
    "entity,records,elapsed\nCAR,4.70563E+05,1.854e4\nVAN,12,15e-1\nTotal,470575,18541.5\n",
};

START_TEST(a_file_is_read_however_it_is_saved)
{
    write_text("t.csv", saved[_i]);
    struct timings t = { 0 };
    struct error err;
    assert_ok(timings_read(test_arena(), "t.csv", &t, &err), &err);
    ck_assert(t.count == 2 && t.items[0].records == 470563 && t.items[1].records == 12);
    ck_assert(t.items[0].sample.seconds == 18540 && t.items[1].sample.seconds == 1.5);
    free(t.items);
}
END_TEST

START_TEST(a_plan_gives_its_partitions_back)
{
    write_text("t.csv", "entity,records,elapsed\nclaim,1000,30m\n");
    assert_contains(shell_expect(0, "loadsmith plan --timings t.csv --window 15m --json | tee p.json").out,
                    "\"makespan_seconds\": 900");
    unsigned partitions[] = { 7, 7 };
    struct error err;
    assert_ok(plan_read_partitions("p.json", NAMES("POLICY", "CLAIM"), 9, partitions, &err), &err);
    ck_assert(partitions[0] == 7 && partitions[1] == 2);
    ck_assert(!plan_read_partitions("p.json", NAMES("CLAIMS"), 9, partitions, &err));
    ck_assert_str_eq(err.remedy, "did you mean `CLAIMS`?");
    ck_assert(!plan_read_partitions("p.json", NAMES("CLAIM"), 1, partitions, &err));
    ck_assert(!plan_read_partitions("t.csv", NAMES("CLAIM"), 9, partitions, &err));
    assert_contains(err.message, "t.csv:1: this is not JSON");
}
END_TEST

START_TEST(the_text_shows_chart_bound_and_assumptions)
{
    write_text("t.csv", "entity,records,elapsed\nCLAIM,1000,2h\nAGENT,10,1h\n");
    const char *out = shell_expect(0, "loadsmith plan --timings t.csv --slots 3").out;
    for (const char *const *part = NAMES("slots 2-3     Aaaa", "slot 1        Bbbb", "A CLAIM   B AGENT",
                                         "Makespan:      1h00m on 3 slots, in 3 files", "Lower bound:   1h00m",
                                         "No cost per file is known for CLAIM, AGENT");
         *part; part++)
        assert_contains(out, *part);
    assert_contains(shell_expect(1, "loadsmith plan --timings t.csv --window 1m").err,
                    "AGENT takes 6m00s for a single record");
    assert_contains(shell_expect(2, "loadsmith plan --timings t.csv --window 6:00").err, "could be hours and minutes");
    assert_contains(shell_expect(2, "loadsmith plan --timings t.csv").err, "either --slots or --window");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, durations_are_read_as_typed, 0, COUNT_OF(durations));
    tcase_add_loop_test(tests, a_bad_row_is_refused_by_its_line, 0, COUNT_OF(refused));
    tcase_add_loop_test(tests, a_file_is_read_however_it_is_saved, 0, COUNT_OF(saved));
    tcase_add_test(tests, a_plan_gives_its_partitions_back);
    tcase_add_test(tests, the_text_shows_chart_bound_and_assumptions);
}
