/* The loader's command, with {entity}, {partition}, {part}, {kind}, {generation}, {folder} and {file} to fill in.
 * Lists of words end in NULL. */
#pragma once

#include "gen/state/manifest.h"

struct command_subject {
    const char *entity, *folder, *expanded;
    struct file_id id;
    uint64_t generation;
};

bool command_takes_path(const char *const *words);
/* Refuses what looks like a slip for a placeholder. Other braces, such as those of a script, are left alone. */
bool command_check(const char *const *words, struct error *err);
/* A value is never searched for further placeholders. The words live in `mem`. */
const char *const *command_fill(struct arena *mem, const char *const *words, const struct command_subject *subject);
/* Where the program is, by PATH unless its name has a slash. NULL on failure. */
const char *command_find(struct arena *mem, const char *program, struct error *err);
