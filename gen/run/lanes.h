/* What a converter holds: a lane for each key path of its entity. */
#pragma once

#include "gen/run/convert.h"
#include "mapping/fingerprint.h"

enum { NO_LINK = -1 };

/* One key path: the entity's own, or a column's. */
struct lane {
    const struct key_path *path;
    struct keytab *tables[MOST_KEY_LEVELS];
    size_t column;
    /* The row that must exist at the end of the first `target_levels` levels: the parent or the one referred to. */
    const struct entity_spec *target;
    unsigned target_levels;
    struct bits survivors;
    size_t link;
};

struct converter {
    struct arena mem;
    const struct schema *schema;
    const struct fingerprinter *fingerprinter;
    struct baseline *baseline;
    LIST(struct lane) lanes;
    int *lane_of_link; /* or NO_LINK for one that the job no longer has */
    /* Two lanes number keys in one table, so they must alternate: the row's own and a column's, or two columns'. */
    bool key_takes_turns, columns_take_turns;
    struct keytab *orphans; /* their whole keys, to spot repeats of keys that have no id */
    /* Of the row's own key: the levels that converter_lead resolves. */
    unsigned leading_levels;
    uint32_t keys_before; /* in its last level's table */
};
