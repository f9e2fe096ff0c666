#include "mapping/wanted.h"

#include "base/names.h"

struct column_spec plain_column(struct arena *mem, const char *name, const struct node *used_at)
{
    struct node *bare = ARENA_NEW(mem, struct node, 1);
    const char **from = ARENA_NEW(mem, const char *, 2);
    *bare = (struct node){ .at = used_at->at, .text = "" };
    from[0] = name;
    return (struct column_spec){ .node = bare, .name = name, .from = from, .from_count = 1 };
}

void want_column(struct arena *mem, column_list *columns, const char *name, const struct node *used_at)
{
    for (size_t i = 0; name && i < columns->count; i++)
        if (names_same(columns->items[i].name, name))
            return;
    if (name)
        LIST_ADD(*columns, plain_column(mem, name, used_at));
}
