/* What every suite shares. Each test runs in its own process, inside an empty folder that is removed afterwards. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#include <check.h>

/* Each test_*.c defines this, and adds its tests. */
void add_tests(TCase *tests);

/* Released when the test ends, like all text returned below. */
struct arena *test_arena(void);

/* Makes any folders that the path needs. */
void write_bytes(const char *path, struct span bytes);
void write_text(const char *path, const char *text);
struct span read_bytes(const char *path); /* a NUL follows the bytes */
const char *read_text(const char *path);

struct outcome {
    int status; /* 128 + the signal's number if it was killed */
    const char *out, *err;
};
/* Runs a line of sh in which `loadsmith` is the program under test. */
struct outcome shell(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same, failing the test on any other exit status. */
struct outcome shell_expect(int status, const char *format, ...) PRINTF_LIKE(2, 3);

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);
/* Fails with the error's message unless `ok`. */
#define assert_ok(ok, err) ck_assert_msg(ok, "%s", (err)->message)

/* A seeded generator: set `state` to the seed. */
struct rng {
    uint64_t state;
};
uint64_t rng_next(struct rng *r);
unsigned rng_below(struct rng *r, size_t bound);
