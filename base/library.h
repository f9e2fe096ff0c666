/* Shared libraries that few commands need and that are slow to load, since they bring many others. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct library_function {
    const char *name;
    size_t offset; /* of its pointer in the caller's table */
};

struct library {
    const char *file, *package;
    const struct library_function *functions;
    size_t count;
};

/* Fills in the table, on any thread. The library is never unloaded, since it may leave exit handlers behind. */
bool library_load(const struct library *library, void *table, struct error *err);
