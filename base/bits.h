/* A set of small numbers, one bit each. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct bits {
    uint64_t *words; /* free() it to end */
    size_t count;
};

/* Empty, with room for the numbers below `count`. */
static inline struct bits bits_new(size_t count)
{
    return (struct bits){ memory_zeroed(count / 64 + 1, sizeof(uint64_t)), count };
}

/* A number that there is no room for is never in the set. */
static inline bool bits_has(struct bits set, size_t n)
{
    return n < set.count && set.words[n / 64] >> n % 64 & 1;
}

static inline void bits_add(struct bits set, size_t n)
{
    if (n < set.count)
        set.words[n / 64] |= UINT64_C(1) << n % 64;
}

static inline void bits_grow_to_add(struct bits *set, size_t n)
{
    if (n >= set->count) {
        struct bits larger = bits_new(2 * n + 1);
        for (size_t word = 0; word * 64 < set->count; word++)
            larger.words[word] = set->words[word];
        free(set->words);
        *set = larger;
    }
    bits_add(*set, n);
}
