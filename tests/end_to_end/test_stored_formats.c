/* Each folder under tests/fixtures is a project or generation as a release left it. They are never made again: every
 * later release must open them as they are. */
#include "tests/support/project.h"

START_TEST(format_1_opens_whole)
{
    shell_expect(0, "cp -r " SOURCE_ROOT
                    "/tests/fixtures/format-1/. . && loadsmith verify out/G000001 && loadsmith verify out/G000002");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys export job.yaml customer").out,
                     "branch,number,key1\nN,1,1000\nN,2,1001\nS,1,1002\nS,2,1003\nN,3,1004\n");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys export job.yaml TERM.key2").out,
                     "policy,term,key1,key2\n7,a,1,1\n7,b,1,2\n8,a,2,1\n");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys export job.yaml agent | tr -s K").out,
                     "AGENT,key1\nK,1\nB,2\nC,3\n");
    assert_contains(shell_expect(0, "loadsmith show out/G000001 --entity CUSTOMER").out,
                    "Ação,1980-02-29,2026-12-31 23:59:59.500000\n");
    shell_expect(2, RUN);

    /* A held delete still knows which row needs it. */
    ck_assert_uint_eq(run_job("--incremental --dry-run --entity CUSTOMER")->entities->deletes_held, 1);
    /* Fingerprints are the same, so only the mended policy, the held delete and the two refused rows go out. */
    const struct manifest *m = run_job("--incremental");
    const struct manifest_entity *customer = &m->entities[0], *policy = &m->entities[1], *term = &m->entities[2];
    ck_assert(m->generation == 4 && customer->base == 2 && customer->unchanged == 3 && customer->deleted == 1);
    ck_assert(policy->unchanged == 2 && policy->updated == 1 && term->unchanged == 1 && term->updated == 1 &&
              term->deleted == 1);
}
END_TEST

/* Its file is small, and has Zip64 fields all the same. */
START_TEST(format_1_in_zip_opens_whole)
{
    shell_expect(0, "cp -r " SOURCE_ROOT "/tests/fixtures/format-1-zip/. . && loadsmith verify .");
    ck_assert_str_eq(shell_expect(0, "loadsmith show .").out, "id,name\nA,Ação\nB,\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, format_1_in_zip_opens_whole);
    tcase_add_test(tests, format_1_opens_whole);
}
