/* file://, written directly: libcurl can neither rename nor flush a local file. */
#include "base/files.h"
#include "gen/handoff/send/far.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEP = 256 << 10 };

struct folder {
    struct far far;
    struct arena mem;
    char block[STEP];
};

static const char *path_of(struct far *f, const char *name)
{
    return path_join(&((struct folder *)f)->mem, f->destination->path, name);
}

static const char **folder_names(struct far *f, struct arena *mem, struct error *err)
{
    return folder_list(mem, f->destination->path, err);
}

static bool folder_size(struct far *f, const char *name, uint64_t *size, struct error *err)
{
    const char *path = path_of(f, name);
    struct stat facts;
    bool found = stat(path, &facts) == 0;
    *size = found ? (uint64_t)facts.st_size : 0;
    return found || errno == ENOENT || error_errno(err, "look at", path);
}

static bool folder_read(struct far *f, const char *name, struct far_sink sink, struct error *err)
{
    const char *path = path_of(f, name);
    char *block = ((struct folder *)f)->block;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "open", path);
    /* So that it is the disk, or a mounted share's server, that answers, and not our own cache. */
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    bool ok = true;
    for (size_t got = STEP; ok && got == STEP;) {
        ok = fd_read(fd, block, STEP, &got, path, err);
        if (ok)
            sink.take(sink.self, (struct span){ block, got });
    }
    close(fd);
    return ok;
}

static bool folder_write(struct far *f, const char *name, struct far_source source, struct error *err)
{
    const char *path = path_of(f, name);
    char *block = ((struct folder *)f)->block;
    bool ok = folder_make(f->destination->path, FOLDER_SHARED, err) &&
              (source.offset || file_write(path, FILE_SHARED, span_of(""), err));
    for (size_t got = STEP; ok && got == STEP;)
        ok = source.read(source.self, block, STEP, &got, err) && file_append(path, (struct span){ block, got }, err);
    return ok && file_flush(path, err);
}

static bool folder_rename(struct far *f, const char *from, const char *to, struct error *err)
{
    return file_rename(path_of(f, from), path_of(f, to), err);
}

static bool folder_remove(struct far *f, const char *name, struct error *err)
{
    const char *path = path_of(f, name);
    return unlink(path) == 0 || error_errno(err, "remove", path);
}

static void folder_close(struct far *f)
{
    arena_free(&((struct folder *)f)->mem);
    free(f);
}

struct far *far_folder(const struct destination *d)
{
    static const struct far_ops ops = { folder_names,  folder_size,   folder_read, folder_write,
                                        folder_rename, folder_remove, folder_close };
    struct folder *folder = memory_zeroed(1, sizeof *folder);
    folder->far = (struct far){ .ops = &ops, .destination = d };
    return &folder->far;
}
