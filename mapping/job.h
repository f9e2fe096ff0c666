/* A job file, parsed and checked as far as that needs no other file than its layout. Read-only once loaded. */
#pragma once

#include "formats/layout/layout.h"
#include "formats/pack/pack.h"
#include "formats/schema.h"
#include "mapping/limit.h"

enum {
    MOST_ENTITIES = 5000,
    MOST_PARTITIONS = 9999,
    MOST_KEY_PARTS = 16,
    LONGEST_NAME = 128,
    LONGEST_LEGACY_KEY = 4096
};
#define HIGHEST_KEY UINT64_C(999999999999999999)

struct table_spec {
    const char *name;
    struct place at;                 /* of its first use */
    const struct table_spec *above;  /* the table of the level above, or NULL */
    unsigned level;                  /* from 1 */
    unsigned parts;                  /* how many source columns make one legacy key */
    const char *const *part_names;   /* as its first use has them */
    uint64_t start;                  /* 0 if no level sets it */
    bool unnamed;                    /* a level's own, which the job does not name */
    const struct key_step *cleansed; /* the first level with `clean`, other than a child's leading ones; or NULL */
};

/* The way from some source columns to a number, through one table for each level. */
struct key_path {
    unsigned levels;
    struct key_step {
        const struct table_spec *table;
        const char *const *from; /* `table->parts` source columns */
        const char *const *was;  /* as many that the same keys came from before; or NULL */
        bool integer;
        struct place at;
        const struct node *node;
        const char *rules; /* a key level's `clean` in one spelling, to tell whether that has changed; or NULL */
        const struct key_step *lender; /* the level whose `clean` it takes, for want of its own; or NULL */
    } steps[MOST_KEY_LEVELS];
};

struct entity_spec;

struct column_spec {
    const struct node *node;
    const char *name;
    const char **from; /* source columns, ending in NULL; none for a key_level column or a constant */
    unsigned from_count;
    bool typed, scaled; /* otherwise the source's type and scale hold */
    enum type type;
    unsigned scale, size, pivot;
    const char *format;
    const struct node *value, *clean, *check; /* each may be NULL; compiled with the mapping */

    unsigned key_level;
    struct key_path path;             /* of a key_table or refers column; otherwise it has no levels */
    const struct entity_spec *refers; /* or NULL */
};

static inline bool column_is_keyed(const struct column_spec *c)
{
    return c->key_level || c->path.levels;
}

/* A code table or a reference source, named under `lookups`. */
struct lookup_spec {
    const struct node *node, *codes, *source; /* one of the last two is NULL */
    const char *name;
    struct key_step key;                     /* of its table, only `parts` is set */
    const struct node *first_day, *last_day; /* name the columns of each row's period; either may be NULL */
    bool last_is_valid;
    const char *format;
    unsigned pivot;
};

/* What the job sets for all entities and each may set for itself. */
struct entity_settings {
    unsigned partitions;
    struct limit max_rejects, max_deletes;
    uint64_t max_file_records, max_file_bytes; /* 0 for no cap */
};

/* Of a source that holds only the rows that changed. */
struct change_feed {
    bool on;
    const char *operation; /* the column that tells deletes, or NULL */
    const char **deleting; /* its values that do, ending in NULL; NULL for the usual ones */
    struct place at;
};

struct entity_spec {
    const struct node *node, *source, *constants, *total, *where, *business_totals;
    const char *name;
    struct entity_settings settings;
    struct change_feed changes;
    const struct entity_spec *first_of_source; /* itself, or the first in the file that has the same source */
    bool ignores_unrouted, nest;
    struct key_path key;
    const struct entity_spec *parent; /* or NULL */
    struct column_spec *columns;
    size_t column_count; /* 0 for every source column */
    /* Those with `write: false` follow them in `columns`. Only mapping/ sees them. */
    size_t unwritten_count;
    const size_t *listed; /* the indices of both kinds in the job's order, or NULL if that is theirs */
    /* The entities that it depends on directly: its parent, and those that it refers to. */
    const struct entity_spec **after;
    size_t after_count;
};

struct job {
    const struct node *root;
    const char *folder;         /* what its paths are relative to */
    const char *output, *state; /* usable as they are */
    uint64_t keep;              /* generations whose files are kept; 0 for all */
    const struct layout *layout;
    enum compression compression;
    const struct node *encoding, *newline, *constants;
    const struct entity_spec **entities; /* in job order, but each after those that it depends on */
    size_t entity_count;
    const struct table_spec **tables; /* each after the one above it */
    size_t table_count;
    const struct lookup_spec *lookups;
    size_t lookup_count;
};

/* From the command line; each may be NULL. */
struct job_overrides {
    const char *output, *state;
    const char *const *settings; /* "NAME=VALUE", ending in NULL */
};

/* The job lives in `mem`. NULL on failure. */
const struct job *job_load(struct arena *mem, const char *path, const struct job_overrides *overrides,
                           struct error *err);

/* These match in any letter case, and suggest the nearest name on failure. `at` is where the name was typed. */
const struct entity_spec *job_entity(const struct job *job, const char *name, struct place at, struct error *err);
const struct table_spec *job_table(const struct job *job, const char *name, struct place at, struct error *err);
const struct lookup_spec *job_lookup(const struct job *job, const char *name, struct place at, struct error *err);

/* How many legacy columns it takes to name a key of the table, from level 1 down; 0 for NULL. */
unsigned table_parts(const struct table_spec *table);
/* The path down to a table, with each level's columns and type as the job first uses it. */
struct key_path job_table_path(const struct job *job, const struct table_spec *table);
