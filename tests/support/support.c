#include "tests/support/support.h"

#include "base/files.h"
#include "base/memory.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_BEFORE_A_TEST_COUNTS_AS_HUNG = 300, LONGEST_SHOWN = 1500 };

static struct arena mem;
static char suite_folder[] = "/tmp/loadsmith-test-XXXXXX";

_Noreturn void memory_exhausted(void)
{
    abort();
}

struct arena *test_arena(void)
{
    return &mem;
}

void write_bytes(const char *path, struct span bytes)
{
    struct error err;
    assert_ok(folder_make(path_folder(&mem, path), FOLDER_SHARED, &err) && file_write(path, FILE_SHARED, bytes, &err),
              &err);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, span_of(text));
}

struct span read_bytes(const char *path)
{
    struct error err;
    struct buffer bytes = { 0 };
    assert_ok(file_read(path, SIZE_MAX, &bytes, &err), &err);
    struct span copy = { arena_text(&mem, buffer_span(&bytes)), bytes.len };
    buffer_free(&bytes);
    return copy;
}

const char *read_text(const char *path)
{
    return read_bytes(path).data;
}

static struct outcome run_line(const char *line)
{
    const char *capture = arena_printf(&mem, "%s/capture-%d", suite_folder, (int)getpid());
    const char *script = arena_printf(&mem, "PATH='%s':$PATH; { %s\n} </dev/null >%s.out 2>%s.err",
                                      path_folder(&mem, PROGRAM_PATH), line, capture, capture);
    int status = system(script);
    return (struct outcome){ WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                             read_text(arena_printf(&mem, "%s.out", capture)),
                             read_text(arena_printf(&mem, "%s.err", capture)) };
}

struct outcome shell(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *line = arena_vprintf(&mem, format, args);
    va_end(args);
    return run_line(line);
}

struct outcome shell_expect(int status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *line = arena_vprintf(&mem, format, args);
    va_end(args);
    struct outcome done = run_line(line);
    ck_assert_msg(done.status == status, "`%.500s` exits %d, not %d: %.*s", line, done.status, status, LONGEST_SHOWN,
                  done.err);
    return done;
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    ck_assert_msg(strstr(text, part), "%s:%d: no \"%s\" in: %.*s", file, line, part, LONGEST_SHOWN, text);
}

uint64_t rng_next(struct rng *r)
{
    r->state = r->state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (r->state ^ r->state >> 32) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

unsigned rng_below(struct rng *r, size_t bound)
{
    return (unsigned)(rng_next(r) % bound);
}

static void enter_empty_folder(void)
{
    char *folder = arena_printf(&mem, "%s/XXXXXX", suite_folder);
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void release_memory(void)
{
    arena_free(&mem);
}

int main(int argc, char **argv)
{
    (void)argc;
    if (!mkdtemp(suite_folder))
        return EXIT_FAILURE;
    /* A sanitizer's report must not pass for one of the program's own exit statuses. */
    setenv("ASAN_OPTIONS", "exitcode=99", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99", 0);
    Suite *suite = suite_create(basename(argv[0]));
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, SECONDS_BEFORE_A_TEST_COUNTS_AS_HUNG);
    tcase_add_checked_fixture(tests, enter_empty_folder, release_memory);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    srunner_free(runner);
    struct error err;
    return path_remove(suite_folder, &err) && passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
