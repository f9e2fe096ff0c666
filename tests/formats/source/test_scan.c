/* Random files, against libcsv and against the values that they were written from. */
#include "tests/support/sources.h"

#include <csv.h>
#include <stdlib.h>

enum { ROUNDS = 150, MOST_WIDTH = 7 };

static void add_random(struct buffer *out, struct rng *rng, const char *alphabet, unsigned most)
{
    for (unsigned left = rng_below(rng, most + 1); left; left--)
        buffer_add_byte(out, alphabet[rng_below(rng, strlen(alphabet))]);
}

static void add_line_end(struct buffer *out, struct rng *rng)
{
    buffer_add_text(out, NAMES("\n", "\r\n", "\r")[rng_below(rng, 3)]);
}

static void add_header(struct buffer *file, struct buffer *expected, unsigned width, const char *delimiter)
{
    for (unsigned i = 0; i < width; i++) {
        buffer_printf(file, "%sc%u", i ? delimiter : "", i);
        buffer_printf(expected, "%sc%u", i ? "|" : "", i);
    }
    buffer_add_byte(file, '\n');
}

static void assert_both_scanners(struct rng *rng, const char *spec, bool lines, const char *expected, const char *file)
{
    for (int twin = 0; twin < 2; twin++) {
        struct reading reading = { .spec = spec,
                                   .batch_bytes = rng_below(rng, 2) * (1 + rng_below(rng, 200)),
                                   .lines = lines };
        if (twin)
            setenv("LOADSMITH_PORTABLE", "1", 1);
        assert_reads(reading, expected, arena_printf(test_arena(), "%s: %.900s", spec, file));
        unsetenv("LOADSMITH_PORTABLE");
    }
}

struct oracle {
    struct buffer *out, row;
    unsigned width, fields;
};

static void on_field(void *value, size_t len, void *self)
{
    struct oracle *o = self;
    buffer_add_text(&o->row, o->fields++ ? "|" : "");
    buffer_add(&o->row, value ? (struct span){ value, len } : span_of("~"));
}

static void on_row(int end, void *self)
{
    struct oracle *o = self;
    (void)end;
    if (o->fields == o->width)
        buffer_printf(o->out, "/%s", buffer_text(&o->row));
    else
        buffer_printf(o->out, "/!the row has %s fields than the file has columns",
                      o->fields > o->width ? "more" : "fewer");
    o->fields = 0;
    o->row.len = 0;
}

static bool libcsv_reads(struct span rows, unsigned width, unsigned char options, struct buffer *out)
{
    struct oracle oracle = { .out = out, .width = width };
    struct csv_parser parser;
    csv_init(&parser, options | CSV_EMPTY_IS_NULL);
    bool ok = csv_parse(&parser, rows.data, rows.len, on_field, on_row, &oracle) == rows.len &&
              csv_fini(&parser, on_field, on_row, &oracle) == 0;
    csv_free(&parser);
    buffer_free(&oracle.row);
    return ok;
}

/* Bare values hold quotes only where `inches`, since libcsv's strict mode, which knows broken quoting, refuses those.
 */
static void add_field(struct buffer *file, struct rng *rng, bool inches, bool may_break)
{
    unsigned longest = rng_below(rng, 8) ? 4 : 150;
    add_random(file, rng, " ", rng_below(rng, 6) ? 0 : longest);
    if (rng_below(rng, 2)) {
        buffer_add_byte(file, '"');
        for (unsigned parts = rng_below(rng, 4); parts; parts--) {
            add_random(file, rng, "ab ,\n\r", longest);
            buffer_add_text(file, rng_below(rng, 3) ? "" : "\"\"");
        }
        buffer_add_byte(file, '"');
        add_random(file, rng, " ", rng_below(rng, 6) ? 0 : longest);
        buffer_add_text(file, may_break && !rng_below(rng, 40) ? "x" : "");
    } else if (rng_below(rng, 4)) {
        buffer_add_byte(file, 'v');
        add_random(file, rng, inches ? "ab \"" : "ab ", longest);
    }
}

START_TEST(rows_are_those_of_libcsv)
{
    struct rng rng = { (uint64_t)_i };
    unsigned refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct buffer file = { 0 }, expected = { 0 };
        unsigned width = 2 + rng_below(&rng, MOST_WIDTH);
        bool inches = round % 3 == 0, may_break = round % 3 == 1;
        add_header(&file, &expected, width, ",");
        size_t start = file.len;
        for (unsigned row = 0, rows = 1 + rng_below(&rng, round % 50 ? 12 : 900); row < rows; row++) {
            buffer_add_text(&file, "k");
            for (unsigned fields = !row || rng_below(&rng, 20) ? width : 1 + rng_below(&rng, 2 * width); --fields;) {
                buffer_add_byte(&file, ',');
                add_field(&file, &rng, inches, may_break);
            }
            add_line_end(&file, &rng);
        }
        write_bytes("t.csv", buffer_span(&file));
        bool ok = libcsv_reads((struct span){ file.data + start, file.len - start }, width,
                               inches ? 0 : CSV_STRICT | CSV_STRICT_FINI, &expected);
        refused += !ok;
        assert_both_scanners(&rng, "{path: t.csv, delimiter: ','}", false,
                             ok ? buffer_text(&expected) : "1 t.csv:...quoting", buffer_text(&file));
        buffer_free(&file);
        buffer_free(&expected);
    }
    ck_assert_uint_gt(refused, 0);
}
END_TEST

static const struct {
    const char *options, *delimiter;
    char escape;
} dialects[] = {
    { "delimiter: tab", "\t", 0 },
    { "delimiter: ';;'", ";;", 0 },
    { "delimiter: ';:;:;:;,'", ";:;:;:;,", 0 },
    { "delimiter: ';', escape: '\\'", ";", '\\' },
    { "delimiter: ';:', escape: '\\'", ";:", '\\' },
};

static void add_value(struct buffer *file, struct span value, char escape, bool quoted)
{
    buffer_add_text(file, quoted ? "\"" : "");
    for (size_t i = 0; i < value.len; i++) {
        if (escape && strchr(quoted ? "\"\\" : "\"\\;\n\r", value.data[i]))
            buffer_add_byte(file, escape);
        else if (value.data[i] == '"')
            buffer_add_byte(file, '"');
        buffer_add_byte(file, value.data[i]);
    }
    buffer_add_text(file, quoted ? "\"" : "");
}

START_TEST(written_values_come_back_with_their_lines)
{
    struct rng rng = { (uint64_t)_i };
    const char *spec = arena_printf(test_arena(), "{path: t.csv, trim: false, %s}", dialects[_i].options);
    for (int round = 0; round < ROUNDS; round++) {
        struct buffer file = { 0 }, expected = { 0 }, value = { 0 };
        unsigned width = 2 + rng_below(&rng, MOST_WIDTH), line = 1;
        size_t counted = 0;
        add_header(&file, &expected, width, dialects[_i].delimiter);
        for (unsigned rows = 1 + rng_below(&rng, round % 50 ? 12 : 900); rows; rows--) {
            for (const char *text = buffer_text(&file); counted < file.len; counted++)
                line += text[counted] == '\n' || (text[counted] == '\r' && text[counted + 1] != '\n');
            buffer_printf(&expected, "/%u:k", line);
            buffer_add_byte(&file, 'k');
            for (unsigned field = 1; field < width; field++, value.len = 0) {
                add_random(&value, &rng, rng_below(&rng, 2) ? "ab " : "a;:\t\"\\\n\r", rng_below(&rng, 8) ? 4 : 150);
                bool quoted = rng_below(&rng, 2) || (dialects[_i].escape ? strchr(buffer_text(&value), '\r')
                                                                         : strpbrk(buffer_text(&value), ";\t\"\n\r"));
                buffer_add_text(&file, dialects[_i].delimiter);
                add_value(&file, buffer_span(&value), dialects[_i].escape, quoted);
                buffer_printf(&expected, "|%s", value.len || quoted ? buffer_text(&value) : "~");
            }
            add_line_end(&file, &rng);
        }
        write_bytes("t.csv", buffer_span(&file));
        assert_both_scanners(&rng, spec, true, buffer_text(&expected), buffer_text(&file));
        buffer_free(&file);
        buffer_free(&expected);
        buffer_free(&value);
    }
}
END_TEST

/* Whatever a file holds, the size of its batches changes nothing. */
START_TEST(any_bytes_read_alike_in_any_batches)
{
    static const char *const pieces[] = {
        "a",     "b",  "1", ",",  ",",   ";",    "\n",           "\n",   "\r",
        "\r\n",  "\"", " ", "\\", "---", "\032", "\xef\xbb\xbf", "sep=", "(1 row affected)",
        "a,b\n", "T"
    };
    static const char *const options[] = { "", "escape: '\\'", "header: false", "delimiter: ',,'",
                                           "allow_empty: true, control: {trailer: {marker: T, count: 2}}" };
    struct rng rng = { (uint64_t)_i };
    for (int round = 0; round < 4 * ROUNDS; round++) {
        struct buffer file = { 0 };
        for (unsigned left = rng_below(&rng, 40); left; left--)
            buffer_add_text(&file, pieces[rng_below(&rng, COUNT_OF(pieces))]);
        write_bytes("t.csv", buffer_span(&file));
        struct reading reading = { arena_printf(test_arena(), "{path: t.csv, %s}", options[_i]), round % 2 ? "a" : NULL,
                                   .lines = true };
        const char *whole = read_source(reading).text;
        reading.batch_bytes = 1 + rng_below(&rng, 9);
        const char *in_pieces = read_source(reading).text;
        ck_assert_msg(strcmp(whole, in_pieces) == 0, "%s\n%s\n%s", buffer_text(&file), whole, in_pieces);
        buffer_free(&file);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rows_are_those_of_libcsv, 0, 4);
    tcase_add_loop_test(tests, written_values_come_back_with_their_lines, 0, COUNT_OF(dialects));
    tcase_add_loop_test(tests, any_bytes_read_alike_in_any_batches, 0, 5);
}
