/* How files divide into records: framing, selection, control records and fixed-width text. */
#include "tests/support/sources.h"
#include "tests/support/values.h"

#define TWO "01 R. 05 A PIC XX."
#define PACKED "01 R. 05 A PIC S999 COMP-3."
#define TYPED "01 P. 05 T PIC X. 05 N PIC 9. 01 Q. 05 T PIC X. 05 S PIC X."
#define BY_T "record_types: {by: T, types: {P: P, Q: Q}"
#define CONTROLLED                                                                                                     \
    "01 HEAD. 05 FILLER PIC X. 05 DAY PIC 9(7) COMP-3. 01 ROW. 05 K PIC X. 05 PAID PIC S9(5)V99 COMP-3. "              \
    "01 TAIL. 05 FILLER PIC X. 05 ROWS PIC 9. 05 SUM PIC S999V99 COMP-3."
#define CONTROL                                                                                                        \
    "control: {header: {marker: H, date: DAY, format: YYYYDDD}, trailer: {marker: T, count: ROWS, total: SUM}, "       \
    "total_of: PAID}"
#define HEAD "C8 20 27 00 2F "
#define ROWS "C1 00 00 15 0C  C2 00 00 02 5D "

static const struct {
    const char *why, *copybook, *hex, *options, *expected;
} cases[] = {
    { "fixed", TWO, "C1 C1 C2 C2 1A", "", "A/AA/BB" },
    { "a longer record", TWO, "C1 C1 C9 C2 C2 C9", "record_length: 3", "A/AA/BB" },
    { "padding is no record", TWO, "C1 C1 40 40 C2 40 40 40 C3 C3 40 40", "", "1 ...`record_length: 4`" },
    { "padding shifts no field", TWO, "C1 C1 40 C2 C2 40 C3 C3 40 C4 C4 40", "", "1 ...`record_length: 3`" },
    { "a blank record is no padding", TWO, "C1 C1 40 40 C2 C2 C3 C3 C4 C4 40 40", "", "A/AA/~/BB/CC/DD/~" },
    { "a descriptor counts itself", "01 R. 05 A PIC XXX.", "00 07 00 00 C1 C2 C3 00 07 00 00 C4 C5 C6",
      "record_format: variable", "A/ABC/DEF" },
    { "blocks", TWO, "00 10 00 00 00 06 00 00 C1 C1 00 06 00 00 C2 C2 00 0A 00 00 00 06 00 00 C3 C3",
      "record_format: blocked", "A/AA/BB/CC" },
    { "a large block", TWO, "80 00 00 0A 00 06 00 00 C3 C3", "record_format: blocked", "A/CC" },
    { "GnuCOBOL's descriptor", TWO, "00 02 00 00 C1 C1", "record_format: variable-exclusive", "A/AA" },
    { "a little-endian descriptor", TWO, "00 00 02 00 C1 C1", "record_format: variable-little-endian", "A/AA" },
    { "EBCDIC lines", TWO, "C1 C1 15 15 C2 15 C3 C3", "record_format: lines", "A/AA/B/CC" },
    { "EBCDIC lines with CR and LF", TWO, "C1 C1 0D 25 C2 0D 25", "record_format: lines", "A/AA/B" },
    { "packed bytes are no line ends", PACKED, "15 0D 15 25 1C 15", "record_format: lines", "A/-150/251" },
    { "bytes around the records", TWO, "01 02 03 C1 C1 C2 C2 04", "header_bytes: 3, trailer_bytes: 1", "A/AA/BB" },
    { "skipped records", TWO, "C1 C1 C2 C2 C3 C3", "skip: 2", "A/CC" },
    { "a short record", TWO, "00 05 00 00 C1 00 06 00 00 C2 C2", "record_format: variable", "A/!...ends before.../BB" },
    { "a short record, padded", TWO, "00 05 00 00 C1", "record_format: variable, short_records: pad", "A/A" },
    { "a long record", TWO, "00 07 00 00 C1 C1 C1 00 07 00 00 C2 C2 40", "record_format: variable",
      "A/!...past its last.../BB" },
    { "no records", TWO, "", "", "1 ...no rows" },

    { "a cut fixed record", "01 R. 05 A PIC X(4).", "C1 C1 C1 C1 C1 C1 C1 C1 C1 C1", "",
      "1 r.bin:3: record 3 has only 2 of its 4 bytes (offset 8...5" },
    { "a cut variable record", TWO, "00 06 00 00 C1 C1 00 06 00 00 C1", "record_format: variable",
      "1 r.bin:2: record 2 is cut short...whole" },
    { "a cut block", TWO, "00 10 00 00 00 06 00 00 C1 C1", "record_format: blocked", "1 ...cut short...whole" },
    { "a record that leaves its block", TWO, "00 09 00 00 00 06 00 00 C1 C1", "record_format: blocked",
      "1 ...past the end of its block" },
    { "spanned records", TWO, "00 06 01 00 C1 C1", "record_format: variable", "1 ...spanned" },
    { "variable as fixed", TWO, "00 06 00 00 C1 C1", "", "1 ...`record_format: variable`" },
    { "lines as fixed", TWO, "C1 C1 15 C2 C2 15", "", "1 ...`record_format: lines`" },
    { "fixed as variable", TWO, "C1 C1 C2 C2 C3 C3", "record_format: variable",
      "1 ...descriptor...`record_format: fixed`" },
    { "blocked as variable", TWO, "00 0A 00 00 00 06 00 00 C3 C3", "record_format: variable",
      "1 ...`record_format: blocked`" },
    { "variable as blocked", TWO, "00 06 00 00 C3 C3", "record_format: blocked", "1 ...`record_format: variable`" },
    { "another descriptor", TWO, "00 02 00 00 C1 C1", "record_format: variable",
      "1 ...`record_format: variable-exclusive`" },
    { "lost descriptors", "01 R. 05 N PIC 9. 05 A PIC X OCCURS 3 DEPENDING N.", "F1 C1 F2 C1 C1", "",
      "1 ...`record_format: unframed`" },
    { "ASCII beside a binary field", "01 R. 05 A PIC XX. 05 B PIC S9(4) COMP.", "41 42 FF FF 43 20 FF FE", "",
      "1 ...`encoding`" },
    { "binary bytes are no ASCII", "01 R. 05 A PIC X. 05 B PIC S9(9) COMP.", "5C 20 20 20 20", "", "A|B/*|538976288" },
    { "lines stated to be fixed", TWO, "C1 C1 15 C2 C2 15", "record_format: fixed", "1 ...`record_format: lines`" },
    { "a line end in the description", "01 R. 05 A PIC XX. 05 PIC X.", "C1 C1 15 C2 C2 15", "record_format: fixed",
      "A/AA/BB" },
    { "ASCII as EBCDIC", TWO, "41 20 31 32", "", "1 ...`encoding`" },

    { "a selected type", TYPED, "D7 F1 D8 C1 D7 F2", BY_T "}, select: Q", "T|S/~|~/Q|A/~|~" },
    { "skipped types", TYPED, "E9 C1 D7 F2", BY_T ", otherwise: skip}, select: P", "T|N/~|~/P|2" },
    { "an unknown type is not filtered", TYPED, "E9 C1", BY_T "}, select: P", "T|N/!...any record type..." },

    { "an unknown type has no length", TYPED, "E9 D7 F1", BY_T ", otherwise: skip}, record_format: unframed",
      "1 ...unknown type" },

    { "control records", CONTROLLED, HEAD ROWS "E3 F2 00 12 5C", CONTROL, "K|PAID/A|1.50/B|-0.25" },
    { "a stale extract", CONTROLLED, "C8 20 27 00 1F" ROWS "E3 F2 00 12 5C", CONTROL, "1 r.bin:1: ...2027-01-01" },
    { "a short extract", CONTROLLED, HEAD ROWS "E3 F3 00 12 5C", CONTROL, "1 r.bin:4: ...3" },
    { "a wrong total", CONTROLLED, HEAD ROWS "E3 F2 00 12 6C", CONTROL, "1 r.bin:4: ...1.26" },
    { "no trailer", CONTROLLED, HEAD ROWS, CONTROL, "1 ...trailer" },
    { "no header", CONTROLLED, ROWS "E3 F2 00 12 5C", CONTROL, "1 ...header" },
};

static void assert_at_any_batch_size(struct reading reading, const char *expected, const char *why)
{
    static const size_t sizes[] = { 0, 1, 2, 3, 5, 8, 13 };
    reading.date = "2027-01-02";
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        reading.batch_bytes = sizes[i];
        assert_reads(reading, expected, why);
    }
}

START_TEST(files_divide_so)
{
    write_text("r.cpy", cases[_i].copybook);
    write_bytes("r.bin", from_hex(cases[_i].hex));
    const char *spec = arena_printf(test_arena(), "{path: r.bin, copybook: r.cpy, %s}", cases[_i].options);
    assert_at_any_batch_size((struct reading){ .spec = spec }, cases[_i].expected, cases[_i].why);
}
END_TEST

START_TEST(each_file_of_a_set_has_its_own_control_records)
{
    write_text("r.cpy", CONTROLLED);
    write_bytes("1.bin", from_hex(HEAD ROWS "E3 F2 00 12 5C"));
    write_bytes("2.bin", from_hex(HEAD "E3 F0 00 00 0C"));
    write_bytes("3.bin", from_hex(HEAD "C3 00 00 10 0C  E3 F1 00 10 0C"));
    shell_expect(0, "gzip 3.bin");
    struct reading reading = { .spec = "{path: '*.bin*', copybook: r.cpy, " CONTROL "}", .wanted = "K", .lines = true };
    assert_at_any_batch_size(reading, "K/2:A/3:B/2:C", "three files");
}
END_TEST

START_TEST(records_of_other_types_are_filtered_and_never_rejected)
{
    static const char spec[] = "{path: r.bin, copybook: r.cpy, select: Q, " BY_T ", otherwise: skip}}";
    struct error err;
    struct batch b = { 0 };
    write_text("r.cpy", TYPED);
    write_bytes("r.bin", from_hex("D7 C1 D8 C1 E9 C1"));
    struct source_request request = { .spec = node_parse(test_arena(), span_of(spec), "job", &err),
                                      .all_columns = true };
    struct source *source = source_open(&request, &err);
    assert_ok(source && source_next(source, &b, &err) == PULL_ROWS, &err);
    ck_assert_uint_eq(b.rows, 3);
    ck_assert(b.flags[0] == ROW_FILTERED && !b.flags[1] && b.flags[2] == ROW_FILTERED);
    source_close(source);
    batch_free(&b);
}
END_TEST

#define FIELDS "fields: [{name: ID, width: 3}, {name: CITY, end: 9}, {name: PAID, start: 11, picture: S99V9}]"

static const struct {
    const char *why, *text, *options, *expected;
} texts[] = {
    { "lines", "  7Porto  12}\n008Faro\n", "", "ID|CITY|PAID/7|Porto|-12.0/008|Faro|~" },
    { "as Windows saves them", "\xef\xbb\xbf  7Porto  120\r\n\r\n   \r\n008Faro\r\n\x1a", "",
      "ID|CITY|PAID/7|Porto|12.0/008|Faro|~" },
    { "carriage returns alone", "  7Porto\r008Faro", "", "ID|CITY|PAID/7|Porto|~/008|Faro|~" },
    { "a title", "Cities\n  7Porto\n", "skip: 1", "ID|CITY|PAID/7|Porto|~" },
    { "a line of names", "id City   PAI\r\n  7Porto\n", "", "1 t.txt:1: ...`skip: 1`" },
    { "words for NULL", "  7n/a\n", "nulls: n/a", "ID|CITY|PAID/7|~|~" },
    { "characters", "é 7Évora  120\n  8São\n", "positions: characters", "ID|CITY|PAID/é 7|Évora|12.0/8|São|~" },
    { "bytes", "  7Évora 120\n", "positions: bytes", "ID|CITY|PAID/7|Évora|12.0" },
    { "neither is guessed", "  7Évora 120\n", "", "ID|CITY|PAID/!...two ways..." },
    { "a single-byte page", "  7\xc9vora  120\n", "encoding: windows-1252", "ID|CITY|PAID/7|Évora|12.0" },
    { "a shifted line", "   7Porto  120\n", "", "ID|CITY|PAID/!...past its last..." },
    { "no line ends", "  7Porto  120  8Faro   005", "record_format: fixed", "ID|CITY|PAID/7|Porto|12.0/8|Faro|0.5" },
    { "control lines", "H20270102\n  7Porto  120\nT1 12\n\n",
      "control: {header: {date: {start: 2, width: 8}}, total_of: PAID, "
      "trailer: {marker: T, count: {start: 2, width: 1}, total: {start: 3, end: 20}}}",
      "ID|CITY|PAID/7|Porto|12.0" },
};

START_TEST(fixed_width_text_is_read_by_position)
{
    use_portable_code(_i % 2);
    write_text("t.txt", texts[_i / 2].text);
    const char *spec = arena_printf(test_arena(), "{path: t.txt, " FIELDS ", %s}", texts[_i / 2].options);
    assert_at_any_batch_size((struct reading){ .spec = spec }, texts[_i / 2].expected, texts[_i / 2].why);
}
END_TEST

static const struct {
    const char *spec, *expected;
} bad_specs[] = {
    { "fields: [{name: A}]", "2 ...no size" },
    { "fields: [{name: A, width: 2, end: 3}]", "2 ...both 2 and 3" },
    { "fields: [{name: A, width: 2}, {name: a, width: 2}]", "2 ...two fields" },
    { "fields: [{name: A, width: 2, usage: packed}]", "2 ...`picture`" },
    { "copybook: r.cpy, select: R", "2 ...`record_types`" },
    { "copybook: r.cpy, record_format: vb", "2 ...variable" },
    { "copybook: r.cpy, record_length: 1", "2 ...take 2 bytes" },
    { "copybook: none.cpy", "2 none.cpy" },
};

START_TEST(mistakes_in_the_job_are_named)
{
    write_text("r.cpy", TWO);
    write_text("t.txt", "ab");
    const char *spec = arena_printf(test_arena(), "{path: t.txt, %s}", bad_specs[_i].spec);
    assert_reads((struct reading){ .spec = spec }, bad_specs[_i].expected, spec);
}
END_TEST

/* Larger than what is read ahead when a file is opened, so that records and blocks straddle reads. */
START_TEST(large_files_lose_no_record)
{
    static const char *const formats[] = { "variable", "blocked", "lines", "unframed" };
    struct rng rng = { (uint64_t)_i };
    struct buffer file = { 0 }, expected = { 0 };
    buffer_add_text(&expected, "N|A(3)");
    for (size_t block = 0; block < 3000; block++) {
        size_t start = file.len;
        buffer_add(&file, from_hex(_i == 1 ? "00 00 00 00" : ""));
        for (unsigned left = 1 + rng_below(&rng, 9); left; left--) {
            unsigned count = rng_below(&rng, 4);
            buffer_add(&file, (struct span){ (char[]){ 0, (char)(5 + 9 * count), 0, 0 }, _i < 2 ? 4 : 0 });
            buffer_printf(&file, "%u%.*s%s", count, (int)(9 * count), "aaaaaaaaabbbbbbbbbccccccccc",
                          _i == 2 ? "\n" : "");
            buffer_printf(&expected, "/%u|%s", count, count == 3 ? "ccccccccc" : "~");
        }
        if (_i == 1)
            file.data[start] = (char)((file.len - start) >> 8), file.data[start + 1] = (char)(file.len - start);
    }
    buffer_add_text(&file, "END");
    write_bytes("r.bin", buffer_span(&file));
    write_text("r.cpy", "01 R. 05 N PIC 9. 05 A PIC X(9) OCCURS 3 DEPENDING ON N.");
    struct reading reading = { .wanted = "N,A(3)" };
    reading.spec = arena_printf(test_arena(),
                                "{path: r.bin, copybook: r.cpy, encoding: ASCII, trailer_bytes: 3, record_format: %s}",
                                formats[_i]);
    for (reading.batch_bytes = 97; reading.batch_bytes < 1000000; reading.batch_bytes *= 10)
        ck_assert(strcmp(read_source(reading).text, buffer_text(&expected)) == 0);
    buffer_free(&file);
    buffer_free(&expected);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, files_divide_so, 0, COUNT_OF(cases));
    tcase_add_test(tests, records_of_other_types_are_filtered_and_never_rejected);
    tcase_add_test(tests, each_file_of_a_set_has_its_own_control_records);
    tcase_add_loop_test(tests, fixed_width_text_is_read_by_position, 0, 2 * COUNT_OF(texts));
    tcase_add_loop_test(tests, mistakes_in_the_job_are_named, 0, COUNT_OF(bad_specs));
    tcase_add_loop_test(tests, large_files_lose_no_record, 0, 4);
}
