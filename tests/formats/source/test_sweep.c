#include "formats/source/sweep.h"
#include "tests/support/support.h"

enum { ROWS = 400000 };

struct tally {
    uint64_t next[MOST_SWEEP_TURNS]; /* the row that each turn is due to see */
    uint64_t bad_in_prepare, bad_in_last_turn;
};

struct notes {
    uint64_t first;
    unsigned turns_had;
};

static bool check_range(uint64_t first, const struct batch *b, uint64_t bad, struct error *err)
{
    return bad < first || bad >= first + b->rows || error_data(err, NOWHERE, "none", "row %u", (unsigned)bad);
}

static void *prepare(const void *self, struct batch *b, struct error *err)
{
    struct notes *notes = ARENA_NEW(&b->mem, struct notes, 1);
    span_to_number(batch_span(b, b->columns[0][0]), &notes->first);
    return check_range(notes->first, b, ((const struct tally *)self)->bad_in_prepare, err) ? notes : NULL;
}

static bool take(void *self, unsigned turn, struct batch *b, void *batch_notes, struct error *err)
{
    struct tally *t = self;
    struct notes *notes = batch_notes;
    if (notes->turns_had++ != turn || notes->first != t->next[turn] + 1)
        return error_data(err, NOWHERE, "none", "out of order");
    t->next[turn] += b->rows;
    return turn + 1 < MOST_SWEEP_TURNS || check_range(notes->first, b, t->bad_in_last_turn, err);
}

static const char *swept(struct tally *t, unsigned threads)
{
    struct error err;
    struct source_request request = { .spec = source_spec_of_path(test_arena(), "rows.csv"), .all_columns = true };
    struct source *source = source_open(&request, &err);
    assert_ok(source, &err);
    bool ok = source_sweep(source, &(struct sweep){ t, threads, prepare, MOST_SWEEP_TURNS, take }, &err);
    source_close(source);
    return ok ? "done" : arena_text(test_arena(), span_of(err.message));
}

static void write_rows(void)
{
    shell_expect(0, "{ echo n,filler; seq -f '%%.0f,some words to fill more rounds' %d; } > rows.csv", ROWS);
}

START_TEST(each_turn_sees_every_batch_in_order)
{
    write_rows();
    struct tally t = { 0 };
    ck_assert_str_eq(swept(&t, (unsigned)_i), "done");
    for (size_t turn = 0; turn < MOST_SWEEP_TURNS; turn++)
        ck_assert_uint_eq(t.next[turn], ROWS);
}
END_TEST

START_TEST(the_earlier_failure_wins_though_it_is_met_later)
{
    write_rows();
    ck_assert_str_eq(swept(&(struct tally){ .bad_in_prepare = 200000, .bad_in_last_turn = 150000 }, (unsigned)_i),
                     "row 150000");
    ck_assert_str_eq(swept(&(struct tally){ .bad_in_prepare = 200000 }, (unsigned)_i), "row 200000");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_turn_sees_every_batch_in_order, 1, 5);
    tcase_add_loop_test(tests, the_earlier_failure_wins_though_it_is_met_later, 1, 5);
}
