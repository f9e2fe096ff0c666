#include "formats/source/mainframe/decode.h"

#include "formats/value/utf8.h"
#include "formats/value/words.h"

/* Columns are read a few records at a time, so that the records stay in the nearest cache. */
enum { CHUNK_BYTES = 16 << 10, FEWEST_CHUNK_ROWS = 16 };

static const struct flaw too_short = {
    "the record ends before its fields do",
    "check its description; if there are several kinds of record, set `record_types` under the source; to read what is "
    "missing as blank, set `short_records: pad`"
};
static const struct flaw too_long = { "the record has data past its last field",
                                      "check its description; if the rest is not needed, set `record_length` under the "
                                      "source" };
static const struct flaw not_compact = { "the record is longer than its counters make it",
                                         "if tables always take their full size, set `depending_on: padded` under the "
                                         "source" };
static const struct flaw unknown_positions = {
    "the line has characters of more than one byte, so its positions can be counted in two ways",
    "set `positions: characters` or `positions: bytes` under the source, or its `encoding` if it is not UTF-8"
};
static const struct flaw other_view = {
    "is not valid under this description of its bytes, and REDEFINES gives them others",
    "say which applies with `record_types` under the source, or leave the field out of `columns`"
};

struct decoder {
    const struct route *route;
    const struct record_options *options;
    struct batch *b;
    struct placer placer;
    uint32_t *records; /* by row: where the record, or the copy of it that is read, starts in the text */
    uint32_t **starts; /* by area, then row: where it starts, or 0 if it is not there. NULL if it is not needed */
    uint32_t mirror;   /* how far on in the text each byte has its twin in ASCII */
    uint32_t last_field;
    struct buffer value;
    uint64_t unreadable;
    bool vector;
};

static size_t ascii_prefix(struct span s)
{
    size_t i = 0;
    while (i + 8 <= s.len && !(load_u64(s.data + i) & EACH_BYTE(0x80)))
        i += 8;
    while (i < s.len && s.data[i] >= 0)
        i++;
    return i;
}

/* A copy that is padded with spaces and, where positions are characters, has only the first byte of each. */
static struct cell readable_copy(struct decoder *d, struct cell raw, bool by_character)
{
    size_t size = MAX(raw.len, d->options->pad_short ? d->route->reach : 0), len = 0;
    char *copy = buffer_room(&d->b->text, size);
    const char *bytes = d->b->text.data + raw.at;
    if (!by_character)
        memcpy(copy, bytes, len = raw.len);
    for (size_t i = 0; by_character && i < raw.len; i++) {
        copy[len] = bytes[i];
        len += !i || !utf8_continues(bytes[i]) || bytes[i - 1] >= 0;
    }
    size = d->options->pad_short ? MAX(len, d->route->reach) : len;
    memset(copy + len, record_space(d->options), size - len);
    return batch_commit(d->b, size);
}

static bool refuse_record(struct decoder *d, uint32_t row, const struct flaw *flaw, uint32_t expected)
{
    batch_reject(d->b, row, NULL, (struct span){ 0 }, flaw, expected ? "%u bytes for %u" : NULL,
                 d->b->origins[row].raw.len, expected);
    d->b->flags[row] |= ROW_KEYLESS;
    return false;
}

static void refuse_field(struct decoder *d, uint32_t row, const char *name, const struct item *item, uint32_t at,
                         const struct flaw *flaw)
{
    struct span bytes = { d->b->text.data + at, item->size }, shown = { 0 };
    if (item_is_display(item) && d->options->page &&
        codepage_decode(d->options->page, bytes, buffer_room(&d->value, 3 * bytes.len), &shown.len))
        shown.data = d->value.data;
    else if (item_is_display(item) && ascii_prefix(bytes) == bytes.len)
        shown = bytes;
    else
        shown = span_of(arena_printf(&d->b->mem, "X'%s'", hex_text(&d->b->mem, bytes, "")));
    batch_reject(d->b, row, name, shown, flaw, "record %llu, offset %u, bytes %s",
                 (unsigned long long)batch_place(d->b, row).line, at - d->records[row],
                 hex_text(&d->b->mem, bytes, " "));
}

static bool is_blank_from(const struct decoder *d, struct span record, uint32_t offset)
{
    return record.len <= offset ||
           !without_padding((struct span){ record.data + offset, record.len - offset }, record_space(d->options), false)
                .len;
}

/* A record whose length disagrees with its description is probably not laid out as described. */
static bool check_length(struct decoder *d, uint32_t row, struct span record)
{
    const struct record_map *map = d->route->map;
    for (size_t i = 0; record.len < d->route->reach && i < d->route->count; i++) {
        uint32_t area = d->route->areas[i], needs = d->route->needs[area];
        const struct area_state *state = &d->placer.states[area];
        if (state->present && needs && needs - state->shift > record.len)
            return d->placer.filtered ? false : refuse_record(d, row, &too_short, d->placer.extent);
    }
    if (d->options->format == RECORDS_FIXED || d->placer.filtered)
        return true;
    if (!is_blank_from(d, record, MAX(map->size, d->options->length)))
        return refuse_record(d, row, &too_long, map->size);
    if (map->tree.after_table && d->options->tables == TABLES_UNSTATED && !is_blank_from(d, record, d->placer.extent))
        return refuse_record(d, row, &not_compact, d->placer.extent);
    return true;
}

static bool place_row(struct decoder *d, uint32_t row)
{
    struct cell record = d->b->origins[row].raw;
    bool by_character = false;
    if (d->options->positions != POSITIONS_BYTES) {
        size_t ascii = ascii_prefix(batch_span(d->b, record));
        by_character = ascii < record.len;
        /* In the last field, both ways of counting agree. */
        if (by_character && d->options->positions == POSITIONS_UNSTATED && ascii < d->last_field)
            return refuse_record(d, row, &unknown_positions, 0);
    }
    if (by_character || (d->options->pad_short && record.len < d->route->reach))
        record = readable_copy(d, record, by_character);
    d->records[row] = record.at;
    enum placing placing = placer_place(&d->placer, batch_span(d->b, record));
    const struct area *fault = &d->route->map->areas.items[d->placer.fault_area];
    uint32_t shift = d->placer.states[d->placer.fault_area].shift;
    if (placing == PLACE_SHORT)
        return refuse_record(d, row, &too_short, fault->end - shift);
    if (placing == PLACE_FAULTY) {
        refuse_field(d, row, fault->field->name, fault->field, record.at + fault->offset - shift, d->placer.flaw);
        d->b->flags[row] |= ROW_KEYLESS;
        return false;
    }
    if (d->placer.filtered)
        d->b->flags[row] |= ROW_FILTERED;
    return check_length(d, row, batch_span(d->b, record));
}

/* In the usual file, every record is one area and has just the bytes that it should. */
static bool is_plain(const struct decoder *d)
{
    return d->route->count == 1 && d->options->format == RECORDS_FIXED && d->b->rows &&
           d->b->origins[0].raw.len >= d->route->reach;
}

static void place_rows(struct decoder *d)
{
    const struct route *route = d->route;
    uint32_t rows = d->b->rows;
    d->records = arena_take(&d->b->mem, rows, sizeof *d->records);
    d->starts = ARENA_NEW(&d->b->mem, uint32_t *, route->map->areas.count);
    if (is_plain(d)) {
        for (uint32_t row = 0; row < rows; row++)
            d->records[row] = d->b->origins[row].raw.at;
        d->starts[0] = d->records;
        return;
    }
    for (size_t i = 0; i < route->count; i++)
        if (route->needs[route->areas[i]])
            d->starts[route->areas[i]] = ARENA_NEW(&d->b->mem, uint32_t, rows);
    for (uint32_t row = 0; row < rows; row++) {
        if (!place_row(d, row))
            continue;
        for (size_t i = 0; i < route->count; i++) {
            uint32_t area = route->areas[i];
            const struct area_state *state = &d->placer.states[area];
            if (d->starts[area] && state->present)
                d->starts[area][row] = d->records[row] + route->map->areas.items[area].offset - state->shift;
        }
    }
}

/* The bytes of the line itself that stand for some of its copy's. */
static struct cell characters_in(const struct decoder *d, uint32_t row, uint32_t first, uint32_t count)
{
    struct cell raw = d->b->origins[row].raw;
    const char *bytes = d->b->text.data + raw.at;
    uint32_t start = raw.len, end = 0;
    for (uint32_t character = 0; end < raw.len; end++) {
        if (end && utf8_continues(bytes[end]) && bytes[end - 1] < 0)
            continue;
        if (character == first)
            start = end;
        if (character++ == first + count)
            break;
    }
    return (struct cell){ raw.at + start, end - start };
}

static struct cell read_cell(struct decoder *d, const struct record_column *c, uint32_t row, uint32_t at, bool rejects)
{
    struct batch *b = d->b;
    if (c->item.kind == ITEM_TEXT && d->options->positions != POSITIONS_BYTES) {
        struct span line = batch_span(b, characters_in(d, row, at - d->records[row], c->item.size));
        line = without_padding(line, ' ', c->item.right_aligned);
        return line.len ? (struct cell){ (uint32_t)(line.data - b->text.data), (uint32_t)line.len } : NULL_CELL;
    }
    const struct flaw *flaw = value_read(d->options, &c->item, b->text.data + at, &d->value);
    if (!flaw)
        return d->value.len ? batch_add(b, buffer_span(&d->value)) : NULL_CELL;
    d->unreadable += !rejects;
    if (rejects && !(b->flags[row] & ROW_FILTERED))
        refuse_field(d, row, c->name, &c->item, at, c->contested ? &other_view : flaw);
    return NULL_CELL;
}

#ifdef TARGET_AVX2
/* Bits for the bytes that are no padding. */
TARGET_AVX2 static inline uint32_t bytes_filled(__m256i v, uint32_t count)
{
    return _bzhi_u32(~bytes_equal(v | _mm256_set1_epi8(' '), ' '), count);
}

/* Points cells at text in the ASCII twin, with no branch on where the padding starts. As stored_reader_run. */
TARGET_AVX2 static uint32_t text_run_avx2(const char *text, const uint32_t *starts, uint32_t offset,
                                          const struct item *item, struct cell *out, uint32_t row, uint32_t end)
{
    uint32_t size = item->size;
    for (; row < end; row++) {
        uint32_t at = starts[row] + offset, first = UINT32_MAX, last = 0, first_low = UINT32_MAX, beyond_ascii = 0;
        if (!starts[row]) {
            out[row] = NULL_CELL;
            continue;
        }
        for (uint32_t i = 0; i < size; i += VECTOR) {
            __m256i v = vector_at(text + at + i);
            uint32_t filled = bytes_filled(v, MIN(size - i, VECTOR)), any = -(uint32_t)(filled != 0);
            uint32_t low = bytes_equal(v, 0);
            beyond_ascii |= bytes_high(v) & filled;
            first_low = MIN(first_low, (i + _tzcnt_u32(low)) | -(uint32_t)!low);
            last = MAX(last, (i + VECTOR - _lzcnt_u32(filled)) & any);
            first = MIN(first, (i + _tzcnt_u32(filled)) | ~any);
        }
        if (beyond_ascii | (first_low < last))
            break;
        uint32_t any = -(uint32_t)(last != 0);
        first = item->right_aligned ? first : 0;
        out[row] = (struct cell){ (at + first) & any, (last - first) & any };
    }
    return row;
}
#endif

static void read_column(struct decoder *d, const struct record_column *c, bool rejects, struct cell *out, uint32_t row,
                        uint32_t end)
{
    const uint32_t *starts = d->starts[c->area];
    uint32_t offset = c->offset - d->route->map->areas.items[c->area].offset;
    for (; row < end; row++) {
        if (c->quick)
            row = stored_reader_run(c->quick, d->b, starts, offset, out, row, end);
#ifdef TARGET_AVX2
        else if (d->vector && c->item.kind == ITEM_TEXT)
            row = text_run_avx2(d->b->text.data, starts, offset + d->mirror, &c->item, out, row, end);
#endif
        if (row < end)
            out[row] = starts[row] ? read_cell(d, c, row, starts[row] + offset, rejects) : NULL_CELL;
    }
}

/* Text is translated all at once, which is far quicker than field by field. */
static void make_mirror(struct decoder *d, const struct record_columns *columns)
{
    bool has_text = false;
    for (size_t i = 0; i < columns->count + columns->has_total; i++)
        has_text |= columns->items[i].item.kind == ITEM_TEXT;
    if (!has_text || !d->vector || !d->options->page)
        return;
    size_t len = d->b->text.len;
    char *twin = buffer_room(&d->b->text, len + BUFFER_SLACK) + BUFFER_SLACK;
    codepage_to_ascii(d->options->page, (struct span){ d->b->text.data, len }, twin);
    d->mirror = batch_commit(d->b, len + BUFFER_SLACK).at + BUFFER_SLACK;
}

static void apply_nulls(const struct node *nulls, struct batch *b, struct cell *cells)
{
    for (size_t i = 0; i < node_count(nulls); i++) {
        struct span null = { node_item(nulls, i)->text, node_item(nulls, i)->len };
        for (uint32_t row = 0; row < b->rows; row++)
            if (span_equal(batch_span(b, cells[row]), null))
                cells[row] = NULL_CELL;
    }
}

static void sum_total(struct decoder *d, const struct record_column *c)
{
    struct record_cut *cut = d->b->cut;
    struct cell *cells = batch_cells(d->b, d->b->rows);
    read_column(d, c, false, cells, 0, d->b->rows);
    bool text = value_column(&c->item).type == TYPE_TEXT;
    if (text)
        apply_nulls(d->options->nulls, d->b, cells);
    cut->total = control_sum_column(d->b, cells, text ? d->options->notation : PLAIN_NOTATION);
    cut->total.unreadable += d->unreadable;
}

void records_decode(const struct route *route, const struct record_columns *columns, struct batch *b)
{
    struct decoder d = { .route = route, .options = route->map->options, .b = b, .vector = machine_has_avx2() };
    for (const struct item *item = route->map->tree.root->children; item; item = item->next)
        d.last_field = MAX(d.last_field, item->offset);
    placer_start(&d.placer, route);
    place_rows(&d);
    make_mirror(&d, columns);
    for (size_t i = 0; i < columns->count; i++)
        b->columns[i] = batch_cells(b, b->rows);
    uint32_t chunk = MAX(CHUNK_BYTES / route->map->size, FEWEST_CHUNK_ROWS);
    for (uint32_t row = 0; row < b->rows; row += chunk)
        for (size_t i = 0; i < columns->count; i++)
            read_column(&d, &columns->items[i], true, b->columns[i], row, MIN(row + chunk, b->rows));
    for (size_t i = 0; i < columns->count; i++)
        if (value_column(&columns->items[i].item).type == TYPE_TEXT)
            apply_nulls(d.options->nulls, b, b->columns[i]);
    if (columns->has_total)
        sum_total(&d, &columns->items[columns->count]);
    placer_free(&d.placer);
    buffer_free(&d.value);
}
