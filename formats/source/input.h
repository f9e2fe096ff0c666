/* The bytes of a source's files, one file after another: `path` (one, a list, a glob, or - for standard input) and
 * `member`. Compressed files and archives are expanded on the way. One thread at a time. */
#pragma once

#include "formats/source/source.h"

#define INPUT_KEYS "path", "member"

struct input;

bool input_check(const struct node *spec, struct error *err);
/* NULL on failure. Call input_next_file before the first read. */
struct input *input_open(const struct source_request *request, struct error *err);
/* Moves on to the next file or archive member. */
enum pull input_next_file(struct input *in, struct error *err);
const char *input_file_name(const struct input *in); /* lasts until close */
/* Fills `into`; *got is less than `size` only at the file's end, which is reported only if the file is whole. */
bool input_read(struct input *in, char *into, size_t size, size_t *got, struct error *err);
/* In stored bytes, over all files. The size is 0 if unknown. */
uint64_t input_size(const struct input *in);
uint64_t input_position(const struct input *in);
void input_close(struct input *in); /* accepts NULL */
