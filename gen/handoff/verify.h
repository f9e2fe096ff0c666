/* Proves a generation whole, from its folder alone. */
#pragma once

#include "gen/state/manifest.h"

enum { MOST_FAULTS_KEPT = 100 };

struct verification {
    /* The caller sets these and zeroes the rest. */
    const char *folder;
    unsigned threads;
    void *self;
    /* May be NULL. Called on one thread at a time, with expanded bytes. */
    void (*progress)(void *self, const char *entity, uint64_t done, uint64_t all);

    const struct manifest *manifest; /* NULL if it, the digests or the layout cannot be trusted */
    bool *damaged;                   /* by entity */
    size_t expanded;                 /* files that were read in their expanded copy */
    const char **others;             /* files that are no part of the generation and do no harm; ends in NULL */
    struct error *faults;            /* the first of each file */
    size_t fault_count;              /* of which MOST_FAULTS_KEPT are in `faults` */
};

/* Damage is listed in `faults`. This fails only if the usage or the system keeps it from looking. Results live in
 * `mem`. */
bool verify(struct arena *mem, struct verification *v, struct error *err);
