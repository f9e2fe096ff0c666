#include "base/files.h"
#include "keyconv/reverse.h"
#include "tests/support/support.h"

enum { SCOPES = 50, NAMES_A_SCOPE = 2000, ROWS = 5000 };

static struct keytab *open_table(struct extent extent, struct error *err)
{
    return keytab_open(&(struct keytab_setup){ "t", "t.keys", extent, .scoped = true, .start = 5, .highest = 1 << 20 },
                       err);
}

static bool save(struct keytab *t, struct extent *extent, struct error *err)
{
    struct flush_list unflushed = { 0 };
    return flush_finish(&unflushed, keytab_save(t, &unflushed, extent, err), err);
}

/* They ascend. The last are long, so that the log spans several checksum blocks and uses both forms of length. */
static struct span name_of(unsigned n)
{
    return span_of(arena_printf(test_arena(), "%0*u", n < 1750 ? 1 + (int)n / 100 : (int)n / 7, n));
}

struct model {
    uint64_t numbers[SCOPES][NAMES_A_SCOPE], highest[SCOPES];
    uint32_t count;
};

struct row {
    unsigned scope, name;
    bool barred;
};

static void resolve_rows(struct keytab *t, struct model *m, const struct row *rows, uint32_t count)
{
    static struct key_text texts[ROWS];
    static uint32_t scopes[ROWS], ids[ROWS];
    static uint64_t numbers[ROWS], wanted[ROWS];
    static uint8_t barred[ROWS];
    for (size_t row = 0; row < count; row++) {
        unsigned name = rows[row].name, scope = scopes[row] = rows[row].scope;
        texts[row] = key_text_of(name_of(name));
        barred[row] = rows[row].barred;
        if (!m->numbers[scope][name] && !barred[row]) {
            m->numbers[scope][name] = m->highest[scope] = MAX(m->highest[scope] + 1, 5);
            m->count++;
        }
        wanted[row] = m->numbers[scope][name];
    }
    struct error err;
    assert_ok(keytab_resolve(t, &(struct key_lookup){ texts, scopes, barred, 1, ids, numbers }, 0, count, &err), &err);
    ck_assert(memcmp(numbers, wanted, count * sizeof *wanted) == 0 && keytab_count(t) == m->count);
    struct reverse *reverse = reverse_build(t);
    bool agree = true;
    for (size_t row = 0; row < count; row++) {
        agree &= reverse_find(reverse, scopes[row], numbers[row]) == ids[row];
        agree &= ids[row] == NO_KEY ||
                 span_equal(keytab_key(t, ids[row]).legacy, (struct span){ texts[row].data, texts[row].len });
    }
    reverse_free(reverse);
    ck_assert(agree);
}

static void resolve_random_rows(struct keytab *t, struct model *m, struct rng *rng)
{
    static struct row rows[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        rows[i] = (struct row){ rng_below(rng, SCOPES), rng_below(rng, NAMES_A_SCOPE), rng_below(rng, 10) == 0 };
    resolve_rows(t, m, rows, ROWS);
}

/* Rows that ascend, with gaps and repeats, and about one in `odds` from anywhere. */
static void resolve_sorted_rows(struct keytab *t, struct model *m, struct rng *rng, unsigned at, unsigned odds)
{
    for (int batch = 0; batch < 20; batch++) {
        struct row rows[60];
        uint32_t count = 1 + rng_below(rng, COUNT_OF(rows));
        for (size_t i = 0; i < count; i++) {
            at += rng_below(rng, 50) ? rng_below(rng, 3) : rng_below(rng, 30);
            unsigned key = rng_below(rng, odds) ? at : rng_below(rng, at + 20);
            rows[i] = (struct row){ key / 200 % SCOPES, key % 200 * 10, rng_below(rng, 10) == 0 };
        }
        resolve_rows(t, m, rows, count);
    }
}

START_TEST(the_order_of_rows_changes_no_answer)
{
    static struct model model;
    struct rng rng = { (uint64_t)_i + 1 };
    struct extent extent = { 0 };
    struct error err;
    for (unsigned opening = 0; opening < 5; opening++) {
        struct keytab *t = open_table(extent, &err);
        assert_ok(t, &err);
        /* Beyond the keys so far, or over them again: with the same rows or with others. */
        struct rng rows = rng_below(&rng, 2) ? (struct rng){ 7 } : (struct rng){ 8 + rng_below(&rng, 1000) };
        resolve_sorted_rows(t, &model, &rows, rng_below(&rng, 2) * opening * 1500, _i % 2 ? 200 : UINT32_MAX);
        assert_ok(save(t, &extent, &err), &err);
        keytab_keep(t);
        keytab_close(t);
    }
    memset(&model, 0, sizeof model);
}
END_TEST

START_TEST(numbers_follow_a_plain_model_across_reopenings)
{
    static struct model kept, now;
    struct rng rng = { 1 };
    struct extent extent = { 0 }, flushed;
    struct error err;
    for (int opening = 0; opening < 12; opening++) {
        struct keytab *t = open_table(extent, &err);
        assert_ok(t, &err);
        now = kept;
        resolve_random_rows(t, &now, &rng);
        resolve_random_rows(t, &now, &rng);
        assert_ok(save(t, &flushed, &err), &err);
        if (opening % 3 != 1)
            keytab_keep(t);
        if (opening % 4 != 2 && opening % 3 != 1) { /* otherwise the file has a tail, as after a crash, or had one */
            extent = flushed;
            kept = now;
        }
        keytab_close(t);
    }
    ck_assert_uint_gt(extent.length, STORED_BLOCK);
}
END_TEST

static struct extent small_table(void)
{
    struct error err;
    struct extent extent;
    uint32_t id;
    struct keytab *t = open_table((struct extent){ 0 }, &err);
    ck_assert(keytab_adopt(t, 0, key_text_of(span_of("a")), 7, &id, &err) && save(t, &extent, &err));
    keytab_keep(t);
    keytab_close(t);
    return extent;
}

START_TEST(any_damage_is_reported_by_file)
{
    struct extent extent = small_table();
    struct span whole = read_bytes("t.keys");
    struct error err;
    for (size_t at = 0; at < 2 * whole.len; at++) {
        char *damaged = arena_text(test_arena(), whole);
        damaged[at % whole.len] ^= at < whole.len;
        write_bytes("t.keys", (struct span){ damaged, at < whole.len ? whole.len : at - whole.len });
        ck_assert(!open_table(extent, &err));
        assert_contains(err.message, "t.keys: the state is damaged");
    }
    ck_assert(path_remove("t.keys", &err) && !open_table(extent, &err));
    assert_contains(err.message, "this file is missing");
}
END_TEST

START_TEST(a_table_that_runs_out_of_numbers_says_so)
{
    struct error err;
    struct keytab *t =
        keytab_open(&(struct keytab_setup){ .name = "t", .read_only = true, .start = 9, .highest = 9 }, &err);
    struct key_text texts[] = { key_text_of(span_of("a")), key_text_of(span_of("b")) };
    uint32_t ids[2];
    uint64_t numbers[2];
    ck_assert(!keytab_resolve(t, &(struct key_lookup){ texts, NULL, (uint8_t[2]){ 0 }, 1, ids, numbers }, 0, 2, &err));
    assert_contains(err.message, "key table `t` is full");
    keytab_close(t);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_follow_a_plain_model_across_reopenings);
    tcase_add_loop_test(tests, the_order_of_rows_changes_no_answer, 0, 24);
    tcase_add_test(tests, any_damage_is_reported_by_file);
    tcase_add_test(tests, a_table_that_runs_out_of_numbers_says_so);
}
