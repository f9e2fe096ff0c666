/* What libcurl's failures mean to the person who sends. */
#pragma once

#include "gen/handoff/send/destination.h"

/* What one request to a server came to. */
struct server_answer {
    CURLcode code;
    char detail[CURL_ERROR_SIZE];
    char refusal[CURL_ERROR_SIZE]; /* FTP's last reply, if it was negative */
    bool host_key_refused;
    bool login_cut_off; /* libcurl calls an SSH connection that breaks during the login a refusal */
};

/* Whether the same request may succeed later. A refused login is never repeated, since that locks accounts. */
bool server_may_recover(const struct server_answer *answer);
/* `action` is what could not be done: "write CLAIM.001.gis.zst". Returns false. */
bool server_explain(const struct destination *d, const struct server_answer *answer, const char *action,
                    struct error *err);
