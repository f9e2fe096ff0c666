/* Single-byte code pages, as tables filled once from iconv. Read-only afterwards, so threads may share one. */
#pragma once

#include "base/arena.h"

struct codepage;

/* Whether `name` is some spelling of UTF-8, which needs no page. */
bool codepage_is_utf8(const char *name);
/* Lives in `mem`. NULL, blaming the usage, if iconv lacks the page or it is not single-byte. */
const struct codepage *codepage_open(struct arena *mem, const char *name, struct place at, struct error *err);

bool codepage_is_ebcdic(const struct codepage *page);

/* Translates byte for byte, giving NOT_ASCII for any character outside ASCII. BUFFER_SLACK more bytes may be read
 * and written. */
enum { NOT_ASCII = 0x80 };
void codepage_to_ascii(const struct codepage *page, struct span bytes, char *out);

/* Encodes valid UTF-8 into `out`, which needs utf8.len + BUFFER_SLACK bytes; as many may be read. On meeting a
 * character that the page lacks, returns false with its offset in *len. */
bool codepage_encode(const struct codepage *page, struct span utf8, char *out, size_t *len);
/* Decodes into `out`, which needs 3 * bytes.len + BUFFER_SLACK bytes; the same slack may be read. On meeting a byte
 * that the page leaves undefined, returns false with its offset in *len. */
bool codepage_decode(const struct codepage *page, struct span bytes, char *out, size_t *len);
