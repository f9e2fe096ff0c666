/* Bytes that someone else owns. They need not end in NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* The two arguments of a "%.*s". */
#define SPAN_ARGS(s) (int)(s).len, (s).data

struct span {
    const char *data;
    size_t len;
};

static inline struct span span_of(const char *text)
{
    return (struct span){ text, strlen(text) };
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

/* Without surrounding spaces. */
static inline struct span span_trim(struct span s)
{
    while (s.len && s.data[0] == ' ')
        s.data++, s.len--;
    while (s.len && s.data[s.len - 1] == ' ')
        s.len--;
    return s;
}

/* Reads a whole number of digits only; false if there is anything else, or too much. */
static inline bool span_to_number(struct span s, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < s.len; i++) {
        unsigned digit = (unsigned char)s.data[i] - (unsigned)'0';
        if (digit > 9 || __builtin_mul_overflow(*number, 10U, number) || __builtin_add_overflow(*number, digit, number))
            return false;
    }
    return s.len > 0;
}
