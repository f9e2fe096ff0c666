/* Which of a record's fields are read, and under what names. */
#pragma once

#include "formats/source/mainframe/map.h"

struct record_column {
    const char *name;
    struct item item; /* prepared */
    uint32_t area, offset;
    bool contested; /* other items describe the same bytes, and no rule says which applies */
    struct stored_reader *quick;
};

/* A value in a control record. */
struct control_place {
    bool stated;
    struct item item;
};

struct record_columns {
    struct record_column *items; /* those of the schema; then, if `has_total`, the one that a control record sums */
    size_t count;
    bool has_total;
    struct control_place control[CONTROL_SIDES][CONTROL_FIELDS];
    const struct item *control_views[CONTROL_SIDES]; /* what describes each control record, or NULL */
};

/* Everything lives in `mem`. */
bool record_columns_choose(struct arena *mem, struct record_map *map, const struct source_request *request,
                           struct record_columns *out, struct schema *schema, struct error *err);
