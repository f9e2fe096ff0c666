/* A nested row as it is sorted: this head, then its keys and its converted columns' numbers (8 bytes each), then its
 * legacy keys (if the layout writes them) and values, packed. Its size is a multiple of 8. */
#pragma once

#include "formats/packed.h"
#include "gen/run/sorter.h"

struct family_record {
    struct sorted_head head; /* its group is the id of its key1 */
    uint32_t root;           /* the id of its root's row */
    uint8_t member, operation;
    uint64_t numbers[];
};

enum { FAMILY_BUCKET_BITS = 10 };
