/* What a run of records adds up to, and where it leaves a nested family. */
#pragma once

#include "formats/layout/compiled.h"
#include "formats/layout/read.h"

/* A member's latest record. */
struct latest {
    uint64_t position;
    uint64_t keys[MOST_KEY_LEVELS]; /* 0 where it does not say */
};

struct reckoning {
    struct totals *totals; /* over all members, but `total` is left to `members` */
    struct member_sums *members;
    size_t member_count;
    uint64_t unsure; /* records that may be inserts or updates */
    uint64_t keyed;  /* records whose key1 is written */
    uint64_t breaks; /* line ends within values */
    struct buffer spelt;

    bool adrift;       /* the run may have begun within a family, and has met no root yet */
    size_t previous;   /* the last record's member */
    uint64_t position; /* and its place in its family; 0 before the first */
    struct latest *latest;
};

/* For a run from a file's start. */
struct reckoning reckoning_new(const struct form *root, size_t members);
/* For a run from anywhere. */
void reckoning_clear(struct reckoning *t);
/* `part` follows `into`, and starts with a root. What it spelt stays with it. */
void reckoning_merge(struct reckoning *into, const struct reckoning *part);
void reckoning_free(struct reckoning *t);
