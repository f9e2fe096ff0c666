#include "formats/layout/read/script.h"

#include "base/machine.h"
#include "formats/layout/read/field.h"

struct planner {
    struct arena *mem;
    struct reading *reading;
    struct field_work work;
    struct buffer known;
    const struct probe **last; /* by fact: the script's latest probe for it */
};

static unsigned fact_of(const struct reading *r, const struct item *item)
{
    switch (item->from) {
    case FROM_KEY:
        return FACT_KEY + item->level - 1;
    case FROM_LEGACY:
        return FACT_LEGACY + item->level - 1;
    case FROM_VALUE:
    case FROM_INDICATOR:
        return r->facts[item->column];
    default:
        return FACT_VALUES;
    }
}

static bool same_token(struct span a, struct span b)
{
    return a.data && b.data ? span_equal(a, b) : a.data == b.data;
}

/* Whether two fields of set width spell each key alike. */
static bool writes_alike(const struct codec *a, const struct codec *b)
{
    const struct field *f = a->field, *g = b->field;
    return a->width && a->width == b->width && a->right == b->right && a->fill == b->fill && !a->wraps && !b->wraps &&
           a->digits == b->digits && a->max_width == b->max_width && a->written_scale == b->written_scale &&
           same_token(a->null, b->null) && same_token(a->empty, b->empty) && f->source.from == g->source.from &&
           f->style == g->style && f->prefix == g->prefix && f->little_endian == g->little_endian &&
           f->storage == g->storage && f->sign == g->sign && f->point == g->point && f->join == g->join;
}

static void find_specials(const struct reading *r, const struct codec *c, struct probe *p)
{
    const struct style *style = c->field->style;
    bool stops[256] = { 0 };
    p->any_utf8 = c->type == TYPE_TEXT && !c->encoding->page && !c->encoding->characters && !style->refused[0xc3];
    for (unsigned i = 0; i < c->stop_count; i++) {
        stops[(unsigned char)c->stops[i].data[0]] = true;
        p->any_utf8 &= c->stops[i].data[0] > 0;
    }
    struct byte_set set;
    for (unsigned byte = 0; byte < 256; byte++) {
        unsigned char a = r->ascii[byte];
        set.has[byte] = a < ' ' || a > '~' || style->refused[a] || style->escapes[a].data || stops[a] ||
                        a == (unsigned char)style->open || (c->stop.len && (unsigned char)c->stop.data[0] == byte);
        if (style->open == style->close && style->open && a == (unsigned char)style->close)
            p->quote = (char)byte;
    }
    unsigned char stop = c->stop.len == 1 ? r->ascii[(unsigned char)c->stop.data[0]] : 0;
    p->quotes_stop = stop >= ' ' && stop <= '~' && stops[stop] && !style->refused[stop] && !style->escapes[stop].data &&
                     stop != (unsigned char)style->open;
    byte_set_finish(&set);
    memcpy(p->special, set.nibbles, sizeof p->special);
}

static enum hole quick_hole(const struct item *item)
{
    const struct codec *c = item->codec;
    const struct style *style = c->field->style;
    bool is_number = type_is_number(c->type), quoted = style->always && !is_number;
    if (item->from == FROM_INDICATOR)
        return c->null.len == 1 ? HOLE_FLAG : HOLE_OTHER;
    if ((item->from != FROM_VALUE && item->from != FROM_KEY && item->from != FROM_LEGACY) || c->wraps ||
        c->field->prefix || (is_number && !codec_keeps_spelling(c)) || (quoted && style->open != style->close))
        return HOLE_OTHER;
    if (c->width && c->right)
        return is_number && !c->empty.data ? HOLE_RIGHT : HOLE_OTHER;
    if (c->width)
        return quoted ? HOLE_OTHER : HOLE_FIXED;
    bool escape_at_stop = false;
    for (unsigned i = 0; i < 128 && c->stop_count; i++)
        escape_at_stop |= style->escapes[i].len && style->escapes[i].data[0] == c->stops[0].data[0];
    return !c->stop.len || escape_at_stop ? HOLE_OTHER : quoted ? HOLE_QUOTED : HOLE_BARE;
}

static void plan_field(struct planner *pl, struct probe *p)
{
    const struct codec *c = p->item->codec;
    const struct style *style = c->field->style;
    p->fact = fact_of(pl->reading, p->item);
    p->hole = quick_hole(p->item);
    p->type = c->type;
    p->translated = !c->encoding->ascii;
    p->spaces_special = style->open && !style->always;
    p->longest = MIN(c->max_width ? c->max_width : UINT32_MAX, style->longest ? style->longest : UINT32_MAX);
    p->null = field_unpadded(c, c->null);
    p->empty = c->empty.data ? field_unpadded(c, c->empty) : c->empty;
    if (p->hole > HOLE_OTHER)
        find_specials(pl->reading, c, p);
    struct span twin;
    if (c->null.data && !c->present.data && field_read(c, c->ends_in_padding ? p->null : c->null, &pl->work, &twin))
        p->null_twin =
            (struct span){ memcpy(arena_zeroed(pl->mem, twin.len + BUFFER_SLACK, 1), twin.data, twin.len), twin.len };
    p->like = p;
    if (p->item->from != FROM_KEY && p->item->from != FROM_LEGACY)
        return;
    const struct probe *last = pl->last[p->fact];
    if (last && writes_alike(last->item->codec, c)) {
        p->hole = HOLE_ECHO;
        p->like = last->like;
    }
    pl->last[p->fact] = p;
}

static struct span take_known(struct planner *pl)
{
    size_t len = pl->known.len;
    pl->known.len = 0;
    return (struct span){ memcpy(arena_zeroed(pl->mem, len + BUFFER_SLACK, 1), buffer_room(&pl->known, 0), len), len };
}

static const struct probe *plan_line(struct planner *pl, const struct line *line, struct script *script)
{
    const struct item *end = line->items + line->count;
    size_t holes = 0;
    for (const struct item *item = line->items; item < end; item++)
        holes += item->kind != ITEM_KNOWN;
    struct probe *probes = ARENA_NEW(pl->mem, struct probe, holes + 1), *p = probes;
    for (const struct item *item = line->items; item < end; item++) {
        if (item->kind == ITEM_KNOWN) {
            buffer_add(&pl->known, item->bytes);
            continue;
        }
        *p = (struct probe){ .before = take_known(pl), .hole = HOLE_OTHER, .item = item };
        if (item->codec)
            plan_field(pl, p);
        script->counts_values |= item->from == FROM_VALUES;
        p++;
    }
    *p = (struct probe){ .before = take_known(pl), .item = end };
    return probes;
}

static struct script plan_script(struct planner *pl, const struct program *program)
{
    struct script script = { ARENA_NEW(pl->mem, struct script_line, program->count), program->count, false };
    memset(pl->last, 0, FACT_COLUMN * sizeof(const struct probe *));
    for (size_t i = 0; i < program->count; i++) {
        const struct line *line = &program->lines[i];
        script.lines[i] = (struct script_line){ line, plan_line(pl, line, &script),
                                                line->column < 0 ? 0 : pl->reading->facts[line->column] };
    }
    return script;
}

static void survey(const struct program *program, struct record_shape *shape)
{
    for (const struct line *line = program->lines; line < program->lines + program->count; line++) {
        for (const struct item *item = line->items; item < line->items + line->count; item++) {
            if (item->kind != ITEM_KNOWN && item->from == FROM_KEY)
                shape->has_key[item->level - 1] = true;
            if (item->kind != ITEM_KNOWN && item->from == FROM_LEGACY)
                shape->has_legacy[item->level - 1] = true;
        }
    }
}

static bool same_item(const struct item *a, const struct item *b)
{
    return a->kind == b->kind && a->column == b->column && a->level == b->level &&
           (a->kind == ITEM_KNOWN ? span_equal(a->bytes, b->bytes) : !a->codec || a->codec->field == b->codec->field);
}

/* Goes by the first place where the two programs part. */
static enum upserts compare_upserts(const struct program *insert, const struct program *update)
{
    for (size_t n = 0; n < MIN(insert->count, update->count); n++) {
        const struct line *a = &insert->lines[n], *b = &update->lines[n];
        for (size_t i = 0; a->guard == b->guard && i < MIN(a->count, b->count); i++) {
            const struct item *x = &a->items[i], *y = &b->items[i];
            if (!same_item(x, y))
                return a->guard == GUARD_NONE && x->kind == ITEM_KNOWN && y->kind == ITEM_KNOWN &&
                               memcmp(x->bytes.data, y->bytes.data, MIN(x->bytes.len, y->bytes.len)) != 0
                           ? UPSERTS_NAMED
                           : UPSERTS_DIFFER;
        }
        if (a->guard != b->guard || a->count != b->count)
            return UPSERTS_DIFFER;
    }
    return insert->count == update->count ? UPSERTS_ALIKE : UPSERTS_DIFFER;
}

static void describe_bytes(const struct form *form, unsigned char ascii[256])
{
    char bytes[256 + BUFFER_SLACK] = { 0 }, translated[256 + BUFFER_SLACK];
    for (unsigned byte = 0; byte < 256; byte++)
        bytes[byte] = (char)byte;
    if (form->encoding.page)
        codepage_to_ascii(form->encoding.page, (struct span){ bytes, 256 }, translated);
    memcpy(ascii, form->encoding.page ? translated : bytes, 256);
}

const struct reading *reading_plan(struct arena *mem, const struct form *form)
{
    const struct schema *schema = &form->spec.schema;
    const struct probe *last[FACT_COLUMN];
    struct reading *r = ARENA_NEW(mem, struct reading, 1);
    struct planner pl = { .mem = mem, .reading = r, .work.ascii = r->ascii, .last = last };
    r->form = form;
    r->vector = machine_has_avx2();
    describe_bytes(form, r->ascii);
    r->facts = ARENA_NEW(mem, unsigned, schema->count);
    for (unsigned i = 0; i < schema->count; i++)
        r->facts[i] = schema->columns[i].key_level ? FACT_KEY + schema->columns[i].key_level - 1 : FACT_COLUMN + i;
    for (size_t kind = 0; kind < COUNT_OF(r->header); kind++) {
        r->header[kind] = plan_script(&pl, &form->header[kind]);
        r->trailer[kind] = plan_script(&pl, &form->trailer[kind]);
    }
    for (unsigned op = 0; op < form_operations(form); op++) {
        r->record[op] = plan_script(&pl, &form->record[op]);
        survey(&form->record[op], &r->shape);
    }
    if (form->spec.incremental)
        r->upserts = compare_upserts(&form->record[OP_INSERT], &form->record[OP_UPDATE]);
    field_work_free(&pl.work);
    buffer_free(&pl.known);
    return r;
}

const struct record_shape *reading_shape(const struct reading *r)
{
    return &r->shape;
}
