/* Characters of UTF-8, for loops over every value: a call into utf8proc for each would take most of their time. */
#pragma once

#include "base/span.h"

#include <utf8proc.h>

static inline bool utf8_continues(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Reads the character at `at`, which lies within the text. Returns its length, or 0 if it is not UTF-8. */
static inline size_t utf8_decode(struct span text, size_t at, int32_t *c)
{
    const char *bytes = text.data + at;
    size_t left = text.len - at;
    int32_t first = *c = (unsigned char)bytes[0];
    if (first < 0x80)
        return 1;
    if (left < 2 || !utf8_continues(bytes[1]))
        return 0;
    if (first < 0xe0) {
        *c = (first & 0x1f) << 6 | (bytes[1] & 0x3f);
        return first >= 0xc2 ? 2 : 0;
    }
    if (first < 0xf0 && left >= 3 && utf8_continues(bytes[2])) {
        *c = (first & 0x0f) << 12 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f);
        return *c >= 0x800 && (*c & 0xf800) != 0xd800 ? 3 : 0;
    }
    int32_t rare;
    utf8proc_ssize_t len = utf8proc_iterate((const uint8_t *)bytes, (utf8proc_ssize_t)left, &rare);
    *c = rare;
    return len < 0 ? 0 : (size_t)len;
}
