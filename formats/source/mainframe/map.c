#include "formats/source/mainframe/map.h"

#include "formats/source/mainframe/describe.h"

/* Where an item's latest occurrence was put. */
struct sighting {
    bool seen;
    uint32_t offset, moved_by;
};

struct mapper {
    struct arena *mem;
    struct record_map *map;
    uint32_t area, moved_by; /* of what comes next */
    size_t occurrences;
    struct sighting *latest; /* by item */
    struct item **counters;  /* by table: prepared */
    struct error *err;
};

static uint32_t add_area(struct mapper *m, struct area area)
{
    area.end = MAX(area.end, area.offset);
    return (uint32_t)LIST_ADD(m->map->areas, area);
}

static void enter_area(struct mapper *m, enum area_kind kind, uint32_t parent, uint32_t offset, uint32_t number)
{
    m->area = add_area(
        m,
        (struct area){ .kind = kind, .parent = parent, .moved_by = m->moved_by, .offset = offset, .number = number });
}

static uint32_t add_reading(struct mapper *m, struct area area, struct sighting at)
{
    area.parent = m->area, area.moved_by = at.moved_by;
    area.offset = at.offset, area.end = at.offset + area.field->size;
    return add_area(m, area);
}

static bool add_children(struct mapper *m, const struct item *group, uint32_t shift, const char *subscripts);

/* `shift` is how far this occurrence lies beyond the first. */
static bool add_occurrence(struct mapper *m, const struct item *item, uint32_t shift, const char *subscripts)
{
    uint32_t offset = item->offset + shift;
    if (++m->occurrences > MOST_RECORD_FIELDS)
        return error_usage(m->err, item->at, "describe a table that is not needed as one FILLER",
                           "with its tables written out, the record is over the limit of 200,000 fields");
    m->latest[item->id] = (struct sighting){ true, offset, m->moved_by };
    if (item->name && item->kind != ITEM_POINTER)
        LIST_ADD(m->map->fields, (struct record_field){ item, subscripts, m->area, offset });
    if (item->children)
        return add_children(m, item, shift, subscripts);
    struct area *area = &m->map->areas.items[m->area];
    area->end = MAX(area->end, offset + item->size);
    return true;
}

static bool add_count(struct mapper *m, const struct item *table, uint32_t *count)
{
    struct item **counter = &m->counters[table->id];
    if (!*counter) {
        *counter = ARENA_NEW(m->mem, struct item, 1);
        if (!value_prepare(m->map->options, table->counter, *counter, m->err))
            return false;
    }
    *count = add_reading(m, (struct area){ .kind = AREA_COUNT, .table = table, .field = *counter },
                         m->latest[table->counter->id]);
    return true;
}

static bool add_item(struct mapper *m, const struct item *item, uint32_t shift, const char *outer)
{
    uint32_t count = 0, outer_len = (uint32_t)strlen(outer);
    if (!item->occurs)
        return add_occurrence(m, item, shift, outer);
    if (item->counter && !add_count(m, item, &count))
        return false;
    for (uint32_t i = 0; i < item->occurs; i++, shift += item->size) {
        const char *subscripts = outer_len ? arena_printf(m->mem, "%.*s,%u)", (int)outer_len - 1, outer, i + 1)
                                           : arena_printf(m->mem, "(%u)", i + 1);
        if (item->counter)
            enter_area(m, AREA_OCCURRENCE, count, item->offset + shift, i);
        if (!add_occurrence(m, item, shift, subscripts))
            return false;
    }
    if (item->counter) {
        enter_area(m, AREA_AFTER, count, item->offset + shift, 0);
        m->moved_by = m->area;
    }
    return true;
}

static const struct item *table_around(const struct item *item)
{
    while (item && !item->occurs)
        item = item->parent;
    return item;
}

/* The field that chooses may come before its views, lie in one of them, or follow them. */
static bool add_choice(struct mapper *m, const struct type_rule *rule, uint32_t shift, uint32_t *choice)
{
    const struct item *by = &rule->by, *views = rule->first_view, *table = table_around(by);
    struct sighting at = m->latest[by->id];
    bool fixed_place = !table || item_is_within(views->parent, table);
    if (by->id > views->id) {
        at = (struct sighting){ true, by->offset + shift, m->moved_by };
        fixed_place = table == table_around(views->parent) && by->tables_before == views->tables_before;
    }
    if (!fixed_place)
        return error_usage(m->err, rule->at, "choose by a field that comes before the types, and is in no other table",
                           "%s has no one place from which to choose a type", by->name);
    *choice = add_reading(m, (struct area){ .kind = AREA_CHOICE, .field = by, .rule = rule }, at);
    return true;
}

/* Views all start at one place, and what follows them does not move with a table inside one. */
static bool add_children(struct mapper *m, const struct item *group, uint32_t shift, const char *subscripts)
{
    uint32_t choice = 0;
    for (const struct item *item = group->children; item; item = item->next) {
        const struct type_rule *rule = record_rule_for(m->map, item);
        uint32_t area = m->area, moved_by = m->moved_by;
        if (rule && item == item->first_view && !add_choice(m, rule, shift, &choice))
            return false;
        if (rule) {
            enter_area(m, AREA_VIEW, choice, item->offset + shift, (uint32_t)item->id);
            m->map->areas.items[m->area].selected = m->map->selected[item->id];
        }
        if (!add_item(m, item, shift, subscripts))
            return false;
        if (item->first_view)
            m->area = area, m->moved_by = moved_by;
    }
    return true;
}

/* IBM's compilers close the gap after a table. Others leave it by default, and a record of fixed length does not
 * show which was done. */
static bool check_table_storage(const struct record_map *map, struct error *err)
{
    const struct record_options *o = map->options;
    const struct item *item = map->tree.after_table;
    if (!item || o->tables != TABLES_UNSTATED || o->ebcdic ||
        (o->format != RECORDS_FIXED && o->format != RECORDS_LINES))
        return true;
    return error_usage(err, item->at,
                       "set `depending_on: compact` under the source if it follows the last occurrence in use, or "
                       "`depending_on: padded` if tables always take their full size",
                       "compilers differ on where %s lies, since it follows a table with DEPENDING ON",
                       item->name ? item->name : "FILLER");
}

bool record_map_build(struct arena *mem, const struct record_options *o, const char *folder, struct record_map *map,
                      struct error *err)
{
    *map = (struct record_map){ .options = o };
    if (!(o->copybook ? copybook_describe(mem, o->copybook, folder, o->notation.decimal, &map->tree, err)
                      : positions_describe(mem, o->fields, o->notation.decimal, &map->tree, err)) ||
        !check_table_storage(map, err) || !record_types_read(mem, map, err))
        return false;
    map->size = map->tree.root->size;
    if (o->length && o->length < map->size && o->format == RECORDS_FIXED && !o->pad_short)
        return error_usage(err, node_get(o->spec, "record_length")->at,
                           "check both; to read what is missing as blank, set `short_records: pad`",
                           "`record_length` is %u, but the record's fields take %u bytes", o->length, map->size);
    struct mapper m = { .mem = mem, .map = map, .err = err };
    m.latest = ARENA_NEW(mem, struct sighting, map->tree.count);
    m.counters = ARENA_NEW(mem, struct item *, map->tree.count);
    add_area(&m, (struct area){ .kind = AREA_RECORD });
    return add_children(&m, map->tree.root, 0, "");
}

void record_map_free(struct record_map *map)
{
    free(map->areas.items);
    free(map->fields.items);
}
