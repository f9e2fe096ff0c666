/* Encryption by the `gpg` program. It gives other bytes each time, so the result is kept in a file until it is
 * delivered: that is what lets a transfer resume. Recipients are keys' names or files, ending in NULL. */
#pragma once

#include "gen/handoff/send/cargo.h"

#define ENCRYPTED_SUFFIX ".gpg"

/* Fails unless gpg can encrypt to all of them. */
bool encrypt_check(const char *const *recipients, struct error *err);
/* Afterwards `path` is whole or absent. `compress` is for text that is not compressed yet. Returns the SHA-256 of the
 * unencrypted bytes, in `mem`; NULL on failure. */
const char *encrypt_cargo(const struct cargo *c, const char *const *recipients, bool compress, const char *path,
                          struct arena *mem, struct error *err);
