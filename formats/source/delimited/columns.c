#include "formats/source/delimited/columns.h"

#include "formats/source/kind.h"
#include "formats/value/text.h"

#include <inttypes.h>

static bool wrong_encoding(const struct file_top *top, struct error *err)
{
    return error_data(err, ((struct place){ top->table.file, top->header_line }),
                      "set the file's `encoding` under its source: Excel's plain CSV is often windows-1252, and "
                      "mainframe text IBM037",
                      "the header is not valid %s", top->table.encoding ? top->table.encoding : "UTF-8");
}

/* Whether a name is a number or a date, and none is wanted. */
static bool looks_like_row(const struct schema *names, const struct schema_index *wanted)
{
    for (size_t i = 0; i < names->count; i++)
        if (schema_index_find(wanted, span_of(names->columns[i].name)) >= 0)
            return false;
    for (size_t i = 0; i < names->count; i++)
        if (!names->columns[i].name[strspn(names->columns[i].name, "0123456789.,-/")])
            return true;
    return false;
}

/* A name that cannot be read is the likelier cause. */
static bool lacks_column(const struct columns *c, const struct file_top *top, const struct wanted_column *wanted,
                         struct error *err)
{
    const struct schema *names = &top->table.names;
    for (size_t i = 0; i < names->count; i++)
        if (!text_is_utf8(span_of(names->columns[i].name)))
            return wrong_encoding(top, err);
    source_lacks_column(wanted, names, top->table.file, err);
    if (names->count == 1 && strcasestr(names->columns[0].name, wanted->name) &&
        strlen(names->columns[0].name) > strlen(wanted->name) + 2)
        error_hint(err, "its header is the one name `%s`; if that is several, set `delimiter` under the source",
                   names->columns[0].name);
    else if (looks_like_row(names, &c->wanted))
        error_hint(err,
                   "line %" PRIu64
                   " looks like a row; if the file has no header, set `header: false` and `names` under the source",
                   top->header_line);
    return false;
}

static void mark_needed(struct columns *c, const char *name)
{
    int column = schema_index_find(&c->index, span_of(name));
    if (column >= 0)
        c->needed[column] = true;
}

static void take_schema(struct arena *mem, struct columns *c, struct schema schema)
{
    c->schema = schema;
    c->index = schema_index(mem, &schema);
    c->needed = ARENA_NEW(mem, bool, schema.count + 1);
    for (size_t i = 0; i < schema.count; i++)
        c->needed[i] = c->request->all_columns;
    for (size_t i = 0; i < c->request->wanted_count; i++)
        mark_needed(c, c->request->wanted[i].name);
    if (c->summed)
        mark_needed(c, c->summed->text);
}

static void assume_column(struct schema *schema, const char *name)
{
    if (schema_find(schema, name) < 0)
        schema->columns[schema->count++].name = name;
}

void columns_assume(struct arena *mem, struct columns *c, const struct node *names)
{
    struct schema schema = { ARENA_NEW(mem, struct column, node_count(names) + c->request->wanted_count + 1), 0 };
    for (size_t i = 0; i < node_count(names); i++)
        assume_column(&schema, node_item(names, i)->text);
    for (size_t i = 0; !names && i < c->request->wanted_count; i++)
        assume_column(&schema, c->request->wanted[i].name);
    take_schema(mem, c, schema);
}

static bool has_wanted(const struct columns *c, const struct file_top *top, const struct schema_index *names,
                       struct error *err)
{
    const struct wanted_column *lacking = source_first_lacking(c->request, names);
    if (lacking)
        return lacks_column(c, top, lacking, err);
    if (c->summed && schema_index_find(names, span_of(c->summed->text)) < 0)
        return lacks_column(c, top, &(struct wanted_column){ .name = c->summed->text, .at = c->summed->at }, err);
    return true;
}

static bool is_asked_for(const struct columns *c, const char *name)
{
    return c->request->all_columns || schema_index_find(&c->wanted, span_of(name)) >= 0;
}

static bool files_differ(struct place at, const char *name, const char *has, const char *lacks, struct error *err)
{
    return error_data(err, at, "give the files the same columns, or list the shared ones under `columns`",
                      "the column `%s` is in %s, but not in %s", name, has, lacks);
}

static bool bind_field(const struct columns *c, struct file_top *top, size_t field, struct error *err)
{
    struct delimited_table *t = &top->table;
    struct place at = { t->file, top->header_line };
    const char *name = t->names.columns[field].name;
    if (c->request->all_columns && !text_is_utf8(span_of(name)))
        return wrong_encoding(top, err);
    int column = schema_index_find(&c->index, span_of(name));
    if (column < 0)
        return !is_asked_for(c, name) || files_differ(at, name, t->file, c->first_file, err);
    if (t->fields[column] >= 0)
        return error_data(
            err, at, "rename one, or name all the columns by position with `names` and `header: true` under the source",
            "the name `%s` is repeated, in columns %d and %zu", name, t->fields[column] + 1, field + 1);
    if (c->needed[column])
        t->fields[column] = (int)field;
    return true;
}

static size_t count_omissible(const struct source_request *request, const struct schema_index *names)
{
    size_t needed = 1;
    for (size_t i = 0; i < request->wanted_count; i++)
        if (!request->wanted[i].optional)
            needed = MAX(needed, (size_t)(schema_index_find(names, span_of(request->wanted[i].name)) + 1));
    return request->short_rows && names->count ? names->count - needed : 0;
}

bool columns_bind(struct arena *mem, struct columns *c, struct file_top *top, struct error *err)
{
    struct delimited_table *t = &top->table;
    struct arena scratch = { 0 };
    struct schema_index names = schema_index(&scratch, &t->names);
    bool ok = !t->names.count || has_wanted(c, top, &names, err);
    t->omissible = count_omissible(c->request, &names);
    arena_free(&scratch);
    if (!ok || !source_check_shunned_in(c->request, &t->names, err))
        return false;
    if (!c->needed) {
        take_schema(mem, c, t->names);
        c->first_file = t->file;
    }
    t->fields = ARENA_NEW(mem, int, c->schema.count + 1);
    for (size_t column = 0; column < c->schema.count; column++)
        t->fields[column] = c->needed[column] ? FIELD_ABSENT : FIELD_UNWANTED;
    for (size_t field = 0; field < t->names.count; field++)
        if (!bind_field(c, top, field, err))
            return false;
    for (size_t column = 0; t->names.count && column < c->schema.count; column++)
        if (t->fields[column] == FIELD_ABSENT)
            return files_differ((struct place){ t->file, top->header_line }, c->schema.columns[column].name,
                                c->first_file, t->file, err);
    return true;
}
