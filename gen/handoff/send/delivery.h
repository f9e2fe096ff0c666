/* One generation on its way: what the parts of sending share. */
#pragma once

#include "gen/handoff/send/cargo.h"
#include "gen/handoff/send/far.h"

#include <stdatomic.h>

#define PART_SUFFIX ".part"
#define OUTBOX_PREFIX ".outbox-"

struct item {
    struct cargo cargo;
    bool encrypted, compressed;
    const char *name, *part;    /* at the far end: in the end, and until then */
    const char *other_names[3]; /* that it has under other options; they may repeat `name` */
    bool has_name, has_part;    /* when the delivery began */

    /* Set by carry: */
    bool in_place;   /* sound under its own name; otherwise it is sound as `part` */
    char sha256[65]; /* of the unencrypted bytes */
    uint64_t size;   /* at the far end */
};

struct delivery {
    const struct send_request *request;
    const struct destination *destination;
    const char *run_mark; /* in the temporary names of this generation's files, under whatever options */
    const char *outbox;   /* the folder for encrypted files */
    /* In the order of SUMS_FILE, and so with the manifest last; then SUMS_FILE itself. */
    struct item *items, *manifest, *sums;
    size_t count;

    double started;
    uint64_t bytes; /* for progress, as is the next */
    _Atomic uint64_t bytes_done;
    _Atomic uint64_t bytes_sent, bytes_resumed;
    atomic_bool stopped;
};

/* For qsort and bsearch. */
static inline int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* packing.c: lists the items, in the state's arena. */
bool delivery_pack(struct delivery *d, struct state *s, const struct generation *g, const struct manifest *m,
                   struct error *err);
/* Gives `sums` its text, once every other item is carried. */
void delivery_write_sums(struct delivery *d, struct arena *mem);

/* carry.c: brings an item to the far end, unless it is there, and checks it. Any number of threads, each with its own
 * connection. */
bool carry(struct delivery *d, struct far *f, struct item *item, struct error *err);
/* After a failure of `f`: waits and returns true if it is worth another try. `failures` counts those in a row. */
bool delivery_retry(struct delivery *d, struct far *f, unsigned *failures, const struct error *cause);

/* custody.c, on one thread. Fails if the folder holds anything but this generation in this form. Notes which of the
 * items' names it has. */
bool custody_inspect(struct delivery *d, struct far *f, struct error *err);
/* Fails if the last inspection missed a carried item. Once `renaming` has begun, it may have either name. */
bool custody_check_all_there(const struct delivery *d, bool renaming, struct error *err);
/* Gives the carried items their names. */
bool custody_hand_over(struct delivery *d, struct far *f, struct error *err);
/* Removes this generation's temporary files, as far as that can be done. */
void custody_withdraw(struct delivery *d, struct far *f);
