/* From source columns to legacy keys: the one place that decides which texts are the same key. */
#pragma once

#include "formats/rows.h"
#include "formats/source/source.h"
#include "mapping/job.h"

struct legacy_plan {
    const char *column; /* whose reference it reads; NULL for the row's own key */
    unsigned levels, part_count;
    struct legacy_part {
        const char *name;
        int source;
        unsigned level; /* from 0 */
        bool integer;
    } * parts;
};

/* The index of a source's column, or -1 with an error. */
int source_column(const struct source_facts *facts, const char *name, struct place at, struct error *err);

bool legacy_compile(struct arena *mem, const struct key_path *path, const char *column,
                    const struct source_facts *facts, struct legacy_plan *plan, struct error *err);
/* Sets one array of cells for each level. They are all NULL in a row that lacks any part, and that row is rejected,
 * unless it is a reference with no part at all. A row without its own key is flagged ROW_KEYLESS. */
void legacy_read(const struct legacy_plan *plan, struct batch *b, struct cell *levels[MOST_KEY_LEVELS]);
/* For a message: with a slash between the parts of a compound key. */
const char *legacy_shown(struct arena *mem, struct span legacy);
