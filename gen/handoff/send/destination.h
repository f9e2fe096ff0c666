/* Where a delivery goes, and what it takes to be let in. Read-only once open. */
#pragma once

#include "gen/handoff/send.h"
#include "gen/handoff/send/libcurl.h"

enum scheme { SCHEME_FILE, SCHEME_SFTP, SCHEME_FTP, SCHEME_FTPS, SCHEME_FTPES };

struct destination {
    struct arena mem;
    const struct send_access *access;
    struct libcurl curl;
    enum scheme scheme;
    const char *shown; /* the folder's URL as people read it, without a final slash */
    const char *url;   /* the same for libcurl, with one */
    const char *path;  /* the folder's, decoded, without one */

    /* For SFTP: */
    const char *host;        /* as known_hosts spells it */
    const char *identity;    /* "" if there is none */
    const char *known_hosts; /* the path of a file that holds this host's keys alone */
    bool host_is_known;
    int known_hosts_fd;
};

/* `folder` is a plain name below the URL. Makes no connection. NULL on failure. */
struct destination *destination_open(const struct send_access *access, const char *folder, struct error *err);
void destination_close(struct destination *d); /* accepts NULL */
