/* Runs a job.yaml in the test's folder, as a user would. */
#pragma once

#include "gen/state/manifest.h"
#include "tests/support/support.h"

#define RUN "loadsmith run job.yaml --date 2027-01-02"

/* Runs the job with further options, which must succeed, and returns what --json printed. */
const struct manifest *run_job(const char *options);
/* The expanded bytes of a file of that generation. */
const char *loader_text(const struct manifest *m, const struct manifest_file *file);
/* Those of all the entity's files of one kind, one after another. */
const char *entity_text(const struct manifest *m, const char *entity, enum file_kind kind);
/* A checksum of the names and bytes of all files under a folder. */
const char *folder_checksum(const char *path);
