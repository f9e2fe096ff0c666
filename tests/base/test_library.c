#include "base/library.h"
#include "tests/support/support.h"

struct maths {
    double (*floor)(double), (*ceil)(double);
};

static const struct library_function functions[] = {
    { "ceil", offsetof(struct maths, ceil) },
    { "floor", offsetof(struct maths, floor) },
    { "no_such_function", 0 },
};

START_TEST(each_function_gets_its_place)
{
    struct maths maths;
    struct error err;
    assert_ok(library_load(&(struct library){ "libm.so.6", "libc6", functions, 2 }, &maths, &err), &err);
    ck_assert_double_eq(maths.floor(1.5), 1);
    ck_assert_double_eq(maths.ceil(1.5), 2);
}
END_TEST

START_TEST(what_is_missing_is_named_with_its_package)
{
    struct maths maths;
    struct error err;
    ck_assert(
        !library_load(&(struct library){ _i ? "libm.so.6" : "libabsent.so.1", "maths", functions, 3 }, &maths, &err));
    assert_contains(err.message, _i ? "no_such_function" : "cannot load libabsent.so.1");
    assert_contains(err.remedy, "the package maths");
    ck_assert_int_eq(err.blame, BLAME_SYSTEM);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_function_gets_its_place);
    tcase_add_loop_test(tests, what_is_missing_is_named_with_its_package, 0, 2);
}
