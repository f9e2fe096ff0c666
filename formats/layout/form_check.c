/* Refuses a form that would lose or confuse something: a row, a column, a key level, or the means to apply a change. */
#include "formats/layout/compiled.h"

/* Which key levels a program writes, each as the bit 1 << level. */
struct levels {
    unsigned keys, legacy;
};

static struct levels survey(const struct program *program, bool *columns)
{
    struct levels written = { 0 };
    for (const struct line *line = program->lines; line < program->lines + program->count; line++) {
        for (const struct item *item = line->items; item < line->items + line->count; item++) {
            if (item->from == FROM_VALUE && columns && line->guard != GUARD_NULL)
                columns[item->column] = true;
            if (item->from == FROM_KEY || item->from == FROM_VALUE)
                written.keys |= 1U << item->level;
            if (item->from == FROM_LEGACY)
                written.legacy |= 1U << item->level;
        }
    }
    return written;
}

static bool check_columns(const struct form *form, enum operation op, struct error *err)
{
    const struct form_spec *spec = &form->spec;
    bool written[MOST_COLUMNS] = { 0 };
    unsigned keys = survey(&form->record[op], written).keys;
    for (size_t i = 0; i < spec->schema.count; i++) {
        const struct column *c = &spec->schema.columns[i];
        if (!written[i] && !(c->key_level && (keys >> c->key_level & 1)))
            return error_usage(err, spec->at, "give it a field in the layout, or take it out of the entity's `columns`",
                               "the layout %s never writes %s.%s%s", form->layout->name, spec->entity, c->name,
                               op == OP_UPDATE ? " in an update" : "");
    }
    return true;
}

static bool check_keys(const struct form *form, struct error *err)
{
    const struct form_spec *spec = &form->spec;
    unsigned keys = survey(&form->record[OP_INSERT], NULL).keys;
    if (!form->layout->names_key_levels)
        return true;
    if (!spec->key_levels && keys > 1)
        return error_usage(err, spec->at, "give the entity a `key`, or use a layout without keys, such as csv",
                           "the layout %s writes keys, but %s has none", form->layout->name, spec->entity);
    for (unsigned level = 1; keys > 1 && level <= spec->key_levels; level++) {
        if (!(keys >> level & 1)) {
            error_usage(err, spec->at, NULL, "%s has %u key levels, but the layout %s never writes key%u", spec->entity,
                        spec->key_levels, form->layout->name, level);
            return error_hint(err, "add a field {from: key%u} to a copy of the layout, or use fewer levels", level);
        }
    }
    return true;
}

static bool check_changes(const struct form *form, struct error *err)
{
    const struct form_spec *spec = &form->spec;
    if (!form->layout->tells_operations)
        return error_usage(err, spec->at, "add a field {from: operation} to its record, or make a full run",
                           "the layout %s cannot tell inserts, updates and deletes apart", form->layout->name);
    struct levels written = survey(&form->record[OP_DELETE], NULL);
    for (unsigned level = 1; level <= spec->key_levels; level++) {
        if (!((written.keys | written.legacy) >> level & 1)) {
            error_usage(err, spec->at, NULL,
                        "the layout %s cannot say which row of %s changed: nothing holds level %u of its key",
                        form->layout->name, spec->entity, level);
            return error_hint(err, "add a column such as {name: ID, key_level: %u}, and load the entity in full first",
                              level);
        }
    }
    return check_columns(form, OP_UPDATE, err);
}

/* A place in a line: an item, and how many of its bytes lie behind. */
struct cursor {
    const struct item *item, *end;
    long done;
};

static bool advance(struct cursor *c, long bytes)
{
    for (c->done += bytes; c->item < c->end && c->done == c->item->size; c->item++)
        c->done = 0;
    return c->item < c->end;
}

/* Whether the lines have different known bytes at some place that a reader can find in both. */
static bool lines_differ(const struct line *a, const struct line *b)
{
    struct cursor x = { a->items, a->items + a->count, 0 }, y = { b->items, b->items + b->count, 0 };
    for (long step = 0; advance(&x, step) && advance(&y, step);) {
        if (x.item->size < 0 || y.item->size < 0) {
            if (x.item->size != y.item->size)
                return false;
            x.item++, y.item++, step = 0;
            continue;
        }
        step = MIN(x.item->size - x.done, y.item->size - y.done);
        if (x.item->kind == ITEM_KNOWN && y.item->kind == ITEM_KNOWN &&
            memcmp(x.item->bytes.data + x.done, y.item->bytes.data + y.done, (size_t)step) != 0)
            return true;
    }
    return false;
}

/* Where a line may be absent, no other column's line that could come in its place may look like it. */
static bool check_guards(const struct form *form, const struct program *program, struct error *err)
{
    const struct column *columns = form->spec.schema.columns;
    for (size_t i = 0; i < program->count; i++) {
        const struct line *line = &program->lines[i], *next = line;
        for (size_t n = 1; next->guard != GUARD_NONE; n++) {
            if (n == program->count)
                return error_usage(err, line->part->at,
                                   "add a line that every record has, or give the entity a `key_level` column",
                                   "a row of %s could be written as no line at all", form->spec.entity);
            next = &program->lines[(i + n) % program->count];
            bool together = next->column == line->column && next->guard == line->guard;
            if (next->column >= 0 && !together && !lines_differ(line, next))
                return error_usage(err, line->part->at, "put {from: name} or {from: ordinal} before the value",
                                   "where this line is left out for %s, that for %s could be taken for it",
                                   columns[line->column].name, columns[next->column].name);
        }
    }
    return true;
}

static bool check_extremes(const struct form *form, struct error *err)
{
    const struct program *program = &form->record[OP_INSERT];
    for (const struct line *line = program->lines; line < program->lines + program->count; line++)
        for (const struct item *item = line->items; item < line->items + line->count; item++)
            for (size_t i = 0; i < form->aggregate_count; i++)
                if (item->from == FROM_VALUE && item->codec->type == TYPE_TEXT && item->codec->field->trim &&
                    item->column == form->aggregates[i].column)
                    return error_usage(err, item->codec->field->at, "remove `trim` for this column",
                                       "the trailer's `min` or `max` of %s could differ from its trimmed values",
                                       form->spec.schema.columns[item->column].name);
    return true;
}

static bool names_columns(const struct program *program)
{
    for (size_t n = 0; n < program->count; n++)
        for (size_t i = 0; i < program->lines[n].count; i++)
            if (program->lines[n].items[i].from == FROM_NAME)
                return true;
    return false;
}

static bool check_family(const struct form *form, struct error *err)
{
    const struct layout *l = form->layout;
    const char *why = NULL;
    for (size_t i = 0; i < l->record.count; i++)
        why = l->record.lines[i].width == WIDTH_BY_WORD ? "the width of its lines differs by entity" : why;
    if (!l->tells_entities)
        why = "its records do not say which entity they are of";
    if (l->companion_count || names_columns(&form->header[FILE_UPSERT]))
        why = l->companion_count ? "its companions describe one table" : "its header names one entity's columns";
    return !why || error_usage(err, form->spec.at, "remove `nest`, or use a layout such as gis-style or jsonl",
                               "%s cannot be nested in the layout %s: %s", form->spec.entity, l->name, why);
}

bool programs_check(const struct form *form, struct error *err)
{
    for (unsigned op = 0; op < form_operations(form); op++)
        if (!check_guards(form, &form->record[op], err))
            return false;
    return check_extremes(form, err) && (!form->spec.nested || check_family(form, err)) &&
           check_columns(form, OP_INSERT, err) && check_keys(form, err) &&
           (!form->spec.incremental || check_changes(form, err));
}
