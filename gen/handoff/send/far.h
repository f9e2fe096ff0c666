/* The generation's folder at the far end. Each thread has a connection of its own. Names are plain ones. */
#pragma once

#include "gen/handoff/send/destination.h"

#define SIZE_UNKNOWN UINT64_MAX
enum { LONGEST_FAR_TEXT = 256 << 20 };

/* *got is less than `size` only at the end. */
struct far_source {
    bool (*read)(void *self, char *into, size_t size, size_t *got, struct error *err);
    void *self;
    uint64_t offset, size; /* it gives the file's bytes from `offset` on */
};

struct far_sink {
    void (*take)(void *self, struct span bytes);
    void *self;
};

/* A sink's `take` for a listing or another small text. `self` is a buffer. */
static inline void far_collect(void *self, struct span bytes)
{
    struct buffer *text = self;
    if (text->len < LONGEST_FAR_TEXT)
        buffer_add(text, bytes);
}

struct far;

struct far_ops {
    /* Ends in NULL. A missing folder has no names. NULL on failure. */
    const char **(*list)(struct far *f, struct arena *mem, struct error *err);
    /* 0 for a missing file; SIZE_UNKNOWN if the server does not tell. */
    bool (*size)(struct far *f, const char *name, uint64_t *size, struct error *err);
    bool (*read)(struct far *f, const char *name, struct far_sink sink, struct error *err);
    /* Makes the folder if need be. At offset 0 it replaces the file, and otherwise adds to it. */
    bool (*write)(struct far *f, const char *name, struct far_source source, struct error *err);
    bool (*rename)(struct far *f, const char *from, const char *to, struct error *err); /* `to` must not exist */
    bool (*remove)(struct far *f, const char *name, struct error *err);
    void (*close)(struct far *f);
};

/* Each kind's struct starts with this one. */
struct far {
    const struct far_ops *ops;
    const struct destination *destination;
    bool admitted;  /* the login is known to be good */
    bool may_pass;  /* the last failure is of a kind that trying again can mend */
    bool broke_off; /* and it came while a file's bytes were going out */
};

/* Neither connects yet. */
struct far *far_folder(const struct destination *d);
struct far *far_server(const struct destination *d);
