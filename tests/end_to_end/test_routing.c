#include "tests/support/project.h"

#define ENTITIES(source)                                                                                               \
    "entities:\n- {name: T, source: " source                                                                           \
    ", where: {type: T}, parent: P, key: [p, n], columns: [{name: K, key_level: 1}, v]}\n"                             \
    "- {name: P, source: " source                                                                                      \
    ", where: {type: P}, key: p, columns: [{name: K, key_level: 1}, {name: n, type: integer}]}\n"
#define CSV_JOB "layout: csv\ncompression: none\nmax_rejects: 9\n"

START_TEST(standard_input_feeds_several_entities)
{
    write_text("job.yaml", CSV_JOB ENTITIES("\"-\""));
    const char *long_value = arena_printf(test_arena(), "%070000d", 7);
    write_text("all.csv",
               arena_printf(test_arena(),
                            "type,p,n,v\nT,B,x,\"a \"\"b\"\"\"\nP,A,1,\n\nT,A,y,%s\nP,B,2,\nT,A,z,\"\"\nP,C,bad,\n",
                            long_value));
    const struct manifest *m = run_job("< all.csv");
    ck_assert_str_eq(entity_text(m, "P", FILE_UPSERT), "K,n\n1,1\n2,2\n");
    ck_assert(strcmp(entity_text(m, "T", FILE_UPSERT),
                     arena_printf(test_arena(), "K,v\n2,\"a \"\"b\"\"\"\n1,%s\n1,\"\"\n", long_value)) == 0);
    ck_assert(m->entities[0].read == 6 && m->entities[0].filtered == 3 && m->entities[0].rejected == 1 &&
              m->entities[1].filtered == 3);
    assert_contains(read_text("out/G000001/rejects/P.csv"), ",8,n,bad,is not a number,\"P,C,bad,\"\n");
}
END_TEST

START_TEST(a_row_that_no_entity_takes_is_a_reject_and_holds_deletes)
{
    write_text("job.yaml", CSV_JOB ENTITIES("all.csv"));
    write_text("all.csv", "type,p,n,v\nP,A,1,\nT,A,x,\nT,A,y,\n");
    ck_assert_uint_eq(run_job("--entity P")->entities->rejected, 0);
    run_job("");
    write_text("all.csv", "type,p,n,v\nP,A,1,\nT,A,x,\nTT,A,y,\nT,A\n");
    const struct manifest *m = run_job("--incremental");
    ck_assert(m->entities[0].rejected == 2 && m->entities[1].deletes_held == 1);
    assert_contains(read_text("out/G000003/rejects/P.csv"), "all.csv,4,,,no entity's `where` takes the row,");
    write_text("job.yaml", CSV_JOB ENTITIES("{path: all.csv, unrouted: ignore}"));
    write_text("all.csv", "type,p,n,v\nP,A,1,\nT,A,x,\nTT,A,y,\n");
    m = run_job("--incremental");
    ck_assert(m->entities[0].rejected == 0 && m->entities[1].deleted == 1);
}
END_TEST

#define NESTED                                                                                                         \
    "- {name: P, source: p.csv, key: p, nest: true, columns: [{name: v, type: integer}]}\n"                            \
    "- {name: C, source: c.csv, parent: P, key: [p, c], columns: [c]}\n"

static void write_nested(const char *job)
{
    write_text("job.yaml", job);
    write_text("p.csv", "p,v\nA,1\nB,2\n");
    write_text("c.csv", "p,c\nB,x\nA,y\nB,z\n");
}

START_TEST(a_nested_family_is_run_whole_and_cut_between_families)
{
    write_nested("layout: gis-style\nmax_file_records: 3\nmax_rejects: 9\nentities:\n" NESTED);
    const struct manifest *m = run_job("--entity C");
    ck_assert(m->entity_count == 2 && m->entities[0].file_count == 2 && m->entities[1].file_count == 0);
    ck_assert(m->entities->files[0].records == 2 && m->entities->files[1].records == 3 &&
              m->entities->largest_key == 3);
    shell_expect(0, "loadsmith verify out/G000001");
    write_text("p.csv", "p,v\nA,bad\nB,2\n");
    write_text("c.csv", "p,c\nB,x\nA,y\nB,z\nB,new\n");
    write_text("job.yaml", "layout: gis-style\nmax_rejects: 9\nentities:\n" NESTED);
    m = run_job("--incremental");
    ck_assert(m->entities[0].updated == 1 && m->entities[1].rejected == 1 && m->entities[1].updated == 2 &&
              m->entities[1].inserted == 1);
    write_text("failed.csv", "entity,key1,key2\nP,2,\nC,2,1\nC,2,3\n");
    shell_expect(0, "loadsmith ack job.yaml 2 --failed failed.csv");
    ck_assert_uint_eq(run_job("--incremental")->entities->files->records, 4);
}
END_TEST

static const struct {
    const char *job, *message;
} impossible_nests[] = {
    { "layout: csv\nentities:\n" NESTED, "nest" },
    { "layout: gis-style\nentities:\n" NESTED "- {name: X, source: p.csv, key: v}\n"
      "- {name: D, source: {path: c.csv, trim: true}, parent: P, key: [p, c], columns: [{name: c, refers: X}]}\n",
      "D is loaded with P, but refers to X" },
    { "layout: gis-style\nentities:\n" NESTED
      "- {name: D, source: {path: c.csv, changes: true}, parent: P, key: [p, c]}\n",
      "holds only changes" },
};

START_TEST(a_trial_takes_whole_families)
{
    write_text("job.yaml", "layout: gis-style\nentities:\n- {name: P, source: p.csv, key: p, nest: true}\n"
                           "- {name: T, source: t.csv, parent: P, key: [p, n]}\n");
    write_text("p.csv", "p\nA\nB\n");
    write_text("t.csv", "p,n\nB,1\nA,1\nA,2\n");
    const struct manifest_entity *e = run_job("--limit 1")->entities;
    ck_assert(e[0].files[0].records == 3 && e[1].inserted == 2 && e[1].filtered == 1 && e[1].read == 3);
    shell_expect(0, "loadsmith verify out/trial");
}
END_TEST

START_TEST(a_trial_counts_no_empty_rows_past_its_limit)
{
    write_text("job.yaml", "layout: csv\nentities: [{name: E, source: e.csv}]\n");
    write_text("e.csv", "a,b\n1,1\n2,2\n\n3,3\n\n4,4\n");
    ck_assert_uint_eq(run_job("--limit 1")->entities->empty_rows, 0);
    ck_assert_uint_eq(run_job("--limit 9")->entities->empty_rows, 2);
}
END_TEST

START_TEST(what_cannot_be_nested_is_refused)
{
    write_nested(impossible_nests[_i].job);
    assert_contains(shell_expect(2, "loadsmith check job.yaml").err, impossible_nests[_i].message);
}
END_TEST

START_TEST(rows_with_no_key_hold_back_the_deletes_of_what_they_refer_to)
{
    write_text("job.yaml", "layout: csv\nmax_deletes: 100%\nentities:\n- {name: P, source: p.csv, key: p}\n"
                           "- {name: N, source: n.csv, columns: [{name: a, refers: P}, {name: b, refers: P}]}\n");
    write_text("p.csv", "p\n1\n2\n3\n4\n");
    write_text("n.csv", "a,b\n2,\n2,4\n");
    run_job("");
    write_text("p.csv", "p\n1\n");
    const struct manifest_entity *e = run_job("--incremental --entity P")->entities;
    ck_assert(e->deleted == 1 && e->deletes_held == 2);
    write_text("n.csv", "a,b\n1,1\n");
    run_job("--entity N");
    e = run_job("--incremental --entity P")->entities;
    ck_assert(e->deleted == 2 && e->deletes_held == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, rows_with_no_key_hold_back_the_deletes_of_what_they_refer_to);
    tcase_add_test(tests, standard_input_feeds_several_entities);
    tcase_add_test(tests, a_row_that_no_entity_takes_is_a_reject_and_holds_deletes);
    tcase_add_test(tests, a_nested_family_is_run_whole_and_cut_between_families);
    tcase_add_test(tests, a_trial_takes_whole_families);
    tcase_add_test(tests, a_trial_counts_no_empty_rows_past_its_limit);
    tcase_add_loop_test(tests, what_cannot_be_nested_is_refused, 0, COUNT_OF(impossible_nests));
}
