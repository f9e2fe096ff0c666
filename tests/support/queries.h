/* Database sources, read into text that a test can compare. */
#pragma once

#include "formats/source/source.h"
#include "tests/support/support.h"

/* The source `{SETTINGS, query: QUERY}`, with the one column `wanted`, or all if that is NULL. NULL on failure. */
struct source *query_open(const char *settings, const char *query, const char *wanted, struct error *err);
/* Reads on and closes it. A row is a line of values with bars between, NULL as <null>, or "rejected: " and why. NULL
 * on failure. */
const char *query_read(struct source *s, struct error *err);

/* Both steps, which must succeed, or fail with that blame. The failure's text has its message and remedy. */
const char *query_rows(const char *settings, const char *query);
const char *query_failure(const char *settings, const char *query, enum blame blame);
