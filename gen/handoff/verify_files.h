/* Reads the loader files of a generation that is open, and holds them to its manifest. */
#pragma once

#include "gen/handoff/verify_folder.h"

/* An entity, and then those whose records are nested in its files. */
struct household {
    const struct manifest_entity **entities;
    struct read_member *members;
    size_t count;
};
/* The result lives in `mem`. */
bool delivered_household(const struct delivered *d, const struct manifest_entity *e, struct arena *mem,
                         struct household *out, struct error *err);

/* How many threads it is worth starting to read an entity's files, and how many to take for such work. */
double delivered_work(const struct manifest_entity *e);
unsigned delivered_threads(double work, unsigned most);

/* A loader file is there as it was stored, or expanded under its `member` name, or both. */
enum copy { COPY_STORED, COPY_EXPANDED };
bool delivered_has(const struct delivered *d, const struct manifest_file *file, enum copy copy);
/* Reads one copy of a file of the household's first entity, and compares it with its entry in the manifest unless the
 * limit cuts it off. The request needs `wanted`, its limit, threads and callbacks. Adds to `sums`, by member. Several
 * threads may read a file each. */
bool delivered_read(const struct delivered *d, const struct household *h, const struct manifest_file *file,
                    enum copy copy, struct read_request request, struct member_sums *sums, struct error *err);
