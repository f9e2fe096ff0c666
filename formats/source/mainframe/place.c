#include "formats/source/mainframe/place.h"

static const struct flaw bad_count = { "is not a number of occurrences that its table can have",
                                       "check that the field's position and picture match the data" };
static const struct flaw unknown_type = {
    "is not the value of any record type",
    "add it to the source's `record_types`, or pass such records over with `otherwise: skip`"
};

struct route route_plan(struct arena *mem, const struct record_map *map, const struct record_columns *columns)
{
    struct route route = { .map = map };
    size_t count = map->areas.count;
    bool *used = ARENA_NEW(mem, bool, count);
    route.needs = ARENA_NEW(mem, uint32_t, count);
    route.areas = ARENA_NEW(mem, uint32_t, count);
    for (size_t i = 0; i < columns->count + columns->has_total; i++) {
        const struct record_column *c = &columns->items[i];
        route.needs[c->area] = MAX(route.needs[c->area], c->offset + c->item.size);
        route.reach = MAX(route.reach, route.needs[c->area]);
    }
    for (size_t i = count; i--;) {
        const struct area *area = &map->areas.items[i];
        used[i] |= area->kind != AREA_OCCURRENCE || route.needs[i];
        used[area->parent] |= used[i];
        if (area->field)
            route.reach = MAX(route.reach, area->end);
    }
    for (uint32_t i = 0; i < count; i++)
        if (used[i])
            route.areas[route.count++] = i;
    return route;
}

void placer_start(struct placer *p, const struct route *route)
{
    *p = (struct placer){ .route = route, .states = memory_zeroed(route->map->areas.count, sizeof *p->states) };
}

void placer_free(struct placer *p)
{
    free(p->states);
    buffer_free(&p->value);
}

/* A blank counter counts nothing. */
static const struct flaw *read_count(struct placer *p, const struct area *area, const char *bytes, uint32_t *value)
{
    uint64_t count = 0;
    const struct flaw *flaw = value_read(p->route->map->options, area->field, bytes, &p->value);
    if (!flaw && p->value.len && (!span_to_number(buffer_span(&p->value), &count) || count > area->table->occurs))
        return &bad_count;
    *value = (uint32_t)count;
    return flaw;
}

static const struct flaw *read_choice(struct placer *p, const struct area *area, const char *bytes, uint32_t *value)
{
    const struct type_rule *rule = area->rule;
    const struct flaw *flaw = value_read(p->route->map->options, area->field, bytes, &p->value);
    const struct item *view = rule->otherwise;
    for (const struct type_value *v = rule->values; v < rule->values + rule->value_count; v++) {
        struct span found = v->raw ? (struct span){ bytes, area->field->size } : buffer_span(&p->value);
        if ((v->raw || !flaw) && span_equal(found, v->text)) {
            *value = (uint32_t)v->view->id;
            return NULL;
        }
    }
    *value = view ? (uint32_t)view->id : 0;
    p->of_unknown_type |= rule->skips;
    if (flaw)
        return flaw;
    return view || rule->skips ? NULL : &unknown_type;
}

enum placing placer_place(struct placer *p, struct span record)
{
    const struct record_map *map = p->route->map;
    bool selected = !map->options->select, compact = map->options->tables != TABLES_PADDED;
    p->states[0].present = true;
    p->extent = map->areas.items[0].end;
    p->filtered = p->of_unknown_type = false;
    p->flaw = NULL;
    for (size_t i = 1; i < p->route->count; i++) {
        uint32_t index = p->route->areas[i];
        const struct area *area = &map->areas.items[index];
        const struct area_state *parent = &p->states[area->parent];
        struct area_state *state = &p->states[index];
        state->shift = p->states[area->moved_by].shift;
        state->present = parent->present && (area->kind != AREA_OCCURRENCE || parent->value > area->number) &&
                         (area->kind != AREA_VIEW || parent->value == area->number);
        if (!state->present)
            continue;
        if (area->kind == AREA_AFTER && compact) {
            const struct item *table = map->areas.items[area->parent].table;
            state->shift += (table->occurs - parent->value) * table->size;
        }
        if (area->field) {
            p->fault_area = index;
            if (area->end - state->shift > record.len)
                return PLACE_SHORT;
            const char *bytes = record.data + (area->offset - state->shift);
            p->flaw =
                area->rule ? read_choice(p, area, bytes, &state->value) : read_count(p, area, bytes, &state->value);
            if (p->flaw)
                return PLACE_FAULTY;
        }
        selected |= area->selected;
        p->extent = MAX(p->extent, area->end - state->shift);
    }
    p->filtered = !selected || p->of_unknown_type;
    return PLACED;
}
