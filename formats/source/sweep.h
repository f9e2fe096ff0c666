/* Reads a whole source on several threads, for work that writes no loader files. */
#pragma once

#include "formats/source/source.h"

enum { MOST_SWEEP_TURNS = 4 };

struct sweep {
    void *self;
    unsigned threads;
    /* Gets each batch that has rows, on any thread. Returns its notes, in the batch's arena, or NULL on failure. */
    void *(*prepare)(const void *self, struct batch *b, struct error *err);
    /* Each batch then has so many turns. A turn sees the batches in order, and may run beside the other turns. */
    unsigned turns;
    bool (*take)(void *self, unsigned turn, struct batch *b, void *notes, struct error *err);
};

/* Cuts, splits, counts and finishes the source. Which of several failures it gives does not depend on the threads. */
bool source_sweep(struct source *s, const struct sweep *sweep, struct error *err);
