#include "formats/layout/codec.h"

#include "formats/value/text.h"
#include "formats/value/utf8.h"

enum { SPELLING_ROOM = 2 * NUMBER_ROOM + BUFFER_SLACK };

static const struct flaw too_long = {
    "is too long for its field", "shorten the value, or widen the field: in the layout, or by the column's `size`"
};
static const struct flaw too_many_digits = { "has more digits than its field holds",
                                             "widen the field: in the layout, or by the column's `size`" };
static const struct flaw needs_rounding = { "has more decimals than its field holds",
                                            "raise the field's `scale` in the layout" };
static const struct flaw negative = { "is negative, but its field has no sign", "give the layout's field a `sign`" };
static const struct flaw not_encodable = {
    "holds a character that the output's encoding lacks",
    "set an `encoding` that has it, or replace it, as `clean: strip_accents` does"
};
static const struct flaw holds_stop = {
    "holds the layout's separator or line end",
    "take it out with a `clean` rule such as `one_line` or `replace`, or use a layout that quotes or escapes it"
};
static const struct flaw like_token = { "would be written like NULL or empty text",
                                        "change the value, or the field's `null` or `empty` in the layout" };
static const struct flaw like_padding = {
    "has its field's fill at an end, where it could not be told from the field's padding",
    "change the value, or in the layout choose another `fill` or drop it with `trim: true`"
};
static const struct flaw long_gap = { "has a run of spaces as long as a line, which cannot be wrapped",
                                      "shorten the run in the source" };
static const struct flaw null_refused = { "is NULL, which a binary field cannot hold",
                                          "give the field a `null` token or an indicator in the layout" };

void codec_work_free(struct codec_work *w)
{
    buffer_free(&w->styled);
    buffer_free(&w->bytes);
}

/* A number as its sign and its digits at the written scale, with at least one before the point. */
struct figures {
    bool negative;
    char digits[SPELLING_ROOM];
    size_t len;
};

static const struct flaw *rescale(const struct codec *c, struct span canonical, struct figures *n)
{
    n->negative = canonical.data[0] == '-';
    n->len = 0;
    for (size_t i = n->negative; i < canonical.len; i++)
        if (canonical.data[i] != '.')
            n->digits[n->len++] = canonical.data[i];
    for (unsigned scale = c->scale; scale < c->written_scale; scale++)
        n->digits[n->len++] = '0';
    for (unsigned scale = c->scale; scale > c->written_scale; scale--)
        if (n->digits[--n->len] != '0')
            return &needs_rounding;
    return n->negative && c->field->sign == SIGNED_NEVER ? &negative : NULL;
}

static void drop_digits(struct figures *n, size_t count)
{
    n->len -= count;
    memmove(n->digits, n->digits + count, n->len);
}

static void drop_zeros(struct figures *n, size_t least)
{
    size_t zeros = 0;
    while (n->len - zeros > least && n->digits[zeros] == '0')
        zeros++;
    if (zeros)
        drop_digits(n, zeros);
}

/* How many digits the field has room for. */
static size_t digit_room(const struct codec *c, bool is_negative)
{
    const struct field *f = c->field;
    if (f->storage == AS_PACKED)
        return 2 * (size_t)c->width - 1;
    if (f->storage == AS_BINARY)
        return c->width >= 8 ? 18 : c->width >= 4 ? 9 : c->width >= 2 ? 4 : 2;
    bool has_sign = f->storage == AS_TEXT && (f->sign == SIGNED_MINUS ? is_negative : f->sign != SIGNED_NEVER);
    bool has_point = f->storage == AS_TEXT && f->point && c->written_scale;
    return c->width - MIN(c->width, (unsigned)(has_sign + has_point));
}

static void keep_low_digits(const struct codec *c, struct figures *n)
{
    size_t room = digit_room(c, n->negative), least = c->written_scale + 1;
    if (n->len > room)
        memset(n->digits, '0', n->len - room);
    drop_zeros(n, least);
    n->digits[n->len] = '\0';
    n->negative = n->negative && strspn(n->digits, "0") < n->len;
}

static char sign_character(const struct codec *c, bool is_negative)
{
    enum sign sign = c->field->sign;
    if (is_negative)
        return '-';
    if (sign == SIGNED_LEADING || sign == SIGNED_TRAILING)
        return '+';
    return sign == SIGNED_TRAILING_MINUS && c->right ? ' ' : 0;
}

/* A stored number comes out in canonical spelling at the written scale. */
static const struct flaw *spell_number(const struct codec *c, struct span *text, char *out)
{
    const struct field *f = c->field;
    struct figures n;
    const struct flaw *flaw = rescale(c, *text, &n);
    if (flaw)
        return flaw;
    if (f->low_digits)
        keep_low_digits(c, &n);
    if (c->digits && n.len > c->digits)
        return &too_many_digits;
    char point = c->is_stored ? '.' : f->point, sign = sign_character(c, n.negative);
    bool trailing = !c->is_stored && (f->sign == SIGNED_TRAILING || f->sign == SIGNED_TRAILING_MINUS);
    size_t decimals = point ? c->written_scale : 0;
    drop_zeros(&n, decimals + 1);

    char *end = out;
    if (sign && !trailing && (n.negative || !c->is_stored))
        *end++ = sign;
    end = mempcpy(end, n.digits, n.len - decimals);
    if (decimals) {
        *end++ = point;
        end = mempcpy(end, n.digits + n.len - decimals, decimals);
    }
    if (sign && trailing)
        *end++ = sign;
    *text = (struct span){ out, (size_t)(end - out) };
    return NULL;
}

/* Also finds a stop that starts in the value and ends in the stop that follows it. */
static bool holds(struct span text, struct span stop)
{
    for (size_t at = 0; at < text.len; at++) {
        size_t inside = MIN(stop.len, text.len - at);
        if (text.data[at] == stop.data[0] && memcmp(text.data + at, stop.data, inside) == 0 &&
            memcmp(stop.data, stop.data + inside, stop.len - inside) == 0)
            return true;
    }
    return false;
}

static bool holds_unescaped_stop(const struct codec *c, struct span text)
{
    for (unsigned i = 0; i < c->stop_count; i++) {
        unsigned char first = (unsigned char)c->stops[i].data[0];
        const struct style *style = c->field->style;
        if (!(first < 128 && style->escapes[first].data) && !style->refused[first] && holds(text, c->stops[i]))
            return true;
    }
    return false;
}

static const struct flaw *refuse_length(struct codec_work *w, size_t needed, size_t allowed)
{
    w->needed = needed;
    w->allowed = allowed;
    return &too_long;
}

/* Leaves room for the prefix. */
static const struct flaw *style_and_encode(const struct codec *c, struct span text, bool quoted, struct codec_work *w)
{
    const struct codepage *page = c->encoding->page;
    buffer_room(&w->bytes, c->field->prefix);
    w->bytes.len = c->field->prefix;
    w->styled.len = 0;
    const struct flaw *flaw = style_write(c->field->style, text, quoted, page ? &w->styled : &w->bytes);
    if (flaw || !page)
        return flaw;
    size_t len;
    if (!codepage_encode(page, buffer_span(&w->styled), buffer_room(&w->bytes, w->styled.len), &len))
        return &not_encodable;
    w->bytes.len += len;
    return NULL;
}

/* Takes off the fill at the padded end of a text, which padding puts back. Spaces there are no loss, but they must fit.
 */
static const struct flaw *drop_padded_end(const struct codec *c, struct codec_work *w)
{
    struct buffer *bytes = &w->bytes;
    if (!codec_pads_text(c))
        return NULL;
    size_t fills = 0;
    while (fills < bytes->len && bytes->data[c->right ? fills : bytes->len - 1 - fills] == c->fill)
        fills++;
    if (fills && !c->field->trim && !word_is_known(c->field->source.from)) {
        size_t len = encoding_measure(c->encoding, buffer_span(bytes));
        if (!codec_loses_spaces(c))
            return &like_padding;
        if (c->width && !c->wraps && len > c->width)
            return refuse_length(w, len, c->width);
    }
    bytes->len -= fills;
    if (c->right)
        memmove(bytes->data, bytes->data + fills, bytes->len);
    return NULL;
}

size_t codec_piece(const struct codec *c, struct span rest)
{
    size_t len = 0;
    if (c->encoding->characters) {
        for (unsigned taken = 0; len < rest.len; len++)
            if (!utf8_continues(rest.data[len]) && taken++ == c->width)
                break;
    } else {
        len = MIN(rest.len, c->width);
        while (!c->encoding->page && len && len < rest.len && utf8_continues(rest.data[len]))
            len--;
    }
    if (len == rest.len)
        return len;
    while (len && rest.data[len - 1] == c->fill)
        len--;
    return len;
}

static const struct flaw *check_pieces(const struct codec *c, struct span rest)
{
    while (rest.len) {
        size_t len = codec_piece(c, rest);
        if (!len)
            return &long_gap;
        rest = (struct span){ rest.data + len, rest.len - len };
    }
    return NULL;
}

static void pad_left(const struct codec *c, struct span text, size_t pad, struct buffer *bytes)
{
    bool sign_first = type_is_number(c->type) && c->fill == c->encoding->zero && strchr("+-", text.data[0]);
    buffer_room(bytes, pad);
    memmove(bytes->data + sign_first + pad, bytes->data + sign_first, bytes->len - sign_first);
    memset(bytes->data + sign_first, c->fill, pad);
    bytes->len += pad;
}

static const struct flaw *frame(const struct codec *c, struct span text, enum padding padding, struct codec_work *w)
{
    unsigned prefix = c->field->prefix;
    struct span content = { w->bytes.data + prefix, w->bytes.len - prefix };
    if (c->wraps)
        return check_pieces(c, content);
    if (prefix && prefix < 4 && content.len >= (1U << 8 * prefix) - 1)
        return refuse_length(w, content.len, (1U << 8 * prefix) - 2);
    for (unsigned i = 0; i < prefix; i++)
        w->bytes.data[c->field->little_endian ? i : prefix - 1 - i] = (char)(content.len >> 8 * i);
    if (!c->width)
        return NULL;
    size_t len = encoding_measure(c->encoding, content);
    if (len > c->width)
        return refuse_length(w, len, c->width);
    if (c->right) {
        pad_left(c, text, c->width - len, &w->bytes);
    } else if (padding == PAD_ALL || prefix || len != content.len) {
        memset(buffer_room(&w->bytes, c->width - len), c->fill, c->width - len);
        w->bytes.len += c->width - len;
    }
    return NULL;
}

/* Whether the bytes, once filled on the right, are the token. */
static bool is_token(const struct codec *c, struct span bytes, struct span token)
{
    if (!token.data || bytes.len > token.len || (!c->width && bytes.len != token.len) ||
        (bytes.len && memcmp(bytes.data, token.data, bytes.len) != 0))
        return false;
    for (size_t i = bytes.len; i < token.len; i++)
        if (token.data[i] != c->fill)
            return false;
    return true;
}

static const struct flaw *write_token(struct span token, struct codec_work *w)
{
    buffer_add(&w->bytes, token);
    return token.data ? NULL : &null_refused;
}

static const struct flaw *write_text(const struct codec *c, struct span text, bool quoted, enum padding padding,
                                     struct codec_work *w)
{
    const struct flaw *flaw = style_and_encode(c, text, quoted, w);
    if (flaw || (flaw = drop_padded_end(c, w)))
        return flaw;
    bool blank = w->bytes.len == 0;
    if (blank && c->empty.data) /* all of it was fill, and it must not pass for NULL */
        return write_token(c->empty, w);
    if ((flaw = frame(c, text, padding, w)))
        return flaw;
    bool like_null = is_token(c, buffer_span(&w->bytes), c->null);
    if (!like_null && !is_token(c, buffer_span(&w->bytes), c->empty))
        return NULL;
    if (c->field->style->open && !quoted)
        return write_text(c, text, true, padding, w);
    return blank || (like_null && c->null_shown) ? NULL : &like_token;
}

static const struct flaw *write_stored(const struct codec *c, struct span text, struct codec_work *w)
{
    const struct flaw *flaw = stored_number_write(&c->stored, text, buffer_room(&w->bytes, c->width));
    w->bytes.len = c->width;
    return flaw || c->null_shown || !span_equal(buffer_span(&w->bytes), c->null) ? flaw : &like_token;
}

const struct flaw *codec_write(const struct codec *c, struct span text, enum padding padding, struct codec_work *w)
{
    char spelling[SPELLING_ROOM] = { 0 };
    const struct flaw *flaw = NULL;
    w->bytes.len = w->needed = w->allowed = 0;
    if (!text.data)
        return write_token(c->null, w);
    if (c->present.data)
        return write_token(c->present, w);
    if (!text.len && c->empty.data)
        return write_token(c->empty, w);
    if (c->date) {
        flaw = date_write(c->date, text.data, spelling);
        if (word_is_known(c->field->source.from)) /* the run's own moment is a label, so any part of it will do */
            flaw = NULL;
        text = (struct span){ spelling, date_width(c->date) };
    } else if (type_is_number(c->type)) {
        flaw = spell_number(c, &text, spelling);
    }
    if (flaw || c->is_stored)
        return flaw ? flaw : write_stored(c, text, w);

    if (c->max_width && text.len > c->max_width) {
        size_t len = c->encoding->page || c->encoding->characters ? text_length(text) : text.len;
        if (len > c->max_width)
            return refuse_length(w, len, c->max_width);
    }
    const struct style *style = c->field->style;
    bool quoted = (style->always && !type_is_number(c->type)) || holds_unescaped_stop(c, text) ||
                  (style->open && style_needs_quotes(style, c->type == TYPE_TEXT ? text : span_trim(text)));
    return quoted && !style->open ? &holds_stop : write_text(c, text, quoted, padding, w);
}
