/* Puts a misfit into words. */
#include "formats/layout/lines.h"
#include "formats/layout/read/cursor.h"

#include <inttypes.h>

enum { MOST_SHOWN = 40, MOST_SHOWN_IN_HEX = 20 };

static const char *in_hex(struct cursor *c, struct span bytes)
{
    const char *text = "the bytes";
    for (size_t i = 0; i < MIN(bytes.len, MOST_SHOWN_IN_HEX); i++)
        text = arena_printf(&c->work.mem, "%s %02X", text, (unsigned char)bytes.data[i]);
    return text;
}

static const char *shown(struct cursor *c, const struct codec *codec, struct span bytes)
{
    if (codec && (codec->is_stored || codec->field->prefix))
        return in_hex(c, bytes);
    const struct encoding *e = &c->reading->form->encoding;
    while (bytes.len > 1 && bytes.data[bytes.len - 1] == e->space)
        bytes.len--;
    char decoded[3 * MOST_SHOWN + BUFFER_SLACK], start[MOST_SHOWN + BUFFER_SLACK] = { 0 };
    struct span text = { start, MIN(bytes.len, MOST_SHOWN) };
    if (text.len)
        memcpy(start, bytes.data, text.len);
    if (memchr(start, 0, text.len) || (e->page && !codepage_decode(e->page, text, decoded, &text.len)))
        return in_hex(c, bytes);
    return arena_printf(&c->work.mem, "\"%.*s%s\"", (int)text.len, e->page ? decoded : start,
                        bytes.len > MOST_SHOWN ? "..." : "");
}

static const char *name_of(struct cursor *c, const struct item *item)
{
    const struct column *columns = c->misfit.form->spec.schema.columns;
    if (item->from == FROM_VALUE)
        return columns[item->column].name;
    if (item->from == FROM_KEY || item->from == FROM_LEGACY)
        return arena_printf(&c->work.mem, "%s%u", word_name(item->from), item->level);
    if (item->from == FROM_INDICATOR || (item->from >= FROM_SUM && item->from <= FROM_MAX))
        return arena_printf(&c->work.mem, "the %s of %s", word_name(item->from), columns[item->column].name);
    return arena_printf(&c->work.mem, "`%s`", word_name(item->from));
}

static const char *wrong_known(struct cursor *c, const struct misfit *m)
{
    /* The known items lie before the hole, and `expected` of their bytes were right. */
    const struct item *item = m->probe->item;
    size_t start = m->probe->before.len;
    while (start > m->expected)
        start -= (--item)->bytes.len;
    size_t right = m->expected - start;
    if (item->is_padding)
        return arena_printf(&c->work.mem, "the line has %s within its padding, so it is too short or has stray bytes",
                            shown(c, NULL, (struct span){ m->bytes.data, 1 }));
    struct span found = { m->bytes.data - right, MIN(item->bytes.len, m->bytes.len + right) };
    struct span end = c->reading->form->line_end;
    if (end.len && found.len && found.data[0] == end.data[0] && item->bytes.data[0] != end.data[0])
        return arena_printf(&c->work.mem, "the line ends where the layout writes %s",
                            shown(c, item->codec, item->bytes));
    if (!item->codec && span_equal(item->bytes, end))
        return arena_printf(&c->work.mem, "the line should end here, but goes on with %s", shown(c, NULL, found));
    return arena_printf(&c->work.mem, "found %s where the layout writes %s", shown(c, item->codec, found),
                        shown(c, item->codec, item->bytes));
}

static const char *wrong_value(struct cursor *c, const struct misfit *m)
{
    const struct item *item = m->probe->item;
    const struct form *form = c->reading->form;
    struct span end = form->line_end;
    if (item->codec->wraps)
        return arena_printf(&c->work.mem, "the pieces of %s do not join into a %s value", name_of(c, item),
                            type_names[item->codec->type]);
    if (end.len && memmem(m->bytes.data, m->bytes.len, end.data, end.len) && !item->codec->field->style->open)
        return arena_printf(&c->work.mem, "the line is too short: it ends within %s", name_of(c, item));
    const char *what = item->from == FROM_INDICATOR ? "indicator"
                       : item->kind == ITEM_NUMBER  ? "key or count"
                                                    : type_names[item->codec->type];
    return arena_printf(&c->work.mem, "%s is %s, which is no %s as the layout writes it", name_of(c, item),
                        shown(c, item->codec, m->bytes), what);
}

static const char *wrong_count(struct cursor *c, const struct misfit *m)
{
    const struct item *item = m->probe->item;
    char room[NUMBER_ROOM + BUFFER_SLACK] = { 0 };
    bool is_total = item->kind == ITEM_TOTAL;
    struct span due = is_total ? totals_value(c->reckoning->totals, item, room) : count_text(m->expected, room);
    due = due.data ? due : span_of("none");
    return arena_printf(&c->work.mem, "%s is %s, but %s %.*s", name_of(c, item), shown(c, item->codec, m->bytes),
                        is_total ? "the file's records give" : "should be", SPAN_ARGS(due));
}

static const char *cause_of(struct cursor *c, const struct misfit *m)
{
    switch (m->kind) {
    case MISFIT_KNOWN:
        return wrong_known(c, m);
    case MISFIT_VALUE:
        return wrong_value(c, m);
    case MISFIT_COUNT:
        return wrong_count(c, m);
    case MISFIT_DIFFERS:
        if (!m->bytes.len)
            return "this line contradicts an earlier one of its record";
        return arena_printf(&c->work.mem, "%s is %s, which does not agree with the rest of its record",
                            name_of(c, m->probe->item), shown(c, m->probe->item->codec, m->bytes));
    case MISFIT_LENGTH:
        return m->probe ? "the line's fields do not fill its length" : "more follows the trailer";
    case MISFIT_ORPHAN:
        return arena_printf(&c->work.mem, "this %s record does not follow its parent", m->form->spec.entity);
    case MISFIT_CUT:
        return m->bytes.data == m->line_start && !m->bytes.len
                   ? "the file ends before its last line"
                   : "the file ends within this line, or a field in it never ends";
    default:
        return "no record starts here";
    }
}

bool cursor_blame(struct cursor *c, struct error *err)
{
    const struct misfit *m = &c->misfit;
    uint64_t line = m->kind ? m->line : c->reckoning->totals->lines + c->reckoning->breaks;
    const char *offset = m->kind && m->line_start
                             ? arena_printf(&c->work.mem, " (byte %td of the line)", m->bytes.data - m->line_start + 1)
                             : "";
    return error_data(err, ((struct place){ c->request->name, line + 1 }), DAMAGE_REMEDY, "%s%s", cause_of(c, m),
                      offset);
}
