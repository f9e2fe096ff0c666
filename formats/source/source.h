/* Rows from anywhere. Open a source; cut batches from it in order; split them on any thread, at the same time as
 * later cuts; count them in order; then finish and close it. After a failure, only close. */
#pragma once

#include "base/yaml.h"
#include "formats/batch.h"
#include "formats/schema.h"
#include "formats/value/number.h"

struct wanted_column {
    const char *name;
    struct place at; /* where it is asked for */
    bool optional;   /* the source may lack it */
};

/* A column that the source must not have. */
struct shunned_column {
    const char *name;
    struct error refusal;
};

/* All of it must outlive the source. */
struct source_request {
    const struct node *spec; /* a path, a list of paths, or a map of options */
    const char *folder;      /* what paths are relative to, or NULL */
    const struct wanted_column *wanted;
    size_t wanted_count;
    const struct shunned_column *shunned;
    size_t shunned_count;
    bool all_columns;   /* every column is needed, not only the wanted ones */
    bool passes_titles; /* what looks like a title above an unknown header is passed over, not refused */
    bool short_rows;    /* a delimited row may end after the last column that is wanted and not optional */
    bool whole;         /* it is a whole extract, not a few changes, so a column that no row has is missing */
    const char *date;   /* the business date as YYYY-MM-DD, for control records; NULL not to check it */
};

/* What opening found out. */
struct source_facts {
    /* At least the wanted columns, in source order. Text columns hold UTF-8 that nobody has checked yet; columns of
     * other types hold canonical values. */
    struct schema schema;
    struct notation notation; /* of numbers in text columns */
    const char *name;         /* for messages */
    const char *form;         /* what was found out by itself, for people: "semicolons, UTF-8"; may be NULL */
    uint64_t title_line;      /* where a title starts that `passes_titles` passed over, or 0 */
    uint64_t size;            /* in the units of source_position, or 0 if unknown */
};

enum pull { PULL_ROWS, PULL_END, PULL_FAILED }; /* input that is cut short is FAILED, never END */

struct source;

/* The path or list of paths in a request's `spec`, or NULL if it has none. */
const struct node *source_paths(const struct node *spec);
/* Checks the options without touching any file. */
bool source_check(const struct node *spec, struct error *err);
/* Reads no further than it takes to know the columns. A wanted one that is missing is an error. NULL on failure. */
struct source *source_open(const struct source_request *request, struct error *err);
const struct source_facts *source_facts(const struct source *s);

/* Resets `b` and gives it about `bytes` of whole records: at least one, and of one file. Does as little as it can,
 * since cuts cannot overlap each other. */
enum pull source_cut(struct source *s, size_t bytes, struct batch *b, struct error *err);
/* Turns a cut into rows and cells, maybe none. Rejects a bad row; fails only where later rows cannot be trusted. */
bool source_split(const struct source *s, struct batch *b, struct error *err);
/* Notes a split batch for source_finish. May run at the same time as a cut. */
void source_count(struct source *s, const struct batch *b);
/* After PULL_END and the last count: checks declared counts and totals, and that there were rows. */
bool source_finish(struct source *s, struct error *err);
uint64_t source_position(const struct source *s); /* not during a cut */
void source_close(struct source *s);              /* accepts NULL */

/* For small tables, read on one thread. A request's `spec` for a path given on the command line, which may be empty
 * of rows: */
const struct node *source_spec_of_path(struct arena *mem, const char *path);
/* Cuts, splits and counts the next batch, and finishes at the end. A rejected row fails it. */
enum pull source_next(struct source *s, struct batch *b, struct error *err);
