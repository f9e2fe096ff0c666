#include "mapping/dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A small table is kept sparse, since a second probe costs a mispredicted branch. */
enum { FIRST_SLOTS = 256, SPARSE_SLOTS = 1 << 15 };
enum { AHEAD = 16 }; /* searches, between a fetch and the use of it */

uint32_t dictionary_hash(struct span key)
{
    return (uint32_t)XXH3_64bits(key.data, key.len);
}

uint32_t dictionary_find_hashed(const struct dictionary *d, struct span key, uint32_t hash)
{
    for (size_t at = hash & d->mask; d->slots && d->slots[at]; at = (at + 1) & d->mask) {
        uint32_t id = (uint32_t)d->slots[at] - 1;
        if (d->slots[at] >> 32 == hash && span_equal(dictionary_key(d, id), key))
            return id;
    }
    return NO_ENTRY;
}

/* Where the first entry with this hash, or else entry 0, has the end of the one before it. */
static inline const size_t *likely_start(const struct dictionary *d, uint32_t hash)
{
    size_t at = hash & d->mask;
    while (d->slots[at] && d->slots[at] >> 32 != hash)
        at = (at + 1) & d->mask;
    return d->ends.items + MAX((uint32_t)d->slots[at], 2) - 2;
}

void dictionary_fetch_ahead(const struct dictionary *d, const uint32_t *hashes, size_t count)
{
    if (!d->slots || count <= (size_t)3 * AHEAD)
        return;
    __builtin_prefetch(&d->slots[hashes[(size_t)3 * AHEAD] & d->mask]);
    __builtin_prefetch(likely_start(d, hashes[(size_t)2 * AHEAD]));
    __builtin_prefetch(d->bytes.data + *likely_start(d, hashes[AHEAD]));
}

static void place(struct dictionary *d, uint64_t slot)
{
    size_t at = slot >> 32 & d->mask;
    while (d->slots[at])
        at = (at + 1) & d->mask;
    d->slots[at] = slot;
}

static void grow(struct dictionary *d)
{
    uint64_t *old = d->slots;
    size_t old_count = old ? d->mask + 1 : 0, count = MAX(old_count * 2, FIRST_SLOTS);
    if (count > UINT32_MAX)
        memory_exhausted();
    d->slots = memory_zeroed(count, sizeof *d->slots);
    d->mask = count - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old[i])
            place(d, old[i]);
    free(old);
}

uint32_t dictionary_add_hashed(struct dictionary *d, struct span key, uint32_t hash)
{
    uint32_t id = dictionary_find_hashed(d, key, hash);
    if (id != NO_ENTRY)
        return id;
    if (!d->slots || d->ends.count >= (d->mask < SPARSE_SLOTS ? d->mask / 8 : d->mask / 3 * 2))
        grow(d);
    buffer_add(&d->bytes, key);
    LIST_ADD(d->ends, d->bytes.len);
    place(d, (uint64_t)hash << 32 | d->ends.count);
    return dictionary_count(d) - 1;
}

void dictionary_keep(struct dictionary *d, struct arena *mem)
{
    if (!d->slots)
        return;
    d->slots = arena_adopt(mem, d->slots, d->mask + 1, sizeof *d->slots);
    d->ends.items = ARENA_KEEP(mem, d->ends);
    d->bytes.data = arena_adopt(mem, d->bytes.data, d->bytes.len, 1);
}

void dictionary_free(struct dictionary *d)
{
    free(d->slots);
    free(d->ends.items);
    buffer_free(&d->bytes);
    *d = (struct dictionary){ 0 };
}
