#include "base/machine.h"
#include "tests/support/support.h"

static const struct cgroups groups = { "membership", "cg" };

START_TEST(the_tightest_quota_above_a_group_counts)
{
    write_text("membership", "0::/a/b\n");
    write_text("cg/a/b/cpu.max", "max 100000\n");
    ck_assert_uint_eq(cgroups_cpus(groups), NO_LIMIT);
    write_text("cg/cpu.max", "800000 100000\n");
    write_text("cg/a/cpu.max", "250000 100000\n");
    ck_assert_uint_eq(cgroups_cpus(groups), 3);
}
END_TEST

START_TEST(version_1_quotas_count)
{
    write_text("membership", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
    write_text("cg/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    write_text("cg/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_text("cg/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
    write_text("cg/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    ck_assert_uint_eq(cgroups_cpus(groups), 1);
}
END_TEST

START_TEST(memory_left_leaves_out_cached_files)
{
    write_text("membership", "0::/a\n");
    write_text("cg/a/memory.max", "max\n");
    ck_assert_uint_eq(cgroups_memory_left(groups), NO_LIMIT);
    write_text("cg/memory.max", "1000\n");
    write_text("cg/memory.stat", "anon 300\nfile 700\ninactive_anon 9\n");
    ck_assert_uint_eq(cgroups_memory_left(groups), 700);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, memory_left_leaves_out_cached_files);
    tcase_add_test(tests, the_tightest_quota_above_a_group_counts);
    tcase_add_test(tests, version_1_quotas_count);
}
