#include "formats/value/stored_number.h"
#include "tests/support/values.h"

#define ZONED(...)                                                                                                     \
    {                                                                                                                  \
        .storage = STORED_ZONED, __VA_ARGS__                                                                           \
    }
#define PACKED(...)                                                                                                    \
    {                                                                                                                  \
        .storage = STORED_PACKED, __VA_ARGS__                                                                          \
    }
#define BINARY(...)                                                                                                    \
    {                                                                                                                  \
        .storage = STORED_BINARY, __VA_ARGS__                                                                          \
    }
#define SIGNED .sign = SIGN_TRAILING

enum way { BOTH_WAYS, READ_ONLY, UNREADABLE, UNWRITABLE };

static const struct {
    struct stored_number n; /* its width is that of the bytes */
    const char *hex, *text;
    enum way way;
} cases[] = {
    { ZONED(SIGNED, .scale = 1), "F7 D0", "-7.0", BOTH_WAYS },
    { ZONED(.sign = SIGN_NONE), "F0 F4 F2", "42", BOTH_WAYS },
    { ZONED(.sign = SIGN_LEADING), "D0 F2", "-2", BOTH_WAYS },
    { ZONED(.sign = SIGN_LEADING_SEPARATE, .scale = 2), "60 F0 F7 F5", "-0.75", BOTH_WAYS },
    { ZONED(.sign = SIGN_TRAILING_SEPARATE, .ascii = true), "30 37 2B", "7", BOTH_WAYS },
    { ZONED(SIGNED, .ascii = true), "30 34 4E", "-45", BOTH_WAYS },
    { ZONED(SIGNED, .ascii = true), "30 34 75", "-45", READ_ONLY },
    { ZONED(SIGNED), "F0 D0", "0", READ_ONLY },
    { ZONED(SIGNED), "40 40 F5", "5", READ_ONLY },
    { ZONED(SIGNED), "40 40", "", READ_ONLY },
    { ZONED(SIGNED), "00 00", "", READ_ONLY },
    { ZONED(SIGNED), "F5 40", "", UNREADABLE },
    { ZONED(SIGNED), "C1 F1", "", UNREADABLE },
    { ZONED(.sign = SIGN_NONE), "F3 C7", "", UNREADABLE },
    { ZONED(.sign = SIGN_LEADING_SEPARATE), "60 40", "", UNREADABLE },
    { ZONED(SIGNED), "00 00", "100", UNWRITABLE },
    { ZONED(.sign = SIGN_NONE), "00 00", "-1", UNWRITABLE },
    { PACKED(SIGNED), "04 32 1D", "-4321", BOTH_WAYS },
    { PACKED(SIGNED, .scale = 5), "08 9D", "-0.00089", BOTH_WAYS },
    { PACKED(SIGNED, .scale = -2), "25 0C", "25000", BOTH_WAYS },
    { PACKED(.sign = SIGN_NONE), "00 0F", "0", BOTH_WAYS },
    { PACKED(SIGNED), "12 3B", "-123", READ_ONLY },
    { PACKED(SIGNED), "40 40", "", READ_ONLY },
    { PACKED(SIGNED), "00 7C 00", "", UNREADABLE },
    { PACKED(SIGNED), "FF FF", "", UNREADABLE },
    { PACKED(.sign = SIGN_NONE), "12 3D", "", UNREADABLE },
    { PACKED(SIGNED, .digits = 2), "12 3C", "", UNREADABLE },
    { PACKED(SIGNED, .digits = 2), "00 00", "123", UNWRITABLE },
    { PACKED(SIGNED, .scale = -2), "00 00", "250", UNWRITABLE },
    { BINARY(SIGNED, .scale = 2), "FF FF FF 9C", "-1.00", BOTH_WAYS },
    { BINARY(SIGNED), "80 00", "-32768", BOTH_WAYS },
    { BINARY(SIGNED, .little_endian = true), "01 02", "513", BOTH_WAYS },
    { BINARY(.sign = SIGN_NONE), "FF FF FF FF FF FF FF FF", "18446744073709551615", BOTH_WAYS },
    { BINARY(SIGNED), "00 00", "0", BOTH_WAYS },
    { BINARY(SIGNED), "00 00", "32768", UNWRITABLE },
    { BINARY(SIGNED), "00 00", "-32769", UNWRITABLE },
};

START_TEST(stored_numbers_have_these_bytes)
{
    struct span bytes = from_hex(cases[_i].hex), text = span_of(cases[_i].text);
    struct stored_number n = cases[_i].n;
    enum way way = cases[_i].way;
    char out[NUMBER_ROOM];
    size_t len;
    n.width = (unsigned)bytes.len;
    if (way != UNWRITABLE) {
        ck_assert(!stored_number_read(&n, bytes.data, out, &len) == (way != UNREADABLE));
        ck_assert_str_eq(arena_text(test_arena(), (struct span){ out, len }), text.data);
    }
    if (way == BOTH_WAYS || way == UNWRITABLE)
        ck_assert(!stored_number_write(&n, text, out) == (way == BOTH_WAYS));
    if (way == BOTH_WAYS)
        ck_assert_mem_eq(out, bytes.data, bytes.len);
}
END_TEST

static struct stored_number random_kind(struct rng *rng)
{
    struct stored_number n = { .storage = rng_below(rng, 3), .sign = rng_below(rng, 5), .ascii = rng_below(rng, 2) };
    n.little_endian = rng_below(rng, 2);
    n.digits = 1 + rng_below(rng, n.storage == STORED_BINARY ? 18 : 33);
    n.scale = (int)rng_below(rng, n.digits + 1);
    if (n.storage == STORED_ZONED)
        n.width = n.digits + (n.sign >= SIGN_TRAILING_SEPARATE);
    else
        n.width = n.storage == STORED_PACKED ? n.digits / 2 + 1 : n.digits <= 4 ? 2 : n.digits <= 9 ? 4 : 8;
    return n;
}

/* Writes random values, spoils some, and reads them back both ways. */
START_TEST(both_readers_undo_the_writer)
{
    enum { ROWS = 100 };
    struct rng rng = { (uint64_t)_i };
    struct batch b = { 0 };
    size_t wrong = 0;
    for (size_t kind = 0; kind < 200; kind++) {
        struct stored_number n = random_kind(&rng);
        uint32_t starts[ROWS];
        struct cell cells[ROWS];
        char text[NUMBER_ROOM], back[NUMBER_ROOM];
        size_t len;
        batch_reset(&b);
        for (size_t row = 0; row < ROWS; row++) {
            bool negative = n.sign != SIGN_NONE && rng_below(&rng, 2);
            struct span value = { text, number_from_digits(negative, random_text(&rng, "00123456789", n.digits),
                                                           n.scale, text) };
            char *bytes = buffer_room(&b.text, n.width);
            wrong += stored_number_write(&n, value, bytes) || stored_number_read(&n, bytes, back, &len) ||
                     !span_equal(value, (struct span){ back, len });
            if (row % 2)
                bytes[row % 3 ? rng_below(&rng, n.width) : n.width - 1] = (char)rng_below(&rng, 256);
            starts[row] = batch_commit(&b, n.width).at;
        }
        const struct stored_reader *quick = stored_reader_new(test_arena(), &n);
        for (uint32_t row = 0; quick && row < ROWS; row++) {
            uint32_t stop = stored_reader_run(quick, &b, starts, 0, cells, row, ROWS);
            for (; row < stop; row++)
                wrong += stored_number_read(&n, b.text.data + starts[row], back, &len) ||
                         !span_equal(batch_span(&b, cells[row]), (struct span){ back, len });
            wrong += stop < ROWS && stop % 2 == 0 && n.storage != STORED_BINARY;
        }
    }
    ck_assert_uint_eq(wrong, 0);
    batch_free(&b);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, stored_numbers_have_these_bytes, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, both_readers_undo_the_writer, 0, 8);
}
