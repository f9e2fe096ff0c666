/* An entity's `where`: alternatives, each of which asks something of some source columns. */
#pragma once

#include "formats/source/source.h"
#include "mapping/pass.h"

struct where;

/* `n` has passed the job's parser. Lives in `mem`; NULL on failure. */
const struct where *where_compile(struct arena *mem, struct pattern **patterns, const struct node *n,
                                  const struct source_facts *facts, struct error *err);
/* Takes the rows that meet it, and those of which that cannot be told because a value cannot be read. */
void where_select(const struct where *w, struct batch *b, uint8_t *taken);
/* Rejects the latter. */
void where_reject_unsure(const struct where *w, struct pass *pass);
