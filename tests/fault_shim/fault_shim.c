/* Preloaded into the program, so that SQLite's calls are met too. The FAULT_AT-th call that writes, flushes, renames or
 * removes fails with FAULT_ERRNO, or kills the process if that is 0. The file FAULT_FLAG shows that it happened. */
#undef _FILE_OFFSET_BITS /* the 64-bit names are wrapped as they are */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static bool fails_now(void)
{
    static atomic_long calls;
    const char *flag = getenv("FAULT_FLAG");
    if (!flag || ++calls != setting("FAULT_AT"))
        return false;
    close(open(flag, O_CREAT | O_WRONLY, 0600));
    if (!setting("FAULT_ERRNO"))
        kill(getpid(), SIGKILL);
    errno = (int)setting("FAULT_ERRNO");
    return true;
}

/* Sanitizers write to pipes of their own. */
static bool is_file(int fd)
{
    struct stat status;
    return fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved */
ssize_t writev(int fd, const struct iovec *parts, int count)
{
    return is_file(fd) && fails_now() ? -1 : REAL(writev)(fd, parts, count);
}

ssize_t pwrite64(int fd, const void *bytes, size_t len, off64_t offset)
{
    return fails_now() ? -1 : REAL(pwrite64)(fd, bytes, len, offset);
}

int fsync(int fd)
{
    return fails_now() ? -1 : fd < 0; /* no power is cut here, so the wait can be spared */
}

int fdatasync(int fd)
{
    return fsync(fd);
}

int rename(const char *from, const char *to)
{
    return fails_now() ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    return fails_now() ? -1 : REAL(unlink)(path);
}

int truncate64(const char *path, off64_t length)
{
    return fails_now() ? -1 : REAL(truncate64)(path, length);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
