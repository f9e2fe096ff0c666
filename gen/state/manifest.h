/* manifest.json: what a run wrote, and all that it takes to read the files back. */
#pragma once

#include "formats/layout/form.h"
#include "formats/pack/pack.h"
#include "mapping/tally.h"

#include <jansson.h>

#define MANIFEST_FILE "manifest.json"
#define SUMS_FILE "SHA256SUMS"
#define LAYOUT_FILE "layout.yaml"
#define REPORT_FILE "report.html"
#define REJECTS_FOLDER "rejects"
/* Under `output`, beside the generations. Each has a manifest; a dry run's files are listed there but not kept. */
#define DRY_RUN_FOLDER "dry-run"
#define TRIAL_FOLDER "trial"

enum { MANIFEST_FORMAT = 1 };

enum run_kind { RUN_GENERATION, RUN_DRY, RUN_TRIAL };
enum stage { STAGE_READ, STAGE_MAP, STAGE_KEYS, STAGE_ENCODE, STAGE_WRITE, STAGE_COUNT };
extern const char *const stage_names[]; /* ends in NULL */

/* A loader file. */
struct manifest_file {
    const char *path;   /* a plain name within the generation's folder */
    const char *member; /* its name once expanded */
    struct file_id id;
    uint64_t records, lines, bytes, stored_bytes;
    const char *total;  /* the sum of the entity's `total` column, or NULL */
    const char *sha256; /* of the stored bytes, in hexadecimal */
};

/* Any other file that goes to the target's side. */
struct manifest_extra {
    const char *path, *sha256;
};

struct manifest_reason {
    const char *column; /* NULL for the row as a whole */
    const char *reason; /* holds no row's value */
    uint64_t count;
};

struct manifest_entity {
    const char *name;
    uint64_t base;
    uint64_t read, inserted, updated, unchanged, filtered, rejected, deleted, deletes_held, empty_rows;
    double seconds;
    double stage_seconds[STAGE_COUNT]; /* summed over threads */
    double serial_seconds; /* of the longest step that only one thread can do: no number of cores gets below it */
    unsigned partitions;
    uint64_t largest_key; /* the most records under one key1, which no partition count can split */

    const char *
        *after; /* the entities whose upserts go before its own, and whose deletes after; maybe not in this run */
    size_t after_count;
    /* Its parent, if its upserts are written into the files of the root of its family, and so has none itself. */
    const char *nested_in;
    struct schema schema;
    unsigned key_levels;
    const char *total_column, *total; /* NULL if it has none; the total is over all its files */
    const struct node *constants;

    struct manifest_file *files; /* upserts, then deletes; by partition, then part */
    size_t file_count;
    struct manifest_extra *companions;
    size_t companion_count;
    struct manifest_reason *reasons; /* of rejects, the commonest first */
    size_t reason_count;
    struct tally_results tally;
};

struct manifest {
    enum run_kind kind;
    uint64_t generation; /* for a dry run or trial, the number that a real run would have taken */
    const char *date;    /* YYYY-MM-DD */
    const char *created; /* a canonical timestamp, in UTC */
    bool incremental;
    double seconds;
    unsigned threads;
    const char *state, *run; /* the state's identity, and this run's */

    const char *layout, *layout_sha256; /* its name, and the digest of LAYOUT_FILE */
    enum compression compression;
    const struct node *encoding, *newline, *constants;

    struct manifest_entity *entities; /* parents first */
    size_t entity_count;
};

/* The JSON text, in `mem`. */
struct span manifest_text(struct arena *mem, const struct manifest *m);
/* The result lives in `mem`. NULL, blaming the data, if it is not a whole manifest. `file` names it in errors. */
struct manifest *manifest_parse(struct arena *mem, struct span text, const char *file, struct error *err);
struct manifest *manifest_read(struct arena *mem, const char *folder, struct error *err);

/* NULL if it has none of that name. */
const struct manifest_entity *manifest_find(const struct manifest *m, const char *entity);
/* What the entity's form is compiled from, both to write its files and to read them back. */
struct form_spec manifest_form_spec(const struct manifest *m, const struct manifest_entity *e, struct place at);
/* Every file that the manifest vouches for, in the order of SUMS_FILE, ending in a NULL path. MANIFEST_FILE itself
 * follows them there. */
const struct manifest_extra *manifest_digests(struct arena *mem, const struct manifest *m);
/* The text of SUMS_FILE, given that of the manifest. */
struct span manifest_sums(struct arena *mem, const struct manifest *m, struct span text);
