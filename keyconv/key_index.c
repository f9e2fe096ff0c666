/* A key table's index: an open-addressed array of 24 bits of hash and 40 of offset, rebuilt from the log to grow. */
#include "base/machine.h"
#include "keyconv/key_log.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    AHEAD = 16, /* look-ups whose memory is being fetched */
    FEWEST_SLOT_BITS = 10,
    SMALL_TABLE = 1 << 16,
    BOLDEST_GROWTH = 32,
};

struct key_text key_text_of(struct span legacy)
{
    return (struct key_text){ legacy.data, legacy.len & UINT16_MAX,
                              (XXH3_64bits(legacy.data, legacy.len) >> 16) & 0xffffffffffffU };
}

static inline uint64_t scoped_hash(struct key_text text, uint32_t scope)
{
    uint64_t hash = (scope * 0x2d358dccaa6c78a5U + (uint64_t)text.hash) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static inline uint64_t *home_of(const struct keytab *t, uint64_t hash)
{
    return (uint64_t *)t->index.data + (hash >> (64 - t->slot_bits));
}

static inline uint64_t *slot_after(const struct keytab *t, uint64_t *slot)
{
    uint64_t *slots = t->index.data;
    return slots + ((size_t)(slot + 1 - slots) & (((size_t)1 << t->slot_bits) - 1));
}

static inline bool tag_matches(uint64_t slot, uint64_t hash)
{
    return ((slot ^ hash << OFFSET_BITS) & ~OFFSET_MASK) == 0;
}

static void rebuild_index(struct keytab *t)
{
    /* Small indexes take bigger steps, since their spare room costs little. */
    size_t wanted = ((size_t)t->count + 1) * (t->index.data && t->count < SMALL_TABLE ? 4 : 1);
    wanted = MAX(wanted, MIN(t->expected_keys, (size_t)t->count * BOLDEST_GROWTH));
    for (t->slot_bits = FEWEST_SLOT_BITS; (t->most_keys = (size_t)3 << (t->slot_bits - 2)) < wanted;)
        t->slot_bits++;
    t->ascends = false;
    region_free(&t->index);
    if (sizeof(uint64_t) << t->slot_bits >= CHECK_MEMORY_EVERY)
        machine_require_memory(sizeof(uint64_t) << t->slot_bits);
    region_reserve(&t->index, sizeof(uint64_t) << t->slot_bits);
    struct {
        uint64_t *home, slot;
    } waiting[2 * AHEAD] = { 0 };
    size_t offset = STORED_HEADER;
    for (size_t i = 0; i < (size_t)t->count + COUNT_OF(waiting); i++) {
        size_t turn = i % COUNT_OF(waiting);
        if (i >= COUNT_OF(waiting)) {
            uint64_t *slot = waiting[turn].home;
            while (*slot)
                slot = slot_after(t, slot);
            *slot = waiting[turn].slot;
        }
        if (i < t->count) {
            struct key key;
            size_t next = decode(t, offset, &key);
            uint64_t hash = scoped_hash(key_text_of(key.legacy), key.scope);
            waiting[turn].home = home_of(t, hash);
            waiting[turn].slot = hash << OFFSET_BITS | offset;
            __builtin_prefetch(waiting[turn].home, 1);
            offset = next;
        }
    }
}

void keytab_expect(struct keytab *t, size_t keys)
{
    t->expected_keys = keys;
}

void keytab_prepare(struct keytab *t)
{
    if (!t->index.data)
        rebuild_index(t);
}

/* Returns the key's slot and fills `key`, or returns the empty slot where it belongs. */
ALWAYS_INLINE uint64_t *find(const struct keytab *t, uint64_t hash, uint32_t scope, struct key_text text,
                             struct key *key)
{
    uint64_t *slot = home_of(t, hash);
    for (; *slot; slot = slot_after(t, slot)) {
        if (!tag_matches(*slot, hash))
            continue;
        decode(t, *slot & OFFSET_MASK, key);
        if (is_key(scope, (struct span){ text.data, text.len }, key))
            break;
    }
    return slot;
}

ALWAYS_INLINE bool add_at(struct keytab *t, uint64_t *slot, uint64_t hash, const struct key *key, struct error *err)
{
    if (!append_entry(t, key, err))
        return false;
    *slot = hash << OFFSET_BITS | t->last;
    if (t->count >= t->most_keys)
        rebuild_index(t);
    return true;
}

/* GCC drops a call to a function that only prefetches, unless it is inlined first. */
ALWAYS_INLINE void fetch_slot(const struct keytab *t, const struct key_lookup *l, uint32_t row)
{
    if (l->ids[row] != NO_KEY)
        return;
    uint32_t scope = scope_at(l, row);
    const uint64_t *home = home_of(t, scoped_hash(l->texts[row], scope));
    __builtin_prefetch(home, 1);
    __builtin_prefetch(home + 3, 1); /* a probe may run into the next cache line */
    if (scope < t->highest.size / sizeof(uint64_t))
        __builtin_prefetch((uint64_t *)t->highest.data + scope, 1);
}

ALWAYS_INLINE void fetch_entry(const struct keytab *t, const struct key_lookup *l, uint32_t row)
{
    if (l->ids[row] != NO_KEY)
        return;
    uint64_t hash = scoped_hash(l->texts[row], scope_at(l, row)), *slot = home_of(t, hash), offset = 0;
    for (int i = 0; i < 3; i++, slot = slot_after(t, slot))
        offset = tag_matches(*slot, hash) ? *slot & OFFSET_MASK : offset;
    __builtin_prefetch((char *)t->log.data + offset);
    __builtin_prefetch((char *)t->log.data + offset + ENTRY_OVERHEAD);
}

/* A known key in the last row is where the next rows are first looked for. */
static inline bool resolve_row(struct keytab *t, const struct key_lookup *l, uint32_t row, bool is_last,
                               struct error *err)
{
    struct key key = { 0 };
    uint32_t scope = scope_at(l, row);
    uint64_t hash = scoped_hash(l->texts[row], scope), *slot = find(t, hash, scope, l->texts[row], &key);
    if (!*slot) {
        if (!may_be_numbered(l, row))
            return true;
        key = new_key(t, l, row);
        if (!add_at(t, slot, hash, &key, err))
            return false;
    } else if (is_last) {
        t->cursor = *slot & OFFSET_MASK;
    }
    give_key(l, row, &key);
    return true;
}

bool key_index_resolve(struct keytab *t, const struct key_lookup *l, uint32_t first, uint32_t end, struct error *err)
{
    keytab_prepare(t);
    for (uint32_t row = first; end - first > 1 && row < MIN(end, first + 2 * AHEAD); row++)
        fetch_slot(t, l, row);
    for (uint32_t row = first; end - first > 1 && row < MIN(end, first + AHEAD); row++)
        fetch_entry(t, l, row);
    for (uint32_t row = first; row < end; row++) {
        if (row + 2 * AHEAD < end)
            fetch_slot(t, l, row + 2 * AHEAD);
        if (row + AHEAD < end)
            fetch_entry(t, l, row + AHEAD);
        if (is_sought(l, row) && !resolve_row(t, l, row, row + 1 == end, err))
            return false;
    }
    return true;
}

bool keytab_adopt(struct keytab *t, uint32_t scope, struct key_text text, uint64_t number, uint32_t *id,
                  struct error *err)
{
    keytab_prepare(t);
    struct key key;
    uint64_t hash = scoped_hash(text, scope), *slot = find(t, hash, scope, text, &key);
    *id = t->count;
    key = (struct key){ t->count, scope, number, { text.data, text.len } };
    return add_at(t, slot, hash, &key, err) && key_log_write_some(t, err);
}
