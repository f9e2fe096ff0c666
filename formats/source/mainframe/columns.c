#include "formats/source/mainframe/columns.h"

#include "formats/source/kind.h"
#include "formats/source/mainframe/describe.h"
#include "formats/value/text.h"

#include <strings.h>

enum { LONGEST_QUALIFIED = 128 };

struct chosen {
    size_t field;
    const char *name;
};

struct chooser {
    struct arena *mem;
    struct record_map *map;
    const char **names; /* by item; NULL unless it is a column by default */
    struct schema all;  /* only the names, of the fields that are columns by default */
    struct schema_index index;
    size_t *all_fields;
    LIST(struct chosen) chosen;
    struct error *err;
};

/* Control records */

static const struct item *view_around(const struct item *item)
{
    const struct item *outermost = NULL;
    for (; item; item = item->parent)
        if (item->first_view)
            outermost = item;
    return outermost;
}

static bool place_control_field(struct chooser *c, const struct node *n, struct control_place *out,
                                const struct item **view)
{
    const struct record_options *o = c->map->options;
    struct item positioned;
    const struct item *item = &positioned;
    if (n->kind != NODE_MAP)
        item = item_find(&c->map->tree, n->text, n->at, c->err);
    else if (!node_need(n, "start", "a control record's field", c->err) ||
             !position_describe(c->mem, n, 0, o->notation.decimal, &positioned, c->err))
        return false;
    if (!item)
        return false;
    if (!*view)
        *view = view_around(item);
    out->stated = true;
    return value_prepare(o, item, &out->item, c->err);
}

/* The view that describes a control record gives no columns. */
static bool place_control(struct chooser *c, enum control_side side, struct record_columns *out)
{
    const struct control_record *record = &c->map->options->control.records[side];
    const struct node *name = node_get(record->spec, "record");
    const struct item **view = &out->control_views[side];
    if (name && !(*view = item_find(&c->map->tree, name->text, name->at, c->err)))
        return false;
    for (size_t i = 0; i < CONTROL_FIELDS; i++)
        if (record->fields[i] && !place_control_field(c, record->fields[i], &out->control[side][i], view))
            return false;
    for (const struct item *item = *view; item && item_is_within(item, *view); item = item_following(item))
        c->map->hidden[item->id] = true;
    return true;
}

/* Names */

struct naming {
    const struct item *item, *qualifier; /* the outermost item in the name so far */
    const char *name;
};

static int by_name(const void *a, const void *b)
{
    const struct naming *x = a, *y = b;
    int order = strcasecmp(x->name, y->name);
    return order ? order : (x->item->id > y->item->id) - (x->item->id < y->item->id);
}

static bool qualify(struct arena *mem, struct naming *n)
{
    const struct item *group = n->qualifier->parent;
    while (group && !group->name)
        group = group->parent;
    if (!group || strlen(n->name) > LONGEST_QUALIFIED)
        return false;
    n->qualifier = group;
    n->name = arena_printf(mem, "%s.%s", group->name, n->name);
    return true;
}

/* Tells equal names apart by their groups or, where they are in the very same group, by number. */
static bool tell_apart(struct arena *mem, struct naming *same, size_t count)
{
    bool one_group = true, qualified = false;
    for (size_t i = 1; i < count; i++)
        one_group &= same[i].qualifier->parent == same[0].qualifier->parent;
    for (size_t i = 0; i < count && !one_group; i++)
        qualified |= qualify(mem, &same[i]);
    for (size_t i = 1; i < count && !qualified; i++)
        same[i].name = arena_printf(mem, "%s#%zu", same[i].name, i + 1);
    return count > 1;
}

/* Programs redefine a packed number as text to test or move its bytes, which are no characters. */
static bool only_shows_packed_bytes(const struct record_map *map, const struct item *item)
{
    const struct item *first = item->first_view;
    return first && item->kind == ITEM_TEXT && first->kind == ITEM_NUMBER && first->number.storage == STORED_PACKED &&
           first->name && item->size <= first->size && !record_rule_for(map, item);
}

static void name_items(struct chooser *c)
{
    struct naming *list = ARENA_NEW(c->mem, struct naming, c->map->tree.count);
    size_t count = 0;
    for (const struct item *item = c->map->tree.root; item; item = item_following(item))
        if (item->name && item->kind != ITEM_GROUP && !c->map->hidden[item->id] &&
            !only_shows_packed_bytes(c->map, item))
            list[count++] = (struct naming){ item, item, item->name };
    for (bool changed = true; changed;) {
        changed = false;
        qsort(list, count, sizeof *list, by_name);
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && strcasecmp(list[end].name, list[first].name) == 0)
                end++;
            changed |= tell_apart(c->mem, list + first, end - first);
        }
    }
    c->names = ARENA_NEW(c->mem, const char *, c->map->tree.count);
    for (size_t i = 0; i < count; i++)
        c->names[list[i].item->id] = list[i].name;
}

static void list_default_columns(struct chooser *c)
{
    name_items(c);
    c->all.columns = ARENA_NEW(c->mem, struct column, c->map->fields.count);
    c->all_fields = ARENA_NEW(c->mem, size_t, c->map->fields.count);
    for (size_t i = 0; i < c->map->fields.count; i++) {
        const struct record_field *f = &c->map->fields.items[i];
        if (!c->names[f->item->id])
            continue;
        c->all.columns[c->all.count].name = arena_printf(c->mem, "%s%s", c->names[f->item->id], f->subscripts);
        c->all_fields[c->all.count++] = i;
    }
    c->index = schema_index(c->mem, &c->all);
}

/* Choosing */

static bool has_own_bytes(const struct item *group)
{
    for (const struct item *item = group; item && item_is_within(item, group); item = item_following(item))
        if (item != group && item->counter)
            return false;
    return item_is_display(group);
}

/* Finds a field by a name that is not its usual one: qualified further, or a group's. *found is SIZE_MAX if none. */
static bool find_other(const struct chooser *c, const struct wanted_column *wanted, bool also_hidden, size_t *found)
{
    struct span name = span_trim(span_of(wanted->name));
    const char *open = name.len && name.data[name.len - 1] == ')' ? memrchr(name.data, '(', name.len) : NULL;
    char *subscripts = arena_zeroed(c->mem, name.len + 1, 1), *end = subscripts;
    for (const char *s = open; s && s < name.data + name.len; s++)
        if (*s != ' ')
            *end++ = *s;
    name.len = open ? (size_t)(open - name.data) : name.len;
    *found = SIZE_MAX;
    for (size_t i = 0; i < c->map->fields.count; i++) {
        const struct record_field *f = &c->map->fields.items[i];
        if ((c->map->hidden[f->item->id] && !also_hidden) || strcmp(f->subscripts, subscripts) != 0 ||
            !item_is_named(f->item, name))
            continue;
        if (*found != SIZE_MAX) {
            error_usage(c->err, wanted->at, NULL, "the record has more than one `%s`", wanted->name);
            return error_hint(c->err, "put its group in front, as in `%s%s`",
                              c->names[f->item->id] ? c->names[f->item->id] : "GROUP.NAME", subscripts);
        }
        if (f->item->kind == ITEM_GROUP && !has_own_bytes(f->item))
            return error_usage(c->err, wanted->at, "name the fields in it",
                               "`%s` is a group that is not all characters, or whose size varies", wanted->name);
        *found = i;
    }
    return true;
}

static bool find(const struct chooser *c, const struct wanted_column *wanted, bool also_hidden, struct chosen *out)
{
    int usual = schema_index_find(&c->index, span_of(wanted->name));
    if (usual >= 0) {
        *out = (struct chosen){ c->all_fields[usual], c->all.columns[usual].name };
        return true;
    }
    out->name = wanted->name;
    return find_other(c, wanted, also_hidden, &out->field) &&
           (out->field != SIZE_MAX || wanted->optional ||
            source_lacks_column(wanted, &c->all, c->map->tree.root->at.file, c->err));
}

static bool has_field(const void *chooser, const char *name)
{
    struct chosen one;
    return !find(chooser, &(struct wanted_column){ .name = name, .optional = true }, false, &one) ||
           one.field != SIZE_MAX;
}

static int in_source_order(const void *a, const void *b)
{
    const struct chosen *x = a, *y = b;
    return x->field != y->field ? (x->field > y->field) - (x->field < y->field) : strcasecmp(x->name, y->name);
}

static bool choose(struct chooser *c, const struct source_request *request)
{
    if (request->all_columns && c->all.count > MOST_COLUMNS)
        return error_usage(c->err, request->spec->at, "list the ones that are needed under `columns`",
                           "the record has %zu fields, and an entity can have %d", c->all.count, MOST_COLUMNS);
    for (size_t i = 0; request->all_columns && i < c->all.count; i++)
        LIST_ADD(c->chosen, (struct chosen){ c->all_fields[i], c->all.columns[i].name });
    for (size_t i = 0; i < request->wanted_count; i++) {
        struct chosen one;
        if (!find(c, &request->wanted[i], false, &one))
            return false;
        if (one.field != SIZE_MAX)
            LIST_ADD(c->chosen, one);
    }
    if (!c->chosen.count)
        return true;
    qsort(c->chosen.items, c->chosen.count, sizeof *c->chosen.items, in_source_order);
    size_t kept = 1;
    for (size_t i = 1; i < c->chosen.count; i++)
        if (in_source_order(&c->chosen.items[kept - 1], &c->chosen.items[i]))
            c->chosen.items[kept++] = c->chosen.items[i];
    c->chosen.count = kept;
    return true;
}

static bool is_contested(const struct record_map *map, const struct item *item)
{
    for (; item; item = item->parent)
        if (item->first_view && !record_rule_for(map, item))
            for (const struct item *v = item->first_view; v && v->first_view == item->first_view; v = v->next)
                if (v != item && !map->hidden[v->id])
                    return true;
    return false;
}

static bool make_column(const struct chooser *c, struct chosen chosen, struct record_column *out)
{
    const struct record_field *f = &c->map->fields.items[chosen.field];
    *out = (struct record_column){ .name = chosen.name, .area = f->area, .offset = f->offset };
    out->contested = is_contested(c->map, f->item);
    if (!text_is_utf8(span_of(chosen.name)))
        return error_usage(c->err, f->item->at, "save the copybook as UTF-8", "a name is not UTF-8");
    if (!value_prepare(c->map->options, f->item, &out->item, c->err))
        return false;
    if (out->item.kind == ITEM_NUMBER && !out->item.blank_when_zero)
        out->quick = stored_reader_new(c->mem, &out->item.number);
    return true;
}

static bool make_columns(struct chooser *c, struct record_columns *out, struct schema *schema)
{
    const struct node *total_of = c->map->options->control.total_of;
    out->count = schema->count = c->chosen.count;
    out->items = ARENA_NEW(c->mem, struct record_column, out->count + 1);
    schema->columns = ARENA_NEW(c->mem, struct column, out->count);
    for (size_t i = 0; i < out->count; i++) {
        if (!make_column(c, c->chosen.items[i], &out->items[i]))
            return false;
        schema->columns[i] = value_column(&out->items[i].item);
        schema->columns[i].name = out->items[i].name;
    }
    struct chosen total;
    out->has_total = total_of != NULL;
    return !total_of || (find(c, &(struct wanted_column){ total_of->text, total_of->at, false }, true, &total) &&
                         make_column(c, total, &out->items[out->count]));
}

bool record_columns_choose(struct arena *mem, struct record_map *map, const struct source_request *request,
                           struct record_columns *out, struct schema *schema, struct error *err)
{
    struct chooser c = { .mem = mem, .map = map, .err = err };
    if (!place_control(&c, CONTROL_HEADER, out) || !place_control(&c, CONTROL_TRAILER, out))
        return false;
    list_default_columns(&c);
    bool ok = choose(&c, request) && source_check_shunned(request, has_field, &c, err) && make_columns(&c, out, schema);
    free(c.chosen.items);
    return ok;
}
