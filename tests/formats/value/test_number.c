#include "formats/value/number.h"
#include "tests/support/values.h"

#define NINES "99999999999999999999999999999999999999"
enum { INTEGER = -1 };

/* A result that starts with ! is part of a flaw's reason or remedy. */
static const struct {
    const char *text;
    int scale;
    const char *expected;
    struct notation notation;
} cases[] = {
    { ".5", 2, "0.50", { '.', "" } },
    { "+007", INTEGER, "7", { '.', "" } },
    { "-0.0", 2, "0.00", { '.', "" } },
    { "-0", INTEGER, "0", { '.', "" } },
    { "5.", 1, "5.0", { '.', "" } },
    { "  12 ", INTEGER, "12", { '.', "" } },
    { "1.500", 2, "1.50", { '.', "" } },
    { "12.0", INTEGER, "12", { '.', "" } },
    { "1234.000", INTEGER, "1234", { '.', "" } },
    { "0.000", INTEGER, "0", { '.', "" } },
    { "12.50-", 2, "-12.50", { '.', "" } },
    { "12+", 0, "12", { '.', "" } },
    { "(12.50)", 2, "-12.50", { '.', "" } },
    { "\u22123.1", 2, "-3.10", { '.', "" } },
    { "+00012.50", 2, "12.50", { '.', "" } },
    { "100.0010", 3, "100.001", { '.', "" } },
    { "1.5E3", 2, "1500.00", { '.', "" } },
    { "-25e-2", 2, "-0.25", { '.', "" } },
    { "0e999", 0, "0", { '.', "" } },
    { NINES, INTEGER, NINES, { '.', "" } },
    { "-." NINES, 38, "-0." NINES, { '.', "" } },
    { "000" NINES ".00000", 0, NINES, { '.', "" } },
    { "1.234.567,8", 2, "1234567.80", { ',', "." } },
    { "1.000", INTEGER, "1000", { ',', "." } },
    { "1.000", INTEGER, "1", { '.', "," } },
    { "1\u00a0234\u202f567", INTEGER, "1234567", { ',', " " } },
    { "1234,5", 1, "1234.5", { ',', "." } },
    { "1'234.50", 2, "1234.50", { '.', "'" } },

    { "1.005", 2, "!more decimals", { '.', "" } },
    { "1e-3", 2, "!more decimals", { '.', "" } },
    { "12.5", INTEGER, "!not a whole number", { '.', "" } },
    { "1" NINES, INTEGER, "!38 digits", { '.', "" } },
    { NINES, 1, "!38 digits", { '.', "" } },
    { "1e38", 0, "!38 digits", { '.', "" } },
    { "9.0072E+15", INTEGER, "!exponent", { '.', "" } },
    { "1.000", INTEGER, "!`thousands: \".\"`", { '.', "" } },
    { "12.000", 0, "!`thousands: \".\"`", { '.', "" } },
    { "12,5", 2, "!if this file uses decimal commas, set `decimal: \",\"` under its source", { '.', "" } },
    { "1,234", 2, "!`thousands: \",\"`", { '.', "" } },
    { "1,234.50", 2, "!`thousands: \",\"`", { '.', "" } },
    { "1.234,50", 2, "!`thousands: \".\"`", { '.', "" } },
    { "1 234", INTEGER, "!`thousands: \" \"`", { '.', "" } },
    { "12.5", 2, "!`decimal: \".\"`", { ',', "" } },
    { "12.5", 2, "!not a number", { ',', "." } },
    { "1,23", 2, "!not a number", { '.', "," } },
    { "1234,567", 2, "!not a number", { '.', "," } },
    { "0,123", 2, "!not a number", { '.', "," } },
    { ".", 2, "!not a number", { '.', "" } },
    { "-", 2, "!not a number", { '.', "" } },
    { "-1-", 2, "!not a number", { '.', "" } },
    { "(1", 2, "!not a number", { '.', "" } },
    { "1e", 2, "!not a number", { '.', "" } },
    { "1e99999999999999999999", 2, "!not a number", { '.', "" } },
    { "NaN", 2, "!not a number", { '.', "" } },
};

START_TEST(numbers_are_read_exactly_or_refused)
{
    char out[NUMBER_ROOM];
    size_t len;
    const struct flaw *flaw =
        number_read(span_of(cases[_i].text), cases[_i].notation, cases[_i].scale < 0 ? TYPE_INTEGER : TYPE_DECIMAL,
                    (unsigned)MAX(cases[_i].scale, 0), out, &len);
    ck_assert_msg(!flaw == (cases[_i].expected[0] != '!'), "%s: %s", cases[_i].text, flaw ? flaw->reason : "was read");
    if (flaw)
        assert_contains(arena_printf(test_arena(), "%s; %s", flaw->reason, flaw->remedy), cases[_i].expected + 1);
    else
        ck_assert_str_eq(arena_text(test_arena(), (struct span){ out, len }), cases[_i].expected);
}
END_TEST

START_TEST(a_column_reads_as_its_values_do)
{
    enum { ROWS = 5000 };
    struct rng rng = { (uint64_t)_i };
    struct column column = { .name = "N", .type = _i / 4 ? TYPE_DECIMAL : TYPE_INTEGER, .scale = (unsigned)_i / 4 };
    struct notation notation = { .decimal = _i & 2 ? ',' : '.' };
    struct span *values = ARENA_NEW(test_arena(), struct span, ROWS);
    struct batch b = { 0 };
    use_portable_code(_i & 1);
    for (size_t i = 1; i < ROWS; i++)
        values[i] = i % 10 ? random_text(&rng, "00019-+., ", 6) : random_text(&rng, "0123456789012345678901234.", 42);
    struct cell *in = column_of(&b, values, ROWS), *out = batch_cells(&b, ROWS);
    number_read_column(&b, in, out, &column, notation);
    size_t wrong = 0, kept = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        char text[NUMBER_ROOM];
        size_t len = 0;
        bool bad =
            span_trim(values[row]).len && number_read(values[row], notation, column.type, column.scale, text, &len);
        bool canonical = len && span_equal(values[row], (struct span){ text, len });
        wrong += bad != (b.flags[row] == ROW_REJECTED) || cell_is_null(out[row]) != !len ||
                 !span_equal(batch_span(&b, out[row]), (struct span){ text, len }) ||
                 (canonical && out[row].at != in[row].at);
        kept += len != 0;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_gt(kept, ROWS / 20);
    batch_free(&b);
}
END_TEST

START_TEST(filtered_rows_are_not_rejected)
{
    struct batch b = { 0 };
    struct cell *cells = column_of(&b, (struct span[]){ span_of("x"), span_of("y") }, 2);
    b.flags[0] = ROW_FILTERED;
    number_read_column(&b, cells, cells, &(struct column){ .name = "N", .type = TYPE_INTEGER }, PLAIN_NOTATION);
    ck_assert_uint_eq(b.rejects.count, 1);
    ck_assert_str_eq(b.rejects.items[0].value.data, "y");
    batch_free(&b);
}
END_TEST

static struct span spelled(__int128 value, unsigned scale)
{
    char digits[MOST_DIGITS], *out = arena_take(test_arena(), NUMBER_ROOM, 1);
    __int128 left = value < 0 ? -value : value;
    for (size_t i = sizeof digits; i--; left /= 10)
        digits[i] = (char)('0' + left % 10);
    return (struct span){ out, number_from_digits(value < 0, (struct span){ digits, sizeof digits }, (int)scale, out) };
}

START_TEST(sums_and_order_agree_with_integers)
{
    struct rng rng = { 7 };
    unsigned scale = (unsigned)_i;
    struct sum parts[2] = { { 0 } };
    __int128 total = 0, previous = 0;
    size_t misordered = 0;
    for (size_t i = 0; i < 3000; i++) {
        __int128 value = (__int128)(rng_next(&rng) >> rng_below(&rng, 64)) * (i % 7 ? 1 : 1 << 30);
        value = rng_below(&rng, 2) ? -value : value;
        sum_add(&parts[i % 2], spelled(value, scale));
        int order = number_compare(spelled(value, scale), spelled(previous, scale));
        misordered += (order > 0) != (value > previous) || (order < 0) != (value < previous);
        total += value, previous = value;
    }
    char out[NUMBER_ROOM];
    sum_merge(&parts[0], &parts[1]);
    sum_write(&parts[0], scale, out);
    ck_assert_str_eq(out, arena_text(test_arena(), spelled(total, scale)));
    ck_assert_uint_eq(misordered, 0);
}
END_TEST

START_TEST(a_sum_may_outgrow_its_terms)
{
    struct sum sum = { 0 };
    char out[NUMBER_ROOM];
    sum_write(&sum, 2, out);
    ck_assert_str_eq(out, "0.00");
    for (size_t i = 0; i < 1000; i++)
        sum_add(&sum, span_of("-" NINES));
    sum_add(&sum, span_of("1"));
    sum_add(&sum, span_of(""));
    sum_write(&sum, 0, out);
    ck_assert_str_eq(out, "-99999999999999999999999999999999999998999");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, numbers_are_read_exactly_or_refused, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, a_column_reads_as_its_values_do, 0, 12);
    tcase_add_test(tests, filtered_rows_are_not_rejected);
    tcase_add_loop_test(tests, sums_and_order_agree_with_integers, 0, 17);
    tcase_add_test(tests, a_sum_may_outgrow_its_terms);
}
