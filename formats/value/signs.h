/* Signs that are awkward to type in YAML may be given by name, such as `tab` or `comma`. */
#pragma once

#include "base/span.h"

/* The sign that `text` names, or else `text` itself. */
struct span sign_by_name(struct span text);
/* NULL if it has none. */
const char *sign_name(struct span sign);
