/* The files that a source's `path` names. */
#pragma once

#include "base/memory.h"
#include "base/yaml.h"

#define WILDCARDS "*?["

struct input_path {
    const char *path; /* NULL for standard input */
    uint64_t size;    /* 0 if unknown */
    uint64_t device, inode;
};

struct input_paths {
    LIST(struct input_path) list; /* sorted by the bytes of their paths; the caller frees it */
};

/* Expands each item of `paths`, relative to `folder`. One that names nothing, and a file that is named twice, are the
 * usage's fault. */
bool paths_find(struct arena *mem, const struct node *paths, const char *folder, struct input_paths *out,
                struct error *err);
