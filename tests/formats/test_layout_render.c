/* The quick ways of preparing and rendering against the plain ones, on random layouts and rows. */
#include "formats/layout/lines.h"
#include "tests/support/random_layout.h"

enum { LAYOUTS_PER_TEST = 60 };

/* Returns whether the codec takes the row's value, having checked that the prepared cell is what it gives. */
static bool check_cell(const struct rig *r, const struct item *item, uint32_t row, struct codec_work *work)
{
    const struct codec *c = item->codec;
    struct cell cell =
        item->from == FROM_LEGACY ? r->rows.legacy[item->level - 1][row] : r->rows.values[item->column][row];
    if (codec_write(c, cell_is_null(cell) ? (struct span){ 0 } : batch_span(&r->batch, cell), PAD_ALL, work))
        return false;
    struct span plain = buffer_span(&work->bytes), quick = batch_span(&r->batch, r->rows.prepared[item->slot][row]);
    bool same = quick.len <= plain.len && span_equal(quick, (struct span){ plain.data, quick.len }) &&
                (c->wraps || MAX(quick.len, c->width) == plain.len);
    for (size_t i = quick.len; same && i < plain.len; i++)
        same = plain.data[i] == c->fill;
    if (!same)
        ck_abort_msg("\"%.*s\" for \"%.*s\" in\n%s", SPAN_ARGS(quick), SPAN_ARGS(plain), r->layout);
    return true;
}

static void check_prepared(const struct rig *r, uint32_t row)
{
    struct codec_work work = { 0 };
    bool fits = true;
    for (unsigned op = 0; op < MIN(form_operations(r->form), 2); op++) {
        const struct program *program = &r->form->record[op];
        for (const struct line *line = program->lines; line < program->lines + program->count; line++)
            for (const struct item *item = line->items; item < line->items + line->count; item++)
                fits &= item->kind != ITEM_CELL || check_cell(r, item, row, &work);
    }
    codec_work_free(&work);
    bool rejected = false;
    for (size_t i = 0; i < r->batch.rejects.count; i++)
        rejected |= r->batch.rejects.items[i].row == row && r->batch.rejects.items[i].value.data;
    if (fits == rejected)
        ck_abort_msg("row %u is wrongly %s in\n%s", row, rejected ? "rejected" : "taken", r->layout);
}

static void check_marks(const struct rendering *out)
{
    uint32_t at = 0;
    for (size_t i = 0; i < out->marks.list.count; i++) {
        const struct mark *m = &out->marks.list.items[i];
        bool ok = m->hole < out->marks.holes && at <= m->start && m->start <= m->end && m->end <= m->pad_end &&
                  m->pad_end <= out->bytes.len;
        for (at = m->end; ok && at < m->pad_end; at++)
            ok = out->bytes.data[at] == out->bytes.data[m->end];
        if (!ok)
            ck_abort_msg("a mark is wrong at %u", at);
    }
}

/* Renders some of the rows as one frame, over whatever `out` held before. Returns how many. */
static size_t check_frame(struct rig *r, enum file_kind kind, struct rng *rng, struct rendering *out)
{
    struct file_id file = { kind, 3, 1 };
    struct writer w = { .form = r->form, .file = file, .rows = &r->rows, .err = &r->err };
    struct buffer plain = { 0 };
    uint32_t picks[RANDOM_ROWS];
    struct record_end ends[RANDOM_ROWS];
    uint64_t lines = 0;
    size_t count = 0;
    for (unsigned tries = rng_below(rng, RANDOM_ROWS); tries > 0; tries--) {
        size_t start = plain.len;
        uint64_t lines_before = lines;
        w.row = rng_below(rng, RANDOM_ROWS);
        if (r->batch.flags[w.row] || !record_write(&w, &plain, &lines)) {
            plain.len = start;
            lines = lines_before;
            continue;
        }
        if (form_record_size(r->form, kind, &r->rows, w.row) != plain.len - start)
            ck_abort_msg("row %u has another size in\n%s", w.row, r->layout);
        picks[count++] = w.row;
    }
    out->bytes.len = out->marks.list.count = 0;
    out->totals = totals_new(r->form);
    out->record_ends = ends;
    assert_ok(form_render(r->form, file, &r->rows, picks, count / 2, out, &r->err) &&
                  form_render(r->form, file, &r->rows, picks + count / 2, count - count / 2, out, &r->err),
              &r->err);
    ck_assert_msg(span_equal(buffer_span(&out->bytes), buffer_span(&plain)), "other bytes in\n%s", r->layout);
    ck_assert(totals_lines(out->totals) == lines && totals_records(out->totals) == count);
    struct record_end last = count ? ends[count - count / 2 - 1] : (struct record_end){ 0 };
    ck_assert(last.bytes == plain.len && last.marks == out->marks.list.count);
    out->record_ends = NULL;
    check_marks(out);
    codec_work_free(&w.work);
    buffer_free(&plain);
    totals_free(out->totals);
    return count;
}

START_TEST(quick_and_plain_ways_agree)
{
    if (_i % 2)
        setenv("LOADSMITH_PORTABLE", "1", 1);
    struct rng rng = { (uint64_t)_i + 1 };
    struct rendering out = { 0 };
    size_t compared = 0;
    for (int n = 0; n < LAYOUTS_PER_TEST; n++) {
        struct rig r;
        rig_fill_randomly(&r, &rng);
        form_prepare(r.form, FILE_UPSERT, &r.rows);
        for (uint32_t row = 0; row < RANDOM_ROWS; row++)
            check_prepared(&r, row);
        ck_assert_uint_gt(form_record_estimate(r.form, &r.rows), 0);
        for (int frame = 0; frame < 4; frame++)
            compared += check_frame(&r, FILE_UPSERT, &rng, &out);
        if (r.incremental) {
            form_prepare(r.form, FILE_DELETE, &r.rows);
            check_frame(&r, FILE_DELETE, &rng, &out);
        }
        rig_free(&r);
    }
    ck_assert_uint_gt(compared, LAYOUTS_PER_TEST * RANDOM_ROWS / 2);
    buffer_free(&out.bytes);
    free(out.marks.list.items);
}
END_TEST

/* Values of every length take turns in the same places of one buffer, with a header now and then. */
START_TEST(nothing_is_left_of_the_frame_before)
{
    static const char *const layouts[] = {
        "gis-style",
        ("width: 260\nfile_header: {fields: {text: '!', width: 260, fill: '!'}}\n"
         "record: [{fields: []}, {each: column, skip_nulls: true, fields: [{from: ordinal}, {from: value, width: "
         "250}]}]"),
        "record: [{each: column, fields: [{from: value, width: 240}, {from: key1, width: 70, fill: '#'}]}]",
    };
    struct rng rng = { 7 };
    const char *values[2 * RANDOM_ROWS];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        size_t len = rng_below(&rng, 231);
        values[i] = i % 7 ? memset(arena_zeroed(test_arena(), len + 1, 1), 'a' + (int)i % 26, len) : NULL;
    }
    struct rig r = { .layout = layouts[_i], .columns = "A B", .key_levels = 1 };
    rig_fill(&r, values, RANDOM_ROWS);
    form_prepare(r.form, FILE_UPSERT, &r.rows);
    struct rendering out = { 0 };
    for (int frame = 0; frame < 100; frame++) {
        check_frame(&r, FILE_UPSERT, &rng, &out);
        if (frame % 9)
            continue;
        out.bytes.len = out.marks.list.count = 0;
        out.totals = totals_new(r.form);
        assert_ok(form_header(r.form, (struct file_id){ FILE_UPSERT, 1, 1 }, &out, &r.err), &r.err);
        totals_free(out.totals);
    }
    buffer_free(&out.bytes);
    free(out.marks.list.items);
    rig_free(&r);
}
END_TEST

START_TEST(column_lines_are_marked_and_rows_are_not)
{
    static const uint32_t picks[] = { 0 };
    struct rig r = { .layout = _i ? "gis-style" : "csv", .columns = "A B", .key_levels = 1 };
    rig_fill(&r, (const char *[]){ "abc", NULL }, 1);
    form_prepare(r.form, FILE_UPSERT, &r.rows);
    struct rendering out = { .totals = totals_new(r.form) };
    assert_ok(form_render(r.form, (struct file_id){ FILE_UPSERT, 1, 1 }, &r.rows, picks, 1, &out, &r.err), &r.err);
    const struct mark wanted[] = {
        { 0, 40, 40, 300 }, { 1, 371, 374, 601 }, { 2, 672, 672, 902 }, { 3, 947, 947, 1203 }
    };
    ck_assert_uint_eq(out.marks.list.count, _i ? COUNT_OF(wanted) : 0);
    if (_i)
        ck_assert_mem_eq(out.marks.list.items, wanted, sizeof wanted);
    buffer_free(&out.bytes);
    free(out.marks.list.items);
    totals_free(out.totals);
    rig_free(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, quick_and_plain_ways_agree, 0, 16);
    tcase_add_loop_test(tests, nothing_is_left_of_the_frame_before, 0, 3);
    tcase_add_loop_test(tests, column_lines_are_marked_and_rows_are_not, 0, 2);
}
