/* One level's key table: maps (scope, legacy key) to a number. Keys have dense ids in the order they entered, and a
 * scope is the id of a key in the table above, or 0 at level 1. One thread at a time. After a failure, only close.
 *
 * Its file is an append-only log. A key lasts once the caller has flushed it and stored the extent that keytab_save
 * reports. */
#pragma once

#include "base/flush.h"
#include "keyconv/stored.h"

#define NO_KEY UINT32_MAX

struct keytab;

struct key {
    uint32_t id, scope;
    uint64_t number;
    struct span legacy; /* lasts until a key is added */
};

/* A legacy key, hashed ahead so that any thread can do that. */
struct key_text {
    const char *data;
    uint64_t len : 16; /* 0 for none */
    uint64_t hash : 48;
};
struct key_text key_text_of(struct span legacy);

/* Many look-ups in one table, as arrays by row. */
struct key_lookup {
    const struct key_text *texts;
    const uint32_t *scopes; /* NULL at level 1 */
    /* An unknown key is numbered if `flags` is not NULL and its row has none of the `barring` bits there. */
    const uint8_t *flags;
    uint8_t barring;
    /* NO_KEY and 0 for a key that stays unknown, and for a row with no text or with the scope NO_KEY. */
    uint32_t *ids;
    uint64_t *numbers;
};

struct keytab_setup {
    const char *name, *path; /* must outlive the table */
    struct extent extent;    /* zero for a new table */
    bool scoped;             /* below level 1 */
    uint32_t keys_above;     /* if not 0, a stored scope that is none of so many is damage */
    bool read_only;          /* new keys stay in memory */
    uint64_t start, highest; /* the range that new numbers come from */
};

/* NULL on failure. */
struct keytab *keytab_open(const struct keytab_setup *setup, struct error *err);
/* Cuts the file back to its last kept extent. Accepts NULL. */
void keytab_close(struct keytab *t);

/* Looks up rows `first` to before `end`, in order. */
bool keytab_resolve(struct keytab *t, const struct key_lookup *lookup, uint32_t first, uint32_t end, struct error *err);
/* Adds a key that the table lacks under a number of the caller's choice, which no key of that scope may have. */
bool keytab_adopt(struct keytab *t, uint32_t scope, struct key_text text, uint64_t number, uint32_t *id,
                  struct error *err);
/* Advice on how many keys it will come to, which spares growing step by step. */
void keytab_expect(struct keytab *t, size_t keys);
/* Builds the index now, which otherwise the first look-up that needs it does. */
void keytab_prepare(struct keytab *t);

uint32_t keytab_count(const struct keytab *t);
size_t keytab_scopes(const struct keytab *t); /* above every scope that it has */
struct key keytab_key(const struct keytab *t, uint32_t id);
/* Walks the keys by id; start with *cursor at 0. */
bool keytab_next(const struct keytab *t, size_t *cursor, struct key *key);

/* Writes the new keys, and lists the file if there were any. Its folder is the caller's to flush. */
bool keytab_save(struct keytab *t, struct flush_list *unflushed, struct extent *extent, struct error *err);
/* The saved extent is stored, or may be. */
void keytab_keep(struct keytab *t);
