/* A kind of compression is one table of operations, which pack.c calls as pack.h describes. */
#pragma once

#include "formats/pack/pack.h"

struct pack_kind {
    const char *suffix;
    /* Without these three, a frame is the plain bytes. */
    void *(*packer_new)(void);
    bool (*pack)(void *self, struct span plain, const struct marks *marks, struct buffer *frame, struct error *err);
    void (*packer_free)(void *self);
    /* Without these four, a file is its frames. */
    void *(*sink_open)(const char *member, int64_t modified);
    struct span (*sink_add)(void *self, struct span frame);
    struct span (*sink_finish)(void *self);
    void (*sink_free)(void *self);
};

extern const struct pack_kind zstd_pack, gzip_pack, zip_pack;
