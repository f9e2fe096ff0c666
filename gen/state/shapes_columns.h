/* The source columns of a key, against those that the state remembers. */
#pragma once

#include "formats/source/source.h"
#include "gen/state/state.h"
#include "mapping/job.h"

/* As the state stores them. */
const char *step_columns(struct arena *mem, const struct key_step *step);
/* Fails if a column of `stored` is at another place in the key, at any level. `is_level` is false for a column's key.
 */
bool step_check_order(struct arena *mem, const char *subject, const char *stored, const struct key_path *path,
                      unsigned level, bool is_level, struct error *err);

struct shunned_columns {
    LIST(struct shunned_column) list;
};
/* Adds the columns that the entity's key has left. A source that still has one shows that it was not just renamed. */
void shapes_shun_columns(struct state *s, struct arena *mem, const struct entity_spec *entity,
                         struct shunned_columns *out);
