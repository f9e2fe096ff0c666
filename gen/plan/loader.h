/* One run of the target's loader on one file, watched by a thread of its own. Start it, wait until `notify` is
 * written to and it has ended, then finish it. */
#pragma once

#include "gen/plan/journal.h"
#include "gen/state/manifest.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

/* All of it must outlive the loader. */
struct loader_task {
    const char *folder;
    const struct manifest_file *file;
    enum compression compression;
    const char *program;
    const char *const *words;
    const char *expanded; /* where the loader expects the file, or NULL for its standard input */
    const char *log;      /* its output is added here */
};

struct loader {
    struct loader_task task;
    int notify; /* an eventfd */
    pthread_t thread;
    pthread_mutex_t guard; /* of `pid`, so that no signal goes to a number that is used again */
    pid_t pid;
    atomic_bool stopped, ended;
    _Atomic uint64_t fed; /* bytes given to standard input */

    /* Once it has ended: */
    enum file_status status;
    struct error failure; /* unless it is LOAD_DONE */
};

bool loader_start(struct loader *l, struct loader_task task, int notify, struct error *err);
/* Sends the signal to the loader and all that it started. The file then counts as interrupted. */
void loader_stop(struct loader *l, int signal_number);
void loader_finish(struct loader *l);
