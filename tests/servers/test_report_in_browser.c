/* Opens the pages in headless Chromium, which must be on PATH. */
#include "tests/support/project.h"

#include <unistd.h>

/* The pages allow no script, so one around them measures what the browser has laid out. */
static const char probe[] =
    "<!DOCTYPE html><body><iframe src='page.html' style='width:%dpx;height:900px;border:0'></iframe><script>\n"
    "onload = () => {\n"
    "  const page = frames[0].document, root = page.documentElement;\n"
    "  const all = query => [...page.querySelectorAll(query)];\n"
    "  const box = element => element.getBoundingClientRect();\n"
    "  const outside = element => box(element).left < 0 || box(element).right > root.clientWidth;\n"
    "  document.body.textContent = [\n"
    "    'scrolls sideways: ' + (root.scrollWidth > root.clientWidth),\n"
    "    'cut off: ' + all('svg text, svg rect, svg circle').filter(outside).length,\n"
    "    'drawn: ' + (all('svg rect').filter(bar => box(bar).width > 1 && box(bar).height > 1).length > 3),\n"
    "    'styled: ' + (frames[0].getComputedStyle(all('header')[0]).display == 'grid'),\n"
    "    'active: ' + all('script, img, link, iframe, [src], [href]').length,\n"
    "    'requests: ' + frames[0].performance.getEntriesByType('resource').length,\n"
    "    page.body.textContent.replaceAll('<', '[').replaceAll('>', ']')].join('; ');\n"
    "};</script>";

static const int widths[] = { 360, 1280 };

static const char *open_page(int width)
{
    write_text("probe.html", arena_printf(test_arena(), probe, width));
    const char *seen =
        shell_expect(0,
                     "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
                     "--disable-component-update --disable-sync --user-data-dir=profile --allow-file-access-from-files "
                     "%s --dump-dom \"file://$PWD/probe.html\"",
                     geteuid() == 0 ? "--no-sandbox" : "")
            .out;
    assert_contains(seen, "scrolls sideways: false; cut off: 0; drawn: true; styled: true; active: 0; requests: 0;");
    return seen;
}

START_TEST(a_report_fits_the_screen)
{
    write_text("claims.csv", "id,paid\n1,5\n2,SECRET\n3,7\n4,8\n");
    write_text("job.yaml", "layout: gis-style\npartitions: 3\nmax_rejects: 1\nentities:\n"
                           "  - name: CLAIM\n    source: claims.csv\n    key: [{from: id}]\n"
                           "    columns: [{name: <img src=x>, from: paid, type: integer}]\n");
    run_job("");
    run_job("--incremental");
    shell_expect(0, "cp out/G000002/report.html page.html");
    const char *seen = open_page(widths[_i]);
    assert_contains(seen, "[img src=x] is not");
    assert_contains(seen, "Generation 1");
}
END_TEST

START_TEST(a_plan_fits_the_screen)
{
    write_text("t.csv", "entity,records,elapsed\n<script>alert(1)</script>,470563,238h\n"
                        "A_NAME_THAT_IS_FAR_TOO_LONG_FOR_ANY_PHONE_TO_SHOW_ON_ONE_LINE,682569,27h17m\n");
    shell_expect(0, "loadsmith plan --timings t.csv --window 12h --html page.html");
    assert_contains(open_page(widths[_i]), "[script]alert(1)[/script], partition 1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_report_fits_the_screen, 0, COUNT_OF(widths));
    tcase_add_loop_test(tests, a_plan_fits_the_screen, 0, COUNT_OF(widths));
}
