/* A record's items written out occurrence by occurrence, and divided into areas: stretches that are there or not as
 * a whole, and move as a whole. A record with no counters and no types is one area. */
#pragma once

#include "formats/source/mainframe/value.h"

/* A value of `by`, and the view that it stands for. */
struct type_value {
    struct span text; /* as value_read gives it, or the bytes themselves */
    bool raw;
    const struct item *view;
};

/* Which of some views applies to a record. */
struct type_rule {
    struct place at;
    struct item by;
    const struct item *first_view;
    struct type_value *values;
    size_t value_count;
    const struct item *otherwise; /* NULL if any other value is refused or skipped */
    bool skips;
};

enum area_kind {
    AREA_RECORD,
    AREA_COUNT,      /* a counter's field, read for one table */
    AREA_OCCURRENCE, /* there if its parent's count is above its `number` */
    AREA_AFTER,      /* what follows its parent's table, and moves up when occurrences are missing */
    AREA_CHOICE,     /* a rule's field */
    AREA_VIEW,       /* there if its parent chose the item whose id is its `number` */
};

/* Areas refer only to earlier ones. */
struct area {
    enum area_kind kind;
    uint32_t parent;   /* it is there only if this one is */
    uint32_t moved_by; /* the last AREA_AFTER before it, or 0 */
    uint32_t offset, end;
    uint32_t number;
    const struct item *table;
    const struct item *field; /* of a count or a choice; prepared */
    const struct type_rule *rule;
    bool selected; /* a view that `select` names */
};

struct record_field {
    const struct item *item;
    const char *subscripts; /* "(2,1)", or "" */
    uint32_t area, offset;
};

struct record_map {
    const struct record_options *options;
    struct item_tree tree;
    struct type_rule *rules;
    size_t rule_count;
    bool *hidden;   /* by item: it is no part of the rows, being in a view that never applies or is not selected */
    bool *selected; /* by item */
    LIST(struct area) areas;
    LIST(struct record_field) fields; /* every named item's occurrences, groups too */
    uint32_t size;                    /* of the longest record */
};

/* Reads the copybook, if there is one. Free the map whether or not this succeeds. */
bool record_map_build(struct arena *mem, const struct record_options *o, const char *folder, struct record_map *map,
                      struct error *err);
void record_map_free(struct record_map *map);

/* The job's rules and selection, for record_map_build. */
bool record_types_read(struct arena *mem, struct record_map *map, struct error *err);
/* The rule that chooses among an item and its fellow views, or NULL. */
const struct type_rule *record_rule_for(const struct record_map *map, const struct item *view);
