/* The built-in layouts' bytes and companions. */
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
        "FTCLAIM               00000000000200000000001400000000000000000003000000000001000000000002"
        "-00000000000000000725",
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

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gis_style_writes_a_line_for_each_value);
    tcase_add_loop_test(tests, row_layouts_keep_awkward_values, 0, COUNT_OF(row_files));
}
