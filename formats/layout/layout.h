/* A layout file, parsed and checked. Read-only once loaded. */
#pragma once

#include "base/yaml.h"

struct layout;

/* The built-in layouts' names, ending in NULL, and one's YAML; `data` is NULL if there is no such layout. */
const char *const *layout_builtin_names(void);
struct span layout_builtin_text(const char *name);

/* Loads a built-in layout, or else a file relative to `folder`. `at` is where it is named. It lives in `mem`; NULL on
 * failure. */
const struct layout *layout_load(struct arena *mem, const char *name, const char *folder, struct place at,
                                 struct error *err);

const char *layout_name(const struct layout *l);
const char *layout_description(const struct layout *l); /* one line, or "" */
struct span layout_text(const struct layout *l);        /* the YAML as it was read */
const char *layout_compression(const struct layout *l); /* its default, or NULL */
