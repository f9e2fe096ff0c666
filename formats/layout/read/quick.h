/* Reads the common fields without copying or writing them again. This only ever says "plainly right" or "ask
 * field_read". `vector` is a constant in each caller, and up to a vector may be read past any span. */
#pragma once

#include "formats/layout/read/field.h"
#include "formats/layout/read/script.h"
#include "formats/value/utf8.h"
#include "formats/value/words.h"

#ifdef TARGET_AVX2
TARGET_AVX2 static inline bool same_bytes_avx2(const char *a, const char *b, size_t len)
{
    uint32_t differ = 0;
    for (; len > VECTOR; a += VECTOR, b += VECTOR, len -= VECTOR)
        differ |= ~bytes_high(_mm256_cmpeq_epi8(vector_at(a), vector_at(b)));
    return !(differ | _bzhi_u32(~bytes_high(_mm256_cmpeq_epi8(vector_at(a), vector_at(b))), (unsigned)len));
}

TARGET_AVX2 static inline size_t filled_length_avx2(const char *bytes, size_t len, char fill)
{
    for (; len > VECTOR; len -= VECTOR) {
        uint32_t other = ~bytes_equal(vector_at(bytes + len - VECTOR), (unsigned char)fill);
        if (other)
            return len - _lzcnt_u32(other);
    }
    return VECTOR - _lzcnt_u32(_bzhi_u32(~bytes_equal(vector_at(bytes), (unsigned char)fill), (unsigned)len));
}

TARGET_AVX2 static inline size_t next_special_avx2(const struct probe *p, const char *bytes, size_t at, size_t len)
{
    for (;; at += VECTOR) {
        uint32_t found = bytes_in_set(vector_at(bytes + at), vector_table(p->special[0]), vector_table(p->special[1]));
        if (found || at + VECTOR >= len)
            return MIN(len, at + _tzcnt_u32(found));
    }
}

TARGET_AVX2 static inline bool digits_but_one_avx2(const char *bytes, size_t len, size_t point)
{
    return _bzhi_u32(~bytes_within(vector_at(bytes), '0', '9'), (unsigned)len) == _bzhi_u32(1U << point, (unsigned)len);
}
#define IF_VECTOR(vector, call)                                                                                        \
    if (vector)                                                                                                        \
    return call
#else
#define IF_VECTOR(vector, call) (void)(vector)
#endif

static inline bool same_bytes(const char *a, const char *b, size_t len, bool vector)
{
    IF_VECTOR(vector, same_bytes_avx2(a, b, len));
    return memcmp(a, b, len) == 0;
}

/* The length without the fill at the end. */
static inline size_t filled_length(const char *bytes, size_t len, char fill, bool vector)
{
    IF_VECTOR(vector, filled_length_avx2(bytes, len, fill));
    while (len >= sizeof(uint64_t) && load_u64(bytes + len - sizeof(uint64_t)) == EACH_BYTE((unsigned char)fill))
        len -= sizeof(uint64_t);
    while (len && bytes[len - 1] == fill)
        len--;
    return len;
}

static inline size_t next_special(const struct probe *p, const char *bytes, size_t at, size_t len, bool vector)
{
    IF_VECTOR(vector, next_special_avx2(p, bytes, at, len));
    for (; at < len; at++) {
        unsigned byte = (unsigned char)bytes[at];
        if (p->special[byte >> 7][byte & 15] >> (byte >> 4 & 7) & 1)
            break;
    }
    return at;
}

/* Whether all are digits but the byte at `point`, if that is among them. Both numbers are below 32. */
static inline bool digits_but_one(const char *bytes, size_t len, size_t point, bool vector)
{
    IF_VECTOR(vector, digits_but_one_avx2(bytes, len, point));
    bool right = true;
    for (size_t i = 0; i < len; i++)
        right &= is_digit(bytes[i]) != (i == point);
    return right;
}

/* How many of the bytes stand for themselves. */
static inline size_t plain_length(const struct probe *p, const char *bytes, size_t len, bool vector)
{
    size_t at = next_special(p, bytes, 0, len, vector);
    while (__builtin_expect(bytes[at] < 0, 0) && at < len && p->any_utf8) {
        int32_t code;
        size_t more = utf8_decode((struct span){ bytes, len }, at, &code);
        if (!more || code < 0xa0)
            break;
        at += more;
        if (bytes[at] >= 0) /* in most scripts but Latin, another such character follows */
            at = next_special(p, bytes, at, len, vector);
    }
    return at;
}

static inline bool is_canonical_number(const struct codec *c, struct span text, bool vector)
{
    bool negative = text.data[0] == '-';
    const char *digits = text.data + negative;
    size_t len = text.len - negative, decimals = c->scale + (c->scale != 0), whole = len - decimals;
    if (len <= decimals || len >= 32 || (c->digits && len - (c->scale != 0) > c->digits))
        return false;
    bool spare = (digits[0] == '0') & (negative | (whole > 1)); /* which leaves -0.50 to field_read */
    return !spare & digits_but_one(digits, len, whole, vector) & (!c->scale | (digits[whole] == '.'));
}

static inline bool is_token(struct span content, struct span token, bool vector)
{
    return content.len == token.len && (!token.len || same_bytes(content.data, token.data, token.len, vector));
}

static inline bool quick_value(const struct probe *p, struct span content, struct field_work *w, struct span *value,
                               bool vector)
{
    const struct codec *c = p->item->codec;
    if (!content.len || content.len > p->longest)
        return false;
    if (p->translated) {
        char *ascii = arena_take(&w->mem, content.len + BUFFER_SLACK, 1);
        codepage_to_ascii(c->encoding->page, content, ascii);
        content.data = ascii;
    }
    *value = content;
    if (p->type == TYPE_TEXT)
        return !p->spaces_special || ((content.data[0] != ' ') & (content.data[content.len - 1] != ' '));
    if (type_is_number(p->type))
        return is_canonical_number(c, content, vector);
    char *date = arena_take(&w->mem, DATE_ROOM + BUFFER_SLACK, 1);
    *value = (struct span){ date, p->type == TYPE_DATE ? DATE_LEN : TIMESTAMP_LEN };
    return !date_read(c->date, content, date);
}

static inline bool stop_is_at(const struct codec *c, struct span rest, size_t at)
{
    return rest.len >= at + c->stop.len && rest.data[at] == c->stop.data[0] &&
           (c->stop.len == 1 || memcmp(rest.data + at, c->stop.data, c->stop.len) == 0);
}

enum quick { QUICK_VALUE, QUICK_NULL, QUICK_DOUBT };

/* The readers below find a field's length, and its content less fill and quotes if all of that stands for itself. */

static inline enum quick quick_filled(const struct probe *p, struct span rest, struct span *content, bool vector)
{
    const struct codec *c = p->item->codec;
    *content = (struct span){ rest.data, filled_length(rest.data, c->width, c->fill, vector) };
    if (is_token(*content, p->null, vector))
        return QUICK_NULL;
    return plain_length(p, rest.data, content->len, vector) == content->len ? QUICK_VALUE : QUICK_DOUBT;
}

/* A sign before the zeros leaves a number that is not canonical. */
static inline enum quick quick_right_aligned(const struct probe *p, struct span rest, struct span *content, bool vector)
{
    const struct codec *c = p->item->codec;
    size_t fills = 0, least = c->scale ? c->scale + 2 : 1;
    if (is_token((struct span){ rest.data, c->width }, c->null, vector))
        return QUICK_NULL;
    while (fills + least < c->width && rest.data[fills] == c->fill)
        fills++;
    *content = (struct span){ rest.data + fills, c->width - fills };
    bool zeros_before_sign = fills && c->fill == c->encoding->zero && (unsigned char)(*content->data - c->fill) > 9;
    return !zeros_before_sign && plain_length(p, content->data, content->len, vector) == content->len ? QUICK_VALUE
                                                                                                      : QUICK_DOUBT;
}

static inline enum quick quick_quoted(const struct probe *p, struct span rest, struct span *content, size_t *len,
                                      bool vector)
{
    const struct codec *c = p->item->codec;
    bool needs_quotes = p->hole == HOLE_QUOTED;
    size_t at = 1;
    while ((at += plain_length(p, rest.data + at, rest.len - at, vector)) < rest.len && p->quotes_stop &&
           rest.data[at] == c->stop.data[0]) {
        needs_quotes = true;
        at++;
    }
    *content = (struct span){ rest.data + 1, at - 1 };
    *len = at + 1;
    return needs_quotes && stop_is_at(c, rest, *len) && rest.data[at] == p->quote ? QUICK_VALUE : QUICK_DOUBT;
}

static inline enum quick quick_delimited(const struct probe *p, struct span rest, struct span *content, size_t *len,
                                         bool vector)
{
    const struct codec *c = p->item->codec;
    *len = p->null.len;
    if (stop_is_at(c, rest, *len) && is_token((struct span){ rest.data, *len }, p->null, vector))
        return QUICK_NULL;
    if (p->quote && rest.len && rest.data[0] == p->quote)
        return quick_quoted(p, rest, content, len, vector);
    *len = plain_length(p, rest.data, rest.len, vector);
    *content = (struct span){ rest.data, *len };
    return p->hole == HOLE_BARE && stop_is_at(c, rest, *len) ? QUICK_VALUE : QUICK_DOUBT;
}

/* Reads the field that `rest` starts with, whose hole is one that may be read quickly. */
static inline enum quick quick_read(const struct probe *p, struct span rest, struct field_work *w, size_t *len,
                                    struct span *value, bool vector)
{
    struct span content = { 0 };
    enum quick quick = QUICK_DOUBT;
    *len = p->item->codec->width;
    if (p->hole >= HOLE_BARE)
        quick = quick_delimited(p, rest, &content, len, vector);
    else if (rest.len >= *len)
        quick = p->hole == HOLE_FIXED ? quick_filled(p, rest, &content, vector)
                                      : quick_right_aligned(p, rest, &content, vector);
    if (quick != QUICK_VALUE)
        return quick;
    return !is_token(content, p->empty, vector) && quick_value(p, content, w, value, vector) ? QUICK_VALUE
                                                                                             : QUICK_DOUBT;
}
