#include "base/memory.h"
#include "formats/source/input/stream.h"

#include <zstd.h>

struct zstd_stream {
    struct stream stream;
    ZSTD_DCtx *context;
    ZSTD_inBuffer in;
    bool in_frame;
    char stored[STREAM_CHUNK];
};

static bool zstd_fill(struct stream *s, char *into, size_t size, size_t *got, struct error *err)
{
    struct zstd_stream *z = (struct zstd_stream *)s;
    ZSTD_outBuffer out = { .size = size };
    out.dst = into;
    while (out.pos < size) {
        if (z->in.pos == z->in.size) {
            z->in.pos = 0;
            if (!stream_read(s->below, z->stored, sizeof z->stored, &z->in.size, err))
                return false;
        }
        if (!z->in.size && !z->in_frame)
            break;
        size_t result = ZSTD_decompressStream(z->context, &out, &z->in);
        if (ZSTD_isError(result))
            return stream_damaged(s, "zstd", ZSTD_getErrorName(result), err);
        z->in_frame = result != 0;
        if (!z->in.size && z->in_frame && out.pos < size)
            return stream_damaged(s, "zstd", "it ends early", err);
    }
    *got = out.pos;
    return true;
}

static void zstd_release(struct stream *s)
{
    ZSTD_freeDCtx(((struct zstd_stream *)s)->context);
}

struct stream *zstd_stream(struct stream *below)
{
    struct zstd_stream *z = memory_zeroed(1, sizeof *z);
    z->stream = (struct stream){ .fill = zstd_fill, .release = zstd_release, .below = below, .name = below->name };
    z->context = memory_checked(ZSTD_createDCtx());
    /* The default limit refuses what `zstd --long=31` writes. */
    ZSTD_DCtx_setParameter(z->context, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    z->in.src = z->stored;
    return &z->stream;
}
