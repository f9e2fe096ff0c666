#include "base/files.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { READ_STEP = 1 << 16, PARTS_AT_ONCE = 128, CACHED_BEHIND = 4 << 20 };
/* A larger write takes larger blocks of cache, which a virtual machine may first have to get back from its host. A
 * stream uses its own again. */
enum { BYTES_AT_ONCE = 128 << 10 };

const char *path_join(struct arena *mem, const char *folder, const char *name)
{
    if (name[0] == '/' || !folder || !*folder || strcmp(folder, ".") == 0)
        return arena_text(mem, span_of(name));
    return arena_printf(mem, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

const char *path_folder(struct arena *mem, const char *path)
{
    size_t len = strlen(path);
    while (len > 1 && path[len - 1] == '/')
        len--;
    const char *slash = memrchr(path, '/', len);
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_text(mem, (struct span){ path, (size_t)(slash - path) });
}

/* Ends in one slash. */
static const char *real_folder(struct arena *mem, const char *path, struct error *err)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return path_join(mem, real, "");
    error_errno(err, "find", path);
    return NULL;
}

const char *path_between(struct arena *mem, const char *from, const char *to, struct error *err)
{
    from = real_folder(mem, from, err);
    to = from ? real_folder(mem, to, err) : NULL;
    if (!to)
        return NULL;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    const char *path = to + shared;
    for (const char *rest = from + shared; (rest = strchr(rest, '/')); rest++)
        path = arena_printf(mem, "../%s", path);
    return *path ? path : ".";
}

bool path_is_plain_name(const char *name)
{
    for (const char *p = name; *p; p++)
        if (*p == '/' || *p == '\\' || (unsigned char)*p < ' ' || *p == 0x7f)
            return false;
    return name[0] && name[0] != '.' && name[0] != '-' && strlen(name) <= NAME_MAX;
}

bool path_is_same(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool fd_read(int fd, void *into, size_t size, size_t *got, const char *path, struct error *err)
{
    for (*got = 0; *got < size;) {
        ssize_t n = read(fd, (char *)into + *got, size - *got);
        if (n == 0)
            break;
        if (n < 0 && errno != EINTR)
            return error_errno(err, "read", path);
        *got += n < 0 ? 0 : (size_t)n;
    }
    return true;
}

static bool write_parts(int fd, const struct span *parts, size_t count, size_t at_once, const char *path,
                        struct error *err)
{
    for (size_t done = 0;;) { /* of parts[0] */
        for (; count && done >= parts->len; parts++, count--)
            done -= parts->len;
        if (!count)
            return true;
        struct iovec pieces[PARTS_AT_ONCE];
        size_t n = 0;
        for (size_t room = at_once, skip = done; room && n < MIN(count, PARTS_AT_ONCE); skip = 0, n++) {
            pieces[n] = (struct iovec){ (void *)(parts[n].data + skip), MIN(parts[n].len - skip, room) };
            room -= pieces[n].iov_len;
        }
        ssize_t written = writev(fd, pieces, (int)n);
        if (written < 0 && errno != EINTR)
            return error_errno(err, "write", path);
        done += written < 0 ? 0 : (size_t)written;
    }
}

bool fd_write(int fd, struct span bytes, const char *path, struct error *err)
{
    return write_parts(fd, &bytes, 1, SSIZE_MAX, path, err);
}

/* Network file systems may report a failed write only here. */
static bool close_written(int fd, bool ok, const char *path, struct error *err)
{
    return close(fd) == 0 || !ok ? ok : error_errno(err, "write", path);
}

static bool read_all(int fd, const char *path, size_t most, struct buffer *out, struct error *err)
{
    for (size_t total = 0, got = READ_STEP; got == READ_STEP;) {
        if (!fd_read(fd, buffer_room(out, READ_STEP), READ_STEP, &got, path, err))
            return false;
        out->len += got;
        if ((total += got) > most)
            return error_usage(err, ((struct place){ path, 0 }), "check that this is the right file",
                               "larger than the limit of %zu bytes", most);
    }
    return true;
}

bool file_read(const char *path, size_t most, struct buffer *out, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd < 0 ? error_errno(err, "open", path) : read_all(fd, path, most, out, err);
    if (!ok && (errno == ENOENT || errno == ENOTDIR || errno == EISDIR))
        err->blame = BLAME_USAGE;
    if (fd >= 0)
        close(fd);
    return ok;
}

bool file_write(const char *path, mode_t mode, struct span bytes, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    if (fd < 0)
        return error_errno(err, "create", path);
    return close_written(fd, fd_write(fd, bytes, path, err), path, err);
}

static bool append(const char *path, const struct span *parts, size_t count, size_t at_once, struct file_range *written,
                   struct error *err)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "open", path);
    written->from = lseek(fd, 0, SEEK_END);
    bool ok = write_parts(fd, parts, count, at_once, path, err);
    written->to = lseek(fd, 0, SEEK_CUR);
    return close_written(fd, ok, path, err);
}

/* Whole megabytes only, so that no page is written twice. file_flush reports any failure. */
static void start_writeback(const char *path, struct file_range written, bool streams)
{
    off_t whole = ~(off_t)((1 << 20) - 1), from = written.from & whole, to = written.to & whole;
    int fd = to > from ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    sync_file_range(fd, from, to - from, SYNC_FILE_RANGE_WRITE);
    if (streams && to > CACHED_BEHIND)
        posix_fadvise(fd, 0, to - CACHED_BEHIND, POSIX_FADV_DONTNEED);
    close(fd);
}

bool file_append(const char *path, struct span bytes, struct error *err)
{
    struct file_range written = { 0 };
    if (!append(path, &bytes, 1, BYTES_AT_ONCE, &written, err))
        return false;
    start_writeback(path, written, false);
    return true;
}

bool file_stream(const char *path, const struct span *parts, size_t count, struct file_range *written,
                 struct error *err)
{
    return append(path, parts, count, SSIZE_MAX, written, err);
}

void file_write_back(const char *path, struct file_range written)
{
    start_writeback(path, written, true);
}

bool file_flush(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "open", path);
    bool ok = fsync(fd) == 0 || error_errno(err, "flush", path);
    close(fd);
    return ok;
}

static bool flush_folder_of(const char *path, struct error *err)
{
    struct arena mem = { 0 };
    bool ok = file_flush(path_folder(&mem, path), err);
    arena_free(&mem);
    return ok;
}

bool file_rename(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 ? flush_folder_of(to, err) : error_errno(err, "rename", from);
}

bool file_replace(const char *path, mode_t mode, struct span bytes, struct error *err)
{
    struct arena mem = { 0 };
    const char *draft = arena_printf(&mem, "%s.%ld.tmp", path, (long)getpid());
    bool ok = file_write(draft, mode, bytes, err) && file_flush(draft, err) && file_rename(draft, path, err);
    if (!ok)
        unlink(draft);
    arena_free(&mem);
    return ok;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *path, mode_t mode, struct error *err)
{
    if (is_folder(path))
        return true;
    struct arena mem = { 0 };
    const char *above = path_folder(&mem, path);
    bool ok = strcmp(above, path) == 0 || folder_make(above, FOLDER_SHARED, err);
    if (ok && mkdir(path, mode) != 0 && !(errno == EEXIST && is_folder(path)))
        ok = error_errno(err, "make the folder", path);
    ok = ok && file_flush(above, err);
    arena_free(&mem);
    return ok;
}

static int is_real_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

const char **folder_list(struct arena *mem, const char *path, struct error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_real_entry, by_name);
    if (count < 0 && errno != ENOENT) {
        error_errno(err, "list", path);
        return NULL;
    }
    const char **names = ARENA_NEW(mem, const char *, (size_t)MAX(count, 0) + 1);
    for (int i = 0; i < count; i++) {
        names[i] = arena_text(mem, span_of(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

bool path_walk(const char *path, bool (*visit)(const char *, void *, struct error *), void *self, struct error *err)
{
    struct stat status;
    struct arena mem = { 0 };
    bool ok = true;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        const char **names = folder_list(&mem, path, err);
        for (ok = names != NULL; ok && *names; names++)
            ok = path_walk(path_join(&mem, path, *names), visit, self, err);
    }
    arena_free(&mem);
    return ok && visit(path, self, err);
}

static bool remove_one(const char *path, void *unused, struct error *err)
{
    (void)unused;
    return remove(path) == 0 || errno == ENOENT || error_errno(err, "remove", path);
}

bool path_remove(const char *path, struct error *err)
{
    return path_walk(path, remove_one, NULL, err);
}
