/* JSON's strings and numbers as plain text. Their syntax has been checked. */
#pragma once

#include "base/span.h"

#define JSON_UNSPELLABLE SIZE_MAX
enum { JSON_MOST_EXPONENT = 400 }; /* past any double's */

/* Writes a string's inside without its escapes, which is never longer. Returns the length, or JSON_UNSPELLABLE for half
 * a surrogate pair. */
size_t json_unescape(struct span inside, char *out);
/* Writes a number that has an exponent by moving its point, in at most `number.len + JSON_MOST_EXPONENT` bytes. Returns
 * the length, or JSON_UNSPELLABLE if the exponent is larger. */
size_t json_expand_exponent(struct span number, char *out);
