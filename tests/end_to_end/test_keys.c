#include "tests/support/project.h"

#define HEADER "branch,account,image,key1,key2\n"

static void write_job(void)
{
    write_text(
        "job.yaml",
        "layout: csv\ncompression: none\nentities:\n- name: T\n  source: t.csv\n"
        "  key: [{from: [branch, account], key_table: account}, {from: image, key_table: image, type: integer}]\n"
        "  columns: [{name: K, key_level: 1}, {name: L, key_level: 2}]\n");
    write_text("t.csv", "branch,account,image\nN,\"A,1\",01\nS,B,1\nN,\"A,1\",5\n");
}

START_TEST(keys_are_found_in_both_directions)
{
    write_job();
    run_job("");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys get job.yaml image N A,1 005").out, HEADER "N,\"A,1\",5,1,2\n");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys get job.yaml image --new 1").out,
                     HEADER "N,\"A,1\",1,1,1\nN,\"A,1\",5,1,2\n");
    assert_contains(shell_expect(0, "loadsmith keys get job.yaml account S B --json").out, "\"key1\": 2");
    assert_contains(shell_expect(1, "loadsmith keys get job.yaml account S b").err, "has no such key");
    assert_contains(shell_expect(2, "loadsmith keys get job.yaml account S").err, "has 2 legacy columns");
    assert_contains(shell_expect(2, "loadsmith keys export job.yaml imgae").err, "did you mean `image`?");
    assert_contains(shell_expect(0, "loadsmith keys stats job.yaml").out, "image        2  account     3        2");
}
END_TEST

START_TEST(an_export_imports_into_a_new_state)
{
    write_job();
    run_job("");
    const char *exported = shell_expect(0, "loadsmith keys export job.yaml image | tee keys.csv").out;
    ck_assert_str_eq(exported, HEADER "N,\"A,1\",1,1,1\nS,B,1,2,1\nN,\"A,1\",5,1,2\n");
    shell_expect(0, "loadsmith keys import job.yaml image keys.csv --state new && loadsmith keys import job.yaml image "
                    "keys.csv --state new");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys export job.yaml image --state new").out, exported);
}
END_TEST

START_TEST(new_keys_follow_the_highest_imported_one)
{
    write_job();
    write_text("keys.csv", "Cross-reference\n\nKEY1;Key2;Account;Branch;Image\n900;7;A,1;N;5\n40;1;Z;Z;1\n");
    shell_expect(0, "loadsmith keys import job.yaml image keys.csv");
    ck_assert_str_eq(entity_text(run_job(""), "T", FILE_UPSERT), "K,L\n900,8\n901,1\n900,7\n");
}
END_TEST

static const struct {
    const char *rows, *message;
} conflicts[] = {
    { "X,X,1,8,1\nS,B,1,9,1\n", "keys.csv:3: \"S/B\" already has key1 2, not 9" },
    { "X,X,1,8,1\nY,Y,1,2,5\n", "keys.csv:3: key1 2 already belongs to \"S/B\"" },
    { "X,X,1,8,1\nX,X,1,7,1\n", "keys.csv:3: \"X/X\" already has key1 8, not 7" },
    { "X,X,1,8,1\nX,X,2,8,1\n", "keys.csv:3: key2 1 already belongs to \"1\"" },
    { "X,X,1,8,1\nX,,2,9,1\n", "keys.csv:3: account: is empty" },
    { "X,X,1,8,0\n", "keys.csv:2: key2 is empty or 0" },
    { "X,X,1,8E+15,1\n", "keys.csv:2: key1: \"8E+15\" is not a new key" },
};

START_TEST(a_conflict_imports_nothing)
{
    write_job();
    run_job("");
    const char *state = folder_checksum("state");
    write_text("keys.csv", arena_printf(test_arena(), HEADER "%s", conflicts[_i].rows));
    assert_contains(shell_expect(1, "loadsmith keys import job.yaml image keys.csv").err, conflicts[_i].message);
    ck_assert_str_eq(folder_checksum("state"), state);
}
END_TEST

/* Long enough for its levels to be imported beside each other. */
START_TEST(a_long_file_imports_whole_or_not_at_all)
{
    write_job();
    shell_expect(0, "awk 'BEGIN { printf \"%%s\", \"branch,account,image,key1,key2\\n\"; for (i = 0; i < 150000; i++) "
                    "{ a = i * 7919 %% 50000 + 1; "
                    "n = int(i / 50000) + 1; printf \"N,A%%d,%%d,%%d,%%d\\n\", a, n, 2 * a, 9 - n } }' > keys.csv");
    shell_expect(0, "sed '140000s/,[0-9]*,6$/,1,6/' keys.csv > bad.csv");
    assert_contains(shell_expect(1, "loadsmith keys import job.yaml image bad.csv").err, "bad.csv:140000: ");
    shell_expect(1, "loadsmith keys get job.yaml account N A1");
    shell_expect(
        0, "loadsmith keys import job.yaml image keys.csv && loadsmith keys export job.yaml image | cmp - keys.csv");
}
END_TEST

static void write_job_keyed(const char *key, const char *rows)
{
    write_text("job.yaml",
               arena_printf(test_arena(),
                            "layout: csv\ncompression: none\nentities:\n- name: T\n  source: t.csv\n  %s\n", key));
    write_text("t.csv", rows);
}

START_TEST(given_keys_are_cleansed_like_the_source)
{
    write_job_keyed("key: {from: id, key_table: t, clean: upper}\n  columns: [{name: K, key_level: 1}]",
                    "id\nabc\nnew\n");
    write_text("keys.csv", "id,key1\naBc,100\nOLD,200\n");
    shell_expect(0, "loadsmith keys import job.yaml t keys.csv");
    ck_assert_str_eq(entity_text(run_job(""), "T", FILE_UPSERT), "K\n100\n201\n");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys get job.yaml t abc").out, "id,key1\nABC,100\n");
    shell_expect(1, "loadsmith keys get job.yaml t abc --cleansed");
    shell_expect(2, "loadsmith keys get job.yaml t abc --cleansed --raw");
}
END_TEST

START_TEST(rules_that_cannot_run_twice_need_a_word)
{
    write_job_keyed("key: {from: id, key_table: t, clean: {replace: '^0', with: ''}}\n"
                    "  columns: [{name: K, key_level: 1}]",
                    "id\n007\n07\n");
    write_text("keys.csv", "id,key1\n5,1\n007,100\n07,200\n");
    assert_contains(shell_expect(2, "loadsmith keys import job.yaml t keys.csv").err,
                    "keys.csv:3: the key's `clean` rules turn \"007\" into \"07\"");
    shell_expect(0, "loadsmith keys import job.yaml t keys.csv --raw");
    ck_assert_str_eq(entity_text(run_job(""), "T", FILE_UPSERT), "K\n100\n200\n");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys get job.yaml t 07 --raw").out, "id,key1\n7,200\n");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys get job.yaml t 07 --cleansed").out, "id,key1\n07,100\n");
    shell_expect(0, "loadsmith keys export job.yaml t > all.csv && "
                    "loadsmith keys import job.yaml t all.csv --cleansed --state new && "
                    "loadsmith keys export job.yaml t --state new | cmp - all.csv");
}
END_TEST

START_TEST(a_column_lends_its_rules_to_its_own_table)
{
    write_job_keyed("columns: [{name: A, from: agent, key_table: agent, clean: upper}]", "agent\ns\nn\n");
    write_text("keys.csv", "agent,key1\nn,40\n");
    assert_contains(shell_expect(2, "loadsmith keys import job.yaml agent keys.csv").err, "add --raw");
    shell_expect(0, "loadsmith keys import job.yaml agent keys.csv --raw");
    ck_assert_str_eq(entity_text(run_job(""), "T", FILE_UPSERT), "A\n41\n40\n");
}
END_TEST

START_TEST(one_source_column_may_serve_two_levels)
{
    write_job_keyed("key: [{from: id, clean: {truncate: 2}}, {from: id, key_table: t}]", "id\nAB1\nAB2\n");
    run_job("");
    const char *exported = shell_expect(0, "loadsmith keys export job.yaml t | tee keys.csv").out;
    ck_assert_str_eq(exported, "id,id_2,key1,key2\nAB,AB1,1,1\nAB,AB2,1,2\n");
    assert_contains(shell_expect(0, "loadsmith keys get job.yaml t AB AB2").out, "AB,AB2,1,2\n");
    shell_expect(0, "loadsmith keys import job.yaml t keys.csv --state new");
    ck_assert_str_eq(shell_expect(0, "loadsmith keys export job.yaml t --state new").out, exported);
}
END_TEST

START_TEST(imported_numbers_may_lie_far_apart)
{
    write_job_keyed("key: {from: id, key_table: t}\n  columns: [{name: K, key_level: 1}, v]", "id,v\na,1\nb,2\nc,3\n");
    write_text("keys.csv", "id,key1\nb,900000000000\na,7\n");
    shell_expect(0, "loadsmith keys import job.yaml t keys.csv");
    ck_assert_str_eq(entity_text(run_job(""), "T", FILE_UPSERT), "K,v\n7,1\n900000000000,2\n900000000001,3\n");
    shell_expect(
        0, "printf 'entity,key1\\nT,900000000000\\n' > failed.csv && loadsmith ack job.yaml 1 --failed failed.csv");
    ck_assert_str_eq(entity_text(run_job("--incremental"), "T", FILE_UPSERT), "operation,K,v\nI,900000000000,2\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keys_are_found_in_both_directions);
    tcase_add_test(tests, an_export_imports_into_a_new_state);
    tcase_add_test(tests, new_keys_follow_the_highest_imported_one);
    tcase_add_test(tests, a_long_file_imports_whole_or_not_at_all);
    tcase_add_test(tests, given_keys_are_cleansed_like_the_source);
    tcase_add_test(tests, rules_that_cannot_run_twice_need_a_word);
    tcase_add_test(tests, a_column_lends_its_rules_to_its_own_table);
    tcase_add_test(tests, one_source_column_may_serve_two_levels);
    tcase_add_test(tests, imported_numbers_may_lie_far_apart);
    tcase_add_loop_test(tests, a_conflict_imports_nothing, 0, COUNT_OF(conflicts));
}
