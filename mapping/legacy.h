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

/* For legacy_read_parts only: its parts have no source. */
struct legacy_plan legacy_plan_of(struct arena *mem, const struct key_path *path, const char *column);
bool legacy_compile(struct arena *mem, const struct key_path *path, const char *column,
                    const struct source_facts *facts, struct legacy_plan *plan, struct error *err);
/* Sets one array of cells for each level. They are all NULL in a row that lacks any part, and that row is rejected,
 * unless it is a reference with no part at all. A row without its own key is flagged ROW_KEYLESS. */
void legacy_read(const struct legacy_plan *plan, struct batch *b, struct cell *levels[MOST_KEY_LEVELS]);
/* The same from one array of cells for each part, in place of the batch's columns. */
void legacy_read_parts(const struct legacy_plan *plan, struct batch *b, struct cell *const *parts,
                       struct cell *levels[MOST_KEY_LEVELS]);
/* Each row's leading levels as one text, or NULL where it has no key. */
struct cell *legacy_whole(struct batch *b, struct cell *const *levels, unsigned count);
/* Makes one cell of some, with KEY_PART_SEPARATOR between them. A NULL one counts as empty. */
struct cell legacy_joined(struct batch *b, const struct cell *parts, unsigned count);
/* For a message: with a slash between the parts of a compound key. */
const char *legacy_shown(struct arena *mem, struct span legacy);
