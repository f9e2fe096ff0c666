#include "formats/pack/unpack.h"

#include "base/files.h"
#include "formats/source/input/archive.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum { CHUNK_BYTES = 512 << 10, READ_BYTES = 256 << 10, LARGEST_WHOLE_FRAME = 8 << 20 };

struct unpacker {
    struct stream file; /* first, so that the layers above can find the rest */
    struct unpack_request request;
    int fd;
    struct stream *top;
    uint64_t offset;

    /* Of zstd. */
    struct buffer held;
    size_t used; /* of `held` */
    uint64_t stored_offset;
    ZSTD_DCtx *context; /* for frames that are large, or do not say their size */
    bool streaming;
};

struct expander {
    ZSTD_DCtx *context;
};

void chunk_free(struct chunk *c)
{
    buffer_free(&c->plain);
    buffer_free(&c->packed);
}

static bool fill_from_file(struct stream *s, char *into, size_t size, size_t *got, struct error *err)
{
    struct unpacker *u = (struct unpacker *)s;
    if (!fd_read(u->fd, into, size, got, s->name, err))
        return false;
    if (u->request.watch)
        u->request.watch(u->request.self, (struct span){ into, *got });
    return true;
}

static bool read_more(struct stream *s, struct buffer *b, size_t size, struct error *err)
{
    size_t got = 0;
    bool ok = stream_read(s, buffer_room(b, size), size, &got, err);
    b->len += got;
    return ok;
}

static bool damaged(const struct unpacker *u, const char *cause, struct error *err)
{
    return error_data(err, ((struct place){ u->request.path, 0 }), DAMAGE_REMEDY, "%s", cause);
}

/* An archive is read by its directory, as unzip does, and so not in order. */
static bool open_archive(struct unpacker *u, struct error *err)
{
    for (; u->request.watch && !u->file.ended; u->held.len = 0)
        if (!read_more(&u->file, &u->held, READ_BYTES, err))
            return false;
    const char *name;
    u->top = archive_stream(&u->file, ARCHIVE_ZIP, u->fd);
    enum pull pulled = archive_next_member(u->top, &name, err);
    if (pulled == PULL_FAILED)
        return false;
    return (pulled == PULL_ROWS && strcmp(name, u->request.member) == 0) ||
           error_data(err, ((struct place){ u->request.path, 0 }), DAMAGE_REMEDY, "the archive does not start with %s",
                      u->request.member);
}

struct unpacker *unpacker_open(const struct unpack_request *request, struct error *err)
{
    int fd = open(request->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_errno(err, "open", request->path);
        return NULL;
    }
    struct unpacker *u = memory_zeroed(1, sizeof *u);
    *u = (struct unpacker){ .file = { .fill = fill_from_file, .name = request->path }, .request = *request, .fd = fd };
    u->top = request->compression == COMPRESSION_GZIP ? gzip_stream(&u->file) : &u->file;
    buffer_room(&u->held, 0);
    if (request->compression != COMPRESSION_ZIP || open_archive(u, err))
        return u;
    unpacker_close(u);
    return NULL;
}

void unpacker_close(struct unpacker *u)
{
    if (!u)
        return;
    if (u->top != &u->file)
        stream_pop(u->top);
    ZSTD_freeDCtx(u->context);
    buffer_free(&u->held);
    close(u->fd);
    free(u);
}

static bool frame_damaged(const char *name, uint64_t stored_offset, const char *cause, struct error *err)
{
    return error_data(err, ((struct place){ name, 0 }), DAMAGE_REMEDY, "the zstd frame at byte %" PRIu64 " is bad: %s",
                      stored_offset, cause);
}

static struct span held_bytes(const struct unpacker *u)
{
    return (struct span){ u->held.data + u->used, u->held.len - u->used };
}

/* Holds `wanted` stored bytes, or all that are left. */
static bool hold(struct unpacker *u, size_t wanted, struct error *err)
{
    struct span held = held_bytes(u);
    if (held.len >= wanted || u->file.ended)
        return true;
    memmove(u->held.data, held.data, held.len);
    u->held.len = held.len;
    u->used = 0;
    return read_more(&u->file, &u->held, MAX(wanted - held.len, READ_BYTES), err);
}

static void consume(struct unpacker *u, size_t len)
{
    u->used += len;
    u->stored_offset += len;
}

static bool stream_frame(struct unpacker *u, struct chunk *c, struct error *err)
{
    u->context = u->context ? u->context : memory_checked(ZSTD_createDCtx());
    ZSTD_outBuffer out = { buffer_room(&c->plain, CHUNK_BYTES), CHUNK_BYTES, 0 };
    for (u->streaming = true; u->streaming && out.pos < out.size;) {
        if (!hold(u, 1, err))
            return false;
        ZSTD_inBuffer in = { held_bytes(u).data, held_bytes(u).len, 0 };
        size_t result = ZSTD_decompressStream(u->context, &out, &in);
        consume(u, in.pos);
        if (ZSTD_isError(result) || (result && !in.size && out.pos < out.size))
            return error_data(err, ((struct place){ c->name, 0 }), DAMAGE_REMEDY,
                              "the zstd data is bad near byte %" PRIu64 ": %s", u->stored_offset,
                              ZSTD_isError(result) ? ZSTD_getErrorName(result) : "it is cut short");
        u->streaming = result != 0;
    }
    c->plain.len = c->size = out.pos;
    return true;
}

static bool start_frame(struct unpacker *u, struct chunk *c, struct error *err)
{
    ZSTD_frameHeader header;
    size_t result = ZSTD_getFrameHeader(&header, held_bytes(u).data, held_bytes(u).len);
    if (result)
        return frame_damaged(c->name, u->stored_offset, ZSTD_isError(result) ? "it is no frame" : "it is cut short",
                             err);
    if (header.frameType == ZSTD_frame && !header.checksumFlag)
        return frame_damaged(c->name, u->stored_offset, "it has no checksum", err);
    if (header.frameType != ZSTD_frame || header.frameContentSize > LARGEST_WHOLE_FRAME)
        return stream_frame(u, c, err);
    while (ZSTD_isError(result = ZSTD_findFrameCompressedSize(held_bytes(u).data, held_bytes(u).len))) {
        if (u->file.ended || held_bytes(u).len > LARGEST_WHOLE_FRAME)
            return stream_frame(u, c, err); /* which will say what is wrong, if anything is */
        if (!hold(u, 2 * held_bytes(u).len, err))
            return false;
    }
    buffer_add(&c->packed, (struct span){ held_bytes(u).data, result });
    c->size = header.frameContentSize;
    c->stored_offset = u->stored_offset;
    consume(u, result);
    return true;
}

static bool next_frame(struct unpacker *u, struct chunk *c, struct error *err)
{
    if (!hold(u, ZSTD_FRAMEHEADERSIZE_MAX, err))
        return false;
    if (u->streaming)
        return stream_frame(u, c, err);
    c->last = !held_bytes(u).len && u->stored_offset;
    return c->last || start_frame(u, c, err);
}

static bool next_bytes(struct unpacker *u, struct chunk *c, struct error *err)
{
    if (!read_more(u->top, &c->plain, CHUNK_BYTES, err))
        return false;
    c->size = c->plain.len;
    c->last = u->top->ended;
    if (!c->last || u->request.compression != COMPRESSION_ZIP)
        return true;
    const char *name;
    enum pull pulled = archive_next_member(u->top, &name, err);
    return pulled == PULL_END || (pulled == PULL_ROWS && damaged(u, "the archive holds more than one file", err));
}

bool unpacker_next(struct unpacker *u, struct chunk *out, struct error *err)
{
    out->plain.len = out->packed.len = out->size = 0;
    out->last = false;
    out->offset = u->offset;
    out->name = u->request.path;
    buffer_room(&out->plain, 0);
    if (!(u->request.compression == COMPRESSION_ZSTD ? next_frame(u, out, err) : next_bytes(u, out, err)))
        return false;
    u->offset += out->size;
    /* A chunk's grace lets the reader name the line where a file starts to be too long. */
    return out->offset <= u->request.most_bytes || !out->size ||
           error_data(err, ((struct place){ out->name, 0 }), DAMAGE_REMEDY,
                      "it expands to more than the %" PRIu64 " bytes that were written", u->request.most_bytes);
}

struct expander *expander_new(void)
{
    return memory_zeroed(1, sizeof(struct expander));
}

bool expander_expand(struct expander *e, struct chunk *c, struct error *err)
{
    if (!c->packed.len)
        return true;
    e->context = e->context ? e->context : memory_checked(ZSTD_createDCtx());
    size_t result =
        ZSTD_decompressDCtx(e->context, buffer_room(&c->plain, c->size), c->size, c->packed.data, c->packed.len);
    if (ZSTD_isError(result))
        return frame_damaged(c->name, c->stored_offset, ZSTD_getErrorName(result), err);
    c->plain.len = result;
    return true;
}

void expander_free(struct expander *e)
{
    ZSTD_freeDCtx(e->context);
    free(e);
}
