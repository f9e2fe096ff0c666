/* Makes many files and folders durable at once, so that they share the disk's waits. Zero a list to start. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"

struct flush_list {
    struct arena mem;
    LIST(const char *) paths;
};

/* Starts writing the file out now. The path is copied. */
void flush_add(struct flush_list *list, const char *path);
/* A folder and all that it holds. */
bool flush_add_tree(struct flush_list *list, const char *path, struct error *err);
/* Flushes them all if `wanted`, as file_flush does, and frees the list either way. Returns `wanted` unless that fails.
 */
bool flush_finish(struct flush_list *list, bool wanted, struct error *err);
