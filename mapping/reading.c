#include "mapping/reading.h"

#include "formats/value/text.h"

#include <utf8proc.h>

bool reading_compile(struct arena *mem, const struct column_spec *spec, const struct content *input, struct reading *r,
                     struct error *err)
{
    const struct column *source = &input->column;
    struct column *column = &r->column;
    *r = (struct reading){ .column = { .name = spec->name, .type = spec->typed ? spec->type : source->type },
                           .notation = content_notation(input) };
    if (column->type == TYPE_DECIMAL && !spec->scaled && !type_is_number(source->type))
        return error_usage(err, spec->node->at, "add the number of digits after the point, such as `scale: 2`",
                           "the decimal column %s needs a `scale`", spec->name);
    if (column->type == TYPE_DECIMAL)
        column->scale = spec->scaled ? spec->scale : source->scale;
    bool as_source = column->type == source->type && column->scale == source->scale;
    r->canonical = column->type != TYPE_TEXT && as_source;
    column->size = spec->size || !as_source ? spec->size : source->size;
    if (column->type == TYPE_DECIMAL && spec->size && spec->size < column->scale)
        return error_usage(err, spec->node->at, "count the digits after the point in `size` too",
                           "the `size` of %s is less than its `scale`", spec->name);
    if (!type_is_moment(column->type))
        return true;
    const char *format = type_is_moment(source->type) ? NULL : spec->format;
    r->dates = date_reader(mem, column->type, format, spec->pivot, spec->node->at, err);
    return r->dates != NULL;
}

struct cell *reading_apply(const struct reading *r, struct batch *b, struct cell *in)
{
    if (r->canonical)
        return in;
    if (r->column.type == TYPE_TEXT)
        return text_read_column(b, in, r->column.name);
    struct cell *out = batch_cells(b, b->rows);
    if (r->dates)
        date_read_column(b, in, out, &r->column, r->dates);
    else
        number_read_column(b, in, out, &r->column, r->notation);
    return out;
}

bool literal_is_null(const struct node *n)
{
    return n->kind == NODE_TEXT && !n->quoted && names_find(NAMES("null", "~", ""), n->text) >= 0;
}

struct span text_composed(struct arena *mem, struct span utf8)
{
    uint8_t *composed;
    utf8proc_ssize_t len = utf8proc_map((const uint8_t *)utf8.data, (utf8proc_ssize_t)utf8.len, &composed,
                                        UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    if (len < 0)
        return (struct span){ 0 };
    struct span kept = { arena_text(mem, (struct span){ (const char *)composed, (size_t)len }), (size_t)len };
    free(composed);
    return kept;
}

static const struct flaw *spell_literal(struct arena *mem, const struct node *n, const struct column *column,
                                        struct span *out, struct error *err)
{
    static const struct flaw not_utf8 = { "is not UTF-8", NULL };
    struct span text = span_of(n->text);
    if (column->type == TYPE_TEXT) {
        *out = text_composed(mem, text);
        return out->data ? NULL : &not_utf8;
    }
    char *spelt = arena_take(mem, MAX((size_t)NUMBER_ROOM, (size_t)DATE_ROOM), 1);
    *out = (struct span){ spelt, column->type == TYPE_DATE ? DATE_LEN : TIMESTAMP_LEN };
    if (type_is_number(column->type))
        return number_read(text, PLAIN_NOTATION, column->type, column->scale, spelt, &out->len);
    return date_read(date_reader(mem, column->type, NULL, 0, n->at, err), text, spelt);
}

bool literal_read(struct arena *mem, const struct node *n, const struct column *column, struct span *out,
                  struct error *err)
{
    static const char *const examples[] = { "UTF-8 text", "-12", "-1234.5", "2027-01-02", "2027-01-02 13:45:00" };
    const char *text;
    *out = (struct span){ 0 };
    if (literal_is_null(n))
        return true;
    if (!node_text(n, &text, err))
        return false;
    const struct flaw *flaw = spell_literal(mem, n, column, out, err);
    if (!flaw)
        return true;
    error_usage(err, n->at, NULL, "\"%s\" %s, so %s cannot hold it", text, flaw->reason, column->name);
    return error_hint(err, "whatever the source's notation, the job writes such a value as %s", examples[column->type]);
}
