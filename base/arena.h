/* Memory that is released at once. Zero an arena to start. One thread at a time. */
#pragma once

#include "base/error.h"
#include "base/span.h"

#include <stdarg.h>

struct arena {
    struct arena_block *block;
    size_t used;
};

/* Aligned for any type, never NULL, and valid until the arena is reset or freed. */
void *arena_take(struct arena *a, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_zeroed(struct arena *a, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(a, type, count) ((__typeof__(type) *)arena_zeroed(a, count, sizeof(type)))
/* Moves a malloc'd array into the arena. ARENA_KEEP does so with a LIST, whose count stays. */
void *arena_adopt(struct arena *a, void *items, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_KEEP(a, list) arena_adopt(a, (list).items, (list).count, sizeof(__typeof__((list).items[0])))

char *arena_text(struct arena *a, struct span text); /* a copy that ends in NUL */
char *arena_printf(struct arena *a, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *a, const char *format, va_list args) PRINTF_LIKE(2, 0);

void arena_reset(struct arena *a); /* keeps its largest block for the next use */
void arena_free(struct arena *a);
