#include "tests/support/random_layout.h"

#include <inttypes.h>

#define PICK(rng, ...) pick(rng, NAMES(__VA_ARGS__))

static const char *pick(struct rng *rng, const char *const *choices)
{
    size_t count = 0;
    while (choices[count])
        count++;
    return choices[rng_below(rng, count)];
}

static const char *text_options(struct rng *rng)
{
    const char *frame =
        PICK(rng, "", "", "width: 12,", "width: 70,", "width: 9, align: right,", "width: 40, fill: '*',",
             "width: 30, trim: true,", "max_width: 8,", "prefix: 2,", "prefix: 1, width: 20,");
    const char *style = PICK(rng, "", "", "style: quoted,", "style: slash,", "style: json,");
    const char *tokens = PICK(rng, "", "", "null: 'N',", "null: '\\N',", "null: 'NULL', empty: '~',", "null: ' ',");
    return arena_printf(test_arena(), "%s %s %s", frame, style, tokens);
}

static const char *number_options(struct rng *rng)
{
    return PICK(rng, "", "", "width: 20,", "width: 20, null: '0',", "width: 40, align: right, fill: '0',",
                "width: 21, align: right,", "sign: trailing, point: ',',", "width: 11, storage: packed,",
                "width: 20, storage: zoned,", "style: json, null: 'null',", "width: size,");
}

static const char *value_fields(struct rng *rng)
{
    const char *text = text_options(rng), *number = number_options(rng);
    const char *indicator = PICK(rng, "", "", "", "{from: indicator, null: Y, present: N}, ");
    return arena_printf(test_arena(), "%s{%s when: not number, from: value}, {%s when: number, from: value}", indicator,
                        text, number);
}

static const char *key_fields(struct rng *rng)
{
    return PICK(
        rng, "{from: key1, width: 20}, {from: key2, width: 5}", "{from: key1}, {text: '/'}, {from: key2}, {text: '/'}",
        "{from: key2, width: 40}, {from: entity}, {from: key1, width: 19, align: left}",
        "{from: legacy1, width: 8}, {from: partition, width: 3}, {from: values, width: 2}",
        "{each: level, from: key, width: 19, fill: ' '}", "{each: level, from: key, width: 20, storage: zoned}");
}

static const char *random_layout(struct rng *rng)
{
    struct buffer yaml = { 0 };
    buffer_printf(&yaml, "%s\n", PICK(rng, "", "", "encoding: IBM037", "encoding: ISO-8859-1", "measure: characters"));
    buffer_printf(&yaml, "%s\n", PICK(rng, "", "", "newline: crlf", "newline: none", "rdw: true"));
    buffer_printf(&yaml, "%s\n", PICK(rng, "", "", "width: 301"));
    buffer_printf(&yaml, "%s\n",
                  PICK(rng, "", "formats: {date: DD/MM/YYYY}", "formats: {date: DD-MON-YY}\npivot: 1950"));
    buffer_add_text(&yaml,
                    "styles:\n  quoted: {quote: '\"', escapes: {'\"': '\"\"'}, controls: keep}\n"
                    "  slash: {escapes: {'\\': '\\\\', \"\\n\": '\\n', ',': '\\,'}}\n"
                    "  json: {quote: '\"', always: true, controls: json, escapes: {'\"': '\\\"', '\\': '\\\\'}}\n"
                    "record:\n");
    const char *separator = PICK(rng, "", "separator: ',',", "separator: '||',", "separator: '-',");
    const char *keys = key_fields(rng), *values = value_fields(rng);
    if (rng_below(rng, 2)) {
        buffer_printf(&yaml, "- {%s fields: [{from: operation}, %s, {each: column, %s fields: [%s]}]}\n", separator,
                      keys, separator, values);
    } else {
        const char *line = PICK(rng, "", "skip_nulls: true,", "wrap: true,", "wrap: true, skip_nulls: true,");
        const char *end =
            PICK(rng, "", ", {text: ';'}", ", {text: '..................................................'}");
        buffer_printf(&yaml, "- {%s fields: [{text: H}, {from: operation}, %s]}\n", separator, keys);
        buffer_printf(&yaml, "- {%s %s each: column, fields: [{text: V}, %s, {from: name, width: 4}, %s%s%s]}\n", line,
                      separator, keys, strstr(line, "wrap") ? "{from: piece, width: 3}, " : "", values, end);
    }
    const char *text = arena_text(test_arena(), buffer_span(&yaml));
    buffer_free(&yaml);
    return text;
}

static const char *random_text(struct rng *rng)
{
    const char *text = "";
    bool tame = rng_below(rng, 4);
    for (unsigned n = rng_below(rng, 4); n > 0; n--)
        text =
            arena_printf(test_arena(), "%s%s", text,
                         tame ? PICK(rng, "a", "Z9", "é", "b c")
                              : PICK(rng, " ", "*", ",", "|", "-", ";", "\"", "\\", "\n", "\t", "N", "NULL", "~", "€",
                                     "\xc2\x85", "\xc2\xa0", "0123456789 abcdefghijklmnopqrstuvwxyz 0123456789"));
    return text;
}

static uint64_t random_number(struct rng *rng)
{
    uint64_t bits = rng_next(rng);
    return (bits >> (8 + rng_below(rng, 56))) + 1;
}

void rig_fill_randomly(struct rig *r, struct rng *rng)
{
    enum { COLUMNS = 6 };
    do {
        *r = (struct rig){ .columns = "A N:decimal.2 R:converted D:date ID:key1 B", .key_levels = 2, .total = "N" };
        r->layout = random_layout(rng);
        r->incremental = rng_below(rng, 2);
    } while (!rig_compile(r));

    const char *values[RANDOM_ROWS][COLUMNS] = { 0 };
    for (size_t row = 0; row < RANDOM_ROWS; row++) {
        values[row][0] = random_text(rng);
        values[row][1] = PICK(rng, "0.00", "-0.01", "12.50", "-123456789012.34");
        values[row][2] = arena_printf(test_arena(), "%" PRIu64, random_number(rng));
        values[row][3] = PICK(rng, "2024-02-29", "1999-12-31", "1950-11-01", "2024-02-29", "1999-12-31", "1900-01-01");
        values[row][5] = random_text(rng);
        for (size_t column = 0; column < COLUMNS; column++)
            values[row][column] = rng_below(rng, 4) ? values[row][column] : NULL;
    }
    rig_fill(r, (const char *const *)values, RANDOM_ROWS);
    for (size_t row = 0; row < RANDOM_ROWS; row++) {
        r->rows.keys[0][row] = random_number(rng);
        r->rows.keys[1][row] = 1 + rng_below(rng, 99999);
        r->rows.operations[row] = r->incremental && rng_below(rng, 2) ? OP_UPDATE : OP_INSERT;
    }
}
