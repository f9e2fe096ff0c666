/* libarchive, loaded when it is wanted: linking its dependencies would add half to every command's start-up time. */
#pragma once

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>

#define LIBARCHIVE_FUNCTIONS(X)                                                                                        \
    X(entry_filetype)                                                                                                  \
    X(entry_is_data_encrypted)                                                                                         \
    X(entry_pathname)                                                                                                  \
    X(error_string)                                                                                                    \
    X(filter_bytes)                                                                                                    \
    X(read_append_filter)                                                                                              \
    X(read_data)                                                                                                       \
    X(read_free)                                                                                                       \
    X(read_header_position)                                                                                            \
    X(read_new)                                                                                                        \
    X(read_next_header)                                                                                                \
    X(read_open)                                                                                                       \
    X(read_open_fd)                                                                                                    \
    X(read_support_format_raw)                                                                                         \
    X(read_support_format_tar)                                                                                         \
    X(read_support_format_zip_seekable)                                                                                \
    X(read_support_format_zip_streamable)

struct libarchive {
#define LIBARCHIVE_POINTER(name) __typeof__(archive_##name) *(name);
    LIBARCHIVE_FUNCTIONS(LIBARCHIVE_POINTER)
#undef LIBARCHIVE_POINTER
};

bool libarchive_load(struct libarchive *lib, struct error *err);
