#include "gen/plan/cost.h"

#include "base/span.h"

#include <math.h>

/* The model is linear in per_record, per_file and per_record * slowdown. */
enum { TERM_RECORD, TERM_FILE, TERM_SLOWDOWN, TERMS };
enum { WITH_FILE = 1 << TERM_FILE, WITH_SLOWDOWN = 1 << TERM_SLOWDOWN };

static const double NOISE = 0.01;           /* a fit this close needs no further term */
static const double LEAST_F_RATIO = 6;      /* how much more than chance a further term must explain */
static const double LEAST_SIZE_RATIO = 1.5; /* between the largest and the smallest sample, to tell a cost per file */
static const double LEAST_LOADER_RANGE = 0.75;
static const double LEAST_PIVOT = 1e-4; /* below this share of its column, a term only repeats the others */

struct fit {
    double weights[TERMS];
    double squares; /* of the relative errors */
    size_t terms;
};

/* Divided by the time, so that errors are relative and a short trial counts like a long load. */
static void features(const struct sample *s, unsigned with, double x[TERMS])
{
    x[TERM_RECORD] = s->records / s->seconds;
    x[TERM_FILE] = with & WITH_FILE ? 1 / s->seconds : 0;
    x[TERM_SLOWDOWN] = with & WITH_SLOWDOWN ? s->records * (s->loaders - 1) / s->seconds : 0;
}

/* Gauss-Jordan on the normal equations, which need no pivoting. Terms left out have a zero row. */
static bool solve(double m[TERMS][TERMS + 1], double weights[TERMS])
{
    double diagonal[TERMS] = { m[0][0], m[1][1], m[2][2] };
    for (size_t i = 0; i < TERMS; i++) {
        if (m[i][i] < diagonal[i] * LEAST_PIVOT)
            return false;
        for (size_t row = 0; diagonal[i] > 0 && row < TERMS; row++) {
            double factor = row == i ? 0 : m[row][i] / m[i][i];
            for (size_t column = 0; column <= TERMS; column++)
                m[row][column] -= factor * m[i][column];
        }
    }
    for (size_t i = 0; i < TERMS; i++)
        weights[i] = diagonal[i] > 0 ? m[i][TERMS] / m[i][i] : 0;
    return true;
}

/* False if the samples cannot tell the terms apart. */
static bool least_squares(const struct sample *samples, size_t count, unsigned with, struct fit *fit)
{
    double m[TERMS][TERMS + 1] = { { 0 } }, x[TERMS];
    for (size_t s = 0; s < count; s++) {
        features(&samples[s], with, x);
        for (size_t i = 0; i < TERMS; i++)
            for (size_t j = 0; j <= TERMS; j++)
                m[i][j] += x[i] * (j < TERMS ? x[j] : 1);
    }
    *fit = (struct fit){ .terms = 1 + (size_t)__builtin_popcount(with) };
    if (!solve(m, fit->weights))
        return false;
    for (size_t s = 0; s < count; s++) {
        features(&samples[s], with, x);
        double error = 1;
        for (size_t i = 0; i < TERMS; i++)
            error -= x[i] * fit->weights[i];
        fit->squares += error * error;
    }
    return true;
}

static bool explains_more(const struct fit *next, const struct fit *best, size_t count)
{
    if (next->weights[TERM_RECORD] <= 0 || next->weights[TERM_FILE] < 0 || next->weights[TERM_SLOWDOWN] < 0)
        return false;
    if (best->squares <= NOISE * NOISE * (double)count)
        return false;
    if (next->terms == best->terms)
        return next->squares < best->squares / 2;
    double spare = (double)(count - next->terms), added = (double)(next->terms - best->terms);
    return spare == 0 || (best->squares - next->squares) / added > LEAST_F_RATIO * next->squares / spare;
}

/* Notes the samples' range in `cost`, and returns the terms that they vary enough for. */
static unsigned survey(const struct sample *samples, size_t count, struct cost *cost)
{
    double fewest_records = INFINITY, fewest_loaders = INFINITY;
    for (size_t i = 0; i < count; i++) {
        cost->most_records = MAX(cost->most_records, samples[i].records);
        fewest_records = MIN(fewest_records, samples[i].records);
        if (samples[i].records > 0) {
            cost->most_loaders = MAX(cost->most_loaders, samples[i].loaders);
            fewest_loaders = MIN(fewest_loaders, samples[i].loaders);
        }
    }
    return (cost->most_records >= fewest_records * LEAST_SIZE_RATIO ? WITH_FILE : 0U) |
           (cost->most_loaders - fewest_loaders >= LEAST_LOADER_RANGE ? WITH_SLOWDOWN : 0U);
}

bool cost_fit(const struct sample *samples, size_t count, struct cost *cost)
{
    *cost = (struct cost){ .samples = count };
    unsigned varied = survey(samples, count, cost), chosen = 0;
    struct fit best, next;
    if (cost->most_records == 0 || !least_squares(samples, count, 0, &best))
        return false;
    /* The same records on more loaders fit a slowdown and a cost per file equally well. The slowdown is tried first,
     * as it is the one that grows with a larger load. */
    static const unsigned models[] = { WITH_SLOWDOWN, WITH_FILE, WITH_FILE | WITH_SLOWDOWN };
    unsigned told = 0;
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        if ((models[i] & ~varied) || !least_squares(samples, count, models[i], &next))
            continue;
        if (!told || models[i] == varied)
            told = models[i];
        if (explains_more(&next, &best, count)) {
            best = next;
            chosen = models[i];
        }
    }
    cost->per_record = best.weights[TERM_RECORD];
    cost->per_file = best.weights[TERM_FILE];
    cost->slowdown = best.weights[TERM_SLOWDOWN] / cost->per_record;
    cost->knows_per_file = (told | chosen) & WITH_FILE;
    cost->knows_slowdown = (told | chosen) & WITH_SLOWDOWN;
    cost->misfit = sqrt(best.squares / (double)count);
    return true;
}
