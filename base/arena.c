#include "base/arena.h"

#include "base/memory.h"

#include <stdalign.h>
#include <stdio.h>

enum { FIRST_BLOCK = 4096 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static void add_block(struct arena *a, size_t needed)
{
    size_t size = MAX(needed, a->block ? 2 * a->block->size : FIRST_BLOCK);
    struct arena_block *block = memory_resize(NULL, 1, sizeof *block + size);
    block->older = a->block;
    block->size = size;
    *a = (struct arena){ block, 0 };
}

void *arena_take(struct arena *a, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        memory_exhausted();
    bytes += -bytes % alignof(max_align_t);
    if (!a->block || bytes > a->block->size - a->used)
        add_block(a, bytes);
    a->used += bytes;
    return a->block->bytes + (a->used - bytes);
}

void *arena_zeroed(struct arena *a, size_t count, size_t size)
{
    return memset(arena_take(a, count, size), 0, count * size);
}

void *arena_adopt(struct arena *a, void *items, size_t count, size_t size)
{
    void *kept = arena_take(a, count, size);
    if (count)
        memcpy(kept, items, count * size);
    free(items);
    return kept;
}

char *arena_text(struct arena *a, struct span text)
{
    char *copy = arena_take(a, text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    return copy;
}

char *arena_vprintf(struct arena *a, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_take(a, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(struct arena *a, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(a, format, args);
    va_end(args);
    return text;
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *a)
{
    if (a->block) {
        free_blocks(a->block->older);
        a->block->older = NULL;
    }
    a->used = 0;
}

void arena_free(struct arena *a)
{
    free_blocks(a->block);
    *a = (struct arena){ 0 };
}
