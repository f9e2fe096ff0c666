/* One file of a delivery, and its bytes on the way out, checked against the manifest as they go. */
#pragma once

#include "gen/state/manifest.h"

#define RESTORE_REMEDY                                                                                                 \
    "restore it from a backup, or take the generation back with `loadsmith discard JOB` and run again"

struct cargo {
    const char *name;             /* at the far end, before any encryption */
    const char *path;             /* here; NULL if `text` is all of it */
    const char *sha256;           /* of the file at `path`; NULL if nothing vouches for it */
    struct span text;             /* where there is no path */
    enum compression compression; /* what to undo on the way */
    uint64_t size;                /* of what goes out */
};

struct cargo_reader;

/* `c` must outlive the reader. NULL on failure. */
struct cargo_reader *cargo_open(const struct cargo *c, struct error *err);
/* *got is less than `size` only at the end. With no `into`, the bytes are dropped. */
bool cargo_read(struct cargo_reader *r, char *into, size_t size, size_t *got, struct error *err);
/* Reads and drops so many bytes, or what is left. */
bool cargo_skip(struct cargo_reader *r, uint64_t count, struct error *err);
/* Reads what is left, and checks the whole. Returns the SHA-256 of all that went out, in `mem`; NULL on failure. */
const char *cargo_finish(struct cargo_reader *r, struct arena *mem, struct error *err);
void cargo_close(struct cargo_reader *r); /* accepts NULL */

/* Opens, finishes and closes. */
const char *cargo_digest(const struct cargo *c, struct arena *mem, struct error *err);
