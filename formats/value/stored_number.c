#include "formats/value/stored_number.h"

enum { MOST_STORED_DIGITS = 2 * NUMBER_ROOM, BINARY_DIGITS = 39, EBCDIC_SPACE = 0x40 };
enum { ZONE_PLUS = 0xc, ZONE_MINUS = 0xd, ZONE_UNSIGNED = 0xf, EBCDIC_PLUS = 0x4e, EBCDIC_MINUS = 0x60 };

#define CHECK_LAYOUT "check that the field's position and picture match the data"
static const struct flaw bad_zoned = { "is not a zoned decimal number", CHECK_LAYOUT };
static const struct flaw bad_packed = { "is not a packed decimal number", CHECK_LAYOUT };
static const struct flaw unwanted_sign = { "has a sign, but its field is unsigned",
                                           "if the field is signed, start its picture with S" };
static const struct flaw too_many_digits = { "has more digits than its field is declared to hold", CHECK_LAYOUT };
static const struct flaw too_large = { "has too many digits for its field", "widen the field in the layout" };
static const struct flaw negative_unsigned = { "is negative, but its field is unsigned",
                                               "give the field a sign in the layout" };
static const struct flaw not_round = { "does not end in the zeros that its field implies",
                                       "give the field more digits in the layout" };

/* The last digit and the sign in one character, as they come out of a transfer from EBCDIC. */
static const char plus_letters[] = "{ABCDEFGHI", minus_letters[] = "}JKLMNOPQR";

struct digits {
    bool negative;
    size_t count;
    char text[MOST_STORED_DIGITS];
};

static bool is_minus_nibble(unsigned nibble)
{
    return nibble == ZONE_MINUS || nibble == 0xb;
}

static bool is_separate(enum number_sign sign)
{
    return sign == SIGN_LEADING_SEPARATE || sign == SIGN_TRAILING_SEPARATE;
}

static bool is_leading(enum number_sign sign)
{
    return sign == SIGN_LEADING_SEPARATE || sign == SIGN_LEADING;
}

static uint8_t space_of(const struct stored_number *n)
{
    return n->ascii ? ' ' : EBCDIC_SPACE;
}

static uint8_t zero_of(const struct stored_number *n)
{
    return n->ascii ? '0' : ZONE_UNSIGNED << 4;
}

static uint8_t sign_byte(const struct stored_number *n, bool negative)
{
    if (n->ascii)
        return negative ? '-' : '+';
    return negative ? EBCDIC_MINUS : EBCDIC_PLUS;
}

/* The digit in a byte that also carries a sign, or -1. ASCII compilers write p to y for -0 to -9. */
static int signed_digit(const struct stored_number *n, uint8_t byte, bool *negative)
{
    if (!n->ascii) {
        *negative = is_minus_nibble(byte >> 4);
        return byte >> 4 > 9 && (byte & 15) <= 9 ? byte & 15 : -1;
    }
    const char *plus = memchr(plus_letters, byte, 10), *minus = memchr(minus_letters, byte, 10);
    *negative = !plus;
    if (plus || minus)
        return (int)(plus ? plus - plus_letters : minus - minus_letters);
    return byte >= 'p' && byte <= 'y' ? byte - 'p' : -1;
}

static const struct flaw *read_zoned(const struct stored_number *n, const uint8_t *bytes, struct digits *d)
{
    size_t sign_at = is_leading(n->sign) ? 0 : n->width - 1;
    for (size_t i = 0; i < n->width; i++) {
        int digit = bytes[i] - zero_of(n);
        if (i == sign_at && is_separate(n->sign)) {
            d->negative = bytes[i] == sign_byte(n, true);
            if (!d->negative && bytes[i] != sign_byte(n, false) && bytes[i] != space_of(n))
                return &bad_zoned;
            continue;
        }
        if (bytes[i] == space_of(n) && !d->count)
            continue;
        if (digit < 0 || digit > 9) {
            digit = i == sign_at ? signed_digit(n, bytes[i], &d->negative) : -1;
            if (digit < 0)
                return &bad_zoned;
            if (n->sign == SIGN_NONE)
                return &unwanted_sign;
        }
        d->text[d->count++] = (char)('0' + digit);
    }
    return d->count ? NULL : &bad_zoned;
}

static unsigned nibble_at(const uint8_t *bytes, size_t i)
{
    return i % 2 ? bytes[i / 2] & 15U : (unsigned)bytes[i / 2] >> 4;
}

static const struct flaw *read_packed(const struct stored_number *n, const uint8_t *bytes, struct digits *d)
{
    unsigned sign = bytes[n->width - 1] & 15;
    d->count = 2 * (size_t)n->width - 1;
    d->negative = is_minus_nibble(sign);
    if (sign <= 9)
        return &bad_packed;
    for (size_t i = 0; i < d->count; i++) {
        if (nibble_at(bytes, i) > 9)
            return &bad_packed;
        d->text[i] = (char)('0' + nibble_at(bytes, i));
    }
    if (n->digits && n->digits < d->count && d->text[0] != '0')
        return &too_many_digits;
    return d->negative && n->sign == SIGN_NONE ? &unwanted_sign : NULL;
}

static void read_binary(const struct stored_number *n, const uint8_t *bytes, struct digits *d)
{
    d->negative = n->sign != SIGN_NONE && bytes[n->little_endian ? n->width - 1 : 0] >> 7;
    unsigned __int128 value = d->negative ? ~(unsigned __int128)0 : 0;
    for (size_t i = 0; i < n->width; i++)
        value = value << 8 | bytes[n->little_endian ? n->width - 1 - i : i];
    if (d->negative)
        value = -value;
    d->count = BINARY_DIGITS;
    memset(d->text, '0', d->count);
    for (size_t i = d->count; value; value /= 10)
        d->text[--i] = (char)('0' + value % 10);
}

static bool is_blank(const struct stored_number *n, const uint8_t *bytes)
{
    for (size_t i = 0; i < n->width; i++)
        if (bytes[i] && bytes[i] != space_of(n))
            return false;
    return true;
}

static bool width_is_supported(const struct stored_number *n)
{
    return n->width && n->width <= (n->storage == STORED_BINARY ? MOST_BINARY_BYTES : MOST_STORED_DIGITS / 2);
}

const struct flaw *stored_number_read(const struct stored_number *n, const char *bytes, char out[NUMBER_ROOM],
                                      size_t *len)
{
    const uint8_t *in = (const uint8_t *)bytes;
    const struct flaw *flaw = NULL;
    struct digits d = { 0 };
    *len = 0;
    if (!width_is_supported(n))
        return &too_many_digits;
    if (n->storage == STORED_BINARY)
        read_binary(n, in, &d);
    else if (is_blank(n, in))
        return NULL;
    else
        flaw = n->storage == STORED_ZONED ? read_zoned(n, in, &d) : read_packed(n, in, &d);
    if (flaw)
        return flaw;
    *len = number_from_digits(d.negative, (struct span){ d.text, d.count }, n->scale, out);
    return *len ? NULL : &too_many_digits;
}

/* The digit `back` places before the last; 0 beyond the first. */
static unsigned digit_from_end(const struct digits *d, size_t back)
{
    return back < d->count ? (unsigned)(d->text[d->count - 1 - back] - '0') : 0;
}

static unsigned sign_nibble(const struct stored_number *n, bool negative)
{
    if (n->sign == SIGN_NONE)
        return ZONE_UNSIGNED;
    return negative ? ZONE_MINUS : ZONE_PLUS;
}

static const struct flaw *write_zoned(const struct stored_number *n, const struct digits *d, uint8_t *out)
{
    size_t places = n->width - is_separate(n->sign), first = n->sign == SIGN_LEADING_SEPARATE;
    if (d->count > places)
        return &too_large;
    for (size_t i = 0; i < places; i++)
        out[first + i] = (uint8_t)(zero_of(n) + digit_from_end(d, places - 1 - i));
    uint8_t *sign = is_leading(n->sign) ? out : out + n->width - 1;
    if (is_separate(n->sign))
        *sign = sign_byte(n, d->negative);
    else if (!n->ascii)
        *sign = (uint8_t)(sign_nibble(n, d->negative) << 4 | (*sign & 15U));
    else if (n->sign != SIGN_NONE)
        *sign = (uint8_t)(d->negative ? minus_letters : plus_letters)[*sign & 15];
    return NULL;
}

static const struct flaw *write_packed(const struct stored_number *n, const struct digits *d, uint8_t *out)
{
    if (d->count >= 2 * (size_t)n->width || (n->digits && d->count > n->digits))
        return &too_large;
    for (size_t i = 0; i < n->width; i++) {
        unsigned low = i ? digit_from_end(d, 2 * i - 1) : sign_nibble(n, d->negative);
        out[n->width - 1 - i] = (uint8_t)(digit_from_end(d, 2 * i) << 4 | low);
    }
    return NULL;
}

static const struct flaw *write_binary(const struct stored_number *n, const struct digits *d, uint8_t *out)
{
    unsigned __int128 value = 0;
    unsigned bits = 8 * n->width - (n->sign != SIGN_NONE);
    if (d->count > MOST_DIGITS)
        return &too_large;
    for (size_t i = 0; i < d->count; i++)
        value = value * 10 + (unsigned)(d->text[i] - '0');
    if (bits < 8 * sizeof value && (value - d->negative) >> bits)
        return &too_large;
    if (d->negative)
        value = -value;
    for (size_t i = 0; i < n->width; i++, value >>= 8)
        out[n->little_endian ? i : n->width - 1 - i] = (uint8_t)value;
    return NULL;
}

const struct flaw *stored_number_write(const struct stored_number *n, struct span canonical, char *out)
{
    struct digits d;
    if (canonical.len > NUMBER_ROOM || !width_is_supported(n))
        return &too_large;
    d.count = 0;
    for (size_t i = 0; i < canonical.len; i++) {
        d.text[d.count] = canonical.data[i];
        d.count += canonical.data[i] >= (d.count ? '0' : '1');
    }
    d.negative = d.count && canonical.data[0] == '-';
    if (d.negative && n->sign == SIGN_NONE)
        return &negative_unsigned;
    for (int zeros = -n->scale; zeros > 0 && d.count; zeros--)
        if (d.text[--d.count] != '0')
            return &not_round;
    if (n->storage == STORED_BINARY)
        return write_binary(n, &d, (uint8_t *)out);
    return n->storage == STORED_ZONED ? write_zoned(n, &d, (uint8_t *)out) : write_packed(n, &d, (uint8_t *)out);
}
