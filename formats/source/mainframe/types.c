#include "formats/source/mainframe/map.h"

#include <strings.h>

const struct type_rule *record_rule_for(const struct record_map *map, const struct item *view)
{
    for (size_t i = 0; view->first_view && i < map->rule_count; i++)
        if (map->rules[i].first_view == view->first_view)
            return &map->rules[i];
    return NULL;
}

static const struct item *find_view(const struct record_map *map, struct type_rule *rule, const char *name,
                                    struct place at, struct error *err)
{
    const struct item *view = item_find(&map->tree, name, at, err);
    if (!view)
        return NULL;
    if (!view->first_view || (rule->first_view && view->first_view != rule->first_view)) {
        error_usage(err, at, "name level-01 records, or an item and those that redefine it; give others their own rule",
                    "%s does not share its bytes with %s", name, rule->first_view ? "the other types" : "any item");
        return NULL;
    }
    if (!rule->first_view && record_rule_for(map, view)) {
        error_usage(err, at, "join the two rules", "an earlier rule already chooses between %s and its fellows", name);
        return NULL;
    }
    rule->first_view = view->first_view;
    return view;
}

/* X'01' gives the bytes themselves. */
static bool read_hex(struct arena *mem, const struct node *n, size_t size, struct span *out, struct error *err)
{
    char *bytes = arena_take(mem, size, 1);
    if (n->len != 2 * size + 3 || strspn(n->text + 2, "0123456789abcdefABCDEF") != 2 * size)
        return error_usage(err, n->at, "write two hexadecimal digits for each of the field's bytes",
                           "%s is not %zu bytes", n->text, size);
    for (size_t i = 0; i < size; i++) {
        char pair[] = { n->text[2 + 2 * i], n->text[3 + 2 * i], '\0' };
        bytes[i] = (char)strtoul(pair, NULL, 16);
    }
    *out = (struct span){ bytes, size };
    return true;
}

static bool read_value(struct arena *mem, const struct item *by, const struct node *n, struct type_value *out,
                       struct error *err)
{
    struct column column = value_column(by);
    out->raw = n->len > 3 && strncasecmp(n->text, "X'", 2) == 0 && n->text[n->len - 1] == '\'';
    out->text = without_padding((struct span){ n->text, n->len }, ' ', by->right_aligned);
    if (out->raw)
        return read_hex(mem, n, by->size, &out->text, err);
    if (column.type == TYPE_TEXT || !out->text.len)
        return true;
    char *number = arena_take(mem, NUMBER_ROOM, 1);
    const struct flaw *flaw = number_read(out->text, PLAIN_NOTATION, column.type, column.scale, number, &out->text.len);
    out->text.data = number;
    return !flaw || error_usage(err, n->at, "give a number, or the field's bytes as in X'C1'",
                                "\"%s\" cannot be a value of %s, which is numeric", n->text, by->name);
}

static bool add_value(struct arena *mem, struct type_rule *rule, const struct item *view, const struct node *n,
                      struct error *err)
{
    struct type_value *value = &rule->values[rule->value_count];
    if (!read_value(mem, &rule->by, n, value, err))
        return false;
    for (const struct type_value *other = rule->values; other < value; other++)
        if (other->raw == value->raw && span_equal(other->text, value->text))
            return error_usage(err, n->at, "give each value one type", "the value \"%s\" is listed twice", n->text);
    value->view = view;
    rule->value_count++;
    return true;
}

static bool read_rule(struct arena *mem, const struct record_map *map, const struct node *spec, struct type_rule *rule,
                      struct error *err)
{
    const struct node *by = node_get(spec, "by"), *types = node_get(spec, "types");
    const struct node *otherwise = node_get(spec, "otherwise");
    const struct item *field = item_find(&map->tree, by->text, by->at, err);
    if (!field || !value_prepare(map->options, field, &rule->by, err))
        return false;
    rule->at = by->at;
    size_t count = 0;
    for (size_t i = 0; i < types->count; i++)
        count += node_count(&types->items[i]);
    rule->values = ARENA_NEW(mem, struct type_value, count);
    for (const struct node *type = types->items; type < types->items + types->count; type++) {
        const struct item *view = find_view(map, rule, type->key, type->at, err);
        if (!view)
            return false;
        for (size_t i = 0; i < node_count(type); i++)
            if (!add_value(mem, rule, view, node_item(type, i), err))
                return false;
    }
    rule->skips = otherwise && strcasecmp(otherwise->text, "skip") == 0;
    if (!otherwise || rule->skips)
        return true;
    rule->otherwise = find_view(map, rule, otherwise->text, otherwise->at, err);
    return rule->otherwise != NULL;
}

static bool can_apply(const struct type_rule *rule, const struct item *view)
{
    for (size_t i = 0; i < rule->value_count; i++)
        if (rule->values[i].view == view)
            return true;
    return rule->otherwise == view;
}

/* Marks what is selected, and in `kept` also what lies above it. `narrowed` is by first view. */
static bool read_selection(struct record_map *map, bool *kept, bool *narrowed, struct error *err)
{
    for (size_t i = 0; i < node_count(map->options->select); i++) {
        const struct node *name = node_item(map->options->select, i);
        const struct item *view = item_find(&map->tree, name->text, name->at, err);
        if (!view)
            return false;
        const struct type_rule *rule = record_rule_for(map, view);
        if (!rule || !can_apply(rule, view))
            return error_usage(err, name->at, "add it to the `types` of `record_types`", "%s is not a record type",
                               name->text);
        map->selected[view->id] = true;
        for (; view; view = view->parent) {
            kept[view->id] = true;
            if (view->first_view)
                narrowed[view->first_view->id] = true;
        }
    }
    return true;
}

bool record_types_read(struct arena *mem, struct record_map *map, struct error *err)
{
    const struct node *rules = map->options->record_types;
    bool *kept = ARENA_NEW(mem, bool, map->tree.count), *narrowed = ARENA_NEW(mem, bool, map->tree.count);
    map->hidden = ARENA_NEW(mem, bool, map->tree.count);
    map->selected = ARENA_NEW(mem, bool, map->tree.count);
    map->rules = ARENA_NEW(mem, struct type_rule, node_count(rules));
    for (; map->rule_count < node_count(rules); map->rule_count++)
        if (!read_rule(mem, map, node_item(rules, map->rule_count), &map->rules[map->rule_count], err))
            return false;
    if (!read_selection(map, kept, narrowed, err))
        return false;
    for (const struct item *item = map->tree.root->children; item; item = item_following(item)) {
        const struct type_rule *rule = record_rule_for(map, item);
        map->hidden[item->id] =
            map->hidden[item->parent->id] ||
            (rule && (!can_apply(rule, item) || (narrowed[item->first_view->id] && !kept[item->id])));
    }
    return true;
}
