#include "base/files.h"
#include "tests/support/support.h"

static const struct {
    const char *from, *to, *between;
} ways[] = {
    { "a/state", "a/out", "../out/" },
    { "a/state", "a/state2", "../state2/" },
    { "a", "a/b/c", "b/c/" },
    { "a/b/c", "a", "../../" },
    { "a", "a/b/..", "." },
};

START_TEST(the_path_between_folders_is_relative)
{
    struct error err;
    shell_expect(0, "mkdir -p a/b %s %s", ways[_i].from, ways[_i].to);
    ck_assert_str_eq(path_between(test_arena(), ways[_i].from, ways[_i].to, &err), ways[_i].between);
}
END_TEST

START_TEST(removing_a_folder_does_not_follow_its_links)
{
    struct error err;
    shell_expect(0, "mkdir -p kept gone/deep && touch kept/file && ln -s ../../kept gone/deep/link");
    ck_assert(path_remove("gone", &err) && !path_exists("gone") && path_exists("kept/file"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_path_between_folders_is_relative, 0, COUNT_OF(ways));
    tcase_add_test(tests, removing_a_folder_does_not_follow_its_links);
}
