/* A source that holds changes. The last change to a key wins, so its stashed rows are read twice: once for their keys.
 */
#pragma once

#include "gen/run/task.h"

struct changes;

/* Makes the first pass, and rewinds the stash. NULL on failure. */
struct changes *changes_open(struct run *run, struct task *task, struct error *err);
void changes_close(struct changes *c); /* accepts NULL */

/* On any thread, before mapping. Flags deletes and superseded changes as ROW_FILTERED, since their values do not
 * matter, and the deletes as ROW_DELETE too. Mapping drops the keys of filtered rows, so it gives all rows' keys. */
void changes_flag_rows(const struct changes *c, struct parcel *p, struct cell *legacy[MOST_KEY_LEVELS]);
