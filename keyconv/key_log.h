/* What the files of a key table share. Its log is the same in memory as on disk. An entry is its id (4 bytes), its
 * scope (4, below level 1), the legacy key's length (1 byte, or 255 and 2 more), its bytes, and its number (7 bits a
 * byte, lowest first). */
#pragma once

#include "keyconv/keytab.h"

enum {
    OFFSET_BITS = 40,
    LONG_KEY = 255,
    ENTRY_OVERHEAD = 21,
    SIGNPOST_EVERY = 16, /* ids */
    CHECK_MEMORY_EVERY = 16 << 20,
};
#define OFFSET_MASK ((UINT64_C(1) << OFFSET_BITS) - 1)

struct keytab {
    struct keytab_setup setup;
    struct region log;
    size_t used, last; /* the offsets of the log's end and of its last entry */
    uint32_t count;
    struct region signposts; /* the offsets of every SIGNPOST_EVERY-th entry */
    struct region highest;   /* the highest number, by scope */

    bool ascends;  /* there is no index, and each entry comes after the one before, as compare_key has it */
    size_t cursor; /* the offset of the entry where the last look-ups ended */

    struct region index; /* empty until a look-up needs it */
    unsigned slot_bits;
    size_t expected_keys;
    size_t most_keys; /* before the index must grow */

    size_t memory_checked_at;
    size_t kept, written; /* of the log's bytes, in the file */
    bool tail_cut;        /* the file ends at `written` */
    size_t summed;        /* whole blocks */
    uint64_t checksum;    /* of those */
};

/* Returns false. */
bool key_log_is_full(const struct keytab *t, uint64_t number, struct error *err);
/* Writes as keys come, so that the disk works while they are still in the cache. */
bool key_log_write_some(struct keytab *t, struct error *err);
/* As keytab_resolve, for the rows whose id is still NO_KEY. */
bool key_index_resolve(struct keytab *t, const struct key_lookup *l, uint32_t first, uint32_t end, struct error *err);

/* Returns the offset of the next entry. */
static inline size_t decode(const struct keytab *t, size_t offset, struct key *key)
{
    const char *at = (const char *)t->log.data + offset;
    key->id = load_u32(at);
    key->scope = t->setup.scoped ? load_u32(at + 4) : 0;
    at += t->setup.scoped ? 8 : 4;
    size_t len = (uint8_t)*at++;
    if (len == LONG_KEY) {
        len = load_u32(at) & 0xffff;
        at += 2;
    }
    key->legacy = (struct span){ at, len };
    at += len;
    key->number = 0;
    for (unsigned shift = 0;; shift += 7) {
        key->number |= (uint64_t)(*at & 0x7f) << (shift & 63);
        if (!(*at++ & 0x80))
            return (size_t)(at - (const char *)t->log.data);
    }
}

static inline void *grown(struct region *r, size_t size)
{
    if (__builtin_expect(size > r->size, 0))
        region_reserve(r, size);
    return r->data;
}

static inline uint64_t *highest_of(struct keytab *t, uint32_t scope)
{
    return (uint64_t *)grown(&t->highest, ((size_t)scope + 1) * sizeof(uint64_t)) + scope;
}

static inline void note_entry(struct keytab *t, size_t offset, uint32_t scope, uint64_t number)
{
    t->last = offset;
    size_t post = t->count / SIGNPOST_EVERY;
    if (t->count++ % SIGNPOST_EVERY == 0)
        ((uint64_t *)grown(&t->signposts, (post + 1) * sizeof(uint64_t)))[post] = offset;
    uint64_t *highest = highest_of(t, scope);
    *highest = MAX(*highest, number);
}

/* Most keys have up to 16 bytes, which a few overlapping moves cover. The C library's masked moves stall here, where an
 * entry is often read just after it was written. */
ALWAYS_INLINE bool same_bytes(const char *a, const char *b, size_t len)
{
    if (len >= 8 && len <= 16)
        return !((load_u64(a) ^ load_u64(b)) | (load_u64(a + len - 8) ^ load_u64(b + len - 8)));
    if (len >= 4 && len < 8)
        return !((load_u32(a) ^ load_u32(b)) | (load_u32(a + len - 4) ^ load_u32(b + len - 4)));
    if (len >= 1 && len < 4)
        return !((a[0] ^ b[0]) | (a[len / 2] ^ b[len / 2]) | (a[len - 1] ^ b[len - 1]));
    return memcmp(a, b, len) == 0;
}

ALWAYS_INLINE char *put_bytes(char *to, const char *from, size_t len)
{
    if (len >= 8 && len <= 16) {
        store_u64(to, load_u64(from));
        return store_u64(to + len - 8, load_u64(from + len - 8));
    }
    if (len >= 4 && len < 8) {
        store_u32(to, load_u32(from));
        return store_u32(to + len - 4, load_u32(from + len - 4));
    }
    if (len >= 1 && len < 4) {
        to[0] = from[0];
        to[len / 2] = from[len / 2];
        to[len - 1] = from[len - 1];
        return to + len;
    }
    return mempcpy(to, from, len);
}

ALWAYS_INLINE bool is_key(uint32_t scope, struct span legacy, const struct key *key)
{
    return key->scope == scope && key->legacy.len == legacy.len &&
           same_bytes(key->legacy.data, legacy.data, legacy.len);
}

/* By scope, length and bytes, which is the order of numbers and of codes of one length. */
ALWAYS_INLINE int compare_key(uint32_t scope, struct span legacy, const struct key *key)
{
    if (scope != key->scope)
        return scope < key->scope ? -1 : 1;
    if (legacy.len != key->legacy.len)
        return legacy.len < key->legacy.len ? -1 : 1;
    return legacy.len ? memcmp(legacy.data, key->legacy.data, legacy.len) : 0;
}

ALWAYS_INLINE bool append_entry(struct keytab *t, const struct key *key, struct error *err)
{
    if (key->number > t->setup.highest || t->count == NO_KEY || t->used > OFFSET_MASK)
        return key_log_is_full(t, key->number, err);
    char *log = grown(&t->log, t->used + ENTRY_OVERHEAD + key->legacy.len + STORED_SLACK);
    char *at = store_u32(log + t->used, t->count);
    if (t->setup.scoped)
        at = store_u32(at, key->scope);
    *at++ = (char)MIN(key->legacy.len, LONG_KEY);
    if (key->legacy.len >= LONG_KEY)
        at = store_u32(at, (uint32_t)key->legacy.len) - 2;
    at = put_bytes(at, key->legacy.data, key->legacy.len);
    uint64_t rest = key->number;
    for (; rest > 0x7f; rest >>= 7)
        *at++ = (char)(rest | 0x80);
    *at++ = (char)rest;
    note_entry(t, t->used, key->scope, key->number);
    t->used = (size_t)(at - log);
    return true;
}

static inline uint32_t scope_at(const struct key_lookup *l, uint32_t row)
{
    return l->scopes ? l->scopes[row] : 0;
}

static inline struct span legacy_at(const struct key_lookup *l, uint32_t row)
{
    return (struct span){ l->texts[row].data, l->texts[row].len };
}

/* Whether the row has a key that is not found yet. */
static inline bool is_sought(const struct key_lookup *l, uint32_t row)
{
    return l->ids[row] == NO_KEY && l->texts[row].len && scope_at(l, row) != NO_KEY;
}

static inline bool may_be_numbered(const struct key_lookup *l, uint32_t row)
{
    return l->flags && !(l->flags[row] & l->barring);
}

/* The row's key as it would be added. */
static inline struct key new_key(struct keytab *t, const struct key_lookup *l, uint32_t row)
{
    uint64_t next = *highest_of(t, scope_at(l, row)) + 1;
    return (struct key){ t->count, scope_at(l, row), MAX(next, t->setup.start), legacy_at(l, row) };
}

static inline void give_key(const struct key_lookup *l, uint32_t row, const struct key *key)
{
    l->ids[row] = key->id;
    l->numbers[row] = key->number;
}
