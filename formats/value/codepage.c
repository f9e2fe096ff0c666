#include "formats/value/codepage.h"

#include "formats/value/utf8.h"
#include "formats/value/words.h"

#include <errno.h>
#include <iconv.h>
#include <strings.h>

enum { ASCII_SIZE = 128, PLANE_SIZE = 0x10000, EBCDIC_ZERO = 0xf0 };

struct codepage {
    struct {
        char utf8[3];
        uint8_t len; /* 0 if the page leaves the byte undefined */
    } characters[256];
    uint8_t ascii[256]; /* by byte */
    /* `ascii` and the start of `bytes`, as look_up_half needs them. */
    uint8_t ascii_steps[256], byte_steps[ASCII_SIZE];
    bool keeps_ascii, vector;
    uint8_t bytes[PLANE_SIZE]; /* by code point; 0 for one that the page lacks, and for U+0000 */
};

bool codepage_is_utf8(const char *name)
{
    return !strcasecmp(name, "UTF-8") || !strcasecmp(name, "UTF8") || !strcasecmp(name, "UTF_8");
}

/* False if the byte is no whole character by itself. */
static bool learn_byte(struct codepage *page, iconv_t converter, uint8_t byte)
{
    char utf8[16], *in = (char *)&byte, *out = utf8;
    size_t in_left = 1, out_left = sizeof utf8;
    page->ascii[byte] = NOT_ASCII;
    if (iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1)
        return errno == EILSEQ;
    iconv(converter, NULL, NULL, &out, &out_left); /* some pages hold a letter back, in case an accent follows */
    int32_t c;
    size_t len = (size_t)(out - utf8);
    if (!len || utf8_decode((struct span){ utf8, len }, 0, &c) != len || c >= PLANE_SIZE || (c == 0) != (byte == 0))
        return false;
    memcpy(page->characters[byte].utf8, utf8, len);
    page->characters[byte].len = (uint8_t)len;
    page->ascii[byte] = c < ASCII_SIZE ? (uint8_t)c : NOT_ASCII;
    if (!page->bytes[c])
        page->bytes[c] = byte;
    return true;
}

static void make_steps(const uint8_t *table, uint8_t *steps, size_t size)
{
    for (size_t i = 0; i < size; i++)
        steps[i] = i % ASCII_SIZE < 16 ? table[i] : table[i] ^ table[i - 16];
}

const struct codepage *codepage_open(struct arena *mem, const char *name, struct place at, struct error *err)
{
    static const char remedy[] = "name a single-byte page as `iconv -l` lists it, such as IBM037, IBM1140, ISO-8859-15 "
                                 "or windows-1252";
    /* To iconv, "" is the locale's page, and a slash starts options that substitute or drop characters. */
    bool plain_name = *name && !strchr(name, '/');
    iconv_t converter = plain_name ? iconv_open("UTF-8", name) : NULL;
    if (!plain_name || (intptr_t)converter == -1) {
        error_usage(err, at, remedy, "this system has no encoding \"%s\"", name);
        return NULL;
    }
    struct codepage *page = ARENA_NEW(mem, struct codepage, 1);
    bool single = true;
    for (unsigned byte = 0; single && byte < 256; byte++)
        single = learn_byte(page, converter, (uint8_t)byte);
    iconv_close(converter);
    if (!single) {
        error_usage(err, at, remedy, "\"%s\" is not a single-byte encoding", name);
        return NULL;
    }
    make_steps(page->ascii, page->ascii_steps, sizeof page->ascii_steps);
    make_steps(page->bytes, page->byte_steps, sizeof page->byte_steps);
    page->keeps_ascii = true;
    for (unsigned c = 0; c < ASCII_SIZE; c++)
        page->keeps_ascii &= page->ascii[c] == c;
    page->vector = machine_has_avx2();
    return page;
}

bool codepage_is_ebcdic(const struct codepage *page)
{
    return page->bytes['0'] == EBCDIC_ZERO;
}

/* Each of these two converts one character and moves on, or returns false and stays. */
static inline bool encode_one(const struct codepage *page, const uint8_t **in, size_t left, char **out)
{
    int32_t c;
    size_t len = utf8_decode((struct span){ (const char *)*in, left }, 0, &c);
    if (!len || c >= PLANE_SIZE || (!page->bytes[c] && c))
        return false;
    *(*out)++ = (char)page->bytes[c];
    *in += len;
    return true;
}

static inline bool decode_one(const struct codepage *page, const uint8_t **in, char **out)
{
    size_t len = page->characters[**in].len;
    memcpy(*out, &page->characters[**in], sizeof page->characters[0]);
    *out += len;
    *in += len != 0;
    return len != 0;
}

#ifdef TARGET_AVX2
/* Looks bytes below 128 up in a table, and gives 0 for the rest. A shuffle takes 16 entries and ignores negative
 * indices, so a byte meets each row up to its own, and those rows' differences add up to its entry. */
TARGET_AVX2 static inline __m256i look_up_half(const uint8_t steps[ASCII_SIZE], __m256i v)
{
    __m256i found = _mm256_setzero_si256();
#pragma GCC unroll 8
    for (size_t row = 0; row < ASCII_SIZE; row += 16) {
        found ^= _mm256_shuffle_epi8(vector_table(steps + row), v);
        v = _mm256_subs_epi8(v, _mm256_set1_epi8(16));
    }
    return found;
}

TARGET_AVX2 static inline __m256i ascii_of(const struct codepage *page, __m256i v)
{
    return look_up_half(page->ascii_steps, v) ^
           look_up_half(page->ascii_steps + ASCII_SIZE, v ^ _mm256_set1_epi8(-128));
}

TARGET_AVX2 static void to_ascii_avx2(const struct codepage *page, struct span bytes, char *out)
{
    for (size_t i = 0; i < bytes.len; i += VECTOR)
        vector_put(out + i, ascii_of(page, vector_at(bytes.data + i)));
}

/* Each of these two converts the ASCII characters at the start of `len` bytes, and returns how many there were. */
TARGET_AVX2 static size_t encode_ascii_avx2(const struct codepage *page, const uint8_t *in, size_t len, char *out)
{
    for (size_t done = 0; done < len; done += VECTOR) {
        __m256i v = vector_at(in + done);
        uint32_t others = bytes_high(v);
        if (!page->keeps_ascii) {
            v = look_up_half(page->byte_steps, v);
            others = bytes_equal(v, 0);
        }
        vector_put(out + done, v);
        if (others)
            return MIN(len, done + _tzcnt_u32(others));
    }
    return len;
}

TARGET_AVX2 static size_t decode_ascii_avx2(const struct codepage *page, const uint8_t *in, size_t len, char *out)
{
    for (size_t done = 0; done < len; done += VECTOR) {
        __m256i v = vector_at(in + done);
        if (!page->keeps_ascii)
            v = ascii_of(page, v);
        vector_put(out + done, v);
        if (bytes_high(v))
            return MIN(len, done + _tzcnt_u32(bytes_high(v)));
    }
    return len;
}
#endif

void codepage_to_ascii(const struct codepage *page, struct span bytes, char *out)
{
#ifdef TARGET_AVX2
    if (page->vector) {
        to_ascii_avx2(page, bytes, out);
        return;
    }
#endif
    for (size_t i = 0; i < bytes.len; i++)
        out[i] = (char)page->ascii[(uint8_t)bytes.data[i]];
}

static inline bool convert(const struct codepage *page, bool encode, struct span from, char *out, size_t *len)
{
    const uint8_t *start = (const uint8_t *)from.data, *in = start;
    char *to = out;
    for (size_t left = from.len; left; left = from.len - (size_t)(in - start)) {
#ifdef TARGET_AVX2
        if (page->vector && (encode ? *in : page->ascii[*in]) < ASCII_SIZE) {
            size_t run = encode ? encode_ascii_avx2(page, in, left, to) : decode_ascii_avx2(page, in, left, to);
            in += run, to += run;
            left -= run;
            if (!left)
                break;
        }
#endif
        if (!(encode ? encode_one(page, &in, left, &to) : decode_one(page, &in, &to))) {
            *len = (size_t)(in - start);
            return false;
        }
    }
    *len = (size_t)(to - out);
    return true;
}

bool codepage_encode(const struct codepage *page, struct span utf8, char *out, size_t *len)
{
    return convert(page, true, utf8, out, len);
}

bool codepage_decode(const struct codepage *page, struct span bytes, char *out, size_t *len)
{
    return convert(page, false, bytes, out, len);
}
