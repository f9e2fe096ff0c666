/* Takes rows through the stages on every thread, in bounded memory. A round is a few batches; rota.c has several in
 * flight, each at another step. */
#pragma once

#include "gen/run/outlet.h"

/* Where rows come from, and what is done to them before they are dealt. */
struct feed {
    void *self;
    /* In order. */
    enum pull (*read)(void *self, size_t bytes, struct parcel *p, struct error *err);
    /* On any thread. May be NULL if there are no files. */
    bool (*map)(void *self, struct parcel *p, struct error *err);
    /* Three steps, each in order and at the same time as the others. Any may be NULL. */
    bool (*lead)(void *self, struct parcel *p, struct error *err);
    bool (*number)(void *self, struct parcel *p, struct error *err);
    bool (*key)(void *self, struct parcel *p, struct error *err);

    /* On any thread, numbered from 0, in place of encoding. May be NULL. */
    bool (*keep)(void *self, const struct parcel *p, unsigned thread, struct error *err);
};

struct destination {
    struct dealer *dealer;
    struct outlet *outlet;
};

struct pipeline;

/* `batch_bytes` is 0 to let it choose. */
struct pipeline *pipeline_new(unsigned threads, enum compression compression, size_t batch_bytes);
/* Empties the feed into the files, and finishes them; with NULL `files`, the rows go no further than the feed. Adds
 * each stage's time to the summary. */
bool pipeline_run(struct pipeline *line, const struct feed *feed, const struct destination *files,
                  struct manifest_entity *summary, struct error *err);
void pipeline_free(struct pipeline *line); /* accepts NULL */
