/* What the tests of `send` share. */
#pragma once

#include "tests/support/project.h"

/* Gives the test a home of its own, so that no key, password, agent or proxy of the user's comes into play. */
void isolate_home(void);
/* Writes job.yaml and its source of so many rows, which hardly compress, in three partitions. One row is rejected.
 * `settings` are further lines of the job. */
void write_delivery_job(unsigned rows, const char *settings);
/* Makes a key pair in the folder `keyring`, and exports its public half to target.asc. */
void make_gpg_key(void);
/* Decrypts a delivered folder into the folder `decrypted`. */
void decrypt_folder(const char *folder);

/* The folder passes `sha256sum -c` and `verify`, and holds nothing that it should not. */
void assert_delivered(const char *folder);
/* The folder has no file under its final name, and generation 1 does not count as sent. */
void assert_undelivered(const char *folder);
/* A number from the first generation of `send --json`. */
uint64_t sent_figure(const char *json, const char *key);
/* Starts the `send` command at a low rate, and runs `action` in the shell once the folder holds a good part of a file.
 * $! is the sender. Returns how the sender ended. */
struct outcome during_send(const char *command, const char *folder, const char *action);
