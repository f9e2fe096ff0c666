/* Sets a converter up. */
#include "gen/run/lanes.h"

static bool add_lane(struct converter *c, struct ledger *ledger, struct lane lane, struct link link, struct error *err)
{
    if (lane.path->levels && !ledger_tables(ledger, lane.path->steps[lane.path->levels - 1].table, lane.tables, err))
        return false;
    if (lane.target) {
        if (!ledger_survivors(ledger, lane.target, lane.target_levels, &lane.survivors, err))
            return false;
        link.target = lane.target->name;
        link.level = lane.target_levels;
        lane.link = baseline_link(c->baseline, ledger_link(ledger, link));
    }
    for (size_t i = 0; i < c->lanes.count; i++) {
        const struct lane *other = &c->lanes.items[i];
        bool shares = !lane.target && other->tables[0] == lane.tables[0];
        c->key_takes_turns |= shares && i == 0;
        c->columns_take_turns |= shares && i > 0 && !other->target;
    }
    LIST_ADD(c->lanes, lane);
    return true;
}

static bool add_lanes(struct converter *c, struct ledger *ledger, const struct entity_spec *e, struct error *err)
{
    struct lane own = { .path = &e->key, .target = e->parent, .target_levels = e->parent ? e->parent->key.levels : 0 };
    if (!add_lane(c, ledger, own, (struct link){ .entity = e->name, .column = "" }, err))
        return false;
    for (size_t i = 0; i < e->column_count; i++) {
        const struct column_spec *spec = &e->columns[i];
        struct lane lane = { .path = &spec->path,
                             .column = i,
                             .target = spec->refers,
                             .target_levels = spec->refers ? spec->path.levels : 0 };
        if (spec->path.levels &&
            !add_lane(c, ledger, lane, (struct link){ .entity = e->name, .column = spec->name }, err))
            return false;
    }
    c->leading_levels = own.target_levels || c->key_takes_turns ? own.target_levels : e->key.levels > 1;
    c->keys_before = e->key.levels ? keytab_count(c->lanes.items[0].tables[e->key.levels - 1]) : 0;
    c->lane_of_link = ARENA_NEW(&c->mem, int, c->baseline->links.count);
    for (size_t link = 0; link < c->baseline->links.count; link++)
        c->lane_of_link[link] = NO_LINK;
    for (size_t i = 0; i < c->lanes.count; i++)
        if (c->lanes.items[i].target)
            c->lane_of_link[c->lanes.items[i].link] = (int)i;
    return true;
}

struct converter *converter_open(struct ledger *ledger, struct book *book, const struct entity_spec *entity,
                                 const struct schema *schema, struct error *err)
{
    struct converter *c = memory_zeroed(1, sizeof *c);
    c->schema = schema;
    c->baseline = &book->rows;
    c->fingerprinter = fingerprinter_new(&c->mem, schema);
    c->orphans =
        keytab_open(&(struct keytab_setup){ .name = entity->name, .read_only = true, .highest = UINT64_MAX }, err);
    if (c->orphans && add_lanes(c, ledger, entity, err))
        return c;
    converter_close(c);
    return NULL;
}

void converter_close(struct converter *c)
{
    if (!c)
        return;
    keytab_close(c->orphans);
    free(c->lanes.items);
    arena_free(&c->mem);
    free(c);
}

void converter_limit_parents(struct converter *c, struct bits parents)
{
    c->lanes.items[0].survivors = parents;
}

static bool leads_through(const struct converter *c, const struct keytab *table)
{
    for (size_t i = 0; i < c->lanes.count; i++)
        for (unsigned level = 0; level < (i ? c->lanes.items[i].target_levels : c->leading_levels); level++)
            if (c->lanes.items[i].tables[level] == table)
                return true;
    return false;
}

bool converter_can_overlap(const struct converter *c)
{
    for (size_t i = 0; i < c->lanes.count; i++) {
        const struct lane *lane = &c->lanes.items[i];
        for (unsigned level = i ? lane->target_levels : c->leading_levels; level < lane->path->levels; level++)
            if (leads_through(c, lane->tables[level]))
                return false;
    }
    return !c->key_takes_turns;
}
