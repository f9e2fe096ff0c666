/* Numbers at any alignment, with their first byte the lowest on every machine. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t load_u32(const char *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static inline uint64_t load_u64(const char *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return le64toh(value);
}

/* These return the place after the number. */
static inline char *store_u32(char *at, uint32_t value)
{
    value = htole32(value);
    return (char *)memcpy(at, &value, sizeof value) + sizeof value;
}

static inline char *store_u64(char *at, uint64_t value)
{
    value = htole64(value);
    return (char *)memcpy(at, &value, sizeof value) + sizeof value;
}
