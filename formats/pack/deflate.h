/* The compressor of gzip and zip. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum deflate_form {
    DEFLATE_GZIP_MEMBER,
    DEFLATE_OPEN_BLOCKS, /* they end on a byte and none is the last, so others may follow */
};

/* One for each thread. It is released with free(). */
void *deflater_new(void);
/* Appends to `out`. */
bool deflater_pack(void *deflater, struct span plain, enum deflate_form form, struct buffer *out, struct error *err);
