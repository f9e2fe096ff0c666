/* What key logs and baseline files have in common: a header with a format version, little-endian numbers, and a
 * checksum that can be carried on when a file grows. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/span.h"

enum { STORED_HEADER = 16, STORED_BLOCK = 1 << 20, STORED_SLACK = 64 };

/* The part of a file that counts. Its owner keeps this apart from the file, so a longer tail is ignored. */
struct extent {
    uint64_t length, checksum;
};

/* `magic` has 8 bytes. */
void stored_header(char header[STORED_HEADER], const char *magic);
/* Carries a checksum on over `bytes`, which start at a multiple of STORED_BLOCK. */
uint64_t stored_checksum(uint64_t checksum, struct span bytes);
/* Reads and checks the extent, and leaves STORED_SLACK zeros after it. *whole_blocks is the checksum up to the last
 * multiple of STORED_BLOCK. */
bool stored_read(const char *path, const char *magic, struct extent extent, struct region *into, uint64_t *whole_blocks,
                 struct error *err);
/* Returns false. */
bool stored_damaged(const char *path, const char *cause, struct error *err);
