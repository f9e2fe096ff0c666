/* Bytes read in order, through layers: a file, perhaps what expands it, perhaps an archive's member, and so on. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum { STREAM_PEEK = 512, STREAM_CHUNK = 128 << 10 };

/* Each layer's struct starts with this one. */
struct stream {
    /* As stream_read, and never called again once it has come short. */
    bool (*fill)(struct stream *s, char *into, size_t size, size_t *got, struct error *err);
    void (*release)(struct stream *s); /* of what the layer holds; may be NULL */
    struct stream *below;
    const char *name; /* for messages; outlives the stream */
    bool ended;
    size_t peek_at, peek_len;
    char peeked[STREAM_PEEK];
};

/* *got is less than `size` only at the end, which is reported only if all of this layer was there and sound. */
bool stream_read(struct stream *s, char *into, size_t size, size_t *got, struct error *err);
/* The first STREAM_PEEK bytes, or all that there are. Call it before any read. */
bool stream_peek(struct stream *s, struct span *start, struct error *err);
/* Frees the top layer, and returns the one below it. */
struct stream *stream_pop(struct stream *s);
/* Says that the layer's format is cut short or corrupt. `detail` may be NULL. Returns false. */
bool stream_damaged(const struct stream *s, const char *format, const char *detail, struct error *err);

/* Each of these reads any number of members or frames, and checks their checksums. */
struct stream *gzip_stream(struct stream *below);
struct stream *zstd_stream(struct stream *below);
