/* Reads a loader file back as chunks of its expanded bytes, checking every frame's, member's or entry's checksum.
 * Chunks are taken in order; a zstd frame of ordinary size is left packed, for any thread to expand. */
#pragma once

#include "formats/pack/pack.h"

#define DAMAGE_REMEDY "copy the generation again, as binary, from where it was written; do not load it as it is"

/* Zero it to start, and use it for any number of calls. */
struct chunk {
    struct buffer plain;
    uint64_t offset; /* of `plain` in the expanded file */
    bool last;

    /* Until it is expanded. */
    struct buffer packed;
    size_t size;
    uint64_t stored_offset;
    const char *name;
};
void chunk_free(struct chunk *c);

struct unpack_request {
    enum compression compression;
    const char *path;    /* of an ordinary file. It must outlive the chunks */
    const char *member;  /* the only entry that an archive may have */
    uint64_t most_bytes; /* expanded; more is damage */
    /* Sees all stored bytes, in order, by the time the last chunk is taken. May be NULL. */
    void (*watch)(void *self, struct span stored);
    void *self;
};

/* One thread at a time. */
struct unpacker;
struct unpacker *unpacker_open(const struct unpack_request *request, struct error *err); /* NULL on failure */
/* Not to be called again after a failure, or after the last chunk. A chunk may be empty. */
bool unpacker_next(struct unpacker *u, struct chunk *out, struct error *err);
void unpacker_close(struct unpacker *u); /* accepts NULL */

/* One for each thread. */
struct expander;
struct expander *expander_new(void);
/* Every chunk must pass through here before its `plain` is used. */
bool expander_expand(struct expander *e, struct chunk *c, struct error *err);
void expander_free(struct expander *e);
