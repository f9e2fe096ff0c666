/* An entity's rejected rows: the file that lists them, and their count by reason. Zero it and set the names to start.
 */
#pragma once

#include "formats/batch.h"
#include "gen/state/manifest.h"

struct reject_log {
    const char *path; /* made on the first reject */
    bool started;
    struct buffer pending;
    LIST(struct manifest_reason) reasons;
};

/* Takes the rejects of the batch's rows, which must be sorted. */
bool reject_log_add(struct reject_log *log, const struct batch *b, struct error *err);
/* Writes what is pending, and gives the summary its reasons, in `mem`. */
bool reject_log_finish(struct reject_log *log, struct arena *mem, struct manifest_entity *summary, struct error *err);
void reject_log_free(struct reject_log *log);
