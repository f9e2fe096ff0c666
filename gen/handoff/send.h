/* Delivers a generation to a folder, here or on a server. Files travel under temporary names and are checked at the
 * far end; only then do they get their own names, the manifest last. A delivery may be cut off at any point and run
 * again. The caller ignores SIGPIPE. */
#pragma once

#include "gen/state/generations.h"

#define PASSWORD_VARIABLE "LOADSMITH_SEND_PASSWORD"
#define PASSPHRASE_VARIABLE "LOADSMITH_SEND_PASSPHRASE"

/* How to reach the far end. All but `url` may be NULL. */
struct send_access {
    const char *url;
    bool insecure; /* plain FTP is allowed */
    const char *password;
    const char *identity, *passphrase; /* of an SSH key */
    const char *known_hosts, *ca_file;
    const char *home; /* where .ssh is */
};

struct send_request {
    struct send_access access;
    bool expand;
    const char *const *recipients; /* for gpg; ends in NULL */
    bool check_size_only;          /* otherwise each file is read back */
    unsigned parallel, retries;
    uint64_t bytes_per_second; /* 0 for no limit */

    /* Called from any thread, one at a time. Each may be NULL. */
    void (*on_progress)(void *self, uint64_t bytes_done, uint64_t bytes);
    void (*on_retry)(void *self, const struct error *cause, unsigned seconds);
    void *self;
};

struct send_result {
    const char *url; /* of the generation's folder */
    uint64_t files, files_in_place;
    uint64_t bytes, bytes_sent, bytes_resumed;
};

/* Checks all of the request that needs no connection. */
bool send_check(const struct send_request *request, struct error *err);
/* The numbers of the generations that wait to be sent, oldest first, ending in 0. NULL on failure. */
const uint64_t *send_due(struct state *s, struct error *err);
/* Whether its delivery was cut off while the files were getting their names. Check catalog_ok after. */
bool send_is_unfinished(struct state *s, uint64_t number);
/* The caller holds the lock "send.lock". The result lives in the state's arena. */
bool send_generation(struct state *s, uint64_t number, const struct send_request *request, struct send_result *result,
                     struct error *err);
