/* Bytes that wait to be appended to their files, so that storing them can overlap with digesting the next. Zero it to
 * start. */
#pragma once

#include "base/buffer.h"
#include "base/files.h"
#include "base/memory.h"

struct backlog_entry {
    const char *path;
    bool starts_file;
    struct buffer bytes;
    struct file_range written; /* with it, if it was the first of those stored at once */
};

struct backlog {
    LIST(struct backlog_entry) entries; /* those past `count` keep their buffers */
    size_t entries_made;
};

/* `path` must last until it is stored. Returns an empty buffer to fill, or to swap for a full one. */
struct buffer *backlog_add(struct backlog *b, const char *path, bool starts_file);
/* Writes it. `unchecked` counts the bytes since the disk's free space was last looked at. */
bool backlog_store(struct backlog *b, uint64_t *unchecked, struct error *err);
/* Then, on any thread: sends what was stored on to the disk, and empties it. */
void backlog_release(struct backlog *b);
void backlog_free(struct backlog *b);
