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
    /* Beside an indicator or a guard NULL matters only to fields that spell it otherwise or could refuse it. */
    bool same_null =
        x->null_shown == y->null_shown || (!x->field->null.text.data && !x->field->prefix && !x->is_stored);
    return x->field == y->field && x->width == y->width && x->max_width == y->max_width && same_null &&
           x->ends_in_padding == y->ends_in_padding && same_stops(x, y);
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

/* Whether a value could be written like the token with none of the token's bytes in it. */
static bool is_odd_token(const struct codec *c, struct literal token)
{
    return (token.raw && !c->encoding->ascii) ||
           (c->field->style->always && token.text.len && token.text.data[0] == c->field->style->open);
}

static enum treatment choose_treatment(const struct codec *c, const struct byte_set *special)
{
    const struct field *f = c->field;
    bool odd_fill = f->fill.raw || f->fill.text.len > 1,
         odd_token = is_odd_token(c, f->null) || is_odd_token(c, f->empty);
    if (c->right || f->prefix || odd_fill || odd_token || f->style->longest || !c->null.data ||
        (type_is_number(c->type) && !codec_keeps_spelling(c)) ||
        (c->type != TYPE_TEXT && spelling_is_special(c, special)))
        return TREAT_FULLY;
    bool rewritten = (c->date && c->format) || (f->style->always && !type_is_number(c->type)) || !c->encoding->ascii;
    return rewritten ? TREAT_REWRITE : TREAT_KEEP;
}

/* The longest canonical value that is sure to fit. */
static uint32_t longest_quick(const struct codec *c, bool quoted)
{
    uint32_t longest = c->width ? c->width - MIN(c->width, quoted ? 2U : 0U) : UINT32_MAX;
    if (c->max_width)
        longest = MIN(longest, c->max_width);
    if (c->digits)
        longest = MIN(longest, c->digits + (c->scale != 0));
    if (c->date)
        return date_width(c->date) > longest ? 0 : UINT32_MAX;
    return longest;
}

/* Spaces at an end call for quotes, fill at the end may be refused, and a padded token may be all spaces. */
static void watch_edges(struct slot *slot, bool quoted)
{
    const struct codec *c = slot->item->codec;
    const struct field *f = c->field;
    if (f->style->open && !quoted)
        slot->bad_first = slot->bad_last = ' ';
    if ((c->width || c->ends_in_padding) && !quoted) {
        int fill = f->fill.text.len ? (unsigned char)f->fill.text.data[0] : ' ';
        slot->special.has[' '] |= slot->bad_last == ' ' && fill != ' ';
        slot->bad_last = fill;
    }
    if ((f->null.text.len && f->null.text.data[0] == ' ') || (f->empty.text.len && f->empty.text.data[0] == ' '))
        slot->bad_first = ' ';
    slot->bad_empty = c->empty.data || (f->style->open && !quoted);
}

static void plan_slot(struct slot *slot)
{
    const struct codec *c = slot->item->codec;
    bool quoted = c->field->style->always && !type_is_number(c->type);
    find_special_bytes(slot->item, &slot->special);
    slot->treatment = choose_treatment(c, &slot->special);
    slot->searched = c->type == TYPE_TEXT;
    slot->longest = longest_quick(c, quoted);
    slot->bad_first = slot->bad_last = -1;
    if (c->type == TYPE_TEXT)
        watch_edges(slot, quoted);
    byte_set_finish(&slot->special);

    slot->null = c->null;
    bool filled_by_rendering = c->width && !c->right && !c->field->prefix && c->null.len == c->width;
    while (filled_by_rendering && slot->null.len && slot->null.data[slot->null.len - 1] == c->fill)
        slot->null.len--;
}

struct assigner {
    struct arena *mem;
    struct form *form;
    /* Chains of the slots of each column, and then of each legacy key; a link is a slot's number plus one. */
    unsigned *newest, *older;
};

static void assign(struct assigner *a, enum file_kind kind, struct item *item)
{
    struct form *form = a->form;
    unsigned *newest =
        &a->newest[item->from == FROM_LEGACY ? form->spec.schema.count + item->level : (size_t)item->column];
    for (unsigned link = *newest; link; link = a->older[link - 1]) {
        if (form->slots[link - 1].kind == kind && can_share(form->slots[link - 1].item, item)) {
            item->slot = link - 1;
            return;
        }
    }
    item->slot = (unsigned)form->slot_count++;
    a->older[item->slot] = *newest;
    *newest = item->slot + 1;
    struct slot *slot = &form->slots[item->slot];
    *slot = (struct slot){ .item = item, .kind = kind };
    slot->name = item->from == FROM_LEGACY ? arena_printf(a->mem, "legacy%u", item->level)
                                           : form->spec.schema.columns[item->column].name;
    plan_slot(slot);
    for (size_t i = 0; item->from == FROM_VALUE && i < form->aggregate_count; i++)
        if (form->aggregates[i].column == item->column && codec_loses_spaces(item->codec))
            form->aggregates[i].loses_spaces[item->codec->right] = true;
}

static size_t count_cells(const struct program *program)
{
    size_t cells = 0;
    for (size_t n = 0; n < program->count; n++)
        for (size_t i = 0; i < program->lines[n].count; i++)
            cells += program->lines[n].items[i].kind == ITEM_CELL;
    return cells;
}

void slots_assign(struct arena *mem, struct form *form)
{
    size_t most = 0;
    for (unsigned op = 0; op < form_operations(form); op++)
        most += count_cells(&form->record[op]);
    form->slots = arena_take(mem, most, sizeof *form->slots);
    struct assigner a = { mem, form, ARENA_NEW(mem, unsigned, form->spec.schema.count + MOST_KEY_LEVELS + 1),
                          ARENA_NEW(mem, unsigned, most) };
    for (unsigned op = 0; op < form_operations(form); op++) {
        const struct program *program = &form->record[op];
        for (const struct line *line = program->lines; line < program->lines + program->count; line++)
            for (struct item *item = line->items; item < line->items + line->count; item++)
                if (item->kind == ITEM_CELL)
                    assign(&a, op == OP_DELETE ? FILE_DELETE : FILE_UPSERT, item);
    }
}
