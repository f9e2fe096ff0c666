#include "gen/plan/report.h"
#include "tests/support/project.h"

START_TEST(a_report_has_the_figures_and_no_values)
{
    write_text("claims.csv", "id,paid\nSECRET1,5\nSECRET2,SECRET\nSECRET3,7\nSECRET4,8\n");
    write_text("job.yaml", "layout: gis-style\npartitions: 2\nmax_rejects: 1\nentities:\n"
                           "  - name: CLAIM\n    source: claims.csv\n    key: [{from: id}]\n"
                           "    columns: [{name: '<b>&\"', from: paid, type: integer}]\n");
    run_job("");
    assert_contains(read_text("out/G000001/report.html"), "<title>Partition 1: 2 records</title>");
    run_job("--incremental");
    shell_expect(0, "loadsmith discard job.yaml; sed -i s/,8/,9/ claims.csv");
    run_job("--incremental");
    const char *page = read_text("out/G000003/report.html");
    assert_contains(page, ">CLAIM</td><td>4</td><td>–</td><td>1</td><td>2</td><td>–</td><td>1</td><td>–</td>");
    assert_contains(page, ">&#60;b&#62;&#38;&#34; is not");
    assert_contains(page, ">full</td><td>4</td><td>3</td><td>1</td>");
    for (const char *const *absent = NAMES("SECRET", "Generation 2", "://", "nan%", "inf%"); *absent; absent++)
        ck_assert_msg(!strstr(page, *absent), "%s", *absent);
}
END_TEST

START_TEST(nothing_to_load_is_still_a_page)
{
    write_text("claims.csv", "id\n");
    write_text("t.csv", "entity,records,elapsed\nCLAIM,10,10\n");
    write_text(
        "job.yaml",
        "layout: csv\npartitions: 2\nentities: [{name: CLAIM, source: {path: claims.csv, allow_empty: true}}]\n");
    run_job("");
    assert_contains(read_text("out/G000001/report.html"), "no records");
    assert_contains(shell_expect(0, "loadsmith plan job.yaml --timings t.csv --window 1h --html p.html").out,
                    "Fewest slots:  1,");
    shell_expect(1, "grep -E '(nan|inf)[%%\"]' p.html out/G000001/report.html");
}
END_TEST

START_TEST(rules_and_totals_are_shown_without_unknown_codes)
{
    struct rule_count rule = { "BRANCH", "lookup branches.region", 1200, 7, 1, &(struct unknown_code){ "SECRET", 7 } };
    struct group_total groups[] = {
        { (const char *[]){ NULL }, 1, 2, (const char *[]){ "-123456.7890" }, 1 },
        { (const char *[]){ "<i>" }, 1, 3, (const char *[]){ "12345678901234567890.0000" }, 1 },
    };
    struct business_total total = { (const char *[]){ "PRODUCT" },
                                    (const char *[]){ "PREMIUM" },
                                    1,
                                    1,
                                    groups,
                                    2,
                                    { NULL, 0, 5, (const char *[]){ "999.0000" }, 1 } };
    struct manifest_entity entity = { .name = "POLICY", .partitions = 1, .tally = { &rule, 1, &total, 1 } };
    struct manifest m = { .date = "", .created = "", .layout = "", .entities = &entity, .entity_count = 1 };
    struct buffer html = { 0 };
    report_render(&m, NULL, 0, &html);
    assert_contains(buffer_text(&html), ">lookup branches.region</td><td>1,200</td><td>7</td><td>1</td>");
    assert_contains(html.data, ">(none)</td><td>2</td><td>-123,456.7890</td>");
    assert_contains(html.data, ">&#60;i&#62;</td><td>3</td><td>12,345,678,901,234,567,890.0000</td>");
    assert_contains(html.data, ">Total</td><td>5</td><td>999.0000</td>");
    ck_assert(!strstr(html.data, "SECRET"));
    buffer_free(&html);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_report_has_the_figures_and_no_values);
    tcase_add_test(tests, nothing_to_load_is_still_a_page);
    tcase_add_test(tests, rules_and_totals_are_shown_without_unknown_codes);
}
