#include "gen/handoff/send/cargo.h"

#include "base/files.h"
#include "formats/source/input/archive.h"
#include "gen/state/digest.h"

#include <fcntl.h>
#include <unistd.h>

/* The lowest layer. */
struct stored {
    struct stream stream;
    int fd; /* -1 for a text */
    struct span text;
    struct digest *digest;
};

struct cargo_reader {
    const struct cargo *cargo;
    struct stored *stored;
    struct stream *top;
    struct digest *expanded; /* NULL where the stored bytes go out */
    uint64_t count;
    char block[STREAM_CHUNK];
};

static bool stored_fill(struct stream *s, char *into, size_t size, size_t *got, struct error *err)
{
    struct stored *stored = (struct stored *)s;
    if (stored->fd < 0) {
        *got = MIN(size, stored->text.len);
        memcpy(into, stored->text.data, *got);
        stored->text = (struct span){ stored->text.data + *got, stored->text.len - *got };
    } else if (!fd_read(stored->fd, into, size, got, s->name, err)) {
        return false;
    }
    digest_add(stored->digest, (struct span){ into, *got });
    return true;
}

static void stored_release(struct stream *s)
{
    struct stored *stored = (struct stored *)s;
    if (stored->fd >= 0)
        close(stored->fd);
    digest_free(stored->digest);
}

static bool damaged(const struct cargo_reader *r, struct error *err)
{
    return error_data(
        err, ((struct place){ r->cargo->path, 0 }),
        "restore it from a backup, or take the generation back with `loadsmith discard JOB` and run again",
        "the file is damaged: it is not what the manifest describes");
}

/* A layer's own remedy speaks of sources. */
static bool explain_failure(const struct cargo_reader *r, struct error *err)
{
    return err->blame == BLAME_DATA && damaged(r, err);
}

static bool expand(struct cargo_reader *r, struct error *err)
{
    const char *member;
    if (r->cargo->compression == COMPRESSION_NONE)
        return true;
    r->expanded = digest_start();
    if (r->cargo->compression != COMPRESSION_ZIP) {
        r->top = r->cargo->compression == COMPRESSION_ZSTD ? zstd_stream(r->top) : gzip_stream(r->top);
        return true;
    }
    r->top = archive_stream(r->top, ARCHIVE_ZIP, -1);
    enum pull pull = archive_next_member(r->top, &member, err);
    return pull == PULL_ROWS || (pull == PULL_END ? damaged(r, err) : explain_failure(r, err));
}

struct cargo_reader *cargo_open(const struct cargo *c, struct error *err)
{
    int fd = c->path ? open(c->path, O_RDONLY | O_CLOEXEC) : -1;
    if (c->path && fd < 0) {
        error_errno(err, "open", c->path);
        return NULL;
    }
    struct cargo_reader *r = memory_zeroed(1, sizeof *r);
    r->cargo = c;
    r->stored = memory_zeroed(1, sizeof *r->stored);
    *r->stored = (struct stored){
        { .fill = stored_fill, .release = stored_release, .name = c->path }, fd, c->text, digest_start()
    };
    r->top = &r->stored->stream;
    if (expand(r, err))
        return r;
    cargo_close(r);
    return NULL;
}

bool cargo_read(struct cargo_reader *r, char *into, size_t size, size_t *got, struct error *err)
{
    if (!stream_read(r->top, into, size, got, err))
        return explain_failure(r, err);
    r->count += *got;
    if (r->expanded)
        digest_add(r->expanded, (struct span){ into, *got });
    return (*got < size ? r->count == r->cargo->size : r->count <= r->cargo->size) || damaged(r, err);
}

bool cargo_skip(struct cargo_reader *r, uint64_t count, struct error *err)
{
    for (size_t got = 1; count && got; count -= got)
        if (!cargo_read(r, r->block, MIN(count, sizeof r->block), &got, err))
            return false;
    return true;
}

const char *cargo_finish(struct cargo_reader *r, struct arena *mem, struct error *err)
{
    if (!cargo_skip(r, UINT64_MAX, err))
        return NULL;
    for (size_t got = 1; got;) /* such as a zip's directory */
        if (!stream_read(&r->stored->stream, r->block, sizeof r->block, &got, err))
            return NULL;
    const char *stored = digest_finish(r->stored->digest, mem);
    if (r->cargo->sha256 && strcmp(stored, r->cargo->sha256) != 0) {
        damaged(r, err);
        return NULL;
    }
    return r->expanded ? digest_finish(r->expanded, mem) : stored;
}

void cargo_close(struct cargo_reader *r)
{
    if (!r)
        return;
    while (r->top)
        r->top = stream_pop(r->top);
    digest_free(r->expanded);
    free(r);
}

const char *cargo_digest(const struct cargo *c, struct arena *mem, struct error *err)
{
    struct cargo_reader *r = cargo_open(c, err);
    const char *digest = r ? cargo_finish(r, mem, err) : NULL;
    cargo_close(r);
    return digest;
}
