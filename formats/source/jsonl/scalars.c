#include "formats/source/jsonl/scalars.h"

#include <utf8proc.h>

enum { UNIT_ESCAPE = 6, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_MASK = 0xfc00 };

static int32_t code_unit(const char *escape)
{
    int32_t unit = 0;
    for (const char *digit = escape + 2; digit < escape + UNIT_ESCAPE; digit++)
        unit = unit * 16 + (*digit <= '9' ? *digit - '0' : (*digit | ' ') - 'a' + 10);
    return unit;
}

/* Moves *c past one or two \uXXXX. Negative for half a pair. */
static int32_t take_character(const char **c, const char *end)
{
    int32_t first = code_unit(*c);
    *c += UNIT_ESCAPE;
    if ((first & SURROGATE_MASK) != HIGH_SURROGATE)
        return (first & SURROGATE_MASK) == LOW_SURROGATE ? -1 : first;
    int32_t second = end - *c >= UNIT_ESCAPE && memcmp(*c, "\\u", 2) == 0 ? code_unit(*c) : 0;
    if ((second & SURROGATE_MASK) != LOW_SURROGATE)
        return -1;
    *c += UNIT_ESCAPE;
    return 0x10000 + ((first - HIGH_SURROGATE) << 10) + (second - LOW_SURROGATE);
}

size_t json_unescape(struct span inside, char *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    size_t len = 0;
    for (const char *c = inside.data, *end = c + inside.len; c < end;) {
        if (*c != '\\') {
            out[len++] = *c++;
        } else if (c[1] != 'u') {
            out[len++] = meanings[strchr(letters, c[1]) - letters];
            c += 2;
        } else {
            int32_t character = take_character(&c, end);
            if (character < 0)
                return JSON_UNSPELLABLE;
            len += (size_t)utf8proc_encode_char(character, (utf8proc_uint8_t *)out + len);
        }
    }
    return len;
}

/* The number's digits without their point, with zeros on either side without end. */
struct digits {
    const char *text;
    int64_t whole, count;
};

static char digit_at(const struct digits *d, int64_t i)
{
    return i < 0 || i >= d->count ? (char)'0' : d->text[i + (i >= d->whole)];
}

size_t json_expand_exponent(struct span number, char *out)
{
    bool negative = number.data[0] == '-';
    struct digits d = { .text = number.data + negative };
    const char *mark = d.text + strcspn(d.text, "eE"), *power = mark + 1 + (mark[1] == '+' || mark[1] == '-');
    uint64_t exponent;
    if (!span_to_number((struct span){ power, (size_t)(number.data + number.len - power) }, &exponent) ||
        exponent > JSON_MOST_EXPONENT)
        return JSON_UNSPELLABLE;
    d.whole = (int64_t)strcspn(d.text, ".eE");
    d.count = mark - d.text - (d.text[d.whole] == '.');
    int64_t point = d.whole + (mark[1] == '-' ? -(int64_t)exponent : (int64_t)exponent), i = MIN(0, point - 1);
    while (i < point - 1 && digit_at(&d, i) == '0')
        i++;
    size_t len = 0;
    if (negative)
        out[len++] = '-';
    for (; i < MAX(point, d.count); i++) {
        if (i == point)
            out[len++] = '.';
        out[len++] = digit_at(&d, i);
    }
    return len;
}
