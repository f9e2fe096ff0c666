#include "base/memory.h"
#include "formats/source/input/stream.h"

#include <isa-l/igzip_lib.h>

struct gzip_stream {
    struct stream stream;
    struct inflate_state state;
    bool in_member;
    uint8_t stored[STREAM_CHUNK];
};

static bool refill(struct gzip_stream *g, struct error *err)
{
    size_t got;
    if (g->state.avail_in)
        return true;
    if (!stream_read(g->stream.below, (char *)g->stored, sizeof g->stored, &got, err))
        return false;
    g->state.next_in = g->stored;
    g->state.avail_in = (uint32_t)got;
    return true;
}

/* Starts the next member, if there is one. Zeros may follow the last, where a tape or dataset was padded. */
static bool start_member(struct gzip_stream *g, struct error *err)
{
    for (;; g->state.next_in++, g->state.avail_in--) {
        if (!refill(g, err))
            return false;
        if (!g->state.avail_in)
            return true;
        if (*g->state.next_in)
            break;
    }
    isal_inflate_reset(&g->state);
    g->state.crc_flag = ISAL_GZIP;
    g->in_member = true;
    return true;
}

static bool gzip_fill(struct stream *s, char *into, size_t size, size_t *got, struct error *err)
{
    struct gzip_stream *g = (struct gzip_stream *)s;
    for (*got = 0; *got < size;) {
        if (!(g->in_member ? refill(g, err) : start_member(g, err)))
            return false;
        if (!g->in_member)
            break;
        bool starved = !g->state.avail_in;
        uint32_t room = (uint32_t)MIN(size - *got, UINT32_MAX);
        g->state.next_out = (uint8_t *)into + *got;
        g->state.avail_out = room;
        int result = isal_inflate(&g->state);
        *got += room - g->state.avail_out;
        g->in_member = g->state.block_state != ISAL_BLOCK_FINISH;
        if (result != ISAL_DECOMP_OK)
            return stream_damaged(s, "gzip", result == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : NULL, err);
        if (starved && g->in_member && g->state.avail_out)
            return stream_damaged(s, "gzip", "it ends early", err);
    }
    return true;
}

struct stream *gzip_stream(struct stream *below)
{
    struct gzip_stream *g = memory_zeroed(1, sizeof *g);
    g->stream = (struct stream){ .fill = gzip_fill, .below = below, .name = below->name };
    isal_inflate_init(&g->state);
    return &g->stream;
}
