#include "mapping/tally.h"

struct tally {
    size_t rows;
};

struct tally *tally_new(const struct mapping *m)
{
    (void)m;
    return memory_zeroed(1, sizeof(struct tally));
}

void tally_add(struct tally *t, const struct mapped *mapped)
{
    t->rows += mapped->rows.batch->rows;
}

void tally_finish(struct tally *t, struct arena *mem, struct tally_results *out)
{
    (void)mem;
    out->count = t->rows;
}

void tally_free(struct tally *t)
{
    free(t);
}
