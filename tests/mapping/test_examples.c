/* The examples of rules do what their pages say. */
#include "tests/support/project.h"

static const struct manifest *run_example(const char *name)
{
    shell_expect(0, "cp '%s/examples/%s/'*.* .", SOURCE_ROOT, name);
    return run_job("");
}

START_TEST(postcodes_are_cleansed)
{
    ck_assert_uint_eq(run_example("postcodes")->entities->rejected, 1);
    ck_assert_str_eq(shell_expect(0, "cut -d, -f3 out/G000001/ADDRESS.001.csv | tr '\\n' '|'").out,
                     "POSTCODE|1000-100|1000-100|1000-100|1000-100||4000-322||9000-018|");
}
END_TEST

START_TEST(premium_is_totalled_by_term_length)
{
    static const char *const expected[][2] = { { "1", "28.00" }, { "6", "335.70" }, { "12", "1093.75" } };
    const struct business_total *total = manifest_find(run_example("policy-terms"), "EVENT")->tally.totals;
    ck_assert_uint_eq(total->group_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        ck_assert_str_eq(total->groups[i].values[0], expected[i][0]);
        ck_assert_str_eq(total->groups[i].sums[0], expected[i][1]);
    }
    ck_assert_str_eq(total->all.sums[0], "1457.45");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, postcodes_are_cleansed);
    tcase_add_test(tests, premium_is_totalled_by_term_length);
}
