/* Values one after another, each after its length: one byte, or a mark and four more. Stored fingerprints are hashes of
 * this form, so it must not change. */
#pragma once

#include "base/bytes.h"
#include "formats/batch.h"

enum { PACKED_LONG = 254, PACKED_NULL = 255, PACKED_OVERHEAD = 5, SHORT_COPY = 32 };

/* As mempcpy, where both places have SHORT_COPY bytes to spare. */
ALWAYS_INLINE char *copy_with_slack(char *to, const char *from, size_t len)
{
    if (len > SHORT_COPY)
        return mempcpy(to, from, len);
    return (char *)memcpy(to, from, SHORT_COPY) + len;
}

/* These return the place after what they wrote. */
ALWAYS_INLINE char *pack_length(char *out, uint32_t len)
{
    *out++ = (char)MIN(len, PACKED_LONG);
    return len < PACKED_LONG ? out : store_u32(out, len);
}

ALWAYS_INLINE char *pack_cell(char *out, const char *text, struct cell c)
{
    if (c.len > SHORT_COPY)
        return mempcpy(pack_length(out, c.len), text + c.at, c.len);
    *out = (char)(c.len | (cell_is_null(c) * PACKED_NULL));
    return copy_with_slack(out + 1, text + c.at, c.len);
}

/* These read at text + *at, and move *at on. */
ALWAYS_INLINE uint32_t unpack_length(const char *text, uint32_t *at)
{
    uint32_t len = (uint8_t)text[(*at)++];
    if (__builtin_expect(len == PACKED_LONG, 0)) {
        len = load_u32(text + *at);
        *at += sizeof len;
    }
    return len;
}

ALWAYS_INLINE struct cell unpack_cell(const char *text, uint32_t *at)
{
    uint32_t present = -(uint32_t)((uint8_t)text[*at] != PACKED_NULL), len = unpack_length(text, at) & present;
    struct cell c = { *at & present, len };
    *at += len;
    return c;
}
