/* What the target's loader takes for one file, fitted to measured loads:
 *
 *     seconds = per_file + per_record * records * (1 + slowdown * (loaders - 1))
 *
 * where `loaders` are at work on the same entity at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* One loader's share of a measured load. */
struct sample {
    double records; /* may be 0 */
    double loaders; /* from 1; a mean over the time */
    double seconds; /* above 0 */
};

struct cost {
    double per_file, per_record, slowdown;

    /* What the fit rests on. */
    size_t samples;
    bool knows_per_file, knows_slowdown; /* the samples differ enough to tell, even if the answer is "none" */
    double most_records, most_loaders;
    double misfit; /* the root mean square of the relative errors */
};

/* A term is fitted only if the samples vary in what it depends on, and it explains more than noise. False if no
 * sample has records. */
bool cost_fit(const struct sample *samples, size_t count, struct cost *cost);

static inline double cost_seconds(const struct cost *c, double records, double loaders)
{
    return c->per_file + c->per_record * records * (1 + c->slowdown * (loaders - 1));
}
