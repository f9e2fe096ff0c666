#include "formats/layout/settle.h"

#include "formats/value/date.h"
#include "formats/value/utf8.h"

struct settler {
    struct arena *mem;
    const struct form *form;
    bool indicated[MOST_COLUMNS]; /* by column: the program at hand has an indicator for it */
    struct codec_work work;
    struct error *err;
};

void settle_add_stop(struct arena *mem, struct codec *c, struct literal stop)
{
    if (stop.raw && c->encoding->page) {
        size_t room = stop.text.len + BUFFER_SLACK;
        char *bytes = memcpy(arena_zeroed(mem, 4, room), stop.text.data, stop.text.len);
        struct span encoded = { bytes, stop.text.len };
        stop.text.data = bytes + room;
        if (!codepage_decode(c->encoding->page, encoded, bytes + room, &stop.text.len))
            return; /* no value can hold it */
    }
    for (unsigned i = 0; i < c->stop_count; i++)
        if (span_equal(c->stops[i], stop.text))
            return;
    c->stops[c->stop_count++] = stop.text;
}

static bool settle_known(struct settler *s, struct item *item)
{
    const struct codec *c = item->codec;
    if (item->from == FROM_TEXT)
        return codec_literal(s->mem, c, c->field->text, &item->bytes, s->err);
    struct span value = item->bytes;
    if (value.data) { /* with slack behind it */
        char *copy = arena_zeroed(s->mem, value.len + BUFFER_SLACK, 1);
        value.data = memcpy(copy, value.data, value.len);
    }
    const struct flaw *flaw = codec_write(c, value, PAD_ALL, &s->work);
    item->bytes = (struct span){ arena_text(s->mem, buffer_span(&s->work.bytes)), s->work.bytes.len };
    if (!flaw)
        return true;
    error_usage(s->err, c->field->at, flaw->remedy, "%s: the %s \"%.*s\" %s", s->form->spec.entity,
                word_name(item->from), (int)value.len, value.data ? value.data : "", flaw->reason);
    if (s->work.needed)
        error_hint(s->err,
                   "it takes %zu and the field holds %zu: shorten it, or widen the field in a copy of the layout",
                   s->work.needed, s->work.allowed);
    return false;
}

/* A field of no set length ends at the separator that follows it, or else at the first character that does. */
static bool find_stop(struct settler *s, const struct line *line, struct item *item)
{
    struct codec *c = item->codec;
    const struct item *next = item + 1, *end = line->items + line->count;
    while (next < end && next->kind == ITEM_KNOWN && !next->bytes.len)
        next++;
    if (next == end) {
        c->ends_in_padding = line->width != 0;
        c->stop = line->width ? span_of("") : s->form->line_end;
        if (line->width || c->stop.len || s->form->layout->rdw)
            return true;
    } else if (next->kind == ITEM_KNOWN) {
        c->stop = next->bytes;
        for (size_t len = 1; next->codec && len < c->stop.len; len++)
            if (c->encoding->page || !utf8_continues(c->stop.data[len]))
                c->stop.len = len;
        settle_add_stop(s->mem, c, (struct literal){ c->stop, true });
        if (!type_is_number(c->type) || (unsigned char)(c->stop.data[0] - c->encoding->zero) > 9)
            return true;
    }
    return error_usage(s->err, c->field->at, "give it a `width` or a `prefix`, or put a separator or line end after it",
                       "nothing shows where this `%s` ends", word_name(item->from));
}

static bool settle_field(struct settler *s, struct line *line, struct item *item)
{
    struct codec *c = item->codec;
    const struct field *f = c->field;
    bool delimited = !f->width && !f->prefix && item->from != FROM_INDICATOR;
    if (s->form->line_end.len && (f->prefix || f->storage >= AS_PACKED))
        return error_usage(s->err, f->at, "set `newline: none`, with fixed widths or `rdw: true`",
                           "the binary bytes of this field could be taken for a line end");
    if (s->form->line_end.len) /* a lone line feed ends a line for most readers, whatever the setting */
        settle_add_stop(s->mem, c,
                        (struct literal){ span_of(s->form->newline == NEWLINE_NL ? "\xc2\x85" : "\n"), false });
    if (item->kind != ITEM_KNOWN && delimited && !find_stop(s, line, item))
        return false;
    /* A deleted row has no values, whatever stands in their place. */
    c->null_shown = item->from == FROM_VALUE && (s->indicated[item->column] || line->guard != GUARD_NONE ||
                                                 (item->kind == ITEM_KNOWN && f->storage == AS_BINARY));
    c->wraps = line->part->wrap && item->from == FROM_VALUE && item->kind == ITEM_CELL;
    if (item->from == FROM_DATE || item->from == FROM_CREATED) {
        uint64_t year = 0;
        span_to_number((struct span){ item->bytes.data, 4 }, &year);
        c->pivot = (unsigned)MIN(year, DATE_LAST_PIVOT);
    }
    if (!codec_finish(s->mem, c, s->err) || (item->kind == ITEM_KNOWN && !settle_known(s, item)))
        return false;
    bool whole_bytes = !c->encoding->characters || c->type != TYPE_TEXT;
    item->size = item->from == FROM_INDICATOR ? (long)c->null.len
                 : c->width && whole_bytes    ? (long)(c->width + f->prefix)
                                              : -1;
    return true;
}

static bool settle_wrap(struct settler *s, struct line *line)
{
    unsigned values = 0, pieces = 0;
    bool plain = true;
    for (struct item *item = line->items; item < line->items + line->count; item++) {
        pieces += item->from == FROM_PIECE;
        if (item->from != FROM_VALUE)
            continue;
        values++;
        plain = plain && item->codec->width && !item->codec->right && !item->codec->field->prefix &&
                !item->codec->is_stored;
        line->wrapped = item->codec->wraps ? item : NULL;
    }
    return !line->part->wrap || (values == 1 && pieces && plain) ||
           error_usage(s->err, line->part->at, "give it one left-aligned `value` with a width, and {from: piece}",
                       "this line cannot wrap so that it could be read back");
}

/* What the item counts for in a width, or -1 if that varies. */
static long measure(const struct form *form, const struct item *item)
{
    if (item->kind == ITEM_KNOWN)
        return (long)encoding_measure(&form->encoding, item->bytes);
    if (item->kind == ITEM_RDW)
        return 0;
    return item->size < 0 && item->codec->width ? (long)item->codec->width : item->size;
}

/* Returns the length of the line's content, or -1 if that varies. */
static long place_items(const struct form *form, struct line *line)
{
    long at = 0;
    for (struct item *item = line->items; item < line->items + line->count; item++) {
        long len = measure(form, item);
        item->start = at;
        at = at < 0 || len < 0 ? -1 : at + len;
    }
    return at;
}

static bool settle_fields(struct settler *s, struct program *program)
{
    const struct line *end = program->lines + program->count;
    size_t column_lines = 0;
    memset(s->indicated, 0, s->form->spec.schema.count);
    for (const struct line *line = program->lines; line < end; line++) {
        column_lines += line->column >= 0;
        for (const struct item *item = line->items; item < line->items + line->count; item++)
            if (item->from == FROM_INDICATOR)
                s->indicated[item->column] = true;
    }
    for (struct line *line = program->lines; line < end; line++) {
        for (size_t i = line->count; i-- > 0;) { /* backwards, since a field's stop lies after it */
            struct item *item = &line->items[i];
            if (item->from == FROM_VALUES && !program->guarded) {
                item->kind = ITEM_KNOWN;
                item->bytes = span_of(arena_printf(s->mem, "%zu", column_lines));
            }
            if (item->codec && !settle_field(s, line, item))
                return false;
        }
        if (!settle_wrap(s, line))
            return false;
    }
    return true;
}

static bool add_padding(struct settler *s, struct line *line)
{
    const struct form *form = s->form;
    long content = place_items(form, line), least = 0;
    for (const struct item *item = line->items; item < line->items + line->count; item++)
        least += MAX(0, measure(form, item));
    unsigned most = line->width ? line->width : form->layout->rdw ? RDW_MOST - RDW_LEN : UINT_MAX;
    if (least > most || (form->layout->rdw && most > RDW_MOST - RDW_LEN))
        return error_usage(s->err, line->part->at, "narrow its fields, or raise `width`",
                           "for %s this line takes %ld, but it may only take %u", form->spec.entity,
                           MAX(least, (long)line->width), form->layout->rdw ? MIN(most, RDW_MOST - RDW_LEN) : most);
    if (!line->width || content == line->width)
        return true;
    if (content < 0 && form->encoding.characters)
        return error_usage(s->err, line->part->at, "give each of its fields a `width`",
                           "a line that is measured in characters needs fields of fixed width");
    struct item *padding = &line->items[line->count++];
    *padding = (struct item){ .kind = ITEM_PADDING, .column = -1, .size = -1, .start = content };
    if (content >= 0) {
        size_t len = line->width - (size_t)content;
        padding->kind = ITEM_KNOWN;
        padding->is_padding = true;
        padding->bytes = (struct span){ memset(arena_take(s->mem, len, 1), form->encoding.space, len), len };
    }
    return true;
}

static bool close_line(struct settler *s, struct line *line)
{
    struct span line_end = s->form->line_end;
    if (!add_padding(s, line))
        return false;
    if (line_end.len)
        line->items[line->count++] = (struct item){ .column = -1, .bytes = line_end, .start = -1 };
    bool padded = false;
    for (struct item *item = line->items; item < line->items + line->count; item++) {
        if (item->kind == ITEM_KNOWN)
            item->size = (long)item->bytes.len;
        padded |= item->kind == ITEM_PADDING;
        line->size = line->size < 0 || item->size < 0 ? -1 : line->size + item->size;
    }
    if (padded)
        line->size = (long)(line->width + line_end.len) + (s->form->layout->rdw ? RDW_LEN : 0);
    if (s->form->layout->rdw && line->size >= 0) {
        char *word = arena_zeroed(s->mem, RDW_LEN, 1);
        word[0] = (char)(line->size >> 8);
        word[1] = (char)line->size;
        line->items[0] = (struct item){ .column = -1, .bytes = { word, RDW_LEN }, .size = RDW_LEN };
    }
    return true;
}

static bool close_program(struct settler *s, struct program *program, unsigned longest)
{
    for (struct line *line = program->lines; line < program->lines + program->count; line++) {
        if (line->width == WIDTH_BY_WORD && place_items(s->form, line) < 0)
            return error_usage(s->err, line->part->at, "give each of its fields a `width`",
                               "`width: longest` needs lines of fixed length");
        line->width = line->width == WIDTH_BY_WORD ? longest : line->width;
        if (!close_line(s, line))
            return false;
        bool varies = program->size < 0 || line->size < 0 || line->guard != GUARD_NONE || line->wrapped;
        program->size = varies ? -1 : program->size + line->size;
    }
    return true;
}

bool programs_settle(struct arena *mem, struct form *form, struct error *err)
{
    struct program *programs[] = { &form->header[0], &form->header[1],  &form->record[0], &form->record[1],
                                   &form->record[2], &form->trailer[0], &form->trailer[1] };
    struct settler s = { .mem = mem, .form = form, .err = err };
    long longest = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(programs); i++) {
        ok = !programs[i]->count || settle_fields(&s, programs[i]);
        for (size_t n = 0; ok && n < programs[i]->count; n++) {
            long content = place_items(form, &programs[i]->lines[n]);
            longest = MAX(longest, content);
        }
    }
    for (size_t i = 0; ok && i < COUNT_OF(programs); i++)
        ok = !programs[i]->count || close_program(&s, programs[i], (unsigned)longest);
    codec_work_free(&s.work);
    return ok;
}
