/* A root entity and those nested in it. Each member's rows are sorted away as they come, and once all are read, and the
 * deletes known, they are merged into the root's files: each row followed by its children, depth first. */
#pragma once

#include "gen/run/sorter.h"
#include "gen/run/task.h"

enum { MOST_MEMBERS = 255 };

struct member {
    struct task *task;
    unsigned parent;      /* its index; the root's is its own, 0 */
    unsigned depth;       /* from 1 */
    struct bits accepted; /* by id: the rows that this run has for it, changed or not */
};

struct family {
    LIST(struct member) members; /* parents first */
    struct sorter *sorter;
    struct bits changed; /* by the id of the root's row: the families with a row to write or delete */
};

/* The parent whose files the entity's records go into, or NULL. */
const struct entity_spec *nest_parent(const struct entity_spec *entity);
const struct entity_spec *nest_root(const struct entity_spec *entity);

/* Once all tasks exist: ties those of each family together. */
bool families_form(struct run *run, struct error *err);
void family_free(struct family *f); /* accepts NULL */

/* Makes ready for the member's rows. */
bool family_begin(struct run *run, struct task *task, struct error *err);
/* By id: the rows of the member's parent that this run has. */
struct bits family_parents(const struct task *task);
/* After the keys stage of a trial: filters out the rows whose parents it has left out. */
void family_pass_over_strays(const struct task *task, struct parcel *p);
/* In source order, after the keys stage. */
void family_note_rows(struct task *task, const struct parcel *p);
void family_note_delete(struct task *task, const uint32_t ids[MOST_KEY_LEVELS]);
/* On any thread, after family_note_rows. */
bool family_sort_rows(const struct task *task, const struct parcel *p, unsigned thread, struct error *err);
/* Writes the root's files. */
bool family_write(struct run *run, struct task *root, struct error *err);
