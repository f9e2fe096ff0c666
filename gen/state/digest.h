/* SHA-256, in the hexadecimal of `sha256sum`. */
#pragma once

#include "base/arena.h"

struct digest;

struct digest *digest_start(void);
void digest_add(struct digest *d, struct span bytes);
void digest_take(void *digest, struct span bytes);              /* the same, as a callback */
const char *digest_finish(struct digest *d, struct arena *mem); /* then only free it */
void digest_free(struct digest *d);                             /* accepts NULL */

const char *digest_of(struct arena *mem, struct span bytes);
/* NULL on failure. */
const char *digest_of_file(struct arena *mem, const char *path, struct error *err);
