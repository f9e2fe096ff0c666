/* Regular expressions, compiled to machine code and held to limits. */
#pragma once

#include "base/yaml.h"

struct pattern;

/* A `whole` pattern must match all of a value. It is added to the chain at *chain, which owns it. NULL on failure. */
const struct pattern *pattern_compile(struct pattern **chain, const struct node *n, bool whole, struct error *err);
void patterns_free(struct pattern *chain);
unsigned pattern_groups(const struct pattern *p);
const struct node *pattern_node(const struct pattern *p);

/* One thread's use of a pattern. It lives in `mem`. */
struct search;
struct search *search_new(struct arena *mem, const struct pattern *p);

enum found { FOUND_NOTHING, FOUND_MATCH, FOUND_RUNAWAY };

/* `text` is valid UTF-8, and a character starts at `from`. */
enum found search_text(struct search *s, struct span text, size_t from);
/* The start and end of the last match, then of each group. Both are SIZE_MAX for a group that took no part. */
const size_t *search_bounds(const struct search *s);
