#include "formats/schema.h"
#include "mapping/condition.h"
#include "tests/support/project.h"

#define ROWS "k,t,n,d\n1,A,5,01/02/2020\n2,B,10,\n3,\" A \",-1,01/01/2021\n4,,x,\n5,E\u0301vora,,\n6,a long type,07,\n"

static void write_job(const char *where, const char *rows)
{
    write_text("job.yaml", arena_printf(test_arena(),
                                        "layout: csv\ncompression: none\nmax_rejects: 9\nentities:\n"
                                        "- name: E\n  source: e.csv\n  columns: [k]\n  where: %s\n",
                                        where));
    write_text("e.csv", rows);
}

static const struct {
    const char *where, *taken;
    uint64_t rejected;
} selections[] = {
    { "{t: A}", "13", 0 },
    { "{T: [B, null]}", "24", 0 },
    { "{t: [a long type, Évora]}", "56", 0 },
    { "{t: {not: A}}", "2456", 0 },
    { "{t: {not: [A, null]}}", "256", 0 },
    { "{d: {required: true}}", "13", 0 },
    { "{t: {pattern: '(?i)a.*'}}", "136", 0 },
    { "{t: {length: 5}}", "5", 0 },
    { "{t: A, n: 5}", "1", 0 },
    { "[{t: B}, {n: 5}]", "12", 0 },
    { "{d: {type: date, format: DD/MM/YYYY, min: 2020-02-01, max: 2020-12-31}}", "1", 0 },
    { "{n: {type: integer, one_of: 7}}", "6", 1 },
    { "{n: {type: integer, min: 5, max: 9}}", "16", 1 },
    { "{n: {type: integer, min: 0}, t: A}", "1", 0 },
    { "[{n: {type: integer, min: 10}}, {t: null}]", "24", 0 },
};

START_TEST(where_takes_these_rows)
{
    write_job(selections[_i].where, ROWS);
    const struct manifest_entity *e = run_job("")->entities;
    ck_assert_str_eq(shell_expect(0, "sed 1d out/G000001/E*.csv | tr -d '\\r\\n'").out, selections[_i].taken);
    ck_assert_uint_eq(e->rejected, selections[_i].rejected);
    ck_assert_uint_eq(e->filtered, 6 - e->rejected - strlen(selections[_i].taken));
}
END_TEST

START_TEST(text_in_another_encoding_does_not_vanish)
{
    write_job("{t: Évora}", "k,t\n1,\xc9vora\n2,Faro\n");
    assert_contains(shell_expect(0, RUN).err, "is not UTF-8");
}
END_TEST

START_TEST(a_runaway_condition_fails_the_run)
{
    write_job("{t: {pattern: '(a+)+[bc]'}}", "k,t\n1,aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n2,ab\n");
    assert_contains(shell_expect(2, RUN).err, "job.yaml:8: the pattern");
}
END_TEST

static const struct {
    const char *where, *message;
} slips[] = {
    { "t = A", "`where: {COLUMN: value}`" },   { "{t: {patern: A}}", "did you mean `pattern`" },
    { "{n: {min: 1}}", "give it a `type`" },   { "{n: {type: integer}}", "asks nothing" },
    { "{n: {type: integer, max: x}}", "-12" }, { "{t: []}", "the list is empty" },
};

START_TEST(slips_are_refused)
{
    write_job(slips[_i].where, ROWS);
    assert_contains(shell_expect(2, "loadsmith check job.yaml").err, slips[_i].message);
}
END_TEST

static char *random_text(struct rng *rng, unsigned longest)
{
    char *text = arena_zeroed(test_arena(), longest + 1, 1);
    for (unsigned i = rng_below(rng, longest + 1); i-- > 0;)
        text[i] = "aaa  !"[rng_below(rng, 6)];
    return text;
}

START_TEST(a_set_agrees_with_plain_comparison)
{
    struct rng rng = { (uint64_t)_i };
    struct node items[12], list = { .kind = NODE_LIST, .items = items, .count = (size_t)_i + 1 };
    for (size_t i = 0; i < list.count; i++)
        items[i] = (struct node){ .text = random_text(&rng, _i == 2 ? 9 : 7), .quoted = true };
    for (size_t i = 0; i < list.count; i++)
        items[i].len = strlen(items[i].text);
    struct value_set set;
    struct error err;
    assert_ok(value_set_compile(test_arena(), &list, &(struct column){ .name = "c" }, false, &set, &err), &err);
    struct batch b = { 0 };
    batch_reset(&b);
    b.rows = 3000;
    struct cell *cells = batch_cells(&b, b.rows);
    for (uint32_t row = 0; row < b.rows; row++)
        cells[row] = batch_add(&b, span_of(row < list.count ? items[row].text : random_text(&rng, 10)));
    uint8_t *found = arena_take(&b.mem, b.rows, 1);
    value_set_search(&set, &b, cells, found);
    size_t wrong = 0;
    for (uint32_t row = 0; row < b.rows; row++) {
        bool listed = false;
        for (size_t i = 0; i < list.count; i++)
            listed |= span_equal(span_trim(span_of(items[i].text)), span_trim(batch_span(&b, cells[row])));
        wrong += listed != found[row];
    }
    ck_assert_uint_eq(wrong, 0);
    batch_free(&b);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, where_takes_these_rows, 0, COUNT_OF(selections));
    tcase_add_test(tests, text_in_another_encoding_does_not_vanish);
    tcase_add_test(tests, a_runaway_condition_fails_the_run);
    tcase_add_loop_test(tests, slips_are_refused, 0, COUNT_OF(slips));
    tcase_add_loop_test(tests, a_set_agrees_with_plain_comparison, 0, 12);
}
