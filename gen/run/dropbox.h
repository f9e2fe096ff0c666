/* A folder that files are dropped into. Files that are taken move to done/G000012/, and bad ones to failed/. */
#pragma once

#include "gen/state/state.h"
#include "mapping/job.h"

#include "base/memory.h"

struct drop {
    char *name;
    char stamp[80];                   /* changes whenever the file does */
    const struct entity_spec *source; /* the first entity of the source that it is for, or NULL */
    double changed_at;
    bool renamed_in; /* and so is whole at once */
    bool ready;
    /* The watcher's own, cleared when the file changes. */
    double ready_since;
    uint64_t rows;
    bool counted, reported;
};

/* Set the first three, zero the rest, and open it. */
struct dropbox {
    const struct job *job;
    const char *folder;
    double settle_seconds;
    int events;              /* readable when the folder changes; -1 if the kernel cannot tell */
    LIST(struct drop) drops; /* by name */
    /* The first entities of the sources that have a file in failed/. */
    LIST(const struct entity_spec *) blocked;
};

bool dropbox_open(struct dropbox *box, struct error *err);
void dropbox_close(struct dropbox *box);
bool dropbox_scan(struct dropbox *box, struct error *err);

/* Within the generation's transaction: notes that it holds this file. Fails if the file has changed since the scan. */
bool dropbox_note_taken(const struct dropbox *box, struct state *s, const struct drop *d, uint64_t generation,
                        struct error *err);
/* Moves the files that the last commit noted to done/. After a crash, this comes before the first scan. */
bool dropbox_file_away(const struct dropbox *box, struct state *s, struct error *err);
bool dropbox_set_aside(const struct dropbox *box, const struct drop *d, const struct error *reason, struct error *err);
bool dropbox_has_changed(const struct dropbox *box, const struct drop *d);
