#include "tests/support/project.h"

#include <inttypes.h>

static void write_job(const char *totals)
{
    write_text("job.yaml", arena_printf(test_arena(),
                                        "layout: csv\ncompression: none\nmax_rejects: 100%%\nentities:\n- name: E\n"
                                        "  source: e.csv\n  key: k\n  where: {t: {not: skip}}\n  business_totals: %s\n"
                                        "  columns: [{name: T, clean: upper}, {name: N, type: integer, write: false},\n"
                                        "            {name: V, type: decimal, scale: 2}, {name: K, key_level: 1}]\n",
                                        totals));
}

static const char *shown_group(const struct group_total *group)
{
    const char *text = "";
    for (size_t i = 0; i < group->value_count; i++)
        text = arena_printf(test_arena(), "%s%s ", text, group->values[i] ? group->values[i] : "NULL");
    return arena_printf(test_arena(), "%s%" PRIu64 " %s|", text, group->rows, group->sums[0]);
}

static const char *shown(const struct manifest *m, size_t index)
{
    const struct business_total *total = &m->entities->tally.totals[index];
    const char *text = "";
    for (size_t i = 0; i < total->group_count; i++)
        text = arena_printf(test_arena(), "%s%s", text, shown_group(&total->groups[i]));
    return arena_printf(test_arena(), "%s%s", text, shown_group(&total->all));
}

#define LARGEST "999999999999999999999999999999999999.99"

START_TEST(totals_cover_the_rows_that_the_target_holds)
{
    write_job("[{by: [T, N], sum: V}, {sum: N}]");
    write_text("e.csv", "k,t,n,v\n1,b,10,1.5\n2,B,9," LARGEST "\n3,b,9," LARGEST "\n4,,1,\n5,\"\",1,-2\n"
                        "6,skip,1,1\n7,b,10,x\n1,twice,1,1\n2,b,10,7\n");
    const char *expected = "NULL 1 1 0.00| 1 1 -2.00|B 9 2 1999999999999999999999999999999999999.98|B 10 1 1.50|"
                           "5 1999999999999999999999999999999999999.48|";
    const struct manifest *m = run_job("");
    ck_assert_str_eq(shown(m, 0), expected);
    ck_assert_str_eq(shown(m, 1), "5 30|");
    m = run_job("--incremental");
    ck_assert_uint_eq(m->entities->unchanged, 5);
    ck_assert_str_eq(shown(m, 0), expected);
    m = run_job("--limit 2");
    ck_assert_str_eq(shown(m, 1), "2 19|");
    ck_assert_uint_eq(m->entities->tally.rules->changed, 1);
    assert_contains(shell_expect(0, RUN " --dry-run").out, "1999999999999999999999999999999999999.48");
}
END_TEST

START_TEST(totals_agree_with_plain_sums_on_any_number_of_threads)
{
    enum { ROWS = 100000, GROUPS = 7 };
    struct rng rng = { 11 };
    struct buffer rows = { 0 };
    bool *seen = ARENA_NEW(test_arena(), bool, ROWS);
    unsigned counts[GROUPS] = { 0 }, cents[GROUPS] = { 0 };
    buffer_add_text(&rows, "k,t,n,v\n");
    for (unsigned i = 0; i < ROWS; i++) {
        unsigned key = i % 50 ? i : rng_below(&rng, ROWS), group = rng_below(&rng, GROUPS),
                 value = rng_below(&rng, 9999);
        buffer_printf(&rows, "%u,a text that fills the batches,%u,%u.%02u\n", key, group, value / 100, value % 100);
        counts[group] += !seen[key];
        cents[group] += seen[key] ? 0 : value;
        seen[key] = true;
    }
    write_bytes("e.csv", buffer_span(&rows));
    buffer_free(&rows);
    write_job("{by: N, sum: V}");
    const char *found = shown(run_job(_i ? "--threads 3" : "--threads 1"), 0);
    for (unsigned i = 0; i < GROUPS; i++)
        assert_contains(found,
                        arena_printf(test_arena(), "%u %u %u.%02u|", i, counts[i], cents[i] / 100, cents[i] % 100));
}
END_TEST

START_TEST(groups_have_a_limit)
{
    write_job("{by: N}");
    shell_expect(0, "echo k,t,n,v > e.csv; seq %d | sed 's/.*/&,a,&,1/' >> e.csv", MOST_GROUPS);
    ck_assert_uint_eq(run_job("")->entities->tally.totals->group_count, MOST_GROUPS);
    shell_expect(0, "echo 0,a,0,1 >> e.csv");
    assert_contains(shell_expect(2, RUN).err, "job.yaml:9: this business total has more than 10,000 groups");
}
END_TEST

static const struct {
    const char *totals, *message;
} slips[] = {
    { "{sum: T}", "no amount" }, { "{by: K}", "is a new key" }, { "{by: X}", "no column `X`" }, { "{sums: V}", "`sum`" }
};

START_TEST(slips_are_refused)
{
    write_job(slips[_i].totals);
    write_text("e.csv", "k,t,n,v\n");
    assert_contains(shell_expect(2, "loadsmith check job.yaml").err, slips[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, totals_cover_the_rows_that_the_target_holds);
    tcase_add_loop_test(tests, totals_agree_with_plain_sums_on_any_number_of_threads, 0, 2);
    tcase_add_test(tests, groups_have_a_limit);
    tcase_add_loop_test(tests, slips_are_refused, 0, COUNT_OF(slips));
}
