#include "formats/source/jsonl/paths.h"

#include "base/memory.h"

#include <utf8proc.h>

struct path_list {
    LIST(struct path) all;
};

/* Names that names_match takes for the same fold to the same bytes. The caller frees the result. */
static char *fold(const char *name)
{
    struct span trimmed = span_trim(span_of(name));
    utf8proc_uint8_t *folded = NULL;
    utf8proc_map((const utf8proc_uint8_t *)trimmed.data, (utf8proc_ssize_t)trimmed.len, &folded,
                 UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    return folded ? (char *)folded : memory_checked(strdup(name));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct path *)a)->folded, ((const struct path *)b)->folded);
}

int paths_index(const struct paths *p, const char *name)
{
    char *folded = fold(name);
    const struct path *found =
        bsearch(&(struct path){ .folded = folded }, p->items, p->count, sizeof *p->items, compare_paths);
    free(folded);
    return found ? (int)(found - p->items) : NO_PATH;
}

static void add_with_parents(struct arena *mem, struct path_list *list, const char *name)
{
    char *folded = fold(name);
    for (char *dot = folded + strlen(folded); dot; dot = strrchr(folded, '.')) {
        *dot = '\0';
        LIST_ADD(list->all, (struct path){ .folded = arena_text(mem, span_of(folded)) });
    }
    free(folded);
}

static void keep_distinct(struct arena *mem, struct path_list *list, struct paths *p)
{
    p->items = ARENA_KEEP(mem, list->all);
    qsort(p->items, list->all.count, sizeof *p->items, compare_paths);
    for (size_t i = 0; i < list->all.count; i++)
        if (!p->count || compare_paths(&p->items[p->count - 1], &p->items[i]) != 0)
            p->items[p->count++] = p->items[i];
    for (struct path *path = p->items; path < p->items + p->count; path++) {
        const char *dot = strrchr(path->folded, '.');
        path->parent =
            dot ? paths_index(p, arena_text(mem, (struct span){ path->folded, (size_t)(dot - path->folded) }))
                : NO_PATH;
        if (path->parent != NO_PATH)
            p->items[path->parent].is_parent = true;
    }
}

struct paths paths_build(struct arena *mem, const struct schema *columns, const char *const *wrappers)
{
    struct paths p = { 0 };
    struct path_list list = { 0 };
    for (; wrappers[p.wrapper_count]; p.wrapper_count++)
        add_with_parents(mem, &list, wrappers[p.wrapper_count]);
    size_t ways = p.wrapper_count + 1, count = columns->count * ways;
    const char **names = ARENA_NEW(mem, const char *, count);
    for (size_t i = 0; i < count; i++) {
        const char *wrapper = wrappers[i % ways], *column = columns->columns[i / ways].name;
        names[i] = wrapper ? arena_printf(mem, "%s.%s", wrapper, column) : column;
        add_with_parents(mem, &list, names[i]);
    }
    keep_distinct(mem, &list, &p);
    p.of_columns = ARENA_NEW(mem, int, count);
    for (size_t i = 0; i < count; i++) {
        p.of_columns[i] = paths_index(&p, names[i]);
        p.items[p.of_columns[i]].is_column = true;
    }
    for (size_t i = 0; i < p.wrapper_count; i++) {
        p.wrappers[i] = paths_index(&p, wrappers[i]);
        p.items[p.wrappers[i]].is_wrapper = p.items[p.wrappers[i]].is_parent = true;
    }
    return p;
}
