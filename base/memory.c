#include "base/memory.h"

#include "base/span.h"

#include <sys/mman.h>

enum { SMALLEST_REGION = 64 << 10, HUGE_PAGE = 2 << 20 };

void *memory_checked(void *allocated)
{
    if (!allocated)
        memory_exhausted();
    return allocated;
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_resize(void *old, size_t count, size_t size)
{
    return memory_checked(reallocarray(old, MAX(count, 1), MAX(size, 1)));
}

void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = MAX(MAX(needed, 8), *capacity + *capacity / 2);
    return memory_resize(items, *capacity, size);
}

void region_reserve(struct region *r, size_t size)
{
    if (r->data && size <= r->size)
        return;
    size = MAX(MAX(size, 1), r->size + r->size / 2);
    size_t unit = size < HUGE_PAGE ? SMALLEST_REGION : HUGE_PAGE;
    size = (size + unit - 1) / unit * unit;
    void *data = r->data ? mremap(r->data, r->size, size, MREMAP_MAYMOVE)
                         : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        memory_exhausted();
    if (unit == HUGE_PAGE)
        madvise(data, size, MADV_HUGEPAGE); /* only advice: small pages work too */
    *r = (struct region){ data, size };
}

void region_free(struct region *r)
{
    if (r->data)
        munmap(r->data, r->size);
    *r = (struct region){ 0 };
}
