/* The kind of source whose records are described by a copybook, or by positions in the job. */
#include "formats/source/kind.h"
#include "formats/source/mainframe/decode.h"
#include "formats/source/mainframe/describe.h"

/* Bounds on a batch, whose records may be far smaller than what they are read into. */
enum { MOST_BATCH_CELLS = 1 << 21, MOST_PADDED_BYTES = 1 << 25 };

struct records {
    struct arena mem;
    struct record_options options;
    struct record_map map;
    struct record_columns columns;
    struct route route;
    struct cutter cutter;

    /* Only `count` and `finish` touch these. */
    struct control_tally tally;
    bool failed;
    struct error failure;
};

static bool check(const struct node *spec, struct error *err)
{
    struct arena mem = { 0 };
    struct record_options o;
    struct item_tree tree;
    bool ok = input_check(spec, err) && record_options_read(&mem, spec, NULL, &o, err) &&
              (!o.fields || positions_describe(&mem, o.fields, o.notation.decimal, &tree, err));
    arena_free(&mem);
    return ok;
}

static void close_records(void *self)
{
    struct records *r = self;
    cutter_free(&r->cutter);
    record_map_free(&r->map);
    arena_free(&r->mem);
    free(r);
}

static void *open_records(const struct source_request *request, struct source_facts *facts, struct error *err)
{
    struct records *r = memory_zeroed(1, sizeof *r);
    struct input *input = NULL;
    if (!record_options_read(&r->mem, request->spec, request->date, &r->options, err) ||
        !record_map_build(&r->mem, &r->options, request->folder, &r->map, err) ||
        !record_columns_choose(&r->mem, &r->map, request, &r->columns, &facts->schema, err) ||
        !(input = input_open(request, err))) {
        close_records(r);
        return NULL;
    }
    r->route = route_plan(&r->mem, &r->map, &r->columns);
    size_t most = MIN(MOST_BATCH_CELLS / (r->columns.count + r->route.count), MOST_PADDED_BYTES / r->map.size);
    cutter_start(&r->cutter, &r->route, input, MAX(most, 2));
    enum pull first = cutter_next_file(&r->cutter, err);
    if (first == PULL_FAILED) {
        close_records(r);
        return NULL;
    }
    facts->name = first == PULL_ROWS ? input_file_name(input) : request->spec->at.file;
    facts->notation = r->options.notation;
    facts->size = input_size(input);
    return r;
}

static enum pull cut(void *self, size_t bytes, struct batch *b, struct error *err)
{
    struct records *r = self;
    b->binary = r->options.page || r->map.tree.has_binary;
    return cutter_cut(&r->cutter, bytes, r->columns.count, b, err);
}

static bool starts_with_marker(const struct record_options *o, struct span record, struct span marker,
                               struct buffer *scratch)
{
    char *bytes = buffer_room(scratch, 2 * marker.len + BUFFER_SLACK), *encoded = bytes + marker.len + BUFFER_SLACK;
    if (!marker.len)
        return true;
    memcpy(bytes, marker.data, marker.len);
    if (o->page && !codepage_encode(o->page, (struct span){ bytes, marker.len }, encoded, &marker.len))
        return false;
    return record.len >= marker.len && memcmp(record.data, o->page ? encoded : bytes, marker.len) == 0;
}

/* Where a rule knows the control record's type, the record must be of it. */
static bool is_of_view(const struct records *r, struct span record, const struct item *view)
{
    const struct type_rule *rule = view ? record_rule_for(&r->map, view) : NULL;
    bool listed = false, applies = false;
    for (size_t i = 0; rule && i < rule->value_count; i++)
        listed |= rule->values[i].view == view;
    if (!listed)
        return true;
    struct placer placer;
    placer_start(&placer, &r->route);
    placer_place(&placer, record);
    for (size_t i = 0; i < r->map.areas.count; i++) {
        const struct area *area = &r->map.areas.items[i];
        applies |= area->kind == AREA_VIEW && area->number == view->id && placer.states[i].present;
    }
    placer_free(&placer);
    return applies;
}

static bool read_control_value(const struct records *r, struct batch *b, struct origin origin, const struct item *item,
                               struct span *out, struct error *err)
{
    struct buffer bytes = { 0 }, value = { 0 };
    uint32_t from = MIN(item->offset, origin.raw.len);
    memset(buffer_room(&bytes, item->size), record_space(&r->options), item->size);
    memcpy(bytes.data, b->text.data + origin.raw.at + from, MIN(item->size, origin.raw.len - from));
    const struct flaw *flaw = value_read(&r->options, item, bytes.data, &value);
    if (flaw)
        error_data(err, ((struct place){ b->file, b->first_line + origin.line }),
                   "check that the file is whole, and the source's `control`",
                   "the control record's %s %s (offset %u, bytes %s)", item->name ? item->name : "field", flaw->reason,
                   item->offset, hex_text(&b->mem, (struct span){ bytes.data, item->size }, " "));
    char *text = arena_text(&b->mem, buffer_span(&value)), *point = flaw ? NULL : strchr(text, '.');
    if (point && value_column(item).type != TYPE_TEXT) /* all of a record's values are declared in one notation */
        *point = r->options.notation.decimal;
    *out = (struct span){ text, value.len };
    buffer_free(&bytes);
    buffer_free(&value);
    return !flaw;
}

static bool read_control(const struct records *r, struct batch *b, enum control_side side, struct error *err)
{
    struct record_cut *notes = b->cut;
    struct origin origin = notes->ends[side];
    struct span record = batch_span(b, origin.raw);
    struct buffer scratch = { 0 };
    notes->is_control[side] =
        starts_with_marker(&r->options, record, r->options.control.records[side].marker, &scratch) &&
        is_of_view(r, record, r->columns.control_views[side]);
    buffer_free(&scratch);
    for (size_t i = 0; notes->is_control[side] && i < CONTROL_FIELDS; i++) {
        const struct control_place *place = &r->columns.control[side][i];
        if (place->stated && !read_control_value(r, b, origin, &place->item, &notes->values[side][i], err))
            return false;
    }
    return true;
}

static bool split(const void *self, struct batch *b, struct error *err)
{
    const struct records *r = self;
    const struct record_cut *notes = b->cut;
    for (enum control_side side = 0; side < CONTROL_SIDES; side++)
        if (!cell_is_null(notes->ends[side].raw) && !read_control(r, b, side, err))
            return false;
    b->rows = notes->records;
    records_decode(&r->route, &r->columns, b);
    return true;
}

static void count(void *self, const struct batch *b)
{
    struct records *r = self;
    const struct record_cut *notes = b->cut;
    const struct control *control = &r->options.control;
    control_add(&r->tally, b->rows, &notes->total);
    for (enum control_side side = 0; side < CONTROL_SIDES && !r->failed; side++) {
        struct place at = { b->file, b->first_line + notes->ends[side].line };
        r->failed = notes->is_control[side] && !control_declare(control, &r->tally, side, notes->values[side],
                                                                r->options.notation, at, &r->failure);
    }
    if (!notes->last)
        return;
    r->tally.others += r->options.skip;
    r->failed = r->failed || !control_close(control, &r->tally, b->file, &r->failure);
    r->tally = (struct control_tally){ 0 };
}

static bool finish(void *self, uint64_t rows, struct error *err)
{
    const struct records *r = self;
    (void)rows;
    if (r->failed)
        *err = r->failure;
    return !r->failed;
}

static uint64_t position(const void *self)
{
    const struct records *r = self;
    return input_position(r->cutter.input);
}

const struct source_kind record_source = {
    .markers = NAMES("copybook", "fields"),
    .keys = NAMES(INPUT_KEYS, RECORD_KEYS, CONTROL_KEYS),
    .check = check,
    .open = open_records,
    .cut = cut,
    .split = split,
    .count = count,
    .finish = finish,
    .position = position,
    .close = close_records,
};
