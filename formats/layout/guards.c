/* Where a line may be absent, no line that could come in its place may look like it: in its record, in the next, or
 * in the trailer. */
#include "formats/layout/compiled.h"

#include <inttypes.h>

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

/* True where in doubt. */
static bool may_hold(const struct form *form, const struct item *item, char byte)
{
    const struct codec *c = item->codec;
    if (item->kind == ITEM_KNOWN)
        return item->bytes.len && memchr(item->bytes.data, byte, item->bytes.len);
    if (item->kind == ITEM_PADDING)
        return byte == form->encoding.space;
    if (!c || c->is_stored || c->field->prefix || c->field->style->open)
        return true;
    if (form->line_end.len && byte == form->line_end.data[form->line_end.len - 1])
        return !c->field->style->refused['\n'] && !c->stop_count;
    if (!type_is_number(c->type) || c->field->null.text.data || byte == c->fill)
        return true;
    char in[1 + BUFFER_SLACK] = { byte }, ascii[1 + BUFFER_SLACK] = { byte };
    if (form->encoding.page)
        codepage_to_ascii(form->encoding.page, (struct span){ in, 1 }, ascii);
    bool plain_count = item->column < 0 && codec_writes_digits(c) && item->from != FROM_TOTAL;
    return ascii[0] && strchr(plain_count ? "0123456789" : "0123456789+-., ", ascii[0]);
}

/* Whether the field at a cursor can never hold the known bytes at another. */
static bool cannot_hold(const struct form *form, struct cursor field, struct cursor known, long len)
{
    bool starts_with_digit =
        field.item->kind != ITEM_CELL && field.item->kind != ITEM_PADDING && field.item->column < 0;
    if (known.item->kind != ITEM_KNOWN || field.item->kind == ITEM_KNOWN ||
        (field.item->size < 0 && !starts_with_digit))
        return false;
    for (long i = 0; i < len; i++)
        if (!may_hold(form, field.item, known.item->bytes.data[known.done + i]))
            return true;
    return false;
}

/* Whether `a` always has a byte that `b` has nowhere. */
static bool has_foreign_byte(const struct form *form, const struct line *a, const struct line *b)
{
    bool tried[256] = { 0 };
    for (const struct item *known = a->items; form->line_end.len && known < a->items + a->count; known++) {
        for (size_t i = 0; known->kind == ITEM_KNOWN && i < known->bytes.len; i++) {
            char byte = known->bytes.data[i];
            bool held = tried[(unsigned char)byte];
            tried[(unsigned char)byte] = true;
            for (size_t n = 0; !held && n < b->count; n++)
                held = may_hold(form, &b->items[n], byte);
            if (!held)
                return true;
        }
    }
    return false;
}

/* Whether the lines must have different bytes at some place that a reader can find in both. */
static bool lines_differ(const struct form *form, const struct line *a, const struct line *b)
{
    struct cursor x = { a->items, a->items + a->count, 0 }, y = { b->items, b->items + b->count, 0 };
    for (long step = 0; advance(&x, step) && advance(&y, step);) {
        bool varies = x.item->size < 0 || y.item->size < 0;
        step = varies ? 1 : MIN(x.item->size - x.done, y.item->size - y.done);
        if (cannot_hold(form, x, y, step) || cannot_hold(form, y, x, step))
            return true;
        if (varies) {
            if (x.item->size != y.item->size)
                return false;
            x.item++, y.item++, step = 0;
        } else if (x.item->kind == ITEM_KNOWN && y.item->kind == ITEM_KNOWN &&
                   memcmp(x.item->bytes.data + x.done, y.item->bytes.data + y.done, (size_t)step) != 0) {
            return true;
        }
    }
    return false;
}

static bool check_rival(const struct form *form, const struct line *line, const struct line *rival, struct error *err)
{
    const struct column *columns = form->spec.schema.columns;
    if (lines_differ(form, line, rival) || has_foreign_byte(form, line, rival) || has_foreign_byte(form, rival, line))
        return true;
    if (rival->column >= 0 && rival->column != line->column)
        return error_usage(err, line->part->at, "put {from: name} or {from: ordinal} before the value",
                           "where this line is left out for %s, that for %s could be taken for it",
                           columns[line->column].name, columns[rival->column].name);
    return error_usage(err, line->part->at, "start each kind of line with a text of its own, such as {text: V}",
                       "where this line is left out for %s, the layout's line %" PRIu64 " could be taken for it",
                       columns[line->column].name, rival->part->at.line);
}

/* Checks the lines from `first` up to one that is always there, and tells whether the program has none such. */
static bool check_rivals(const struct form *form, const struct line *line, const struct program *program, size_t first,
                         bool *runs_out, struct error *err)
{
    *runs_out = true;
    for (const struct line *next = program->lines + first; *runs_out && first++ < program->count; next++) {
        /* A column's lines under one guard come and go together. */
        bool together = next->column == line->column && next->guard == line->guard;
        if (!together && !check_rival(form, line, next, err))
            return false;
        *runs_out = next->guard != GUARD_NONE;
    }
    return true;
}

bool guards_check(const struct form *form, enum operation op, struct error *err)
{
    const struct program *program = &form->record[op], *trailer = &form->trailer[op == OP_DELETE];
    size_t optional = 0;
    while (optional < program->count && program->lines[optional].guard != GUARD_NONE)
        optional++;
    if (optional && optional == program->count)
        return error_usage(err, program->lines->part->at,
                           "add a line that every record has, or give the entity a `key_level` column",
                           "a row of %s could be written as no line at all", form->spec.entity);
    for (size_t i = 0; i < program->count; i++) {
        const struct line *line = &program->lines[i];
        bool ends_record = false, unused;
        if (line->guard != GUARD_NONE && !check_rivals(form, line, program, i + 1, &ends_record, err))
            return false;
        for (unsigned next = 0; ends_record && next < form_operations(form); next++)
            if ((next == OP_DELETE) == (op == OP_DELETE) &&
                !check_rivals(form, line, &form->record[next], 0, &unused, err))
                return false;
        if (ends_record && trailer->count && !check_rival(form, line, trailer->lines, err))
            return false;
    }
    return true;
}
