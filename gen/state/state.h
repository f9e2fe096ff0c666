/* A state folder: its lock and its catalog. Opening finishes what a crash cut off. */
#pragma once

#include "gen/state/catalog.h"

#define KEYS_FOLDER "keys"
#define BASELINES_FOLDER "baselines"

enum state_access {
    /* Takes no lock, so it works beside a run. It may change what the catalog says of loading and sending, but no
     * keys or baselines. A state that does not exist reads as empty, and nothing is kept. */
    STATE_LOOK,
    STATE_HOLD,   /* the same with the lock, which allows any change */
    STATE_CREATE, /* the same, and makes the state if there is none */
};

struct state {
    struct arena mem; /* for results; its owner may reset it when none is in use */
    struct arena names;
    const char *folder, *output;
    const char *identity;
    bool exists;
    struct catalog *catalog;
    int lock;
};

/* `output` is where its generations are. NULL on failure, such as when another process holds the lock. */
struct state *state_open(const char *folder, const char *output, enum state_access access, struct error *err);
void state_close(struct state *s); /* accepts NULL */

/* Takes a further lock of this name, so that one process at a time does `activity`. Returns its descriptor, to close
 * when done, or -1 with an error that names the holder. */
int state_lock(struct state *s, const char *name, const char *activity, struct error *err);
/* 32 random hexadecimal digits. NULL on failure. */
const char *new_identity(struct arena *mem, struct error *err);
