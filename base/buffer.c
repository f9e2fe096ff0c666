#include "base/buffer.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(struct buffer *b, size_t more)
{
    b->data = memory_reserve(b->data, &b->capacity, b->len + more + BUFFER_SLACK, 1);
}

void buffer_printf(struct buffer *b, const char *format, ...)
{
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    size_t len = (size_t)vsnprintf(NULL, 0, format, again);
    vsnprintf(buffer_room(b, len), len + 1, format, args);
    va_end(again);
    va_end(args);
    b->len += len;
}

const char *buffer_text(struct buffer *b)
{
    *buffer_room(b, 0) = '\0';
    return b->data;
}

void buffer_free(struct buffer *b)
{
    free(b->data);
    *b = (struct buffer){ 0 };
}
