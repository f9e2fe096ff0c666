#include "formats/layout/read/field.h"

#include "formats/value/text.h"
#include "formats/value/words.h"

#include <utf8proc.h>

void field_work_free(struct field_work *w)
{
    arena_free(&w->mem);
    codec_work_free(&w->codec);
}

static bool starts_with(struct span bytes, size_t at, struct span start)
{
    return bytes.len - at >= start.len && (!start.len || bytes.data[at] == start.data[0]) &&
           memcmp(bytes.data + at, start.data, start.len) == 0;
}

static char ascii_at(const struct field_work *w, struct span bytes, size_t at)
{
    return (char)w->ascii[(unsigned char)bytes.data[at]];
}

static bool is_escape(struct span escape, struct span bytes, size_t at, const struct field_work *w)
{
    size_t same = 0;
    while (same < escape.len && at + same < bytes.len && ascii_at(w, bytes, at + same) == escape.data[same])
        same++;
    return same && same == escape.len;
}

static int find_escape(const struct style *style, struct span bytes, size_t at, const struct field_work *w)
{
    char first = ascii_at(w, bytes, at);
    if (style->escapes[(int)first].data && is_escape(style->escapes[(int)first], bytes, at, w))
        return first;
    for (const unsigned char *c = style->escaped; c < style->escaped + style->escaped_count; c++)
        if (is_escape(style->escapes[*c], bytes, at, w))
            return *c;
    return -1;
}

/* The character that the escape at `at` stands for, or -1. An escape's first character cannot stand for itself. */
static inline int escape_at(const struct style *style, struct span bytes, size_t at, const struct field_work *w)
{
    char first = ascii_at(w, bytes, at);
    return first >= 0 && (style->escapes[(int)first].data || style->refused[(int)first])
               ? find_escape(style, bytes, at, w)
               : -1;
}

static bool is_stop(const struct codec *c, const char *text)
{
    for (unsigned i = 0; i < c->stop_count; i++)
        if (span_equal(c->stops[i], span_of(text)))
            return true;
    return false;
}

static enum match find_stop(const struct codec *c, struct span rest, const struct field_work *w, size_t *len)
{
    const struct style *style = c->field->style;
    const struct span tokens[] = { c->null, c->empty };
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        *len = tokens[i].len;
        if (*len && starts_with(rest, 0, tokens[i]) && starts_with(rest, *len, c->stop))
            return MATCH_WHOLE;
    }
    bool lined = is_stop(c, "\n"), quoted = style->open && rest.len && ascii_at(w, rest, 0) == style->open;
    for (*len = quoted; *len < rest.len;) {
        int escaped = quoted || !style->open ? escape_at(style, rest, *len, w) : -1;
        /* No value holds a bare line feed, so a line that lacks its stop is not followed into the next. */
        if (escaped < 0 && !quoted && (starts_with(rest, *len, c->stop) || (lined && ascii_at(w, rest, *len) == '\n')))
            return MATCH_WHOLE;
        quoted = quoted && (escaped >= 0 || ascii_at(w, rest, *len) != style->close);
        *len += escaped < 0 ? 1 : style->escapes[escaped].len;
    }
    return MATCH_SHORT;
}

static size_t prefixed_length(const struct codec *c, const char *bytes)
{
    unsigned prefix = c->field->prefix;
    size_t len = 0;
    for (unsigned i = 0; i < prefix; i++)
        len |= (size_t)(unsigned char)bytes[c->field->little_endian ? i : prefix - 1 - i] << 8 * i;
    return len;
}

static size_t bytes_of_characters(struct span rest, size_t at, unsigned characters)
{
    for (; characters && at < rest.len; characters--)
        at += (size_t)MAX(1, utf8proc_utf8class[(unsigned char)rest.data[at]]);
    return at + characters;
}

/* A token may itself end in spaces. */
static size_t length_before_padding(const struct codec *c, struct span rest)
{
    size_t len = field_unpadded(c, rest).len;
    if (c->null.len > len && field_unpadded(c, c->null).len == len && starts_with(rest, 0, c->null))
        return c->null.len;
    return c->empty.len > len && starts_with(rest, 0, c->empty) ? c->empty.len : len;
}

enum match field_find_end(const struct codec *c, struct span rest, const struct field_work *w, size_t *len)
{
    unsigned prefix = c->field->prefix;
    if (c->field->source.from == FROM_INDICATOR)
        *len = c->null.len;
    else if (c->width)
        *len = c->encoding->characters ? bytes_of_characters(rest, prefix, c->width) : prefix + c->width;
    else if (prefix)
        *len = prefix + (rest.len < prefix || starts_with(rest, 0, c->null) ? 0 : prefixed_length(c, rest.data));
    else if (c->stop.len)
        return find_stop(c, rest, w, len);
    else
        *len = c->ends_in_padding ? length_before_padding(c, rest) : rest.len;
    return *len <= rest.len ? MATCH_WHOLE : MATCH_SHORT;
}

static struct span without_fill(const struct codec *c, struct span bytes, size_t least)
{
    while (c->right && bytes.len > least && bytes.data[0] == c->fill)
        bytes.data++, bytes.len--;
    while (!c->right && bytes.len > least && bytes.data[bytes.len - 1] == c->fill)
        bytes.len--;
    return bytes;
}

struct span field_unpadded(const struct codec *c, struct span bytes)
{
    while (c->ends_in_padding && bytes.len && bytes.data[bytes.len - 1] == c->encoding->space)
        bytes.len--;
    return c->width ? without_fill(c, bytes, 0) : bytes;
}

static struct span content_of(const struct codec *c, struct span bytes)
{
    unsigned prefix = c->field->prefix;
    if (!prefix)
        return c->width ? without_fill(c, bytes, c->date ? date_width(c->date) : type_is_number(c->type)) : bytes;
    size_t len = MIN(prefixed_length(c, bytes.data), bytes.len - prefix);
    return (struct span){ bytes.data + (c->right ? bytes.len - len : prefix), len };
}

static struct span unstyled(const struct style *style, struct span bytes, struct field_work *w)
{
    bool quoted = style->open && bytes.len >= 2 && ascii_at(w, bytes, 0) == style->open;
    if (quoted)
        bytes = (struct span){ bytes.data + 1, bytes.len - 2 };
    char *out = arena_take(&w->mem, bytes.len + BUFFER_SLACK, 1), *end = out;
    if (!style->escaped_count)
        return (struct span){ memcpy(out, bytes.data, bytes.len), bytes.len };
    for (size_t at = 0; at < bytes.len;) {
        int escaped = quoted || !style->open ? escape_at(style, bytes, at, w) : -1;
        *end++ =
            escaped < 0 ? bytes.data[at] : (char)((const unsigned char *)memchr(w->ascii, escaped, 256) - w->ascii);
        at += escaped < 0 ? 1 : style->escapes[escaped].len;
    }
    return (struct span){ out, (size_t)(end - out) };
}

static bool decoded(const struct codec *c, struct span bytes, struct field_work *w, struct span *text)
{
    *text = bytes = unstyled(c->field->style, content_of(c, bytes), w);
    if (!c->encoding->page)
        return text_is_utf8(bytes);
    char *out = arena_take(&w->mem, 3 * bytes.len + BUFFER_SLACK, 1);
    text->data = out;
    return codepage_decode(c->encoding->page, bytes, out, &text->len) && !memchr(out, 0, text->len);
}

/* Takes the digits and any minus wherever they stand; writing the number again shows whether they stood right. */
static bool read_number(const struct codec *c, struct span text, char out[NUMBER_ROOM], struct span *value)
{
    char digits[3 * MOST_DIGITS + BUFFER_SLACK] = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < text.len && count <= 2 * (size_t)MOST_DIGITS; i++)
        if (is_digit(text.data[i]) && (count || text.data[i] != '0'))
            digits[count++] = text.data[i];
    for (unsigned scale = c->written_scale; scale < c->scale; scale++)
        digits[count++] = '0';
    if (c->written_scale > c->scale)
        count -= MIN(count, c->written_scale - c->scale);
    bool negative = memchr(text.data, '-', text.len) != NULL;
    *value = (struct span){ out, number_from_digits(negative, (struct span){ digits, count }, (int)c->scale, out) };
    return value->len != 0;
}

static bool guess_value(const struct codec *c, struct span bytes, struct field_work *w, struct span *value)
{
    if (c->type == TYPE_TEXT)
        return decoded(c, bytes, w, value);
    char stored[NUMBER_ROOM], *out = arena_take(&w->mem, MAX((int)NUMBER_ROOM, (int)DATE_ROOM) + BUFFER_SLACK, 1);
    struct span text = { stored, 0 };
    if (c->is_stored ? stored_number_read(&c->stored, bytes.data, stored, &text.len) != NULL
                     : !decoded(c, bytes, w, &text))
        return false;
    if (!c->date)
        return read_number(c, text, out, value);
    *value = (struct span){ out, c->type == TYPE_DATE ? DATE_LEN : TIMESTAMP_LEN };
    return !date_read(c->date, text, out);
}

bool field_holds(const struct codec *c, struct span bytes, struct span value, struct field_work *w)
{
    if (codec_write(c, value, PAD_ALL, &w->codec))
        return false;
    struct span written = buffer_span(&w->codec.bytes);
    return c->wraps ? span_equal(field_unpadded(c, written), field_unpadded(c, bytes)) : span_equal(written, bytes);
}

/* A value that lost fill at its padded end may be written otherwise than one that never had any. */
static bool holds_trimmed(const struct codec *c, struct span bytes, struct span value, struct field_work *w)
{
    char *filled =
        memset(arena_take(&w->mem, value.len + BUFFER_SLACK, 1), w->ascii[(unsigned char)c->fill], value.len + 1);
    memcpy(filled + c->right, value.data, value.len);
    return field_holds(c, bytes, (struct span){ filled, value.len + 1 }, w);
}

bool field_read(const struct codec *c, struct span bytes, struct field_work *w, struct span *value)
{
    if (c->empty.data && span_equal(bytes, c->empty) && c->type == TYPE_TEXT) {
        *value = (struct span){ bytes.data, 0 };
        return true;
    }
    return guess_value(c, bytes, w, value) &&
           (field_holds(c, bytes, *value, w) || (codec_pads_text(c) && holds_trimmed(c, bytes, *value, w)));
}
