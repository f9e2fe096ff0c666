/* Whatever a layout writes is read back the same, however the file is packed and cut into frames. */
#include "formats/layout/lines.h"
#include "formats/layout/read.h"
#include "tests/support/random_layout.h"
#include "tests/support/values.h"

#include <inttypes.h>

enum { RANDOM_LAYOUTS = 240, CHANGES_TRIED = 12 };

struct trial {
    struct rig rig;
    struct rng rng;
    enum file_kind kind;
    const struct reading *reading;
    uint32_t *picks;
    size_t count;
    struct buffer plain, read;
    struct read_result result;
    struct error err;
};

/* NULL is ~ and a value is in angle brackets. */
static void add_value(struct buffer *out, struct span value)
{
    buffer_add_text(out, value.data ? "<" : "~");
    if (value.data)
        buffer_add(out, value);
    buffer_add_text(out, value.data ? ">\x01" : "\x01");
}

static void spell(void *self, const struct record *r, struct buffer *out)
{
    const struct trial *t = self;
    buffer_printf(out, "%c\x01", "IUD?"[r->operation]);
    for (unsigned level = 0; level < t->rig.key_levels; level++) {
        add_value(out, r->keys[level]);
        add_value(out, r->legacy[level]);
    }
    for (size_t i = 0; i < t->rig.spec.schema.count; i++)
        add_value(out, r->values[i]);
}

static bool deliver(void *self, struct buffer *spelt, uint64_t bytes, struct error *err)
{
    (void)bytes, (void)err;
    buffer_add(&((struct trial *)self)->read, buffer_span(spelt));
    spelt->len = 0;
    return true;
}

static bool read_back(struct trial *t, enum compression compression)
{
    struct read_request request = {
        .members = &(struct read_member){ t->reading, 0 },
        .member_count = 1,
        .id = { t->kind, 1, 1 },
        .source =
            unpacker_open(&(struct unpack_request){ compression, "file", "member", UINT64_MAX, NULL, NULL }, &t->err),
        .name = "file",
        .expected = t->count,
        .limit = UINT64_MAX,
        .threads = rng_below(&t->rng, 16) ? 1 : 3,
        .self = t,
        .spell = spell,
        .deliver = deliver,
    };
    t->read.len = 0;
    bool ok = request.source && read_file(&request, &t->result, &t->err);
    unpacker_close(request.source);
    free(t->result.members);
    t->result.members = NULL;
    return ok;
}

struct output {
    struct packer *packer;
    struct sink *sink;
    struct buffer frame, stored;
};

static void add_frame(struct trial *t, struct output *o, struct span plain, const struct marks *marks)
{
    assert_ok(packer_pack(o->packer, plain, marks, &o->frame, &t->err), &t->err);
    buffer_add(&o->stored, sink_add(o->sink, buffer_span(&o->frame)));
}

static struct output start_output(enum compression compression)
{
    return (struct output){ .packer = packer_new(compression), .sink = sink_open(compression, "member", 0) };
}

static void finish_output(struct output *o)
{
    buffer_add(&o->stored, sink_finish(o->sink));
    write_bytes("file", buffer_span(&o->stored));
    packer_free(o->packer);
    sink_free(o->sink);
    buffer_free(&o->frame);
    buffer_free(&o->stored);
}

/* As a run does it: whole records in each frame, packed by the renderer's marks. */
static bool write_in_frames(struct trial *t, enum compression compression)
{
    struct output o = start_output(compression);
    struct file_id id = { t->kind, 1, 1 };
    struct rendering out = { .totals = totals_new(t->rig.form) };
    bool ok = form_header(t->rig.form, id, &out, &t->err);
    t->plain.len = 0;
    for (size_t done = 0, more = 1; ok; done += more) {
        buffer_room(&out.bytes, 0);
        buffer_add(&t->plain, buffer_span(&out.bytes));
        add_frame(t, &o, buffer_span(&out.bytes), &out.marks);
        out.bytes.len = out.marks.list.count = 0;
        if (!more)
            break;
        more = done < t->count ? 1 + rng_below(&t->rng, t->count - done) : 0;
        ok = more ? form_render(t->rig.form, id, &t->rig.rows, t->picks + done, more, &out, &t->err)
                  : form_trailer(t->rig.form, id, &out, &t->err);
    }
    finish_output(&o);
    buffer_free(&out.bytes);
    free(out.marks.list.items);
    totals_free(out.totals);
    return ok;
}

/* As another tool may: frames that end anywhere. */
static void write_in_shreds(struct trial *t)
{
    struct output o = start_output(COMPRESSION_ZSTD);
    size_t at = 0, longest = 20 + t->plain.len / (2 + rng_below(&t->rng, 30));
    do {
        size_t drawn = rng_below(&t->rng, longest), len = MIN(t->plain.len - at, drawn);
        add_frame(t, &o, (struct span){ t->plain.data + at, len }, &(struct marks){ 0 });
        at += len;
    } while (at < t->plain.len);
    finish_output(&o);
}

static void assert_expands_to_plain(struct trial *t, enum compression compression)
{
    struct unpacker *u =
        unpacker_open(&(struct unpack_request){ compression, "file", "member", UINT64_MAX, NULL, NULL }, &t->err);
    struct expander *e = expander_new();
    struct chunk chunk = { 0 };
    t->read.len = 0;
    while (!chunk.last) {
        assert_ok(u && unpacker_next(u, &chunk, &t->err) && expander_expand(e, &chunk, &t->err), &t->err);
        buffer_add(&t->read, buffer_span(&chunk.plain));
    }
    ck_assert_msg(span_equal(buffer_span(&t->read), buffer_span(&t->plain)), "%s", t->rig.layout);
    chunk_free(&chunk);
    expander_free(e);
    unpacker_close(u);
}

static const char *spelt_number(uint64_t number)
{
    return number ? arena_printf(test_arena(), "<%" PRIu64 ">", number) : "~";
}

static bool pads_with_spaces(const struct form *form)
{
    for (size_t i = 0; i < form->slot_count; i++)
        if (codec_loses_spaces(form->slots[i].item->codec))
            return true;
    return false;
}

/* Two things may be lost: empty text that is written like NULL, and spaces beside padding. */
static bool is_cell(const struct trial *t, const char *found, struct cell cell, bool keeps_empty)
{
    struct span value = batch_span(&t->rig.batch, cell);
    bool trims = pads_with_spaces(t->rig.form);
    if (strcmp(found, "~") == 0)
        return cell_is_null(cell) || (!keeps_empty && !(trims ? span_trim(value) : value).len);
    struct span text = { found + 1, strlen(found) - 2 };
    return !cell_is_null(cell) && (span_equal(text, value) || (trims && span_equal(span_trim(text), span_trim(value))));
}

static void assert_row(const struct trial *t, uint32_t row, char **rest, bool keeps_empty)
{
    const struct rig *r = &t->rig;
    const struct record_shape *shape = reading_shape(t->reading);
    const char *found = strsep(rest, "\x01");
    enum operation op = t->kind == FILE_DELETE ? OP_DELETE : r->rows.operations[row];
    bool named = !r->incremental || op == OP_DELETE || strstr(r->layout, "operation");
    ck_assert_msg(*found == "IUD"[op] || (!named && *found == '?'), "row %u is %s in\n%s", row, found, r->layout);
    for (unsigned level = 0; level < r->key_levels; level++) {
        const char *key = strsep(rest, "\x01"), *legacy = strsep(rest, "\x01");
        if (shape->has_key[level] || *key != '~')
            ck_assert_str_eq(key, spelt_number(r->rows.keys[level][row]));
        ck_assert(*legacy == '~' || is_cell(t, legacy, r->rows.legacy[level][row], true));
    }
    for (size_t i = 0; i < r->spec.schema.count; i++) {
        const uint64_t *numbers = column_numbers(r->form, &r->rows, (int)i);
        found = strsep(rest, "\x01");
        bool right = op == OP_DELETE && !r->spec.schema.columns[i].key_level ? strcmp(found, "~") == 0
                     : numbers ? strcmp(found, spelt_number(numbers[row])) == 0 || (op == OP_DELETE && *found == '~')
                               : is_cell(t, found, r->rows.values[i][row], keeps_empty);
        if (!right)
            ck_abort_msg("row %u, column %zu is %s in\n%s", row, i, found, r->layout);
    }
}

static void assert_reads_back(struct trial *t, enum compression compression, bool keeps_empty)
{
    ck_assert_msg(read_back(t, compression), "%s in\n%s", t->err.message, t->rig.layout);
    ck_assert_uint_eq(t->result.records, t->count);
    ck_assert_uint_eq(t->result.bytes, t->plain.len);
    char *rest = arena_text(test_arena(), buffer_span(&t->read));
    for (size_t i = 0; i < t->count; i++)
        assert_row(t, t->picks[i], &rest, keeps_empty);
}

/* Without `trim` no two files say the same, so a changed byte is refused or shows in what is read. */
static void assert_changes_show(struct trial *t)
{
    struct span whole = { arena_text(test_arena(), buffer_span(&t->read)), t->read.len };
    for (unsigned n = 0; n < CHANGES_TRIED && t->plain.len; n++) {
        size_t at = rng_below(&t->rng, t->plain.len);
        char was = t->plain.data[at],
             now = n % 2 ? (char)rng_next(&t->rng) : t->plain.data[rng_below(&t->rng, t->plain.len)];
        t->plain.data[at] = now;
        write_bytes("file", buffer_span(&t->plain));
        t->plain.data[at] = was;
        if (now != was && read_back(t, COMPRESSION_NONE) && span_equal(whole, buffer_span(&t->read)))
            ck_abort_msg("byte %zu may be %02x or %02x in\n%s", at, was & 0xff, now & 0xff, t->rig.layout);
    }
}

/* Returns how many rows made the trip. */
static size_t go_round(struct trial *t, enum compression compression, bool keeps_empty)
{
    struct rig *r = &t->rig;
    form_prepare(r->form, t->kind, &r->rows);
    t->picks = ARENA_NEW(test_arena(), uint32_t, r->batch.rows);
    for (uint32_t row = 0; row < r->batch.rows; row++)
        if (!r->batch.flags[row])
            t->picks[t->count++] = row;
    t->reading = reading_plan(test_arena(), r->form);
    bool written = write_in_frames(t, compression);
    if (written) {
        assert_expands_to_plain(t, compression);
        assert_reads_back(t, compression, keeps_empty);
        write_in_shreds(t);
        assert_reads_back(t, COMPRESSION_ZSTD, keeps_empty);
        if (!strstr(r->layout, "trim: true"))
            assert_changes_show(t);
    }
    buffer_free(&t->plain);
    buffer_free(&t->read);
    rig_free(r);
    return written ? t->count : 0;
}

START_TEST(random_layouts_read_back)
{
    size_t rows = 0;
    use_portable_code(_i % 2);
    for (unsigned n = 0; n < RANDOM_LAYOUTS / 4; n++) {
        struct trial t = { .rng = { (uint64_t)_i << 32 | n } };
        rig_fill_randomly(&t.rig, &t.rng);
        t.kind = t.rig.incremental && n % 5 == 0 ? FILE_DELETE : FILE_UPSERT;
        rows += go_round(&t, n % 2 ? COMPRESSION_ZSTD : (enum compression)(n / 2 % 4), false);
    }
    ck_assert_uint_gt(rows, RANDOM_LAYOUTS / 4 * RANDOM_ROWS / 3);
}
END_TEST

#define LONGEST "99999999999999999999999999999999999999"
#define WIDE "A B:text(60) I:integer(38) N:decimal.3(38) S:decimal.2(9) D:date T:timestamp R:converted K1:key1 K2:key2"

static void fill_awkwardly(struct trial *t)
{
    enum { ROWS = 120, COLUMNS = 10, CHOICES = 24 };
    static const char *const choices[COLUMNS][CHOICES] = {
        { "",      "a",          "José",
          "b c",   " lead",      "trail ",
          "x,y",   "say \"hi\"", "\"",
          "a\tb",  "two\nlines", "cr\r\nlf",
          "\\N",   "\\",         "a|b",
          "#NULL", "null",       "😀",
          "€",     "FT",         "0123456789 abcdefghijklmnopqrstuvwxyz 0123456789" },
        { "", "b", "Zürich", "'", "=1+1", "\\." },
        { "0", "-1", "7", LONGEST, "-" LONGEST },
        { "0.000", "-0.001", "12.500", "-99999999999999999999999999999999999.999" },
        { "0.00", "-0.50", "1234567.89" },
        { "0001-01-01", "9999-12-31", "2024-02-29" },
        { "2027-01-02 13:45:00.000000", "1999-12-31 23:59:59.000000", "2024-02-29 00:00:00.000001" },
        { "1", "987654321012" },
    };
    const char *values[ROWS][COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++) {
        size_t count = 0;
        while (choices[column][count])
            count++;
        for (size_t row = 0; row < ROWS; row++)
            values[row][column] = choices[column][rng_below(&t->rng, count + 1)];
    }
    rig_fill(&t->rig, (const char *const *)values, ROWS);
    for (size_t row = 0; t->rig.incremental && row < ROWS; row++)
        t->rig.rows.operations[row] = rng_below(&t->rng, 2) ? OP_UPDATE : OP_INSERT;
}

static void go_round_every_way(const char *layout, const char *settings, bool keeps_empty)
{
    for (unsigned n = 0; n < 8; n++) {
        struct trial t = { .rng = { n }, .kind = n % 3 == 2 ? FILE_DELETE : FILE_UPSERT };
        t.rig = (struct rig){
            .layout = layout, .columns = WIDE, .settings = settings, .key_levels = 2, .total = "S", .incremental = n % 3
        };
        use_portable_code(n >= 4);
        fill_awkwardly(&t);
        ck_assert_msg(go_round(&t, (enum compression)(n % 4), keeps_empty) >= 10, "%s: %s", layout, t.err.message);
    }
}

START_TEST(built_in_layouts_read_back)
{
    const char *name = layout_builtin_names()[_i];
    const char *const *keeping_empty =
        NAMES("csv", "postgres", "mysql", "db2", "jsonl", "sqlserver", "mainframe", "ibm-i");
    go_round_every_way(name, NULL, names_find(keeping_empty, name) >= 0);
    if (names_find(NAMES("gis-style", "csv", "jsonl"), name) >= 0)
        go_round_every_way(name, "{encoding: IBM1140, newline: nl}", names_find(keeping_empty, name) >= 0);
}
END_TEST

#define KEYS "{each: level, from: key, width: 6}"
#define LINE_START "{from: operation}, " KEYS

/* What the random layouts leave out. */
static const struct {
    const char *layout;
    bool keeps_empty;
} rarities[] = {
    { "record: [{fields: [" LINE_START
      "]}, {each: column, when: not null, fields: [{text: V}, {from: ordinal, width: 2}, "
      "{from: value}]}, {each: column, when: 'null', fields: [{text: X}, {from: ordinal, width: 2}]}]",
      true },
    { "record: [{each: column, when: not null or key, fields: [{from: key1, width: 6}, {from: key2, width: 2}, {from: "
      "name, width: 3}, {from: value}]},"
      "{when: update, fields: [{text: CHANGED}]}, {when: delete, fields: [{text: GONE}, " KEYS "]}]",
      true },
    { "record: [{separator: '|', fields: [" LINE_START ", {each: column, from: value, width: 60, trim: true},"
      "{each: column, from: value, null: '?'}]}]",
      true },
    { "newline: none\nrdw: true\nrecord: [{fields: [" LINE_START ", {each: column, fields: [{from: indicator, null: Y, "
      "present: N}, {when: converted, from: value, width: 8, storage: binary, byte_order: little},"
      "{when: not converted, from: value, prefix: 4, byte_order: little}]}]}]",
      true },
    { "record: [{separator: ';', fields: [" LINE_START ", {each: column, fields: [{when: not number, from: value},"
      "{when: number, from: value, width: 50, align: right, sign: trailing_minus, point: none, scale: 4}]}]}]\n"
      "file_trailer: [{separator: ';', fields: [{text: T}, {from: inserts}, {from: updates}, {from: deletes},"
      "{each: column, when: number, from: sum}, {each: column, from: min}, {each: column, from: max}]}]",
      false },
    { "record: [{fields: [" LINE_START ", {each: column, from: value, width: 60}]}]\n"
      "file_trailer: [{separator: '|', fields: [{text: T}, {each: column, from: min}, {each: column, from: max}]}]",
      false },
    { "record: [{fields: [" KEYS ", {from: operation}]},"
      "{each: column, skip_nulls: true, fields: [{from: name}, {text: '='}, {from: value}]}]\n"
      "file_trailer: [{fields: {from: records}}]",
      false },
    { "record: [{fields: [" LINE_START "]},"
      "{each: column, skip_nulls: true, separator: ';', fields: [{from: value, null: '?'}, {from: name}, {from: "
      "key1}]}]\n"
      "file_trailer: [{fields: [{text: 'EOF '}, {from: records}, {text: ' '}, {from: total}]}]",
      true },
    { "width: 90\nrecord: [{fields: [" LINE_START
      "]}, {each: column, fields: [{from: name}, {text: '='}, {from: value}]}]",
      false },
    { "styles: {b: {quote: '[]', escapes: {']': ']]'}, always: true, controls: keep}}\n"
      "record: [{separator: ' ', fields: [" LINE_START ", {each: column, from: value, style: b}]}]",
      true },
};

START_TEST(rare_layouts_read_back)
{
    go_round_every_way(rarities[_i].layout, NULL, rarities[_i].keeps_empty);
}
END_TEST

void add_tests(TCase *tests)
{
    int built_in = 0;
    while (layout_builtin_names()[built_in])
        built_in++;
    tcase_add_loop_test(tests, random_layouts_read_back, 0, 4);
    tcase_add_loop_test(tests, built_in_layouts_read_back, 0, built_in);
    tcase_add_loop_test(tests, rare_layouts_read_back, 0, COUNT_OF(rarities));
}
