/* Sets a parent up to lend the columns that its descendants take. */
#include "mapping/job_parse.h"
#include "mapping/lender.h"
#include "mapping/mapper.h"
#include "mapping/wanted.h"

static void want_inherited(struct mapper *mapper, const struct entity_spec *parent, column_list *columns)
{
    for (size_t i = 0; i < mapper->job->entity_count; i++) {
        const struct entity_spec *e = mapper->job->entities[i], *owner;
        for (const struct column_spec *c = e->columns; e->parent && c < e->columns + all_columns(e); c++) {
            for (unsigned part = 0; part < c->from_count; part++) {
                const char *name = ancestor_column(e, c->from[part], &owner);
                want_column(&mapper->mem, columns, name && owner == parent ? name : NULL, c->node);
            }
        }
    }
}

/* Replaces the wanted names with the parent's own columns, in its order, and adds the dates of their look-ups. */
static void choose_own_columns(struct arena *mem, const struct entity_spec *parent, column_list *columns)
{
    bool *chosen = ARENA_NEW(mem, bool, all_columns(parent));
    for (size_t i = all_columns(parent); i-- > 0;) {
        const struct column_spec *c = &parent->columns[listed_column(parent, i)];
        for (size_t k = 0; k < columns->count && !column_is_keyed(c); k++)
            chosen[i] |= names_same(columns->items[k].name, c->name);
        for (size_t k = 0; chosen[i] && k < node_count(c->clean); k++) {
            const struct node *on = node_get(node_item(c->clean, k), "on");
            want_column(mem, columns, on ? on->text : NULL, on);
        }
    }
    columns->count = 0;
    for (size_t i = 0; i < all_columns(parent); i++)
        if (chosen[i])
            LIST_ADD(*columns, parent->columns[listed_column(parent, i)]);
}

/* The parent with only the columns that it lends. */
static const struct entity_spec *lending_spec(struct mapper *mapper, const struct entity_spec *parent)
{
    column_list columns = { 0 };
    want_inherited(mapper, parent, &columns);
    if (parent->column_count)
        choose_own_columns(&mapper->mem, parent, &columns);
    struct entity_spec *spec = ARENA_NEW(&mapper->mem, struct entity_spec, 1);
    *spec = *parent;
    spec->columns = ARENA_KEEP(&mapper->mem, columns);
    spec->column_count = columns.count;
    spec->unwritten_count = 0;
    spec->listed = NULL;
    spec->total = spec->business_totals = NULL;
    return spec;
}

const struct lender *mapper_lender(struct mapper *mapper, const struct entity_spec *parent, struct place at,
                                   struct error *err)
{
    for (size_t i = 0; i < mapper->lenders.count; i++)
        if (mapper->lenders.items[i]->parent == parent)
            return mapper->lenders.items[i];
    if (parent->changes.on) {
        error_usage(err, at, "use a `lookup` into a whole extract of it",
                    "the columns of %s cannot be used, since its source holds only changes", parent->name);
        return NULL;
    }
    const struct entity_spec *spec = lending_spec(mapper, parent);
    struct lender *lender = ARENA_NEW(&mapper->mem, struct lender, 1);
    *lender = (struct lender){ parent, mapping_request(&mapper->mem, mapper->job, spec, mapper->date), NULL };
    LIST_ADD(mapper->lenders, lender);
    const struct source_facts *facts = mapper->parents.enlist(mapper->parents.self, lender, err);
    lender->mapping = facts ? mapping_compile(&mapper->mem, mapper, spec, facts, err) : NULL;
    return lender->mapping ? lender : NULL;
}
