#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static size_t print_place(char *out, size_t size, struct place at)
{
    if (!at.file)
        return 0;
    if (at.line)
        snprintf(out, size, "%s:%" PRIu64 ": ", at.file, at.line);
    else
        snprintf(out, size, "%s: ", at.file);
    return strlen(out);
}

struct error *error_set(struct error *err, enum blame blame, struct place at, const char *remedy, const char *format,
                        ...)
{
    /* Built aside, so that the old message and remedy may be among the arguments. */
    struct error built = { .blame = blame };
    size_t used = print_place(built.message, sizeof built.message / 2, at);
    va_list args;
    va_start(args, format);
    vsnprintf(built.message + used, sizeof built.message - used, format, args);
    va_end(args);
    snprintf(built.remedy, sizeof built.remedy, "%s", remedy ? remedy : "");
    *err = built;
    return err;
}

struct error *error_set_hint(struct error *err, const char *format, ...)
{
    char remedy[sizeof err->remedy] = "";
    va_list args;
    va_start(args, format);
    vsnprintf(remedy, sizeof remedy, format, args);
    va_end(args);
    memcpy(err->remedy, remedy, sizeof remedy);
    return err;
}

static const char *errno_remedy(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
        return "check the path";
    case EACCES:
    case EPERM:
    case EROFS:
        return "check its permissions, and those of its folder";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "free some disk space or choose another disk, then run the command again";
    case EMFILE:
    case ENFILE:
        return "raise the limit on open files (`ulimit -n`)";
    default:
        return "check the disk or device, then run the command again";
    }
}

struct error *error_set_errno(struct error *err, const char *action, const char *path)
{
    int number = errno;
    char text[128];
    return error_set(err, BLAME_SYSTEM, (struct place){ path, 0 }, errno_remedy(number), "cannot %s: %s", action,
                     strerror_r(number, text, sizeof text));
}
