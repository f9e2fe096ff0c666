#include "base/files.h"
#include "tests/support/project.h"

#define CSV_JOB "layout: csv\ncompression: none\nmax_rejects: ${REJECTS}\n"
#define PARENT                                                                                                         \
    "- name: P\n  source: {path: p.csv, changes: \"${CHANGES}\", operation: op}\n  key: k\n"                           \
    "  columns: [{name: ID, key_level: 1}, {name: v, type: integer}]\n"
#define CHILD                                                                                                          \
    "- name: C\n  source: {path: c.csv, changes: \"${CHANGES}\", operation: op}\n  parent: P\n  key: [k, n]\n"         \
    "  columns: [{name: ID, key_level: 1}, {name: N, key_level: 2}]\n"
#define WHOLE " --set CHANGES=false --set REJECTS=0"
#define CHANGES " --set CHANGES=true --set REJECTS=9"
#define WATCH "loadsmith run job.yaml" WHOLE " --watch in --batch-seconds 0"

static const char *records_of(const struct manifest *m, const char *entity)
{
    const char *upserts = strchr(entity_text(m, entity, FILE_UPSERT), '\n'),
               *deletes = strchr(entity_text(m, entity, FILE_DELETE), '\n');
    return arena_printf(test_arena(), "%s%s", upserts + 1, deletes ? deletes + 1 : "");
}

static void write_first_generation(const char *job)
{
    write_text("job.yaml", job);
    write_text("p.csv", "k,v\nA,1\nB,1\nC,1\n");
    write_text("c.csv", "k,n\nA,1\n");
    run_job(WHOLE);
}

static const struct {
    const char *why, *changes, *records;
} feeds[] = {
    { "absence is no delete", "U,B,2\n", "U,2,2\n" },
    { "the baseline decides the operation", "I,A,2\nu,N,1\nU,B,1\n", "U,1,2\nI,4,1\n" },
    { "the last change wins", "U,A,bad\nD,B,\nU,A,3\nI,B,1\nU,C,5\ndelete,C,bad\n", "U,1,3\nD,3,\n" },
    { "keys are numbered as they first appear", "I,N,1\nD,X,\nI,M,1\nU,N,2\n", "I,5,1\nI,4,2\n" },
    { "a row that came and went is nothing", "I,N,1\nD,N,\n", "" },
    { "an unknown operation is a reject", "DEL,A,1\nU,B,2\n", "U,2,2\n" },
    { "an unreadable key holds no delete back", "U,,1\nD,A,\n", "D,1,\n" },
};

START_TEST(changes_are_applied_and_may_be_replayed)
{
    write_first_generation(CSV_JOB "entities:\n" PARENT);
    write_text("p.csv", arena_printf(test_arena(), "op,k,v\n%s", feeds[_i].changes));
    shell_expect(2, RUN CHANGES);
    const char *records = records_of(run_job(CHANGES " --incremental"), "P");
    ck_assert_msg(strcmp(records, feeds[_i].records) == 0, "%s: %s", feeds[_i].why, records);
    ck_assert_str_eq(records_of(run_job(CHANGES " --incremental"), "P"), "");
}
END_TEST

START_TEST(a_held_delete_is_remembered_and_a_whole_extract_repairs_drift)
{
    write_first_generation(CSV_JOB "entities:\n" PARENT CHILD);
    write_text("p.csv", "op,k,v\nD,A,\n");
    ck_assert_uint_eq(run_job(CHANGES " --incremental --entity P")->entities->deletes_held, 1);
    write_text("p.csv", "op,k,v\nU,B,2\n");
    write_text("c.csv", "op,k,n\nD,A,1\n");
    const struct manifest *m = run_job(CHANGES " --incremental");
    ck_assert_str_eq(records_of(m, "P"), "U,2,2\nD,1,\n");
    ck_assert_str_eq(records_of(m, "C"), "D,1,1\n");
    write_text("p.csv", "k,v\nB,2\nE,1\n");
    ck_assert_str_eq(records_of(run_job(WHOLE " --incremental --entity P"), "P"), "I,4,1\nD,3,\n");
}
END_TEST

START_TEST(retention_keeps_what_is_due_and_the_baseline_whole)
{
    write_first_generation(CSV_JOB "keep: 2\nentities:\n" PARENT);
    for (int version = 2; version <= 6; version++) {
        write_text("p.csv", arena_printf(test_arena(), "k,v\nA,1\nB,%d\n", version));
        run_job(WHOLE " --incremental");
        if (version == 4)
            ck_assert_str_eq(shell_expect(0, "ls out | wc -l; loadsmith ack job.yaml 3" WHOLE " >/dev/null").out,
                             "4\n");
    }
    ck_assert_str_eq(shell_expect(0, "ls out; ls state/baselines | wc -l").out, "G000004\nG000005\nG000006\n4\n");
    shell_expect(0, "for n in 6 5 4; do loadsmith discard job.yaml" WHOLE "; done");
    shell_expect(2, RUN WHOLE);
    write_text("p.csv", "k,v\nA,1\nB,3\nC,1\n");
    ck_assert_str_eq(records_of(run_job(WHOLE " --incremental"), "P"), "I,3,1\n");
}
END_TEST

START_TEST(discard_never_falls_back_on_removed_files)
{
    write_first_generation(CSV_JOB "keep: 1\nentities:\n" PARENT);
    run_job(WHOLE);
    assert_contains(shell_expect(2, "loadsmith discard job.yaml" WHOLE).err, "generation 1 would be due in its place");
    ck_assert_uint_eq(run_job(WHOLE " --incremental")->entities->base, 2);
}
END_TEST

START_TEST(reconciling_keeps_a_held_delete_and_the_export)
{
    write_first_generation(CSV_JOB "entities:\n" PARENT CHILD);
    write_text("p.csv", "op,k,v\nD,A,\n");
    run_job(CHANGES " --incremental --entity P");
    write_text("export.csv", "ID,v\n1,1\n2,1\n3,1\n");
    shell_expect(2, "loadsmith reconcile job.yaml --entity P export.csv --failed ./export.csv" CHANGES);
    shell_expect(1, "loadsmith reconcile job.yaml --entity P export.csv --failed drift.csv" CHANGES);
    ck_assert_str_eq(read_text("drift.csv"), "entity,key1,status\nP,1,extra\n");
    shell_expect(0, "loadsmith ack job.yaml 2 --failed drift.csv" CHANGES);
    write_text("p.csv", "op,k,v\nU,B,1\n");
    write_text("c.csv", "op,k,n\nD,A,1\n");
    ck_assert_str_eq(records_of(run_job(CHANGES " --incremental"), "P"), "D,1,\n");
}
END_TEST

/* Waits for a test of the shell, for up to a minute. */
#define UNTIL(test) "n=0; until [ " test " ]; do n=$((n + 1)); [ $n -lt 6000 ] || exit 9; sleep 0.01; done;"

START_TEST(a_bad_file_is_set_aside_and_holds_up_its_family)
{
    write_first_generation(CSV_JOB "entities:\n" PARENT CHILD);
    write_text("in/P-1.csv", "op,k,v\nU,A,2\n");
    write_text("in/P-2.csv", "op,k,v\nI,N,bad\n");
    write_text("in/P-3.csv", "op,k,v\nU,B,3\n");
    write_text("in/c_1.csv", "op,k,n\nI,N,1\n");
    write_text("in/P-4.csv.part", "op,k");
    write_text("in/other.csv", "x\n1\n");
    struct outcome watched = shell_expect(
        0, WATCH " --settle-seconds 0 >log & " UNTIL(
               "-e in/failed/P-2.csv") "sleep 0.3; ls in;"
                                       "cat in/failed/*.txt >&2; sed s/bad/2/ in/failed/P-2.csv >in/P-2.csv.tmp; mv "
                                       "in/P-2.csv.tmp in/P-2.csv;"
                                       "rm in/failed/P-2.csv;" UNTIL("! -e in/c_1.csv") "kill $!; wait $!");
    ck_assert_str_eq(watched.out, "P-3.csv\nP-4.csv.part\nc_1.csv\ndone\nfailed\nother.csv\n");
    assert_contains(watched.err, "P-2.csv:2: P.v: \"bad\" is not a number");
    assert_contains(watched.err, "in/other.csv: is for no entity");
    ck_assert_str_eq(
        shell_expect(0, "tail -qn +2 out/G000002/P.001.csv out/G000003/[PC].001.csv; ls in/done/G000003").out,
        "U,1,2\nI,4,1\nI,4,2\nU,2,3\nP-2.csv\nP-3.csv\nc_1.csv\n");
}
END_TEST

START_TEST(a_file_goes_to_the_entity_that_spells_out_most_of_its_name)
{
    write_text("p_notes.csv", "k,v\nA,1\n");
    write_first_generation(CSV_JOB "entities:\n" PARENT "- {name: N, source: p_notes*.csv, key: k}\n");
    write_text("in/p_notes-1.csv", "op,k,v\nU,A,9\n");
    shell_expect(0, WATCH " --settle-seconds 0 & " UNTIL("! -e in/p_notes-1.csv") "kill $!; wait $!");
    ck_assert_str_eq(shell_expect(0, "ls out/G000002/*.csv").out, "out/G000002/N.001.csv\n");
}
END_TEST

START_TEST(a_job_that_cannot_take_changes_is_not_watched)
{
    write_text("job.yaml", CSV_JOB "entities:\n" PARENT CHILD "  nest: true\n");
    write_text("in/P-1.csv", "op,k,v\nU,A,2\n");
    assert_contains(shell_expect(2, "timeout 9 " WATCH " --settle-seconds 0").err, "P is nested");
    write_text("plain.yaml", "name: plain\nextension: txt\nrecord:\n- fields: [{from: key1, width: 4}]\n");
    write_text("job.yaml", "layout: plain.yaml\nmax_rejects: ${REJECTS}\nentities:\n" PARENT);
    assert_contains(shell_expect(2, "timeout 9 " WATCH " --settle-seconds 0").err, "the layout plain");
    assert_contains(shell_expect(2, "timeout 9 loadsmith run job.yaml --watch ." WHOLE).err, "holds the job");
    ck_assert_str_eq(shell_expect(0, "ls in").out, "P-1.csv\n");
}
END_TEST

START_TEST(a_watched_child_takes_columns_only_from_a_parent_that_is_not_watched)
{
    write_first_generation(CSV_JOB
                           "entities:\n" PARENT
                           "- {name: C, source: c.csv, parent: P, key: [k, n], columns: [n, {name: V, from: P.v}]}\n");
    write_text("in/C-1.csv", "k,n\nB,1\n");
    assert_contains(shell_expect(2, "timeout 9 " WATCH " --settle-seconds 0").err, "the columns of P cannot be used");
    write_text("p.csv", "k,v\nA,1\nB,5\nC,1\n");
    shell_expect(0, WATCH " --entity C --settle-seconds 0 &" UNTIL("! -e in/C-1.csv") "kill $!; wait $!");
    ck_assert_str_eq(read_text("out/G000002/C.001.csv"), "operation,n,V\nI,1,5\n");
}
END_TEST

START_TEST(a_file_that_is_being_written_waits)
{
    write_first_generation(CSV_JOB "entities:\n" PARENT);
    shell_expect(
        0,
        "mkdir in; " WATCH " --settle-seconds 0 & exec 3>in/1.tmp; printf 'op,k,v\\nU,A,2' >&3; mv in/1.tmp in/1.csv;"
        "printf 'op,k,v\\nU,A,7\\nU,B,2\\n' >in/2.tmp; mv in/2.tmp in/2.csv; sleep 0.6; [ ! -e out/G000002 ] || exit 8;"
        "printf '\\nU,C,22\\n' >&3; exec 3>&-;" UNTIL("! -e in/2.csv") "kill $!; wait $!");
    ck_assert_str_eq(read_text("out/G000002/P.001.csv"), "operation,ID,v\nU,3,22\nU,1,7\nU,2,2\n");
}
END_TEST

START_TEST(stopping_finishes_the_batch_in_hand)
{
    write_first_generation(CSV_JOB "entities:\n" PARENT);
    write_text("in/1.csv", "op,k,v\nU,A,2\nU,B,2\n");
    write_text("in/2.csv", "op,k,v\nU,C,2\n");
    shell_expect(0, WATCH " --settle-seconds 0 --batch-seconds 999 --batch-rows 2 & " UNTIL(
                        "! -e in/1.csv") "sleep 0.3; [ -e in/2.csv ] || exit 8; kill $!; wait $!");
    ck_assert_str_eq(read_text("out/G000003/P.001.csv"), "operation,ID,v\nU,3,2\n");
}
END_TEST

/* Clang's OpenMP registers each process in a file. Left half written, it stops the next process of that number. */
#define KILL_AT_ANY_POINT "kill -9 $!; wait $!; status=$?; rm -f /dev/shm/__KMP_REGISTERED_LIB_$!_*; exit $status"

/* Each file adds a row and sets A to its number, so a file that is lost, doubled or out of turn shows. */
START_TEST(a_hundred_kills_lose_and_double_nothing)
{
    enum { KILLS = 100 };
    struct rng rng = { 5 };
    write_first_generation(CSV_JOB "entities:\n" PARENT);
    for (unsigned n = 1; n <= KILLS; n++) {
        write_text("in/next.tmp", arena_printf(test_arena(), "op,k,v\nU,A,%u\nI,K%u,%u\n", n + 1, n, n));
        shell_expect(
            128 + 9,
            WATCH " --settle-seconds 0 --batch-rows 1 & mv in/next.tmp in/%03u.csv; sleep 0.%03u; " KILL_AT_ANY_POINT,
            n, rng_below(&rng, 50));
    }
    shell_expect(0, WATCH
                 " --settle-seconds 0 --batch-rows 1 2>log & " UNTIL("! -e in/100.csv -a -s log") "kill $!; wait $!");
    struct buffer wanted = { 0 };
    for (unsigned n = 1; n <= KILLS; n++)
        buffer_printf(&wanted, "U,1,%u\nI,%u,%u\n", n + 1, n + 3, n);
    ck_assert_str_eq(shell_expect(0, "rm -r out/G000001; tail -qn +2 out/G*/P.001.csv").out, buffer_text(&wanted));
    ck_assert_str_eq(shell_expect(0, "ls -A out | wc -l; find in/done -type f | wc -l").out, "100\n100\n");
    buffer_free(&wanted);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, changes_are_applied_and_may_be_replayed, 0, COUNT_OF(feeds));
    tcase_add_test(tests, a_held_delete_is_remembered_and_a_whole_extract_repairs_drift);
    tcase_add_test(tests, retention_keeps_what_is_due_and_the_baseline_whole);
    tcase_add_test(tests, a_bad_file_is_set_aside_and_holds_up_its_family);
    tcase_add_test(tests, discard_never_falls_back_on_removed_files);
    tcase_add_test(tests, reconciling_keeps_a_held_delete_and_the_export);
    tcase_add_test(tests, a_file_goes_to_the_entity_that_spells_out_most_of_its_name);
    tcase_add_test(tests, a_job_that_cannot_take_changes_is_not_watched);
    tcase_add_test(tests, a_watched_child_takes_columns_only_from_a_parent_that_is_not_watched);
    tcase_add_test(tests, a_file_that_is_being_written_waits);
    tcase_add_test(tests, stopping_finishes_the_batch_in_hand);
    tcase_add_test(tests, a_hundred_kills_lose_and_double_nothing);
}
