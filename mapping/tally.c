#include "mapping/tally.h"

struct tally {
    size_t rows;
};

struct tally *tally_new(const struct mapping *m)
{
    (void)m;
    return memory_zeroed(1, sizeof(struct tally));
}

bool tally_ok(const struct tally *t, struct error *err)
{
    (void)t, (void)err;
    return true;
}

void tally_add(struct tally *t, const struct mapped *mapped)
{
    t->rows += mapped->rows.batch->rows;
}

void tally_finish(struct tally *t, struct arena *mem, struct tally_results *out)
{
    (void)mem;
    (void)t;
    *out = (struct tally_results){ 0 };
}

void tally_free(struct tally *t)
{
    free(t);
}
