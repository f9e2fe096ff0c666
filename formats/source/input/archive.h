/* The layers that libarchive reads. Each is given the one format that the magic bytes name, since a reader that may
 * choose takes a damaged archive for some other kind of file. */
#pragma once

#include "formats/source/input/stream.h"
#include "formats/source/source.h"

enum archive_format { ARCHIVE_ZIP, ARCHIVE_TAR, ARCHIVE_XZ, ARCHIVE_BZIP2 };

/* `fd` is that of `below` if it is a whole file that can be read in any order, and otherwise -1. Nothing is read until
 * archive_next_member, which must be called before the first read, for xz and bzip2 too. */
struct stream *archive_stream(struct stream *below, enum archive_format format, int fd);
/* Moves on to the next ordinary file, whose name lasts until the next call. The end is reported only once all of the
 * layers below are read and sound. */
enum pull archive_next_member(struct stream *s, const char **name, struct error *err);
