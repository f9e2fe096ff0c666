/* Look-ups by the order of the log. Extracts are often sorted, or in the same order as last time, and their keys are
 * then found or known to be new without the index, where each look-up waits for memory. */
#include "keyconv/key_log.h"

enum {
    ENTRIES_TRIED = 6, /* from the cursor on, since some rows are gone and some parents have no child */
    MISSES_IN_A_ROW = 8,
};

/* An entry, and the offsets where it starts and ends. */
struct stop {
    struct key key;
    size_t start, end;
};

ALWAYS_INLINE struct stop stop_at(const struct keytab *t, size_t offset)
{
    struct stop stop = { .start = offset };
    stop.end = decode(t, offset, &stop.key);
    return stop;
}

/* Leaves `at` where it is unless the row's key is there or just after. */
ALWAYS_INLINE bool walk_to(const struct keytab *t, const struct key_lookup *l, uint32_t row, struct stop *at)
{
    struct stop tried = *at;
    for (int count = 1; !is_key(scope_at(l, row), legacy_at(l, row), &tried.key); count++) {
        if (count == ENTRIES_TRIED || tried.end == t->used)
            return false;
        tried = stop_at(t, tried.end);
    }
    *at = tried;
    return true;
}

/* Finds known keys for as long as they follow the log. */
static void follow_log(struct keytab *t, const struct key_lookup *l, uint32_t first, uint32_t end)
{
    struct stop at = stop_at(t, t->cursor);
    for (uint32_t row = first, misses = 0; row < end && misses < MISSES_IN_A_ROW; row++) {
        if (!is_sought(l, row))
            continue;
        misses = walk_to(t, l, row, &at) ? 0 : misses + 1;
        if (!misses)
            give_key(l, row, &at.key);
    }
    t->cursor = at.start;
}

/* In a log that ascends, a key after the last is new. Moves *row on to the first that needs the index. */
static bool extend_log(struct keytab *t, const struct key_lookup *l, uint32_t *row, uint32_t end, struct error *err)
{
    struct key last = t->count ? stop_at(t, t->last).key : (struct key){ 0 };
    for (; *row < end; ++*row) {
        if (!is_sought(l, *row))
            continue;
        int order = compare_key(scope_at(l, *row), legacy_at(l, *row), &last);
        if (order < 0)
            break;
        if (order > 0 && !may_be_numbered(l, *row))
            continue;
        if (order > 0) {
            last = new_key(t, l, *row);
            if (!append_entry(t, &last, err))
                return false;
        }
        give_key(l, *row, &last);
    }
    return true;
}

bool keytab_resolve(struct keytab *t, const struct key_lookup *lookup, uint32_t first, uint32_t end, struct error *err)
{
    for (uint32_t row = first; row < end; row++)
        give_key(lookup, row, &(struct key){ .id = NO_KEY });
    if (t->count && (end - first > 1 || !t->index.data)) /* one row shows no order */
        follow_log(t, lookup, first, end);
    while (first < end && !is_sought(lookup, first))
        first++;
    return (!t->ascends || extend_log(t, lookup, &first, end, err)) &&
           (first == end || key_index_resolve(t, lookup, first, end, err)) && key_log_write_some(t, err);
}
