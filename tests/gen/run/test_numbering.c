/* Keys and key_table columns get the numbers that going row by row gives, whichever of them share a table. */
#include "gen/run/run.h"
#include "tests/support/project.h"

enum { ROWS = 3000, NAMES_IN_ALL = 4000, LANES = 3 };

/* The table of the key and of each column. */
static const unsigned sharings[][LANES] = { { 0, 1, 2 }, { 0, 1, 1 }, { 0, 0, 1 }, { 0, 0, 0 } };

struct model {
    unsigned numbers[LANES][NAMES_IN_ALL], highest[LANES];
    bool seen[NAMES_IN_ALL];
    struct buffer source, wanted;
};

static unsigned number_of(struct model *m, unsigned table, unsigned name)
{
    unsigned *number = &m->numbers[table][name];
    return *number = *number ? *number : ++m->highest[table];
}

static void add_row(struct model *m, const unsigned *tables, const unsigned *names)
{
    buffer_printf(&m->source, "%u,%u,%u\n", names[0], names[1], names[2]);
    for (unsigned lane = 0; !m->seen[names[0]] && lane < LANES; lane++)
        buffer_printf(&m->wanted, "%u%c", number_of(m, tables[lane], names[lane]), lane + 1 < LANES ? ',' : '\n');
    m->seen[names[0]] = true;
}

static void write_job(const unsigned *tables)
{
    write_text("job.yaml",
               arena_printf(test_arena(),
                            "layout: csv\ncompression: none\nmax_rejects: 100%%\nentities:\n"
                            "- {name: E, source: e.csv, key: {from: id, key_table: t%u}, columns:\n"
                            "   [{name: K, key_level: 1}, {name: A, key_table: t%u}, {name: B, key_table: t%u}]}\n",
                            tables[0], tables[1], tables[2]));
}

START_TEST(numbers_go_out_row_by_row)
{
    static struct model m;
    struct rng rng = { (uint64_t)_i };
    const unsigned *tables = sharings[_i % 4];
    bool sorted = _i / 4 % 2;
    memset(&m, 0, sizeof m);
    buffer_add_text(&m.source, "id,a,b\n");
    buffer_add_text(&m.wanted, "K,A,B\n");
    for (unsigned row = 0; row < ROWS; row++) {
        unsigned id = sorted ? row - row % 50 / 49 : rng_below(&rng, NAMES_IN_ALL);
        unsigned a = rng_below(&rng, 8) ? rng_below(&rng, 20) : rng_below(&rng, NAMES_IN_ALL);
        add_row(&m, tables, (unsigned[]){ id, a, rng_below(&rng, 8) ? a : id });
    }
    write_job(tables);
    write_bytes("e.csv", buffer_span(&m.source));

    struct error err;
    struct run_request request = { .threads = 3, .batch_bytes = _i / 8 ? 200 : 0, .date = "2027-01-02" };
    request.job = job_load(test_arena(), "job.yaml", &(struct job_overrides){ 0 }, &err);
    assert_ok(request.job, &err);
    struct run *run = run_new(&request);
    assert_ok(run_open(run, &err) && run_execute(run, &err), &err);
    ck_assert(strcmp(entity_text(run_manifest(run), "E", FILE_UPSERT), buffer_text(&m.wanted)) == 0);
    run_finish(run);
    run_free(run);
    buffer_free(&m.source);
    buffer_free(&m.wanted);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, numbers_go_out_row_by_row, 0, 16);
}
