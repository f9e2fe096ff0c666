/* One host's keys, picked out of OpenSSH's known_hosts. libcurl cannot be given the file as it is: it asks the server
 * for the type of the first hashed line, whichever host that is of, and knows no patterns or revoked keys. */
#pragma once

#include "base/arena.h"

enum { LARGEST_KNOWN_HOSTS = 256 << 20 };

/* `host` is a name, or [name]:port. Returns lines "HOST TYPE KEY" of the best type that it has keys of, or "". */
const char *known_hosts_select(struct arena *mem, const char *text, const char *host);
