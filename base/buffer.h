/* Growing bytes. Zero a buffer to start, and set `len` to 0 to use it again. */
#pragma once

#include "base/error.h"
#include "base/span.h"

/* This many bytes past the room asked for may be read and overwritten, so that vector code needs no tail loop. */
enum { BUFFER_SLACK = 64 };

struct buffer {
    char *data;
    size_t len, capacity;
};

void buffer_grow(struct buffer *b, size_t more);

/* Makes room for `more` bytes and returns where they start. The caller adds to `len`. May move `data`. */
static inline char *buffer_room(struct buffer *b, size_t more)
{
    if (__builtin_expect(!b->data || b->capacity - b->len < more + BUFFER_SLACK, 0))
        buffer_grow(b, more);
    return b->data + b->len;
}

/* `bytes` must not lie in the buffer itself. */
static inline void buffer_add(struct buffer *b, struct span bytes)
{
    char *end = buffer_room(b, bytes.len);
    if (bytes.len)
        memcpy(end, bytes.data, bytes.len);
    b->len += bytes.len;
}

static inline void buffer_add_text(struct buffer *b, const char *text)
{
    buffer_add(b, span_of(text));
}

static inline void buffer_add_byte(struct buffer *b, char byte)
{
    *buffer_room(b, 1) = byte;
    b->len++;
}

static inline struct span buffer_span(const struct buffer *b)
{
    return (struct span){ b->data, b->len };
}

void buffer_printf(struct buffer *b, const char *format, ...) PRINTF_LIKE(2, 3);
const char *buffer_text(struct buffer *b); /* the bytes, with a NUL after them */
void buffer_free(struct buffer *b);
