#include "tests/support/project.h"

#define SHOW "loadsmith show out/G000001"

static void run_people(const char *settings, const char *columns)
{
    write_text("job.yaml", arena_printf(test_arena(),
                                        "%s\nentities:\n- {name: PERSON, source: people.csv, key: [{from: id}], "
                                        "columns: [%s]}\n",
                                        settings, columns));
    write_text("people.csv", "id,name,born\na,\"Zé, \"\"Jr\"\"\",1980-02-29\nb,\"\",\nc,,2001-12-31\n");
    run_job("");
}

#define COLUMNS "NAME, {name: BORN, type: date}"

static const struct {
    const char *settings, *columns, *shown;
} full_runs[] = {
    { "layout: gis-style\nencoding: IBM037", COLUMNS,
      "key1,NAME,BORN\n1,\"Zé, \"\"Jr\"\"\",1980-02-29\n2,,\n3,,2001-12-31\n" },
    { "layout: postgres", COLUMNS, "NAME,BORN\n\"Zé, \"\"Jr\"\"\",1980-02-29\n\"\",\n,2001-12-31\n" },
    { "layout: gis-style", "{name: Key1, key_level: 1}", "Key1\n1\n2\n3\n" },
    { "layout: gis-style", "{name: key1, from: id}, {name: key1_, from: id}",
      "key1__,key1,key1_\n1,a,a\n2,b,b\n3,c,c\n" },
};

START_TEST(records_come_back_in_canonical_spellings)
{
    run_people(full_runs[_i].settings, full_runs[_i].columns);
    ck_assert_str_eq(shell_expect(0, SHOW).out, full_runs[_i].shown);
}
END_TEST

static const struct {
    const char *settings, *columns, *shown;
} reruns[] = {
    { "layout: gis-style", "{name: BORN, type: date}", "operation,key1,BORN\nU,1,1980-02-28\nI,4,\nD,2,\n" },
    { "layout: csv", "{name: operation, from: born}", "operation_,legacy1,operation\nU,,1980-02-28\nI,,\nD,b,\n" },
    { "layout: postgres", "{name: ID, key_level: 1}, BORN", "operation,ID,BORN\nI/U,1,1980-02-28\nI/U,4,\nD,2,\n" },
};

START_TEST(a_rerun_shows_its_operations)
{
    run_people(reruns[_i].settings, reruns[_i].columns);
    shell_expect(0, "sed -i 's/02-29/02-28/; s/^b,/d,/' people.csv && " RUN " --incremental");
    ck_assert_str_eq(shell_expect(0, "loadsmith show out/G000002").out, reruns[_i].shown);
}
END_TEST

START_TEST(partition_and_limit_choose_records)
{
    run_people("layout: gis-style\npartitions: 2", "ID");
    ck_assert_str_eq(shell_expect(0, SHOW).out, "key1,ID\n1,a\n3,c\n2,b\n");
    ck_assert_str_eq(shell_expect(0, SHOW " --partition 2").out, "key1,ID\n2,b\n");
    ck_assert_str_eq(shell_expect(0, SHOW " --limit 1").out, "key1,ID\n1,a\n");
    ck_assert_str_eq(shell_expect(0, SHOW " --limit 3").out, "key1,ID\n1,a\n3,c\n2,b\n");
    ck_assert_str_eq(shell_expect(0, SHOW " --limit 0").out, "key1,ID\n");
    assert_contains(shell_expect(2, SHOW " --partition 3").err, "choose one from 1 to 2");
}
END_TEST

START_TEST(a_limit_deep_in_a_file_is_exact)
{
    run_people("layout: gis-style", "ID");
    shell_expect(0, "(echo id; seq 30000) > people.csv && " RUN);
    ck_assert_str_eq(shell_expect(0, "loadsmith show out/G000002 --limit 3000 --threads 3 | tail -n +3001").out,
                     "3003,3000\n");
}
END_TEST

START_TEST(one_of_several_entities_must_be_named)
{
    write_text("a.csv", "x\n1\n");
    write_text("job.yaml", "layout: csv\nentities: [{name: CLAIM, source: a.csv}, {name: POLICY, source: a.csv}]\n");
    run_job("");
    assert_contains(shell_expect(2, SHOW).err, "POLICY");
    assert_contains(shell_expect(2, SHOW " --entity CLIAM").err, "CLAIM");
    ck_assert_str_eq(shell_expect(0, SHOW " --entity policy").out, "x\n1\n");
}
END_TEST

START_TEST(a_damaged_file_fails)
{
    run_people("layout: csv\ncompression: none", COLUMNS);
    shell_expect(0, "sed -i s/Jr/Sr/ out/G000001/*.csv");
    assert_contains(shell_expect(1, SHOW).err, "PERSON.001.csv: it was changed");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, records_come_back_in_canonical_spellings, 0, COUNT_OF(full_runs));
    tcase_add_loop_test(tests, a_rerun_shows_its_operations, 0, COUNT_OF(reruns));
    tcase_add_test(tests, partition_and_limit_choose_records);
    tcase_add_test(tests, a_limit_deep_in_a_file_is_exact);
    tcase_add_test(tests, one_of_several_entities_must_be_named);
    tcase_add_test(tests, a_damaged_file_fails);
}
