#include "formats/source/mainframe/item.h"

#include <strings.h>

struct item *item_following(const struct item *item)
{
    if (item->children)
        return item->children;
    while (item && !item->next)
        item = item->parent;
    return item ? item->next : NULL;
}

bool item_is_within(const struct item *item, const struct item *group)
{
    while (item && item != group)
        item = item->parent;
    return item != NULL;
}

/* Splits off the innermost of a qualified name's parts. */
static struct span take_innermost(struct span *name)
{
    struct span all = *name;
    for (size_t i = 0; i + 4 < all.len; i++) {
        if (strncasecmp(all.data + i, " OF ", 4) == 0 || strncasecmp(all.data + i, " IN ", 4) == 0) {
            *name = (struct span){ all.data + i + 4, all.len - i - 4 };
            return (struct span){ all.data, i };
        }
    }
    const char *point = memrchr(all.data, '.', all.len);
    name->len = point ? (size_t)(point - all.data) : 0;
    return point ? (struct span){ point + 1, all.len - name->len - 1 } : all;
}

static bool has_name(const struct item *item, struct span name)
{
    return item->name && names_match(span_of(item->name), name);
}

bool item_is_named(const struct item *item, struct span name)
{
    if (has_name(item, name))
        return true;
    if (!has_name(item, take_innermost(&name)))
        return false;
    while (item && name.len) {
        struct span group = take_innermost(&name);
        do
            item = item->parent;
        while (item && !has_name(item, group));
    }
    return item != NULL;
}

static void suggest(const struct item_tree *tree, const char *name, struct error *err)
{
    LIST(const char *) names = { 0 };
    for (const struct item *item = tree->root; item; item = item_following(item))
        if (item->name)
            LIST_ADD(names, item->name);
    LIST_ADD(names, NULL);
    names_suggest(err, names.items, name);
    free(names.items);
}

const struct item *item_find(const struct item_tree *tree, const char *name, struct place at, struct error *err)
{
    const struct item *found = NULL;
    for (const struct item *item = tree->root; item; item = item_following(item)) {
        if (!item_is_named(item, span_of(name)))
            continue;
        if (found && (item->offset != found->offset || item->size != found->size || item->kind != found->kind ||
                      item->kind == ITEM_GROUP)) {
            error_usage(err, at, "put its group in front, as in GROUP.NAME", "the record has more than one `%s`", name);
            return NULL;
        }
        found = found ? found : item;
    }
    if (!found) {
        error_usage(err, at, NULL, "the record has no `%s`", name);
        suggest(tree, name, err);
    }
    return found;
}

bool item_is_display(const struct item *item)
{
    for (const struct item *child = item->children; child; child = child->next)
        if (!item_is_display(child))
            return false;
    if (item->kind == ITEM_NUMBER)
        return item->number.storage == STORED_ZONED;
    return item->kind == ITEM_GROUP || item->kind == ITEM_TEXT || item->kind == ITEM_EDITED;
}

/* Returns whether the item is or holds a table with a counter. */
static bool note_tables(struct item_tree *tree, const struct item *item, bool moved)
{
    bool varies = false;
    if (moved && item->name && item->kind != ITEM_GROUP && !tree->after_table)
        tree->after_table = item;
    for (const struct item *child = item->children; child; child = child->next)
        varies |= note_tables(tree, child, moved || varies) && !child->first_view;
    if (varies && item->occurs > 1 && !tree->after_table)
        tree->after_table = item;
    return varies || item->counter;
}

void item_tree_finish(struct item_tree *tree)
{
    tree->has_binary = !item_is_display(tree->root);
    note_tables(tree, tree->root, false);
    for (struct item *item = tree->root; item; item = item_following(item))
        item->id = tree->count++;
}
