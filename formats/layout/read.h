/* Reads a loader file back by the form that wrote it. Every byte must be one that the form could have written. */
#pragma once

#include "formats/layout/form.h"
#include "formats/pack/unpack.h"

/* A form arranged for reading. It lives in `mem`, and any number of threads may use it at once. */
struct reading;
const struct reading *reading_plan(struct arena *mem, const struct form *form);

/* The key levels that some record has a field of its own for. */
struct record_shape {
    bool has_key[MOST_KEY_LEVELS], has_legacy[MOST_KEY_LEVELS];
};
const struct record_shape *reading_shape(const struct reading *r);

/* Values are canonical, with slack behind them. `data` is NULL for NULL, for empty text where that is written like
 * NULL, and for whatever the record does not hold. */
struct record {
    enum operation operation; /* OP_NONE where the layout writes an insert and an update alike */
    const struct span *keys, *legacy, *values;
};

/* An entity whose records a file holds. The first is the file's own, and any others are nested in it. */
struct read_member {
    const struct reading *reading;
    size_t parent; /* an earlier member */
};

/* What one member's records add up to. */
struct member_sums {
    uint64_t records, operations[OP_NONE + 1];
    struct sum total;
};
void member_sums_merge(struct member_sums *into, const struct member_sums *part);

struct read_request {
    const struct read_member *members;
    size_t member_count;
    size_t wanted; /* the member whose records are spelt, and count towards the limit */
    struct file_id id;
    struct unpacker *source;
    const char *name; /* for errors */
    uint64_t
        expected;   /* how many records it should hold; this only tells a trailer from a record that looks like one */
    uint64_t limit; /* stop after so many records, and leave the rest unchecked */
    unsigned threads;

    void *self;
    /* May be NULL. Appends whatever it makes of a record. Called on any thread in any order, and maybe in vain. */
    void (*spell)(void *self, const struct record *record, struct buffer *out);
    /* Takes and empties what was spelt, in file order, on one thread at a time. `bytes` of the expanded file are read.
     */
    bool (*deliver)(void *self, struct buffer *spelt, uint64_t bytes, struct error *err);
};

struct read_result {
    uint64_t bytes, records, lines;
    bool cut_off;                /* by the limit */
    struct member_sums *members; /* free() it, after a failure too */
};

/* Checks the header, each record, and each total of the trailer. Blames the data for a fault, naming its line. */
bool read_file(const struct read_request *request, struct read_result *out, struct error *err);
