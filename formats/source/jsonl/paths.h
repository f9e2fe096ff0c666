/* The members that a source's columns need, by their dotted names. Read-only once built. */
#pragma once

#include "base/arena.h"
#include "formats/schema.h"

enum { NO_PATH = -1, MOST_WRAPPERS = 8 };

struct path {
    const char *folded;
    int parent;     /* or NO_PATH */
    bool is_column; /* its value is needed */
    bool is_parent; /* its members are */
    bool is_wrapper;
};

struct paths {
    struct path *items; /* sorted by `folded` */
    size_t count;
    /* A row's columns are looked for in the first of these that is an object, and then at the top. */
    int wrappers[MOST_WRAPPERS];
    size_t wrapper_count;
    int *of_columns; /* see paths_of_column */
};

/* `wrappers` ends in NULL. */
struct paths paths_build(struct arena *mem, const struct schema *columns, const char *const *wrappers);
/* In any letter case. NO_PATH if it is not needed. */
int paths_index(const struct paths *p, const char *name);

/* The column's path within each wrapper, and last at the top. */
static inline const int *paths_of_column(const struct paths *p, size_t column)
{
    return p->of_columns + column * (p->wrapper_count + 1);
}
