#include "formats/value/calendar.h"
#include "formats/value/date.h"
#include "tests/support/values.h"

#include <time.h>

enum { PIVOT = 1950 };
#define D TYPE_DATE
#define T TYPE_TIMESTAMP

/* A result that starts with ! is part of a flaw's reason or remedy. */
struct example {
    enum type type;
    const char *format, *from, *expected;
};

static const struct example readings[] = {
    { D, NULL, "2027-01-02", "2027-01-02" },
    { D, NULL, " 2027/1/2 ", "2027-01-02" },
    { D, NULL, "2027.01.02", "2027-01-02" },
    { D, NULL, "2027 01 02", "2027-01-02" },
    { D, NULL, "20240229", "2024-02-29" },
    { D, NULL, "46389", "!days since 1899-12-30" },
    { D, NULL, "2027-01-02 00:00:00.000", "2027-01-02" },
    { D, NULL, "2027-01-02T00:00", "2027-01-02" },
    { D, NULL, "02-Jan-2027", "2027-01-02" },
    { D, NULL, "2 january 2027", "2027-01-02" },
    { D, NULL, "Jan 2, 2027", "2027-01-02" },
    { D, NULL, "Jan  2 2027 12:00AM", "2027-01-02" },
    { D, NULL, "02JAN2027", "2027-01-02" },
    { T, NULL, "2027-01-02", "2027-01-02 00:00:00.000000" },
    { T, NULL, "2024-02-29-23.05.09.000120", "2024-02-29 23:05:09.000120" },
    { T, NULL, "2027-01-02T13:45:01,5", "2027-01-02 13:45:01.500000" },
    { T, NULL, "2027-01-02 1:45 pm", "2027-01-02 13:45:00.000000" },
    { T, NULL, "20270102134501", "2027-01-02 13:45:01.000000" },
    { T, NULL, "2027-01-02 13:45:01.1234560", "2027-01-02 13:45:01.123456" },
    { D, "DD/MM/YYYY", "2/1/2027", "2027-01-02" },
    { D, "dd/mm/yyyy", "02.01.2027", "2027-01-02" },
    { D, "DD/MM/YYYY", "2027-01-02", "2027-01-02" },
    { D, "DD/MM/YYYY", "02/01/2027 00:00", "2027-01-02" },
    { D, "M/D/YYYY", "1/2/2027", "2027-01-02" },
    { D, "MON DD, YYYY", "jan 2, 2027", "2027-01-02" },
    { D, "DD-MON-YY", "31-dec-49", "2049-12-31" },
    { D, "YYMMDD", "500101", "1950-01-01" },
    { D, "YYMMDD", "50101", "2005-01-01" },
    { D, "DDMMYYYY", "2012027", "2027-01-02" },
    { D, "CYYMMDD", "991231", "1999-12-31" },
    { D, "CYYMMDD", "1270102", "2027-01-02" },
    { D, "YYYYMMDD", "10101", "0001-01-01" },
    { D, "YYYYDDD", "2024060", "2024-02-29" },
    { D, "YYYYDDD", "2100060", "2100-03-01" },
    { D, "YYYYDDD", "2000060", "2000-02-29" },
    { D, "YYDDD", "24366", "2024-12-31" },
    { D, "MM/YYYY", "02/2027", "2027-02-01" },
    { D, "days since 1899-12-30", "45351", "2024-02-29" },
    { D, "days since 1970-01-01", "-1", "1969-12-31" },
    { T, "MM/DD/YYYY HH:MI:SS AM", "1/2/2027 12:05:00 am", "2027-01-02 00:05:00.000000" },
    { T, "DD/MM/YYYY HH24:MI:SS", "02/01/2027", "2027-01-02 00:00:00.000000" },
    { T, "DD/MM/YYYY HH:MM:SS", "02/01/2027 7:05", "2027-01-02 07:05:00.000000" },
    { T, "yyyy-MM-dd'T'HH:mm:ss.SSS", "2027-01-02T13:45:01.25", "2027-01-02 13:45:01.250000" },
    { T, "DD.MM.YYYY HH.MI.SS.FF3 AM", "02.01.2027 01.45.01 PM", "2027-01-02 13:45:01.000000" },
    { T, "YYYY-MM-DDTHH:MI:SSZ", "2027-01-02T13:45:01Z", "2027-01-02 13:45:01.000000" },
    { T, "YYYY-MM-DDTHH:MI:SS.FFFZ", "2027-01-02T13:45:01Z", "2027-01-02 13:45:01.000000" },

    { D, NULL, "2027-02-29", "!does not exist" },
    { D, NULL, "1900-02-29", "!does not exist" },
    { D, NULL, "2027-04-31", "!does not exist" },
    { D, NULL, "0000-01-01", "!does not exist" },
    { D, NULL, "0000-00-00", "!zeros" },
    { D, "YYYYMMDD", "0", "!zeros" },
    { D, NULL, "02/01/2027", "!`format`" },
    { D, NULL, "27-01-02", "!`format`" },
    { D, NULL, "02012027", "!`format`" },
    { D, NULL, "2027112", "!not a date" },
    { D, NULL, "2027-0102", "!not a date" },
    { D, NULL, "2027-01-02 00:00:01", "!time of day" },
    { D, NULL, "2027-01-02-05:00", "!time zone" },
    { T, NULL, "2027-01-02T13:45:01Z", "!time zone" },
    { T, NULL, "2027-01-02 13:45:01+01", "!time zone" },
    { T, NULL, "2027-01-02 13:45:01.5 UTC", "!time zone" },
    { T, "DD/MM/YYYY HH:MI", "02/01/2027 13:45 -0500", "!time zone" },
    { T, "YYYY-MM-DDTHH:MI:SSZ", "2027-01-02T13:45:01+01:00", "!time zone" },
    { T, NULL, "2027-01-02 24:00:00", "!does not exist" },
    { T, NULL, "2027-01-02 13:45:60", "!does not exist" },
    { T, NULL, "2027-01-02 13:00 PM", "!does not exist" },
    { T, NULL, "2027-01-02 13:45:01.1234567", "!microsecond" },
    { D, "YYYYMMDD", "991231", "!format" },
    { T, "YYMMDD", "201201021345", "!format" },
    { D, "DD/MM/YYYY", "02/01/27", "!format" },
    { D, "YYYY/DD/MM", "2027-13-13", "!does not exist" },
    { D, "YYYYDDD", "2027366", "!does not exist" },
    { D, "YYYYDDD", "2027000", "!does not exist" },
    { D, "days since 1970-01-01", "9999999", "!does not exist" },
};

static const struct example writings[] = {
    { D, NULL, "2027-01-02", "2027-01-02" },
    { D, "YYYYMMDD", "2027-01-02", "20270102" },
    { D, "DD-MON-YY", "2027-01-02", "02-JAN-27" },
    { D, "CYYMMDD", "1999-12-31", "0991231" },
    { D, "YYYYDDD", "2024-12-31", "2024366" },
    { D, "YYYY/MM/DD HH:MI", "2027-01-02", "2027/01/02 00:00" },
    { D, "days since 1899-12-30", "2024-02-29", "0045351" },
    { T, NULL, "2027-01-02 13:45:01.000120", "2027-01-02 13:45:01.000120" },
    { T, "YYYY-MM-DD-HH.MI.SS.FFFFFF", "2027-01-02 13:45:01.000120", "2027-01-02-13.45.01.000120" },
    { T, "SS:MI:HH DD.MM.YYYY", "2027-01-02 13:45:01.000000", "01:45:13 02.01.2027" },
    { T, "YYYYMMDD HH:MI:SS.FFFFFFF", "2027-01-02 13:45:01.123456", "20270102 13:45:01.1234560" },
    { T, "YYYYMMDD HH:MI AM", "2027-01-02 00:45:00.000000", "20270102 12:45 AM" },
    { T, "YYYYMMDD HH:MI:SS.FFF", "2027-01-02 13:45:01.123400", "!fraction" },
    { T, "YYYYMMDD HH:MI", "2027-01-02 13:45:01.000000", "!time of day" },
    { T, "YYYYMMDD", "2027-01-02 13:00:00.000000", "!time of day" },
    { D, "YYYYMM", "2027-01-02", "!day" },
    { D, "YYMMDD", "1949-12-31", "!`pivot`" },
    { D, "YYMMDD", "2050-01-01", "!`pivot`" },
    { D, "CYYMMDD", "1899-12-31", "!years" },
    { D, "days since 1970-01-01", "1969-12-31", "!before" },
};

static size_t length_of(enum type type)
{
    return type == D ? DATE_LEN : TIMESTAMP_LEN;
}

static void assert_result(const struct example *e, const struct flaw *flaw, struct span out)
{
    ck_assert_msg(!flaw == (e->expected[0] != '!'), "%s: %s", e->from, flaw ? flaw->reason : "was accepted");
    if (flaw)
        assert_contains(arena_printf(test_arena(), "%s; %s", flaw->reason, flaw->remedy), e->expected + 1);
    else
        ck_assert_str_eq(arena_text(test_arena(), out), e->expected);
}

START_TEST(dates_are_read_or_refused)
{
    const struct example *e = &readings[_i];
    struct error err;
    char out[DATE_ROOM];
    const struct date_format *f = date_reader(test_arena(), e->type, e->format, PIVOT, NOWHERE, &err);
    assert_ok(f, &err);
    assert_result(e, date_read(f, span_of(e->from), out), (struct span){ out, length_of(e->type) });
}
END_TEST

START_TEST(dates_are_written_without_loss_and_read_back)
{
    const struct example *e = &writings[_i / 2];
    struct error err;
    char out[DATE_ROOM], back[DATE_ROOM];
    use_portable_code(_i % 2);
    const struct date_format *f = date_writer(test_arena(), e->type, e->format, PIVOT, NOWHERE, &err);
    assert_ok(f, &err);
    const struct flaw *flaw = date_write(f, e->from, out);
    assert_result(e, flaw, (struct span){ out, date_width(f) });
    if (!flaw) {
        ck_assert_ptr_null(date_read(f, (struct span){ out, date_width(f) }, back));
        ck_assert_mem_eq(back, e->from, length_of(e->type));
    }
}
END_TEST

static const struct {
    const char *format, *cause;
} bad_formats[] = {
    { "DD/MM/YY", "century" },    { "DD/MM", "no year" },
    { "YYYY-MI-DD", "no month" }, { "%Y-%m-%d", "no sense" },
    { "DD/MM/AAAA", "no sense" }, { "YYYYMMDDDD", "twice" },
    { "YYYYMMDD SS", "larger" },  { "YYYYMMDD HH12", "12-hour" },
    { "YYYYMMDD \"at", "quote" }, { "days since 30/12/1899", "no valid day" },
};

START_TEST(bad_formats_are_refused)
{
    struct error err;
    ck_assert_ptr_null(date_reader(test_arena(), T, bad_formats[_i].format, 0, NOWHERE, &err));
    ck_assert_int_eq(err.blame, BLAME_USAGE);
    assert_contains(err.message, bad_formats[_i].cause);
}
END_TEST

START_TEST(the_calendar_agrees_with_the_c_library)
{
    size_t wrong = 0;
    struct moment m;
    for (int64_t day = 0; moment_set_day(&m, day); day += 1 + 6 * (m.month > 3 && m.month < 12)) {
        struct tm tm;
        gmtime_r(&(time_t){ (day - day_number(1970, 1, 1)) * 86400 }, &tm);
        wrong += (int)m.year != tm.tm_year + 1900 || (int)m.month != tm.tm_mon + 1 || (int)m.day != tm.tm_mday ||
                 day_number(m.year, m.month, m.day) != day;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(m.year, LAST_YEAR);
}
END_TEST

static const struct example columns[] = {
    { D, NULL, "2024-02-28", NULL },
    { D, NULL, "0001-12-31", NULL },
    { T, NULL, "2027-10-30 23:59:59.000001", NULL },
    { T, NULL, "2027-10-30 20:00:00", NULL },
    { T, NULL, "2027-10-30T20:00:00.120", NULL },
    { T, NULL, "2027-10-30-20.00.00.1200000", NULL },
    { T, NULL, "2027/1/1 1:11:11.1", NULL },
    { D, NULL, "20271030", NULL },
    { D, NULL, "2027.10.30 00:00", NULL },
    { D, "DD/MM/YYYY", "29/02/2024", NULL },
    { D, "YYYY-DD-MM", "2024-02-11", NULL },
    { D, "YYYYMMDD HHMI", "20240211 0000", NULL },
    { T, "YYYY-MM-DD HH:SS:MI.FFFFFF", "2027-10-30 23:01:02.000001", NULL },
    { T, "YYYY-MM-DD-HH.MI.SS.FFFFFFF", "2027-10-30-23.59.59.0000010", NULL },
};

/* Each value is a good one with up to two bytes changed. */
START_TEST(a_column_reads_as_its_values_do)
{
    enum { ROWS = 4000 };
    const struct example *e = &columns[_i / 2];
    struct rng rng = { (uint64_t)_i };
    struct span *values = ARENA_NEW(test_arena(), struct span, ROWS);
    struct batch b = { 0 };
    struct error err;
    use_portable_code(_i % 2);
    for (size_t i = 1; i < ROWS; i++) {
        char *text = arena_text(test_arena(), span_of(e->from));
        for (unsigned changes = rng_below(&rng, 3); changes; changes--)
            text[rng_below(&rng, strlen(text))] = "00112233456789-/: \xb1"[rng_below(&rng, 19)];
        values[i] = span_of(text);
    }
    const struct date_format *f = date_reader(test_arena(), e->type, e->format, 0, NOWHERE, &err);
    struct cell *cells = column_of(&b, values, ROWS);
    use_portable_code(true);
    const struct date_format *portable = date_reader(test_arena(), e->type, e->format, 0, NOWHERE, &err);
    use_portable_code(_i % 2);
    date_read_column(&b, cells, cells, &(struct column){ .name = "D", .type = e->type }, f);
    size_t wrong = !cell_is_null(cells[0]) || b.flags[0];
    for (uint32_t row = 1; row < ROWS; row++) {
        char out[DATE_ROOM], again[DATE_ROOM];
        bool bad = date_read(portable, values[row], out);
        wrong +=
            bad != (date_read(f, values[row], again) != NULL) || (!bad && memcmp(out, again, length_of(e->type)) != 0);
        wrong += bad != (b.flags[row] == ROW_REJECTED) ||
                 !span_equal(batch_span(&b, cells[row]), (struct span){ out, bad ? 0 : length_of(e->type) });
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert(b.rejects.count > ROWS / 10 && b.rejects.count < ROWS - ROWS / 4);
    batch_free(&b);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, dates_are_read_or_refused, 0, COUNT_OF(readings));
    tcase_add_loop_test(tests, dates_are_written_without_loss_and_read_back, 0, 2 * COUNT_OF(writings));
    tcase_add_loop_test(tests, bad_formats_are_refused, 0, COUNT_OF(bad_formats));
    tcase_add_test(tests, the_calendar_agrees_with_the_c_library);
    tcase_add_loop_test(tests, a_column_reads_as_its_values_do, 0, 2 * COUNT_OF(columns));
}
