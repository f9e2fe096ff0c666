/* Runs the manual's walk-throughs as they stand. A page's ```sh blocks make one script, which must not fail. */
#include "tests/support/deliveries.h"

static const struct {
    const char *page;
    const char *example; /* the folder under examples/ that it runs in a copy of */
    const char *proof;   /* a command to run afterwards, */
    const char *printed; /* and all that it prints */
} pages[] = {
    { "docs/nightly-feed.md", "insurance",
      "ls target; ls backups | wc -l; loadsmith show target/G000002 --entity CUSTOMER | grep -c sseldorf",
      "G000001\nG000002\n1\n1\n" },
    { "docs/cut-over.md", "insurance",
      "ls target inbox/done/*; grep -c sseldorf export.csv; sed -n 2p customer-keys.csv",
      "inbox/done/G000002:\nCUSTOMER-0001.csv\n\ntarget:\nG000001\nG000002\nG000003\n1\nC-0117,1\n" },
};

static const char *commands_of(const char *page)
{
    char *rest = arena_text(test_arena(), read_bytes(arena_printf(test_arena(), SOURCE_ROOT "/%s", page)));
    const char *script = "";
    bool inside = false;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "```", 3) == 0)
            inside = strcmp(line, "```sh") == 0;
        else if (inside)
            script = arena_printf(test_arena(), "%s%s\n", script, line);
    }
    return script;
}

START_TEST(a_page_runs_as_it_stands)
{
    isolate_home();
    write_text("page.sh", commands_of(pages[_i].page));
    shell_expect(0, "cp -r '" SOURCE_ROOT "/examples/%s/.' . && rm -rf out state", pages[_i].example);
    /* `timeout` gives the script a process group, so that nothing that it starts outlives it. */
    shell_expect(0, "timeout 200 sh -e page.sh & script=$!; wait $script; status=$?; kill -9 -$script; exit $status");
    ck_assert_str_eq(shell_expect(0, "%s", pages[_i].proof).out, pages[_i].printed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_page_runs_as_it_stands, 0, COUNT_OF(pages));
}
