/* A state's key tables and baselines, in memory. Open it, get and change them, and then: save, record within the
 * catalog's transaction, and keep. It can then be changed again. After a failure, only close. One thread at a time. */
#pragma once

#include "base/bits.h"
#include "gen/state/state.h"
#include "keyconv/baseline.h"
#include "keyconv/keytab.h"
#include "mapping/job.h"

/* Which of a baseline's rows the run in hand means to delete. */
enum losses {
    LOSES_NONE,
    LOSES_UNSEEN, /* those that its whole extract lacks */
    HOLDS_UNSEEN, /* none, since a row whose key cannot be read could be any of those */
    LOSES_DOOMED, /* those that a source of changes has deleted */
};

/* An entity's baseline. */
struct book {
    const char *entity;
    struct baseline rows;

    /* Set by whoever changes it: */
    bool changed;    /* it gets a layer in the next commit, even an empty one */
    bool snapshot;   /* that layer stands alone */
    bool replaces;   /* and supersedes the earlier ones */
    uint64_t amends; /* if not 0, the generation that the layer belongs to */
    enum losses losses;

    struct bits survivors[MOST_KEY_LEVELS];
    uint64_t file, present;
    struct extent extent;
};

static inline bool book_loses(const struct book *book, uint64_t word)
{
    if (book->losses == LOSES_DOOMED)
        return (word & ~(uint64_t)BASELINE_PASSING) == BASELINE_DOOMED;
    return book->losses == LOSES_UNSEEN && baseline_is_unseen(word);
}

/* How some entity's rows point to those of another. */
struct link {
    uint32_t id;                          /* its name in the baseline */
    const char *entity, *column, *target; /* the column is "" for the parent */
    unsigned level;                       /* of the target's key, from 1 */
    bool fresh;
};

struct ledger;

/* With `read_only`, no file is ever written. NULL on failure. */
struct ledger *ledger_open(struct state *s, bool read_only, struct error *err);
void ledger_close(struct ledger *l); /* accepts NULL */

/* These give NULL on failure. What they give lasts until the ledger is closed. */
struct keytab *ledger_table(struct ledger *l, const struct table_spec *spec, struct error *err);
/* The tables from level 1 down to `last`. */
bool ledger_tables(struct ledger *l, const struct table_spec *last, struct keytab *tables[MOST_KEY_LEVELS],
                   struct error *err);
struct book *ledger_book(struct ledger *l, const char *entity, struct error *err);
/* An empty book that replaces the entity's baseline. */
struct book *ledger_fresh_book(struct ledger *l, const char *entity);

/* The id of this link, which is added if need be. */
uint32_t ledger_link(struct ledger *l, struct link link);
/* The links of all entities, those of other jobs too. They last until one is added. */
const struct link *ledger_links(const struct ledger *l, size_t *count);
/* The keys at one level (from 1) of the entity under which some row will still be in the baseline. Worked out on first
 * use, so call it only once the entity's rows are all judged. */
bool ledger_survivors(struct ledger *l, const struct entity_spec *entity, unsigned level, struct bits *out,
                      struct error *err);

/* Writes the new keys and layers, and lists what the caller must flush before recording them. */
bool ledger_write(struct ledger *l, struct flush_list *unflushed, struct error *err);
/* Writes and flushes them. */
bool ledger_save(struct ledger *l, struct error *err);
/* Notes them in the catalog, the layers as part of `generation`. From here on, closing leaves the files as they are. */
void ledger_record(struct ledger *l, uint64_t generation);
