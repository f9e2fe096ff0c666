#include "gen/plan/cost.h"
#include "tests/support/support.h"

static const struct {
    const char *why;
    struct sample samples[4];
    double per_record, per_file, slowdown;
    bool knows_per_file, knows_slowdown;
} cases[] = {
    { "one load gives only a cost per record", { { 1000, 1, 1800 } }, 1.8, 0, 0, false, false },
    { "one parallel load tells no slowdown", { { 250, 4, 500 } }, 2, 0, 0, false, false },
    { "two sizes give a cost per file", { { 100, 1, 15 }, { 1000, 1, 105 } }, 0.1, 5, 0, true, false },
    { "an empty file gives it too", { { 0, 1, 5 }, { 1000, 1, 105 } }, 0.1, 5, 0, true, false },
    { "the same records on more loaders give a slowdown",
      { { 900, 1, 900 }, { 300, 3, 420 } },
      1,
      0,
      0.2,
      false,
      true },
    { "three loads give all", { { 100, 1, 15 }, { 1000, 1, 105 }, { 1000, 3, 145 } }, 0.1, 5, 0.2, true, true },
    { "sizes alike give no cost per file", { { 1000, 1, 105 }, { 1010, 1, 105 } }, 0.1045, 0, 0, false, false },
    { "no cost is negative", { { 100, 1, 9 }, { 1000, 1, 110 } }, 0.098, 0, 0, true, false },
    { "noise is no slowdown",
      { { 99, 1, 94 }, { 99, 1, 104 }, { 99, 4, 96 }, { 99, 4, 106 } },
      1.005,
      0,
      0,
      false,
      true },
};

START_TEST(only_supported_terms_are_fitted)
{
    size_t count = 0;
    while (count < 4 && cases[_i].samples[count].seconds > 0)
        count++;
    struct cost cost;
    ck_assert(cost_fit(cases[_i].samples, count, &cost));
    ck_assert_double_eq_tol(cost.per_record, cases[_i].per_record, 0.001);
    ck_assert_double_eq_tol(cost.per_file, cases[_i].per_file, 0.001);
    ck_assert_double_eq_tol(cost.slowdown, cases[_i].slowdown, 0.001);
    ck_assert_msg(cost.knows_per_file == cases[_i].knows_per_file && cost.knows_slowdown == cases[_i].knows_slowdown,
                  "%s", cases[_i].why);
}
END_TEST

START_TEST(noisy_timings_predict_a_larger_load)
{
    struct rng r = { (uint64_t)_i };
    struct cost real = { .per_record = 0.01, .per_file = rng_below(&r, 20), .slowdown = rng_below(&r, 30) / 100.0 },
                fitted;
    struct sample samples[20];
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        samples[i] = (struct sample){ i % 2 ? 500 : 10000, i % 4 < 2 ? 1 : 4, 0 };
        samples[i].seconds =
            cost_seconds(&real, samples[i].records, samples[i].loaders) * (0.97 + rng_below(&r, 61) / 1000.0);
    }
    ck_assert(cost_fit(samples, COUNT_OF(samples), &fitted));
    ck_assert_double_eq_tol(cost_seconds(&fitted, 1e6, 6) / cost_seconds(&real, 1e6, 6), 1, 0.1);
}
END_TEST

START_TEST(empty_files_alone_give_no_cost)
{
    struct cost cost;
    ck_assert(!cost_fit(&(struct sample){ 0, 1, 5 }, 1, &cost));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_supported_terms_are_fitted, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, noisy_timings_predict_a_larger_load, 0, 20);
    tcase_add_test(tests, empty_files_alone_give_no_cost);
}
