/* Runs the target's loader on a generation's files. Prepare a load, run it, and read the outcome from its files. The
 * caller holds the state's load lock throughout. */
#pragma once

#include "gen/plan/loader.h"
#include "gen/plan/queue.h"

#include <signal.h>

#define LOAD_LOCK "load.lock"
/* Under `output`. */
#define LOGS_FOLDER "logs"
#define EXPANDED_FOLDER ".loading"

struct load_progress {
    size_t files, loaded, failed, running;
    double done; /* from 0 to 1 */
    double seconds;
};

struct load_observer {
    void *self;
    void (*progress)(void *self, const struct load_progress *progress);
    /* `failure` is NULL if the file is loaded. */
    void (*ended)(void *self, const struct queued_file *file, const struct error *failure);
};

/* All of it must outlive the load. */
struct load_request {
    struct state *state;
    const struct manifest *manifest; /* a trial's is timed, but not journalled */
    const char *folder;
    const char *const *command; /* as command_line.h describes */
    unsigned slots;
    bool retry;                       /* also run the files that were interrupted */
    const char *const *assume_loaded; /* names of files that the target is known to hold; ends in NULL */
    const struct timings *timings;    /* may be empty */
    struct load_observer observer;
};

struct load {
    const struct load_request *request;
    struct arena *mem;
    struct queued_file *files; /* those that stand, in the manifest's order */
    size_t file_count;
    struct queue queue;
    const char *logs, *expanded; /* folders */

    /* Once it has run: */
    double seconds;
    int signal_number; /* that stopped it, or 0 */
    bool complete;
    enum blame blame; /* for the gravest failure of a file */
};

/* Finds what is left to do, and checks the command and every digest before any loader starts. The load lives in `mem`.
 */
bool load_prepare(struct arena *mem, const struct load_request *request, struct load *load, struct error *err);
/* The file's task, in `mem`. Fails if its program cannot be found. */
bool load_task(struct arena *mem, const struct load *load, const struct queued_file *file, struct loader_task *task,
               struct error *err);

/* Returns when nothing more can start and every loader has ended. A file that fails is no failure of this call. One of
 * `stop_signals`, which the caller has blocked, asks the loaders to end, and a second one kills them. */
bool load_run(struct load *load, const sigset_t *stop_signals, struct error *err);
