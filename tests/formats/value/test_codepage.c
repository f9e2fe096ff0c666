#include "formats/value/codepage.h"
#include "tests/support/values.h"

#include <iconv.h>

enum { LONGEST = 100, ROOM = 3 * LONGEST + BUFFER_SLACK };

static const char *const pages[] = { "IBM037",  "IBM500",      "IBM273", "IBM1047",
                                     "IBM1140", "ISO-8859-15", "CP1252", "ASCII" };

static const struct codepage *open_page(const char *name)
{
    struct error err;
    const struct codepage *page = codepage_open(test_arena(), name, NOWHERE, &err);
    assert_ok(page, &err);
    return page;
}

START_TEST(pages_agree_with_iconv_both_ways)
{
    struct rng rng = { (uint64_t)_i };
    use_portable_code(_i % 2);
    const struct codepage *page = open_page(pages[_i / 2]);
    iconv_t converter = iconv_open("UTF-8", pages[_i / 2]);
    size_t wrong = 0;
    for (size_t round = 0; round < 2000; round++) {
        char bytes[ROOM] = "", expected[ROOM], text[ROOM] = "", back[ROOM], *in = bytes, *out = expected;
        size_t count = rng_below(&rng, LONGEST), in_left = count, out_left = ROOM, len;
        for (size_t i = 0; i < count; i++)
            bytes[i] = (char)(rng_below(&rng, 20) ? 0x4b + rng_below(&rng, 5) : rng_below(&rng, 256));
        bool defined = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
        wrong += codepage_decode(page, (struct span){ bytes, count }, text, &len) != defined;
        if (!defined) {
            wrong += len != count - in_left;
            continue;
        }
        wrong += !span_equal((struct span){ text, len }, (struct span){ expected, ROOM - out_left });
        wrong += !codepage_encode(page, (struct span){ text, len }, back, &len) ||
                 !span_equal((struct span){ back, len }, (struct span){ bytes, count });
    }
    iconv_close(converter);
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(pages_differ_where_they_should)
{
    char out[ROOM] = "";
    size_t len;
    use_portable_code(_i);
    codepage_to_ascii(open_page("IBM500"), from_hex("4A 4F 5A"), out);
    ck_assert_mem_eq(out, "[!]", 3);
    codepage_to_ascii(open_page("IBM037"), from_hex("4A 4F 5A"), out);
    ck_assert_mem_eq(out, "\x80|!", 3);
    ck_assert(codepage_encode(open_page("IBM1140"), from_hex("41 E2 82 AC"), out, &len));
    ck_assert_mem_eq(out, "\xc1\x9f", 2);
    ck_assert(!codepage_encode(open_page("IBM037"), from_hex("C3 A9 41 E2 82 AC"), out, &len));
    ck_assert_uint_eq(len, 3);
    ck_assert(!codepage_encode(open_page("ISO-8859-1"), from_hex("F3 A0 81 81"), out, &len));
    ck_assert(codepage_is_ebcdic(open_page("IBM277")) && !codepage_is_ebcdic(open_page("CP850")));
}
END_TEST

static const char *const no_pages[] = { "UTF-16", "UTF-8", "SHIFT_JIS", "IBM930", "ASCII//TRANSLIT", "", "IBM0370" };

START_TEST(other_encodings_are_refused)
{
    struct error err;
    ck_assert_ptr_null(codepage_open(test_arena(), no_pages[_i], NOWHERE, &err));
    ck_assert_int_eq(err.blame, BLAME_USAGE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pages_agree_with_iconv_both_ways, 0, 2 * COUNT_OF(pages));
    tcase_add_loop_test(tests, pages_differ_where_they_should, 0, 2);
    tcase_add_loop_test(tests, other_encodings_are_refused, 0, COUNT_OF(no_pages));
}
