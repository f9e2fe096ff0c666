#include "keyconv/reverse.h"

struct __attribute__((packed, aligned(4))) numbered {
    uint64_t number;
    uint32_t id;
};

/* The keys sorted by scope and number. */
struct reverse {
    struct region keys, ends; /* ends[s + 1] is where scope s ends */
    size_t scopes;
};

static int by_number(const void *a, const void *b)
{
    const struct numbered *x = a, *y = b;
    if (x->number != y->number)
        return x->number < y->number ? -1 : 1;
    return (x->id > y->id) - (x->id < y->id);
}

/* Only imported keys can be out of order. */
static void sort_scope(struct numbered *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (keys[i - 1].number > keys[i].number) {
            qsort(keys, count, sizeof *keys, by_number);
            return;
        }
    }
}

struct reverse *reverse_build(const struct keytab *t)
{
    struct reverse *r = memory_zeroed(1, sizeof *r);
    struct key key;
    r->scopes = keytab_scopes(t);
    region_reserve(&r->ends, (r->scopes + 2) * sizeof(uint32_t));
    region_reserve(&r->keys, (size_t)keytab_count(t) * sizeof(struct numbered));
    uint32_t *ends = r->ends.data;
    struct numbered *keys = r->keys.data;
    for (size_t cursor = 0; keytab_next(t, &cursor, &key);)
        ends[(size_t)key.scope + 2]++;
    for (size_t scope = 2; scope < r->scopes + 2; scope++)
        ends[scope] += ends[scope - 1];
    for (size_t cursor = 0; keytab_next(t, &cursor, &key);)
        keys[ends[key.scope + 1]++] = (struct numbered){ key.number, key.id };
    for (size_t scope = 0; scope < r->scopes; scope++)
        sort_scope(keys + ends[scope], ends[scope + 1] - ends[scope]);
    return r;
}

uint32_t reverse_find(const struct reverse *r, uint32_t scope, uint64_t number)
{
    if (scope >= r->scopes)
        return NO_KEY;
    const uint32_t *ends = r->ends.data;
    const struct numbered *keys = (const struct numbered *)r->keys.data + ends[scope];
    size_t low = 0, high = ends[scope + 1] - ends[scope];
    uint64_t without_gaps = high ? number - keys[0].number : 0;
    if (without_gaps < high && keys[without_gaps].number == number)
        return keys[without_gaps].id;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (keys[middle].number == number)
            return keys[middle].id;
        if (keys[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_KEY;
}

bool reverse_conflict(const struct reverse *r, uint32_t *earlier, uint32_t *later)
{
    const uint32_t *ends = r->ends.data;
    const struct numbered *keys = r->keys.data;
    *later = NO_KEY;
    for (size_t scope = 0; scope < r->scopes; scope++) {
        for (size_t i = (size_t)ends[scope] + 1; i < ends[scope + 1]; i++) {
            if (keys[i - 1].number == keys[i].number && keys[i].id < *later) {
                *earlier = keys[i - 1].id;
                *later = keys[i].id;
            }
        }
    }
    return *later != NO_KEY;
}

void reverse_free(struct reverse *r)
{
    if (!r)
        return;
    region_free(&r->keys);
    region_free(&r->ends);
    free(r);
}
