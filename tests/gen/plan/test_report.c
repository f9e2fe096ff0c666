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

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_report_has_the_figures_and_no_values);
    tcase_add_test(tests, nothing_to_load_is_still_a_page);
}
