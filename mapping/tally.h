/* What an entity's rules did over a whole run, and its business totals. */
#pragma once

#include "mapping/mapping.h"

/* The part of an entity's manifest that comes from here. */
struct tally_results {
    size_t count;
};

struct tally;

struct tally *tally_new(const struct mapping *m);
/* In source order, once every reject of the batch is known. The batch has rows, but may have fewer than were mapped. */
void tally_add(struct tally *t, const struct mapped *mapped);
/* The results live in `mem`. */
void tally_finish(struct tally *t, struct arena *mem, struct tally_results *out);
void tally_free(struct tally *t); /* accepts NULL */
