/* Allocation that cannot fail: when memory runs out, the program's memory_exhausted() ends the process. That is
 * safe because no stored state depends on a clean exit. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

/* Defined once by each program that links these libraries. */
_Noreturn void memory_exhausted(void);

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* Returns `items`, moved if need be so that it holds `needed` of them. The capacity grows geometrically. */
void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));
/* Passes on what a library allocated, unless it is NULL. */
void *memory_checked(void *allocated) __attribute__((returns_nonnull));

/* A growing array: zero it to start, and free(list.items) to end. LIST_ADD evaluates `list` more than once. */
#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        __typeof__(type) *items;                                                                                       \
        size_t count, capacity;                                                                                        \
    }
#define LIST_RESERVE(list, needed)                                                                                     \
    ((list).items = memory_reserve((list).items, &(list).capacity, needed, sizeof(__typeof__((list).items[0]))))
#define LIST_ADD(list, ...)                                                                                            \
    (LIST_RESERVE(list, (list).count + 1), (list).items[(list).count] = (__VA_ARGS__), (list).count++)

/* Zero-filled pages for tables of gigabytes: growing never copies, and huge pages spare the TLB. */
struct region {
    void *data;
    size_t size;
};
void region_reserve(struct region *r, size_t size); /* may move `data` */
void region_free(struct region *r);                 /* leaves it empty and usable */
