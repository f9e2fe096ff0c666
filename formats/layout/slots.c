/* Gives each cell that a record writes a slot, and works out how little form_prepare can get away with. */
#include "formats/layout/compiled.h"

#include <ctype.h>

static bool same_stops(const struct codec *a, const struct codec *b)
{
    for (unsigned i = 0; i < MAX(a->stop_count, b->stop_count); i++)
        if (!span_equal(a->stops[i], b->stops[i]))
            return false;
    return true;
}

static bool can_share(const struct item *a, const struct item *b)
{
    const struct codec *x = a->codec, *y = b->codec;
    bool same_value = a->from == FROM_LEGACY ? a->level == b->level && x->width == y->width : a->column == b->column;
    /* Beside an indicator or a guard NULL matters only to fields that spell it otherwise or could refuse it. */
    bool same_null =
        x->null_shown == y->null_shown || (!x->field->null.text.data && !x->field->prefix && !x->is_stored);
    return x->field == y->field && same_value && same_null && x->ends_in_padding == y->ends_in_padding &&
           same_stops(x, y);
}

static void mark_first_byte(struct byte_set *set, struct span text)
{
    if (text.len)
        set->has[(unsigned char)text.data[0]] = true;
}

static void find_special_bytes(const struct item *item, struct byte_set *set)
{
    const struct codec *c = item->codec;
    const struct style *style = c->field->style;
    const struct encoding *e = c->encoding;
    for (unsigned byte = 0; byte < 256; byte++) {
        bool changes_length = e->characters || (e->page && e->ascii);
        set->has[byte] = style->refused[byte] || (byte < 128 ? style->escapes[byte].data != NULL : changes_length);
    }
    set->has[0xc2] |= style->refuses_c1;
    set->has[(unsigned char)KEY_PART_SEPARATOR] |= item->from == FROM_LEGACY;
    if (style->open && !style->always)
        set->has[(unsigned char)style->open] = set->has['\n'] = set->has['\r'] = true;
    for (unsigned i = 0; i < c->stop_count && !style->always; i++)
        mark_first_byte(set, c->stops[i]);
    mark_first_byte(set, span_trim(c->field->null.text));
    mark_first_byte(set, span_trim(c->field->empty.text));
}

/* Whether a number or date can hold any special byte once it is spelt. */
static bool spelling_is_special(const struct codec *c, const struct byte_set *set)
{
    const char *signs = !c->date ? "-." : c->format ? c->format : "-:. ";
    for (unsigned byte = 1; byte < 128; byte++)
        if (set->has[byte] && (isdigit((int)byte) || strchr(signs, (int)byte) || (c->format && isalpha((int)byte))))
            return true;
    for (unsigned i = 0; i < c->stop_count; i++)
        if (strchr(signs, c->stops[i].data[0]))
            return true;
    return false;
}

static enum treatment choose_treatment(const struct codec *c, const struct byte_set *special)
{
    const struct field *f = c->field;
    bool odd_fill = f->fill.raw || f->fill.text.len > 1,
         odd_token = (f->null.raw || f->empty.raw) && !c->encoding->ascii;
    if (c->right || f->prefix || odd_fill || odd_token || f->style->longest || !c->null.data ||
        (type_is_number(c->type) && !codec_keeps_spelling(c)) ||
        (c->type != TYPE_TEXT && spelling_is_special(c, special)))
        return TREAT_FULLY;
    bool rewritten = (c->date && c->format) || (f->style->always && !type_is_number(c->type)) || !c->encoding->ascii;
    return rewritten ? TREAT_REWRITE : TREAT_KEEP;
}

static void plan_slot(struct slot *slot)
{
    const struct codec *c = slot->item->codec;
    const struct field *f = c->field;
    bool is_text = c->type == TYPE_TEXT, quoted = f->style->always && !type_is_number(c->type);
    find_special_bytes(slot->item, &slot->special);
    byte_set_finish(&slot->special);
    slot->treatment = choose_treatment(c, &slot->special);
    slot->searched = is_text;

    unsigned room = c->width && !c->wraps ? c->width - MIN(c->width, quoted ? 2U : 0U) : c->width;
    slot->longest = MIN(c->width ? room : UINT32_MAX, c->max_width ? c->max_width : UINT32_MAX);
    if (c->digits)
        slot->longest = MIN(slot->longest, c->digits + (c->scale != 0));
    if (c->date)
        slot->longest = date_width(c->date) > slot->longest ? 0 : UINT32_MAX;
    slot->bad_first = slot->bad_last = -1;
    if (is_text && f->style->open && !quoted)
        slot->bad_first = slot->bad_last = ' ';
    if (is_text && (c->width || c->ends_in_padding) && !quoted) {
        int fill = f->fill.text.len ? (unsigned char)f->fill.text.data[0] : ' ';
        if (slot->bad_last >= 0 && slot->bad_last != fill)
            slot->special.has[' '] = true, byte_set_finish(&slot->special);
        slot->bad_last = fill;
    }
    slot->bad_empty = is_text && (c->empty.data || f->style->open);
    if (is_text && (f->null.text.len || f->empty.text.len) && (c->width || !span_trim(f->null.text).len))
        slot->bad_first = ' '; /* a token may be all spaces */

    slot->null = c->null;
    while (c->width && !c->right && !f->prefix && c->null.len == c->width && slot->null.len &&
           slot->null.data[slot->null.len - 1] == c->fill)
        slot->null.len--;
}

static void assign(struct arena *mem, struct form *form, enum file_kind kind, struct item *item, size_t *hint)
{
    /* An update's fields mostly come in the order of an insert's, so the search starts after the last one found. */
    for (size_t n = 0; n < form->slot_count; n++) {
        size_t i = (*hint + n) % form->slot_count;
        if (form->slots[i].kind == kind && can_share(form->slots[i].item, item)) {
            item->slot = (unsigned)i;
            *hint = i;
            return;
        }
    }
    item->slot = (unsigned)form->slot_count++;
    struct slot *slot = &form->slots[item->slot];
    *slot = (struct slot){ .item = item, .kind = kind };
    slot->name = item->from == FROM_LEGACY ? arena_printf(mem, "legacy%u", item->level)
                                           : form->spec.schema.columns[item->column].name;
    plan_slot(slot);
}

void slots_assign(struct arena *mem, struct form *form)
{
    size_t most = 0, hint = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned op = 0; op < form_operations(form); op++) {
            const struct program *program = &form->record[op];
            for (const struct line *line = program->lines; line < program->lines + program->count; line++) {
                for (struct item *item = line->items; item < line->items + line->count; item++) {
                    if (item->kind == ITEM_CELL && pass)
                        assign(mem, form, op == OP_DELETE ? FILE_DELETE : FILE_UPSERT, item, &hint);
                    most += item->kind == ITEM_CELL;
                }
            }
        }
        if (!pass)
            form->slots = arena_take(mem, most, sizeof *form->slots);
    }
}
