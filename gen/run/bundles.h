/* A lender's bundles by key: spooled, and then as a table of all or of some. */
#pragma once

#include "formats/packed.h"
#include "gen/run/intake.h"
#include "gen/run/sorter.h"

/* Records with a key are grouped by its hash. */
enum { HASH_BUCKET_SHIFT = 20, HASH_BUCKETS = 1 << (32 - HASH_BUCKET_SHIFT) };
enum { PART_BYTES = 512 << 10 }; /* of bundles read at once, so that they are ordered and searched in the cache */

/* A record with a key: a head whose group is the key's hash, the key after its length, and the rest. Both must have
 * SHORT_COPY bytes to spare. */
void keyed_add(struct buffer *out, struct span key, struct span rest);

struct keyed {
    struct span key, rest;
};

static inline struct keyed keyed_parts(const struct sorted_head *head)
{
    const char *start = (const char *)head;
    uint32_t at = sizeof *head, len = unpack_length(start, &at);
    return (struct keyed){ { start + at, len }, { start + at + len, head->size - at - len } };
}

/* In source order, since the first row with a key is the one that counts. */
bool bundles_add(struct loan *loan, const struct batch *b, const struct cell *keys, const struct cell *bundles,
                 struct error *err);

/* The records of some buckets in the order of their hashes, and where those of each slot start. Zero it to start. Once
 * it is filled, any number of threads may search it. */
struct bundle_table {
    struct region records, starts;
    unsigned shift; /* from a hash to its slot */
    size_t first_slot;
};

/* The memory that a table of them all takes. */
uint64_t bundles_table_bytes(const struct loan *loan);
/* Makes room for a range of buckets, in place of what it held. */
void bundles_shape(struct bundle_table *t, const struct loan *loan, struct bucket_range whole);

/* Some buckets, and the bytes of the table's buckets before them. */
struct bundle_part {
    struct bucket_range range;
    uint64_t bytes_before;
};
/* A feed's reading: moves `part` on by about `part_bytes`, and makes a copy of it the parcel's `notes`. */
enum pull bundles_next_part(const struct loan *loan, struct bundle_part *part, size_t part_bytes, size_t batch_bytes,
                            struct parcel *p);
/* Threads may fill in different parts at once. */
bool bundles_fill(struct bundle_table *t, const struct loan *loan, struct bundle_part part, struct buffer *scratch,
                  struct error *err);
/* The key's bundle, with NULL `data` if there is none. Its hash must lie in the table's range. */
struct span bundles_find(const struct bundle_table *t, struct span key, uint32_t hash);
/* For struct inheritance, with a table of them all. */
const struct cell *bundles_fetch(const void *table, struct batch *b, const struct cell *keys);
void bundles_free(struct bundle_table *t);

/* Copies a bundle, or none, from a table or a buffer into the batch. */
static inline struct cell bundle_cell(struct batch *b, struct span bundle)
{
    if (!bundle.data)
        return NULL_CELL;
    copy_with_slack(buffer_room(&b->text, bundle.len), bundle.data, bundle.len);
    return batch_commit(b, bundle.len);
}
