/* A generation's folder as a stranger may have left it: nothing in it is trusted until it is checked. */
#pragma once

#include "formats/layout/read.h"
#include "gen/state/manifest.h"

struct delivered {
    struct arena *mem;
    const char *folder;
    const struct manifest *manifest;
    const struct layout *layout;
    const char ***expanded_digests; /* by entity and file; NULL where SUMS_FILE has none for the expanded copy */
};

/* Reads the manifest and the layout, and checks both against SUMS_FILE. A path that is no generation's folder is blamed
 * on the usage, and damage on the data. */
bool delivered_open(struct arena *mem, const char *folder, struct delivered *out, struct error *err);

/* An entity, and then those whose records are nested in its files. */
struct household {
    const struct manifest_entity **entities;
    struct read_member *members;
    size_t count;
};
/* The result lives in `mem`. */
bool delivered_household(const struct delivered *d, const struct manifest_entity *e, struct arena *mem,
                         struct household *out, struct error *err);
bool delivered_check_extra(const struct delivered *d, const struct manifest_extra *extra, struct error *err);

/* A loader file is there as it was stored, or expanded under its `member` name, or both. */
enum copy { COPY_STORED, COPY_EXPANDED };
bool delivered_has(const struct delivered *d, const struct manifest_file *file, enum copy copy);
/* Reads one copy of a file of the household's first entity, and compares it with its entry in the manifest unless the
 * limit cuts it off. The request needs `wanted`, its limit, threads and callbacks. Adds to `sums`, by member. Several
 * threads may read a file each. */
bool delivered_read(const struct delivered *d, const struct household *h, const struct manifest_file *file,
                    enum copy copy, struct read_request request, struct member_sums *sums, struct error *err);
