/* An entity's records back as CSV, from a generation's folder alone. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

struct show_request {
    const char *folder;
    const char *entity; /* may be NULL if the generation has only one */
    uint64_t partition; /* 0 for all */
    uint64_t limit;     /* of records */
    unsigned threads;
    /* Takes and empties whole lines, in order, on one thread at a time. */
    bool (*print)(struct buffer *lines, struct error *err);
};

/* Checks the files as it reads them, so some lines may be out before damage is found. */
bool show(struct arena *mem, const struct show_request *request, struct error *err);
