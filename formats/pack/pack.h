/* Compression of loader files. A file is a row of frames, which any threads make independently; a sink then turns the
 * frames, in order, into the file's stored bytes. */
#pragma once

#include "base/buffer.h"
#include "formats/marks.h"

enum compression { COMPRESSION_ZSTD, COMPRESSION_GZIP, COMPRESSION_ZIP, COMPRESSION_NONE };
extern const char *const compression_names[];       /* ends in NULL */
const char *compression_suffix(enum compression c); /* ".zst" */
/* Whether its frames are as large as what they hold. */
bool compression_frames_are_plain(enum compression c);

/* One for each thread. */
struct packer;
struct packer *packer_new(enum compression c);
/* Replaces `frame` with the packed form of `plain`, which BUFFER_SLACK readable bytes must follow. */
bool packer_pack(struct packer *p, struct span plain, const struct marks *marks, struct buffer *frame,
                 struct error *err);
void packer_free(struct packer *p); /* accepts NULL */

/* One for each file, used by one thread at a time. */
struct sink;
/* `member` names the expanded file within an archive, and `modified` dates it. */
struct sink *sink_open(enum compression c, const char *member, int64_t modified);
/* These return the bytes that the file grows by, which last until the next call, or as long as `frame`. */
struct span sink_add(struct sink *s, struct span frame);
struct span sink_finish(struct sink *s);
void sink_free(struct sink *s); /* accepts NULL */
