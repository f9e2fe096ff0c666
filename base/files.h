/* Files and folders. What is created here is never readable by everyone. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#include <sys/types.h>

enum {
    FILE_PRIVATE = 0600, /* the state */
    FILE_SHARED = 0640,  /* generations, which a loader's group may read */
    FOLDER_PRIVATE = 0700,
    FOLDER_SHARED = 0750,
};

/* `name` itself if it is absolute, or if `folder` is NULL or ".". */
const char *path_join(struct arena *mem, const char *folder, const char *name);
const char *path_folder(struct arena *mem, const char *path);
/* The relative path from one existing folder to another. NULL on failure. */
const char *path_between(struct arena *mem, const char *from, const char *to, struct error *err);
/* Whether `name` can only mean an ordinary entry of a folder: no slash, control character or leading dot or dash. */
bool path_is_plain_name(const char *name);
bool path_exists(const char *path);
/* Whether both exist and are one file or folder. */
bool path_is_same(const char *a, const char *b);

/* Reads until `size` bytes are in or the file ends. `path` is for the error. */
bool fd_read(int fd, void *into, size_t size, size_t *got, const char *path, struct error *err);
bool fd_write(int fd, struct span bytes, const char *path, struct error *err);

/* Appends a whole file to `out`. A missing one, or one over `most` bytes, is blamed on the usage. */
bool file_read(const char *path, size_t most, struct buffer *out, struct error *err);
/* Creates or empties the file. Neither this nor appending lasts a power cut until file_flush. */
bool file_write(const char *path, mode_t mode, struct span bytes, struct error *err);
/* Appends to an existing file and starts writeback. Holds no descriptor between calls, so any number of
 * files can be in progress. */
bool file_append(const char *path, struct span bytes, struct error *err);
/* The same in two halves, for a large file that is not read again soon. The second may be left to any thread. It starts
 * writeback, and has what is on disk already leave the cache, so that it does not push out the sources and the state.
 */
struct file_range {
    off_t from, to;
};
bool file_stream(const char *path, const struct span *parts, size_t count, struct file_range *written,
                 struct error *err);
void file_write_back(const char *path, struct file_range written);
/* Takes a file or folder. A failure is final: the kernel may already have dropped the pages. */
bool file_flush(const char *path, struct error *err);
/* Renames, then flushes the folder that holds the new name. */
bool file_rename(const char *from, const char *to, struct error *err);
/* Afterwards the file has its old content or the new, also after a power cut. */
bool file_replace(const char *path, mode_t mode, struct span bytes, struct error *err);

/* Makes the folder and any missing above it, durably. */
bool folder_make(const char *path, mode_t mode, struct error *err);
/* Its entries' names, sorted, ending in NULL. A missing folder has none. NULL on failure. */
const char **folder_list(struct arena *mem, const char *path, struct error *err);
/* Visits all that a folder holds, and then the folder; or just the file. Links are not followed. */
bool path_walk(const char *path, bool (*visit)(const char *path, void *self, struct error *err), void *self,
               struct error *err);
/* Removes a file, or a folder with all it holds. Links are not followed. It is no error if there is none. */
bool path_remove(const char *path, struct error *err);
