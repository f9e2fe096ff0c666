/* A scratch file with no name, so that nothing is left of it however the process ends. Any threads may use it at once.
 */
#pragma once

#include "base/buffer.h"

struct spool;

/* `folder` must outlive it. NULL on failure. */
struct spool *spool_open(const char *folder, struct error *err);
bool spool_write(struct spool *s, struct span bytes, uint64_t *offset, struct error *err);
/* Appends to `out`. */
bool spool_read(const struct spool *s, uint64_t offset, size_t len, struct buffer *out, struct error *err);
void spool_close(struct spool *s); /* accepts NULL */
