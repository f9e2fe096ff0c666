/* The built-in layouts' bytes and companions. */
#include "formats/value/text.h"
#include "tests/support/forms.h"

static const char *file_of(struct rig *r, enum file_kind kind)
{
    struct span bytes = rig_file(r, kind);
    assert_ok(bytes.data, &r->err);
    rig_free(r);
    return bytes.data;
}

START_TEST(gis_style_writes_a_line_for_each_value)
{
    struct rig r = {
        .layout = "gis-style", .columns = "NAME PAID:decimal.2 BORN:date ID:key1", .key_levels = 2, .total = "PAID"
    };
    rig_fill(&r, (const char *[]){ "João", "-7.50", "2024-02-29", NULL, NULL, "0.25", NULL, NULL }, 2);
    const char *const lines[] = {
        "FHCLAIM               0001000001000000202701021",
        "RHCLAIM               00000000000100001I",
        "RVCLAIM               00000000000100001NAME                          AJoão",
        "RVCLAIM               00000000000100001PAID                          N-7.50",
        "RVCLAIM               00000000000100001BORN                          D20240229",
        "RVCLAIM               00000000000100001ID                            N1",
        "RTCLAIM               0000000000010000100004",
        "RHCLAIM               00000000000200001I",
        "RVCLAIM               00000000000200001NAME                          A",
        "RVCLAIM               00000000000200001PAID                          N0.25",
        "RVCLAIM               00000000000200001BORN                          D",
        "RVCLAIM               00000000000200001ID                            N2",
        "RTCLAIM               0000000000020000100004",
        ("FTCLAIM               00000000000200000000001400000000000000000003000000000001000000000002"
         "-00000000000000000725"),
    };
    const char *wanted = "";
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        wanted = arena_printf(test_arena(), "%s%-300s\n", wanted, lines[i]);
    ck_assert(strcmp(file_of(&r, FILE_UPSERT), wanted) == 0);
}
END_TEST

static const char *const awkward[] = { NULL, "a\tb\\", "1.50", NULL, "", NULL, NULL, "\\N \"é\",\n", "-2.00" };

static const struct {
    const char *layout, *full, *deletes;
} row_files[] = {
    { "csv", "ID,NOTE,PAID\n1,a\tb\\,1.50\n2,\"\",\n3,\"\\N \"\"é\"\",\n\",-2.00\n",
      "operation,ID,NOTE,PAID\nD,1,,\nD,2,,\nD,3,,\n" },
    { "postgres", "1\ta\\tb\\\\\t1.50\n2\t\t\\N\n3\t\\\\N \"é\",\\n\t-2.00\n", "1\n2\n3\n" },
    { "mysql", "1\ta\\tb\\\\\t1.50\n2\t\t\\N\n3\t\\\\N \"é\",\\n\t-2.00\n", "1\n2\n3\n" },
    { "oracle", "R,1,\"a\tb\\\",1.50,END\nR,2,\"\",,END\nR,3,\"\\N \"\"é\"\",\n\",-2.00,END\n",
      "R,1,END\nR,2,END\nR,3,END\n" },
    { "db2", "1,\"a\tb\\\",1.50\n2,\"\",\n3,\"\\N \"\"é\"\",\n\",-2.00\n", "1\n2\n3\n" },
    { "teradata", "2||\n", "1\n2\n3\n" },
    { "hdl", "METADATA|CLAIM|SourceSystemOwner|SourceSystemId|ID|NOTE|PAID\nMERGE|CLAIM|LOADSMITH|2|2|#NULL|#NULL\n",
      "METADATA|CLAIM|SourceSystemOwner|SourceSystemId\nDELETE|CLAIM|LOADSMITH|1\nDELETE|CLAIM|LOADSMITH|2\n"
      "DELETE|CLAIM|LOADSMITH|3\n" },
    { "jsonl",
      "{\"operation\":\"insert\",\"key\":[1],\"values\":{\"ID\":1,\"NOTE\":\"a\\tb\\\\\",\"PAID\":1.50}}\n"
      "{\"operation\":\"insert\",\"key\":[2],\"values\":{\"ID\":2,\"NOTE\":\"\",\"PAID\":null}}\n"
      "{\"operation\":\"insert\",\"key\":[3],\"values\":{\"ID\":3,\"NOTE\":\"\\\\N \\\"é\\\",\\n\",\"PAID\":-2.00}}\n",
      "{\"operation\":\"delete\",\"key\":[1]}\n{\"operation\":\"delete\",\"key\":[2]}\n"
      "{\"operation\":\"delete\",\"key\":[3]}\n" },
};

START_TEST(row_layouts_keep_awkward_values)
{
    struct rig full = { .layout = row_files[_i].layout, .columns = "ID:key1 NOTE PAID:decimal.2", .key_levels = 1 };
    struct rig delta = full;
    delta.incremental = true;
    rig_fill(&full, awkward, 3);
    rig_fill(&delta, awkward, 3);
    const char *upserts = file_of(&full, FILE_UPSERT), *deletes = file_of(&delta, FILE_DELETE);
    ck_assert_str_eq(upserts, row_files[_i].full);
    ck_assert_str_eq(deletes, row_files[_i].deletes);
}
END_TEST

START_TEST(bcp_rejects_a_tab_and_keeps_empty_text_apart_from_null)
{
    struct rig r = { .layout = "sqlserver", .columns = "A B" };
    rig_fill(&r, (const char *[]){ "a\tb", "x", "", "x", NULL, "x" }, 3);
    struct span bytes = rig_file(&r, FILE_UPSERT);
    ck_assert(span_equal(bytes, (struct span){ "\0\tx\r\n\tx\r\n", 9 }));
    assert_contains(rig_reject(&r), "rows.csv:1: A: \"a\\x09b\" holds a control character");
    rig_free(&r);
}
END_TEST

START_TEST(hdl_never_takes_text_for_its_null_token)
{
    struct rig r = { .layout = "hdl", .columns = "A", .settings = "constants: {object: Job, component: Job}" };
    rig_fill(&r, (const char *[]){ "#NULL", "#NULLS|\n" }, 2);
    const char *bytes = rig_file(&r, FILE_UPSERT).data;
    ck_assert_str_eq(bytes, "METADATA|Job|A\nMERGE|Job|#NULLS\\|\\n\n");
    assert_contains(rig_reject(&r), "would be written like NULL");
    struct file_names names;
    assert_ok(form_file_names(r.form, (struct file_id){ FILE_UPSERT, 2, 1 }, test_arena(), &names, &r.err), &r.err);
    ck_assert_str_eq(names.stored, "CLAIMG1P002");
    ck_assert_str_eq(names.member, "Job.dat");
    rig_free(&r);
}
END_TEST

START_TEST(csv_names_a_deleted_row_by_its_legacy_key_if_no_column_can)
{
    struct rig r = { .layout = "csv", .columns = "NAME", .key_levels = 1, .incremental = true };
    rig_fill(&r, (const char *[]){ NULL }, 1);
    const char *bytes = file_of(&r, FILE_DELETE);
    ck_assert_str_eq(bytes, "operation,NAME,legacy1\nD,,K1\n");
}
END_TEST

START_TEST(changes_to_a_table_need_a_column_that_carries_the_key)
{
    struct rig r = { .layout = "postgres", .columns = "ID:key1 NAME", .key_levels = 2 };
    assert_ok(rig_compile(&r), &r.err);
    r.incremental = true;
    ck_assert(!rig_compile(&r));
    assert_contains(r.err.message, "job.yaml:7: the layout postgres cannot say which row of CLAIM changed");
    assert_contains(r.err.remedy, "key_level: 2");
}
END_TEST

static const char *companion_of(struct rig *r, const char *name)
{
    static const struct written_file files[] = { { { FILE_UPSERT, 1, 1 }, "it's.zst", 5 },
                                                 { { FILE_DELETE, 1, 1 }, "gone.gz", 2 } };
    struct companions made = { 0 };
    assert_ok(rig_compile(r) && form_companions(r->form, files, 1U + r->incremental, test_arena(), &made, &r->err),
              &r->err);
    for (size_t i = 0; i < made.count; i++)
        if (strcmp(made.items[i].name, name) == 0)
            return made.items[i].text.data;
    return "";
}

static const struct {
    const char *layout, *column, *name, *part;
    bool incremental;
} companions[] = {
    { "postgres", "a\");DROP", "CLAIM.sql", "  \"a\"\");DROP\" text,\n  PRIMARY KEY (\"ID\")\n", false },
    { "postgres", "A", "CLAIM.sql", "FROM PROGRAM 'zstd -dc ''it''\\''''s.zst''' WITH", false },
    { "postgres", "A", "CLAIM.sql", "loadsmith_deletes (\"ID\") FROM PROGRAM 'gzip -dc ''gone.gz'''", true },
    { "mysql", "a`;b", "CLAIM.sql", "SET t.`a``;b` = s.`a``;b`;", true },
    { "mysql", "A", "CLAIM.sh", "zstd -dc \"$here\"/'it'\\''s.zst' >> upserts.dat\n", false },
    { "sqlserver", "a]b", "CLAIM.before.sql", "SELECT [ID], [a]]b] FROM [dbo].[CLAIM];", false },
    { "sqlserver", "A", "CLAIM.fmt",
      "13.0\n2\n1 SQLCHAR 0 0 \"\\t\" 1 field1 \"\"\n2 SQLCHAR 0 0 \"\\r\\n\" 2 field2 \"\"\n", false },
    { "oracle", "note:text(300)", "CLAIM.ctl", "  \"NOTE\" CHAR(1200),\n", false },
    { "oracle", "note", "CLAIM.after.sql", "UPDATE SET\n  t.\"NOTE\" = s.\"NOTE\"\nWHEN NOT MATCHED", true },
    { "db2", "a\"b", "CLAIM.clp", "delprioritychar", false },
    { "db2", "a\"b", "CLAIM.clp", "UPDATE SET \"A\"\"B\" = s.\"A\"\"B\"", true },
    { "ibm-i", "paid:decimal.2(7)", "CLAIM.fdf", "ID 2 20 21\nPAID 22 30 31\n*END\n", false },
    { "teradata", "A:text(9)", "CLAIM.fastload", "  F1 (VARCHAR(19)),\n  F2 (VARCHAR(36))\n", false },
    { "teradata", "A", "CLAIM.tpump", "DELETE FROM \"CLAIM\" WHERE \"ID\" = :F1;", true },
    { "mainframe", "_preço.(1):decimal.2(7)", "CLAIM.cpy", "C-PRE-O-1-2\n                       PIC S9(5)V9(2) COMP-3.",
      false },
};

START_TEST(companions_quote_names_and_give_positions)
{
    struct rig r = { .layout = companions[_i].layout,
                     .columns = arena_printf(test_arena(), "ID:key1 %s", companions[_i].column),
                     .key_levels = 1,
                     .incremental = companions[_i].incremental };
    assert_contains(companion_of(&r, companions[_i].name), companions[_i].part);
}
END_TEST

START_TEST(a_name_that_the_target_cannot_take_is_refused_before_the_run)
{
    static const char *const cases[][2] = { { "oracle", "a\"b" }, { "ibm-i", "a)b" }, { "postgres", "a\nb" } };
    struct rig r = { .layout = cases[_i][0], .columns = cases[_i][1] };
    ck_assert(!rig_compile(&r));
    ck_assert_int_eq(r.err.blame, BLAME_USAGE);
    assert_contains(r.err.message, "CLAIM: the name \"a");
}
END_TEST

/* With a key and without, in full and as changes; and their scripts must at least be shell. */
START_TEST(every_layout_takes_every_kind_of_entity)
{
    for (const char *const *name = layout_builtin_names(); *name; name++) {
        struct rig r = { .layout = *name,
                         .columns = _i ? "ID:key1 T N:integer D:decimal.2 A:date S:timestamp R:converted" : "T",
                         .key_levels = _i || strcmp(*name, "gis-style") == 0,
                         .incremental = _i == 2 };
        write_text("script.sh", companion_of(&r, "CLAIM.sh"));
        shell_expect(0, "sh -n script.sh");
    }
}
END_TEST

START_TEST(the_command_lists_layouts_and_prints_one)
{
    assert_contains(shell_expect(0, "loadsmith layout").out, "gis-style  One 300-byte line");
    ck_assert(strcmp(shell_expect(0, "loadsmith layout CSV").out, layout_builtin_text("csv").data) == 0);
    assert_contains(shell_expect(2, "loadsmith layout postgress").err, "did you mean `postgres`?");
}
END_TEST

START_TEST(the_sap_example_writes_309_characters_a_line)
{
    shell_expect(0, "loadsmith run '%s/examples/sap-batch-input/job.yaml' --state state --output out", SOURCE_ROOT);
    const char *file = read_text("out/G000001/CUSTOMER.001.bdc");
    assert_contains(file, arena_printf(test_arena(), "\n%45s%-132s%-132s\n", "", "ZCUST-KLIMK", "120,50-"));
    assert_contains(file, arena_printf(test_arena(), "\n%45s%-132s%-133s\n", "", "ZCUST-ORT01", "Köln"));
    ck_assert_uint_eq(text_length(span_of(file)), (3 * 12 - 3) * 310);
}
END_TEST

START_TEST(the_idoc_example_numbers_its_segments)
{
    shell_expect(0, "loadsmith run '%s/examples/sap-idoc/job.yaml' --state state --output out", SOURCE_ROOT);
    const char *segments = shell_expect(0, "grep ^Z2 out/G000001/POLICY.001.idoc | cut -c 3-7,49-63 | xargs").out;
    ck_assert_str_eq(segments, "POLIC100000100000001 TERM0100000200000102 EVENT100000300000203 TERM0100000400000102 "
                               "EVENT100000500000403 POLIC200000100000001 TERM0200000200000102 EVENT200000300000203\n");
    ck_assert_uint_eq(text_length(read_bytes("out/G000001/POLICY.001.idoc")), 2 * 525 + 8 * 1064);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gis_style_writes_a_line_for_each_value);
    tcase_add_loop_test(tests, row_layouts_keep_awkward_values, 0, COUNT_OF(row_files));
    tcase_add_test(tests, bcp_rejects_a_tab_and_keeps_empty_text_apart_from_null);
    tcase_add_test(tests, hdl_never_takes_text_for_its_null_token);
    tcase_add_test(tests, csv_names_a_deleted_row_by_its_legacy_key_if_no_column_can);
    tcase_add_test(tests, changes_to_a_table_need_a_column_that_carries_the_key);
    tcase_add_loop_test(tests, companions_quote_names_and_give_positions, 0, COUNT_OF(companions));
    tcase_add_loop_test(tests, a_name_that_the_target_cannot_take_is_refused_before_the_run, 0, 3);
    tcase_add_loop_test(tests, every_layout_takes_every_kind_of_entity, 0, 3);
    tcase_add_test(tests, the_sap_example_writes_309_characters_a_line);
    tcase_add_test(tests, the_idoc_example_numbers_its_segments);
    tcase_add_test(tests, the_command_lists_layouts_and_prints_one);
}
