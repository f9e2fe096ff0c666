#include "formats/layout/read/reckoning.h"

struct reckoning reckoning_new(const struct form *root, size_t members)
{
    return (struct reckoning){ .totals = totals_new(root),
                               .members = memory_zeroed(members, sizeof(struct member_sums)),
                               .member_count = members,
                               .latest = memory_zeroed(members, sizeof(struct latest)) };
}

void reckoning_clear(struct reckoning *t)
{
    totals_clear(t->totals);
    memset(t->members, 0, t->member_count * sizeof *t->members);
    t->unsure = t->keyed = t->breaks = t->spelt.len = t->previous = t->position = 0;
    t->adrift = true;
}

void member_sums_merge(struct member_sums *into, const struct member_sums *part)
{
    into->records += part->records;
    for (size_t op = 0; op < COUNT_OF(into->operations); op++)
        into->operations[op] += part->operations[op];
    sum_merge(&into->total, &part->total);
}

void reckoning_merge(struct reckoning *into, const struct reckoning *part)
{
    totals_merge(into->totals, part->totals);
    for (size_t i = 0; i < into->member_count; i++) {
        member_sums_merge(&into->members[i], &part->members[i]);
        into->latest[i] = part->latest[i];
    }
    into->unsure += part->unsure;
    into->keyed += part->keyed;
    into->breaks += part->breaks;
    into->previous = part->previous;
    into->position = part->position;
}

void reckoning_free(struct reckoning *t)
{
    totals_free(t->totals);
    free(t->members);
    free(t->latest);
    buffer_free(&t->spelt);
}
