#include "base/files.h"
#include "tests/support/project.h"

#define CSV_JOB "layout: csv\ncompression: none\n"
#define CLAIMS                                                                                                         \
    "entities:\n- name: CLAIM\n  source: claims.csv\n  key: [account, image]\n  total: PAID\n"                         \
    "  columns: [NAME, {name: PAID, type: decimal, scale: 2}, {name: BORN, type: date, format: DD/MM/YYYY}]\n"
#define HEADER "account,image,name,paid,born\n"

static const char *lines_of_300(const char *const *lines)
{
    const char *text = "";
    for (; *lines; lines++)
        text = arena_printf(test_arena(), "%s%-300s\n", text, *lines);
    return text;
}

static const char *const compressions[] = { "zstd", "gzip", "zip", "none" };

START_TEST(gis_style_files_have_exactly_these_bytes)
{
    write_text("job.yaml", arena_printf(test_arena(), "layout: gis-style\npartitions: 2\ncompression: %s\n" CLAIMS,
                                        compressions[_i]));
    write_text("claims.csv", HEADER "A5,I1, Joa\xcc\x83o ,-.5,29/02/2024\nA5,I2,,+007,\n");
    const struct manifest *m = run_job("");
    const struct manifest_file *files = m->entities->files;
    const char *first = lines_of_300(
        NAMES("FHCLAIM               0001000001000000202701021", "RHCLAIM               00000000000100001I",
              "RVCLAIM               00000000000100001NAME                          AJoão",
              "RVCLAIM               00000000000100001PAID                          N-0.50",
              "RVCLAIM               00000000000100001BORN                          D20240229",
              "RTCLAIM               0000000000010000100003", "RHCLAIM               00000000000100002I",
              "RVCLAIM               00000000000100002NAME                          A",
              "RVCLAIM               00000000000100002PAID                          N7.00",
              "RVCLAIM               00000000000100002BORN                          D",
              "RTCLAIM               0000000000010000200003",
              "FTCLAIM               "
              "00000000000200000000001200000000000000000002000000000001000000000001+00000000000000000650"));
    ck_assert(strcmp(loader_text(m, &files[0]), first) == 0);
    ck_assert_str_eq(loader_text(m, &files[1]),
                     lines_of_300(NAMES(
                         "FHCLAIM               0002000001000000202701021",
                         "FTCLAIM               "
                         "00000000000000000000000200000000000000000000000000000000000000000000+00000000000000000000")));
    ck_assert(files[0].records == 2 && files[0].lines == 12 && files[0].bytes == strlen(first) &&
              files[1].records == 0);
    ck_assert_str_eq(m->entities->total, "6.50");
    shell_expect(0, "cd out/G000001 && sha256sum -c SHA256SUMS");
    ck_assert_str_eq(shell_expect(0, "find out state -perm /o=rwx; find state -perm /g=rwx").out, "");
}
END_TEST

static const struct {
    const char *why, *entity, *rows, *written;
} numberings[] = {
    { "sub-keys count within their key", "key: [a, b], columns: [{name: K, key_level: 1}, {name: L, key_level: 2}]",
      "A5,I1\nA5,I2\nA8,I1\nA5,I9\n", "K,L\n1,1\n1,2\n2,1\n1,3\n" },
    { "keys are compared exactly", "key: a, columns: [{name: K, key_level: 1}]", "007,\n7,\na,\nA,\n",
      "K\n1\n2\n3\n4\n" },
    { "compound parts do not run together", "key: {from: [a, b]}, columns: [{name: K, key_level: 1}]",
      "A#,B\nA,#B\n2,34\n23,4\n", "K\n1\n2\n3\n4\n" },
    { "two look-ups of one table take turns",
      "columns: [{name: H, from: a, key_table: c}, {name: P, from: b, key_table: c}]", "C1,C2\nC3,C1\n,C4\n",
      "H,P\n1,2\n3,1\n,4\n" },
    { "a row's key comes before its columns",
      "key: {from: a, key_table: e, start: 100}, columns: [{name: K, key_level: 1}, {name: BOSS, from: b, key_table: "
      "e}]",
      "E1,E9\nE2,E1\nE9,\n", "K,BOSS\n100,101\n102,100\n101,\n" },
    { "an integer reference has no leading zeros", "columns: [{name: N, from: a, key_table: n, type: integer}]",
      "007,\n7,\n\" 8 \",\n", "N\n1\n1\n2\n" },
    { "a rejected row takes its key, but not its columns' keys",
      "max_rejects: 1, key: a, columns: [{name: K, key_level: 1}, {name: G, from: a, key_table: g}, {name: b, type: "
      "integer}]",
      "A,x\nB,2\n", "K,G,b\n2,1,2\n" },
};

START_TEST(numbers_go_out_in_input_order)
{
    write_text("job.yaml",
               arena_printf(test_arena(), CSV_JOB "entities: [{name: T, source: \"-\", %s}]\n", numberings[_i].entity));
    write_text("rows.csv", arena_printf(test_arena(), "a,b\n%s", numberings[_i].rows));
    for (int run = 0; run < 2; run++) {
        const char *written = entity_text(run_job("< rows.csv"), "T", FILE_UPSERT);
        ck_assert_msg(strcmp(written, numberings[_i].written) == 0, "%s: %s", numberings[_i].why, written);
    }
}
END_TEST

START_TEST(too_many_rejects_are_all_listed_and_change_nothing)
{
    write_text("job.yaml", "layout: gis-style\n" CLAIMS);
    write_text("claims.csv", HEADER "A1,I1,Bo,1,\n");
    run_job("");
    const char *state = folder_checksum("state");
    write_text("claims.csv", HEADER "A2,I1,\"two\nlines\",\"12,5\",\nA3,I1,ok,=1+1,30/02/"
                                    "2024\nA2,I1,again,,\n,I1,keyless,,\nA4,I1\nA5,I1,\xe9,,\n");
    struct outcome failed = shell_expect(1, RUN);
    assert_contains(failed.err,
                    "claims.csv:2: CLAIM.PAID: \"12,5\" is not a number\nhint: if this file uses decimal commas");
    assert_contains(failed.err, "2  PAID is not a number");
    assert_contains(failed.err, "6 of CLAIM's 6 rows are rejected");
    ck_assert_str_eq(shell_expect(0, "ls -A out").out, "G000001\nrejects\n");
    ck_assert_str_eq(folder_checksum("state"), state);
    const char *listed = read_text("out/rejects/CLAIM.csv");
    assert_contains(
        listed, "claims.csv,4,PAID,'=1+1,is not a number,\"A3,I1,ok,=1+1,30/02/2024\"\nclaims.csv,4,BORN,30/02/2024,");
    assert_contains(listed, "claims.csv,5,image,A2/I1,is the key of an earlier row,");
    assert_contains(listed, "claims.csv,6,account,,\"is empty, so the row has no key\",");
    assert_contains(listed, "claims.csv,8,NAME,\\xE9,");
}
END_TEST

START_TEST(a_share_of_rejects_is_of_the_rows_read)
{
    write_text("job.yaml", CSV_JOB
               "max_rejects: ${SHARE}\nentities: [{name: T, source: t.csv, columns: [{name: n, type: integer}]}]\n");
    write_text("t.csv", "n\nx\n1\n2\n3\n");
    shell_expect(1, RUN " --set SHARE=24%%");
    const struct manifest_entity *e = run_job("--set SHARE=25%")->entities;
    ck_assert(e->read == 4 && e->inserted == 3 && e->rejected == 1 && e->reasons[0].count == 1);
    ck_assert(path_exists("out/G000001/rejects/T.csv") && !path_exists("out/rejects"));
}
END_TEST

START_TEST(a_declared_size_is_enforced)
{
    write_text("job.yaml", CSV_JOB "max_rejects: 2\nentities: [{name: T, source: t.csv, columns: "
                                   "[{name: a, size: 3}, {name: n, type: decimal, scale: 2, size: 2}]}]\n");
    write_text("t.csv", "a,n\nçãé,-0.99\nabcd,0\nx,1\n");
    ck_assert_str_eq(entity_text(run_job(""), "T", FILE_UPSERT), "a,n\nçãé,-0.99\n");
}
END_TEST

static void write_family(void)
{
    write_text("job.yaml",
               CSV_JOB "entities:\n- {name: P, source: p.csv, key: p, columns: [{name: K, key_level: 1}]}\n"
                       "- {name: C, source: c.csv, parent: P, key: [p, c], columns: [{name: K, key_level: 1}, c]}\n");
    write_text("p.csv", "p\nP1\nP2\nP3\n");
    write_text("c.csv", "p,c\nP3,a\nP1,b\nP2,c\n");
}

START_TEST(a_dry_run_and_a_trial_leave_no_state)
{
    write_family();
    const struct manifest *dry = run_job("--dry-run"), *trial = run_job("--limit 2");
    ck_assert_str_eq(entity_text(trial, "P", FILE_UPSERT), "K\n1\n2\n");
    ck_assert_str_eq(entity_text(trial, "C", FILE_UPSERT), "K,c\n3,a\n1,b\n");
    ck_assert_str_eq(shell_expect(0, "ls -A out; find out/dry-run -name '*.csv'").out, "dry-run\ntrial\n");
    ck_assert(!path_exists("state"));
    const struct manifest *real = run_job("");
    ck_assert_uint_eq(real->generation, 1);
    ck_assert_str_eq(real->entities[1].files->sha256, dry->entities[1].files->sha256);
}
END_TEST

START_TEST(options_choose_entities_and_folders)
{
    write_family();
    const char *table =
        shell_expect(
            0, "mkdir away && cd away && loadsmith run ../job.yaml --entity p --state s --output o --partitions 2")
            .out;
    assert_contains(table, "Wrote o/G000001");
    ck_assert_str_eq(shell_expect(0, "cd away/o/G000001 && ls *.csv").out, "P.001.csv\nP.002.csv\n");
    assert_contains(shell_expect(2, RUN " --entity P,CC").err, "the job has no entity `CC`");
    assert_contains(shell_expect(2, RUN " --incrmental").err, "did you mean `--incremental`?");
    assert_contains(shell_expect(2, "loadsmith run job.yaml --date 2027-02-30").err, "--date cannot be");
}
END_TEST

START_TEST(check_reads_headers_and_writes_nothing)
{
    write_text("job.yaml", "layout: gis-style\n" CLAIMS);
    write_text("claims.csv", HEADER "a row \"that,is\n\"broken");
    assert_contains(shell_expect(0, "loadsmith check job.yaml").out, "CLAIM");
    assert_contains(shell_expect(0, "loadsmith check job.yaml").out, "\n\njob.yaml fits");
    write_text("claims.csv", "account,image,nome,paid,born\n");
    assert_contains(shell_expect(2, "loadsmith check job.yaml").err, "`nome`");
    ck_assert(!path_exists("state") && !path_exists("out"));
}
END_TEST

START_TEST(a_key_over_the_cap_is_never_split)
{
    write_text("job.yaml", "layout: gis-style\nmax_file_records: 2\n" CLAIMS);
    write_text("claims.csv", HEADER "A,1,,,\nB,1,,,\nC,1,,,\n");
    const struct manifest *m = run_job("");
    ck_assert_uint_eq(m->entities->file_count, 2);
    assert_contains(loader_text(m, &m->entities->files[0]), "FTCLAIM               000000000002");
    assert_contains(loader_text(m, &m->entities->files[1]), "FTCLAIM               000000000001");
    write_text("claims.csv", HEADER "A,1,,,\nA,2,,,\nA,3,,,\n");
    assert_contains(shell_expect(1, RUN).err, "records with key1 1 do not fit in one file");
}
END_TEST

START_TEST(partitions_are_not_limited_by_open_files)
{
    write_text("job.yaml", CSV_JOB "partitions: 100\nentities: [{name: T, source: t.csv}]\n");
    shell_expect(0, "(echo n; seq 250) > t.csv; ulimit -n 32; " RUN);
    ck_assert_str_eq(read_text("out/G000001/T.050.csv"), "n\n50\n150\n250\n");
}
END_TEST

START_TEST(the_creation_time_follows_source_date_epoch)
{
    write_text("own.yaml", "file_header: [{fields: [{from: created}]}]\n"
                           "record: [{separator: '|', fields: [{each: column, from: value}]}]\n");
    write_text("job.yaml", "layout: own.yaml\ncompression: none\nentities: [{name: T, source: t.csv}]\n");
    write_text("t.csv", "a,b\n1,2\n");
    assert_contains(shell_expect(2, "SOURCE_DATE_EPOCH=soon " RUN).err, "SOURCE_DATE_EPOCH cannot be");
    shell_expect(0, "SOURCE_DATE_EPOCH=86461 " RUN);
    ck_assert_str_eq(shell_expect(0, "cat out/G000001/T.001.*").out, "1970-01-02 00:01:01.000000\n1|2\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gis_style_files_have_exactly_these_bytes, 0, COUNT_OF(compressions));
    tcase_add_loop_test(tests, numbers_go_out_in_input_order, 0, COUNT_OF(numberings));
    tcase_add_test(tests, too_many_rejects_are_all_listed_and_change_nothing);
    tcase_add_test(tests, a_share_of_rejects_is_of_the_rows_read);
    tcase_add_test(tests, a_declared_size_is_enforced);
    tcase_add_test(tests, a_dry_run_and_a_trial_leave_no_state);
    tcase_add_test(tests, options_choose_entities_and_folders);
    tcase_add_test(tests, check_reads_headers_and_writes_nothing);
    tcase_add_test(tests, a_key_over_the_cap_is_never_split);
    tcase_add_test(tests, partitions_are_not_limited_by_open_files);
    tcase_add_test(tests, the_creation_time_follows_source_date_epoch);
}
