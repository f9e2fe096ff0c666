/* Compares an export of the target with an entity's baseline. */
#pragma once

#include "gen/handoff/ack.h"

struct difference {
    enum drift drift;
    uint64_t keys[MOST_KEY_LEVELS];
    uint64_t line; /* in the export; 0 for a missing row */
    /* Why no run can mend it, or NULL. */
    const char *beyond_repair;
};

struct reconciliation {
    /* From the caller. */
    const struct entity_spec *entity;
    const struct node *source; /* the export, as a job would name it */
    void *self;
    bool (*found)(void *self, const struct difference *d, struct error *err);

    /* Results. */
    uint64_t base, rows, matched, counts[DRIFT_KINDS];
    uint64_t unreadable; /* values that are not of their column's type, so their rows differ */
    struct error first_unreadable;
};

bool reconcile(struct state *s, struct reconciliation *r, struct error *err);
