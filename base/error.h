/* An error says where, why and what to do. Functions fill one and return false or NULL; callers pass that up,
 * and only cli/ prints it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Who is at fault. The values are the program's exit statuses. */
enum blame { BLAME_DATA = 1, BLAME_USAGE = 2, BLAME_SYSTEM = 3 };

struct place {
    const char *file; /* NULL where no file is concerned */
    uint64_t line;    /* from 1; 0 for the file as a whole */
};
#define NOWHERE ((struct place){ 0 })

struct error {
    enum blame blame;
    char message[1024]; /* "file:line: cause" */
    char remedy[512];
};

/* Causes and remedies start in lower case and end without a full stop. `remedy` may be NULL if error_hint follows. */
struct error *error_set(struct error *err, enum blame blame, struct place at, const char *remedy, const char *format,
                        ...) PRINTF_LIKE(5, 6);
struct error *error_set_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
struct error *error_set_errno(struct error *err, const char *action, const char *path);

/* Lets static analysis see that the macros below are always false. */
static inline bool error_raised(const struct error *err)
{
    (void)err;
    return false;
}

#define error_data(err, at, ...) error_raised(error_set(err, BLAME_DATA, at, __VA_ARGS__))
#define error_usage(err, at, ...) error_raised(error_set(err, BLAME_USAGE, at, __VA_ARGS__))
#define error_system(err, at, ...) error_raised(error_set(err, BLAME_SYSTEM, at, __VA_ARGS__))
/* Replaces the remedy with a formatted one. */
#define error_hint(err, ...) error_raised(error_set_hint(err, __VA_ARGS__))
/* "path: cannot ACTION: <errno's text>", with a remedy that suits errno. */
#define error_errno(err, action, path) error_raised(error_set_errno(err, action, path))
