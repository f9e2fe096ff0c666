/* Turns files that are dropped into a folder into incremental generations, with the key tables and baselines kept in
 * memory. It holds the state's lock until it is closed. */
#pragma once

#include "gen/run/run.h"

struct watch_request {
    const struct run_request *run; /* for each generation; its date and time may change between steps */
    const char *folder;
    /* A generation is cut once this many rows are ready, or a file has been for this long. */
    uint64_t batch_rows;
    double batch_seconds;
    double settle_seconds; /* for which a file must not have changed, unless it was renamed into place */

    void *self;
    /* The state may be changed from here, but for its keys. */
    bool (*published)(void *self, struct state *state, const struct run *run, size_t files, struct error *err);
    void (*notice)(void *self, const struct error *notice);
};

struct watcher;

/* NULL on failure. */
struct watcher *watcher_open(const struct watch_request *request, struct error *err);
void watcher_close(struct watcher *w); /* accepts NULL */

/* Looks at the folder, and writes a generation if one is due or, with `now`, if any file is ready. *busy says whether
 * it tried. A bad file is set aside and is no failure. */
bool watcher_step(struct watcher *w, bool now, bool *busy, struct error *err);
/* A descriptor that becomes readable when a file arrives, or -1. */
int watcher_events(const struct watcher *w);
