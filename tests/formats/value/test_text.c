#include "formats/value/text.h"
#include "formats/value/utf8.h"
#include "tests/support/values.h"

enum { ROWS = 4000 };

START_TEST(the_search_finds_just_the_cells_with_a_byte_of_the_set)
{
    struct rng rng = { (uint64_t)_i };
    struct byte_set set = { 0 };
    struct span *values = ARENA_NEW(test_arena(), struct span, ROWS);
    struct batch b = { 0 };
    use_portable_code(_i % 2);
    for (size_t i = 0; i < 4; i++)
        set.has[rng_below(&rng, 256)] = true;
    set.has[0] = _i % 4 < 2;
    byte_set_finish(&set);
    for (size_t i = 1; i < ROWS; i++) {
        values[i] = random_text(&rng, "x", 100);
        for (size_t at = 0; at < values[i].len; at++)
            ((char *)values[i].data)[at] = (char)rng_below(&rng, 256);
    }
    const struct cell *cells = column_of(&b, values, ROWS);
    size_t wrong = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        bool holds = false;
        for (size_t at = 0; at < values[row].len; at++)
            holds |= set.has[(uint8_t)values[row].data[at]];
        wrong += holds != (byte_set_search(&set, &b, cells, row) == row);
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(byte_set_search(&set, &b, cells, ROWS), ROWS);
    batch_free(&b);
}
END_TEST

/* Compares a column with what utf8proc makes of each value. */
static void assert_normalised(const struct span *values, size_t count)
{
    struct batch b = { 0 };
    struct cell *in = column_of(&b, values, count), *out = text_read_column(&b, in, "T");
    size_t wrong = 0;
    for (uint32_t row = 0; row < count; row++) {
        uint8_t *nfc = NULL;
        utf8proc_ssize_t len = utf8proc_map((const uint8_t *)values[row].data, (utf8proc_ssize_t)values[row].len, &nfc,
                                            UTF8PROC_STABLE | UTF8PROC_COMPOSE);
        bool bad = len < 0 || memchr(values[row].data, 0, values[row].len);
        wrong += bad != (b.flags[row] == ROW_REJECTED) || bad != cell_is_null(out[row]) ||
                 (!bad && !span_equal(batch_span(&b, out[row]), (struct span){ (char *)nfc, (size_t)len })) ||
                 !span_equal(batch_span(&b, in[row]), values[row]);
        free(nfc);
    }
    ck_assert_uint_eq(wrong, 0);
    batch_free(&b);
}

START_TEST(text_is_checked_and_normalised)
{
    static const struct span pieces[] = { { "\xc3\xa9", 2 }, { "\xcb\xbf", 2 },     { "\xcc\x81", 2 },
                                          { "\xc3", 1 },     { "\xa9", 1 },         { "\xc0\x80", 2 },
                                          { "", 1 },         { "\xe2\x84\xab", 3 }, { "\xed\xa0\x80", 3 },
                                          { "\xd0\xb8", 2 }, { "\xd1", 1 } };
    struct rng rng = { 3 };
    struct span *values = ARENA_NEW(test_arena(), struct span, ROWS);
    use_portable_code(_i);
    for (size_t i = 0; i < ROWS; i++) {
        values[i] = random_text(&rng, "ae", 70);
        for (unsigned count = rng_below(&rng, 3); count; count--) {
            struct span piece = pieces[rng_below(&rng, COUNT_OF(pieces))];
            memcpy((char *)values[i].data + rng_below(&rng, values[i].len + 1), piece.data, piece.len);
        }
    }
    assert_normalised(values, ROWS);
}
END_TEST

static const char *spelt(int32_t c)
{
    uint8_t bytes[5] = { 0 };
    utf8proc_encode_char(c, bytes);
    return arena_printf(test_arena(), "%s", bytes);
}

enum { LAST_TRIED = 0x1ffff };

/* After a letter, between accents that are out of order, and after a Hangul syllable that can take a final. */
START_TEST(no_character_escapes_normalising)
{
    static const char *const around[][2] = { { "e", "" },      { "\u03b1", "" },        { "\u0438", "\u0301" },
                                             { "\u304b", "" }, { "a\u0345", "\u0334" }, { "\uac00", "\u11a8" } };
    struct span *values = ARENA_NEW(test_arena(), struct span, LAST_TRIED);
    for (int32_t c = 1; c <= LAST_TRIED; c++)
        values[c - 1] = span_of(arena_printf(test_arena(), "%s%s%s", around[_i][0], spelt(c), around[_i][1]));
    assert_normalised(values, LAST_TRIED);
}
END_TEST

START_TEST(every_decomposed_character_is_composed_again)
{
    struct span *values = ARENA_NEW(test_arena(), struct span, LAST_TRIED);
    for (int32_t c = 1; c <= LAST_TRIED; c++) {
        char *parts = (char *)utf8proc_NFD((const uint8_t *)spelt(c));
        values[c - 1] = span_of(arena_printf(test_arena(), "%s-%s", parts ? parts : "", spelt(c)));
        free(parts);
    }
    assert_normalised(values, LAST_TRIED);
}
END_TEST

/* Pieces recur, push each other out of the batch's memory, and outgrow it. */
START_TEST(mixed_scripts_are_normalised)
{
    static const int32_t ranges[][2] = { { 'a', 5 },      { 0x300, 0x50 }, { 0x3b1, 9 },      { 0x430, 0x60 },
                                         { 0x915, 0x4b }, { 0x9c7, 0x11 }, { 0xe30, 0x1c },   { 0x1100, 0xc3 },
                                         { 0xac00, 60 },  { 0x3094, 8 },   { 0x1d15e, 0x16 }, { 0x1f600, 9 } };
    struct rng rng = { 11 };
    struct span *values = ARENA_NEW(test_arena(), struct span, 10 * (size_t)ROWS);
    use_portable_code(_i);
    for (size_t i = 0; i < 10 * (size_t)ROWS; i++) {
        const char *text = "";
        unsigned scripts[] = { rng_below(&rng, COUNT_OF(ranges)), rng_below(&rng, COUNT_OF(ranges)) };
        for (unsigned count = rng_below(&rng, 20); count; count--) {
            const int32_t *range = ranges[scripts[rng_below(&rng, 2)]];
            text =
                arena_printf(test_arena(), "%s%s", text, spelt(range[0] + (int32_t)rng_below(&rng, (size_t)range[1])));
        }
        values[i] = span_of(text);
    }
    assert_normalised(values, 10 * (size_t)ROWS);
}
END_TEST

START_TEST(characters_decode_as_utf8proc_has_them)
{
    static const uint8_t later[] = { 0, 0x7f, 0x80, 0x95, 0xbf, 0xc0 };
    size_t wrong = 0;
    for (unsigned start = 0; start < 0x10000; start++) {
        for (size_t rest = 0; rest < 4 * COUNT_OF(later) * COUNT_OF(later); rest++) {
            uint8_t bytes[] = { (uint8_t)(start >> 8), (uint8_t)start, later[rest / 4 % COUNT_OF(later)],
                                later[rest / 4 / COUNT_OF(later)] };
            int32_t ours, theirs;
            size_t len = utf8_decode((struct span){ (char *)bytes, 1 + rest % 4 }, 0, &ours);
            utf8proc_ssize_t due = utf8proc_iterate(bytes, (utf8proc_ssize_t)(1 + rest % 4), &theirs);
            wrong += due < 0 ? len != 0 : len != (size_t)due || ours != theirs;
        }
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(good_text_is_not_copied)
{
    struct batch b = { 0 };
    struct cell *cells = column_of(&b, (struct span[]){ span_of("João"), { 0 }, span_of(""), span_of("€ 東京") }, 4);
    ck_assert_ptr_eq(text_read_column(&b, cells, "T"), cells);
    ck_assert_uint_eq(text_length(batch_span(&b, cells[3])), 4);
    batch_free(&b);
}
END_TEST

START_TEST(endless_accents_are_refused)
{
    struct buffer text = { 0 };
    struct batch b = { 0 };
    for (size_t i = 0; i < 1000; i++)
        buffer_add_text(&text, "\u0301\u0323");
    text_read_column(&b, column_of(&b, (struct span[]){ buffer_span(&text) }, 1), "T");
    ck_assert_uint_eq(b.rejects.count, 1);
    assert_contains(b.rejects.items[0].flaw->reason, "accents");
    buffer_free(&text);
    batch_free(&b);
}
END_TEST

START_TEST(only_whole_utf8_without_a_nul_passes)
{
    ck_assert(text_is_utf8(span_of("")) && text_is_utf8(span_of("Jo\xc3\xa3o \xf0\x9f\x98\x80")));
    ck_assert(!text_is_utf8(span_of("Jo\xe3o")) && !text_is_utf8(span_of("\xed\xa0\x80")));
    ck_assert(!text_is_utf8((struct span){ "\xc3\xa3", 1 }) && !text_is_utf8((struct span){ "a\0b", 3 }));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_search_finds_just_the_cells_with_a_byte_of_the_set, 0, 8);
    tcase_add_loop_test(tests, text_is_checked_and_normalised, 0, 2);
    tcase_add_loop_test(tests, no_character_escapes_normalising, 0, 6);
    tcase_add_test(tests, every_decomposed_character_is_composed_again);
    tcase_add_loop_test(tests, mixed_scripts_are_normalised, 0, 2);
    tcase_add_test(tests, characters_decode_as_utf8proc_has_them);
    tcase_add_test(tests, only_whole_utf8_without_a_nul_passes);
    tcase_add_test(tests, good_text_is_not_copied);
    tcase_add_test(tests, endless_accents_are_refused);
}
