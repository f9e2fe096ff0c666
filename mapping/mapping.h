/* An entity compiled against its source's columns. Read-only, so threads may map batches at the same time. */
#pragma once

#include "formats/rows.h"
#include "formats/source/source.h"
#include "mapping/job.h"

/* The legacy keys along a key path, by level and then row. Either all of a row's levels are NULL or none is. */
struct legacy_keys {
    struct cell *levels[MOST_KEY_LEVELS];
};

struct mapped {
    struct rows rows;
    struct legacy_keys *references; /* by column; set for key_table and refers columns */
    struct pass *pass;              /* for the tally */
};

/* What the mappings of one run share: look-up tables, each held once, and compiled patterns. Compile every mapping,
 * load the mapper, and only then map rows. Free it after the mappings' last use. */
struct mapper;

struct mapper *mapper_new(const struct job *job, const char *date);
/* Reads the rows of the tables that the compiled mappings use, and of the parents whose columns they use. */
bool mapper_load(struct mapper *mapper, unsigned threads, struct error *err);
void mapper_free(struct mapper *mapper); /* accepts NULL */

struct mapping;

/* What to ask of the entity's source. It lives in `mem`. */
const struct source_request *mapping_request(struct arena *mem, const struct job *job, const struct entity_spec *entity,
                                             const char *date);
/* Reads no rows. Lives in `mem`, and needs `facts` no longer. `mapper` may be NULL for an entity with no rules and no
 * `where`. NULL on failure. */
const struct mapping *mapping_compile(struct arena *mem, struct mapper *mapper, const struct entity_spec *entity,
                                      const struct source_facts *facts, struct error *err);
const struct schema *mapping_schema(const struct mapping *m);
int mapping_total(const struct mapping *m); /* the column of the control total, or -1 */

/* Whether the entity has a `where`. If so, mapping_select sets `taken` to 1 for each row of a split batch that meets
 * it, and to 0 for the others. It changes no flag and rejects no row: one whose value a condition cannot read is
 * taken, and mapping_apply rejects it. */
bool mapping_selects(const struct mapping *m);
void mapping_select(const struct mapping *m, struct batch *b, uint8_t *taken);
/* The first step of mapping_apply by itself: the rows' own legacy keys. */
void mapping_keys(const struct mapping *m, struct batch *b, struct cell *legacy[MOST_KEY_LEVELS]);
/* Makes canonical values and legacy keys of a split batch, and rejects the rows that have none. */
void mapping_apply(const struct mapping *m, struct batch *b, struct mapped *out);
