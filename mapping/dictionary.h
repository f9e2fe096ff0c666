/* Gives byte strings dense ids, in the order they enter. Zero a dictionary to start. While nothing is added, any
 * number of threads may search it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/memory.h"

#define NO_ENTRY UINT32_MAX

struct dictionary {
    uint64_t *slots; /* a hash above an id plus one; 0 where free */
    size_t mask;
    LIST(size_t) ends; /* of each entry in `bytes` */
    struct buffer bytes;
};

uint32_t dictionary_hash(struct span key);
uint32_t dictionary_find_hashed(const struct dictionary *d, struct span key, uint32_t hash);
/* For a search of each of `hashes` in turn, which has come to the first: fetches what the next ones will read. */
void dictionary_fetch_ahead(const struct dictionary *d, const uint32_t *hashes, size_t count);
/* The key's id, which is the count so far if it is new. The key is copied. */
uint32_t dictionary_add_hashed(struct dictionary *d, struct span key, uint32_t hash);
/* Moves it into the arena. After that, only search it. */
void dictionary_keep(struct dictionary *d, struct arena *mem);
void dictionary_free(struct dictionary *d);

static inline uint32_t dictionary_find(const struct dictionary *d, struct span key)
{
    return dictionary_find_hashed(d, key, dictionary_hash(key));
}

static inline uint32_t dictionary_add(struct dictionary *d, struct span key)
{
    return dictionary_add_hashed(d, key, dictionary_hash(key));
}

static inline uint32_t dictionary_count(const struct dictionary *d)
{
    return (uint32_t)d->ends.count;
}

/* Lasts until a key is added. */
static inline struct span dictionary_key(const struct dictionary *d, uint32_t id)
{
    size_t start = id ? d->ends.items[id - 1] : 0;
    return (struct span){ d->bytes.data + start, d->ends.items[id] - start };
}
