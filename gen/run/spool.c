#include "gen/run/spool.h"

#include "base/arena.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

struct spool {
    int fd;
    const char *folder;
    atomic_uint_fast64_t end;
};

struct spool *spool_open(const char *folder, struct error *err)
{
    struct arena mem = { 0 };
    char *path = arena_printf(&mem, "%s/.spool-XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    struct spool *s = NULL;
    if (fd >= 0 && unlink(path) == 0) {
        s = memory_zeroed(1, sizeof *s);
        *s = (struct spool){ .fd = fd, .folder = folder };
    } else {
        error_errno(err, "make a scratch file", folder);
        if (fd >= 0)
            close(fd);
    }
    arena_free(&mem);
    return s;
}

bool spool_write(struct spool *s, struct span bytes, uint64_t *offset, struct error *err)
{
    *offset = atomic_fetch_add(&s->end, bytes.len);
    for (size_t done = 0; done < bytes.len;) {
        ssize_t n = pwrite(s->fd, bytes.data + done, bytes.len - done, (off_t)(*offset + done));
        if (n < 0 && errno != EINTR)
            return error_errno(err, "write a scratch file", s->folder);
        done += n < 0 ? 0 : (size_t)n;
    }
    return true;
}

bool spool_read(const struct spool *s, uint64_t offset, size_t len, struct buffer *out, struct error *err)
{
    char *into = buffer_room(out, len);
    for (size_t done = 0; done < len;) {
        ssize_t n = pread(s->fd, into + done, len - done, (off_t)(offset + done));
        if (n == 0)
            errno = EIO;
        if (n <= 0 && errno != EINTR)
            return error_errno(err, "read a scratch file", s->folder);
        done += n < 0 ? 0 : (size_t)n;
    }
    out->len += len;
    return true;
}

void spool_close(struct spool *s)
{
    if (s)
        close(s->fd);
    free(s);
}
