#include "formats/source/mainframe/cutter.h"

#include <inttypes.h>

enum { SAMPLE_BYTES = 1 << 17, CTRL_Z = 0x1a, MOST_STRAY_BYTES = 3 };

static const struct record_options *options_of(const struct cutter *c)
{
    return c->route->map->options;
}

static bool reads_text(const struct cutter *c)
{
    return !options_of(c)->page && c->framing.format == RECORDS_LINES && !c->framing.length;
}

void cutter_start(struct cutter *c, const struct route *route, struct input *input, size_t most_records)
{
    const struct record_options *o = route->map->options;
    uint32_t length = o->length ? o->length : route->map->size;
    *c = (struct cutter){ .route = route, .input = input, .most_records = most_records, .usual_length = length };
    c->text = (struct reader){ .input = input, .encoding = o->encoding };
    placer_start(&c->placer, route);
    c->framing = (struct framing){ .format = o->format, .placer = &c->placer };
    if (o->format == RECORDS_FIXED || route->map->tree.has_binary)
        c->framing.length = length;
}

void cutter_free(struct cutter *c)
{
    reader_free(&c->text);
    input_close(c->input);
    placer_free(&c->placer);
    free(c->found.items);
    buffer_free(&c->carried);
    buffer_free(&c->sample);
}

/* Appends up to `size` bytes of the file. */
static bool read_more(struct cutter *c, struct buffer *into, size_t size, struct error *err)
{
    size_t got = 0;
    if (c->drained)
        return true;
    if (reads_text(c)) {
        if (!reader_take(&c->text, size, into, err))
            return false;
        c->drained = reader_at_end(&c->text);
        return true;
    }
    if (!input_read(c->input, buffer_room(into, size), size, &got, err))
        return false;
    into->len += got;
    c->drained = got < size;
    return true;
}

/* Where the records in sight end: before what may be the file's own trailer, or DOS's end mark. */
static size_t records_end(const struct cutter *c, struct span bytes, size_t start)
{
    size_t end = bytes.len - MIN(bytes.len - start, options_of(c)->trailer_bytes);
    bool marked =
        c->framing.format == RECORDS_LINES && !c->framing.length && end > start && bytes.data[end - 1] == CTRL_Z;
    return end - marked;
}

static struct sample sample_of(const struct cutter *c)
{
    return (struct sample){ buffer_span(&c->sample), c->sample_whole };
}

static bool start_file(struct cutter *c, struct error *err)
{
    const struct record_options *o = options_of(c);
    const char *file = input_file_name(c->input);
    size_t outer = (size_t)o->header_bytes + o->trailer_bytes;
    c->open = true, c->drained = c->started = false;
    c->carried.len = c->sample.len = c->block_left = 0;
    c->offset = o->header_bytes, c->record = 1, c->to_skip = o->skip;
    if (reads_text(c) && !reader_start(&c->text, err))
        return false;
    size_t wanted = outer + SAMPLE_BYTES + c->framing.length;
    while (!c->drained && c->carried.len < wanted)
        if (!read_more(c, &c->carried, wanted, err))
            return false;
    if (c->carried.len < outer)
        return error_data(err, ((struct place){ file, 0 }), "check that the file is whole",
                          "the file is shorter than its `header_bytes` and `trailer_bytes`");
    c->carried.len -= o->header_bytes;
    if (o->header_bytes)
        memmove(c->carried.data, c->carried.data + o->header_bytes, c->carried.len);
    buffer_add(&c->sample, (struct span){ c->carried.data, records_end(c, buffer_span(&c->carried), 0) });
    c->sample_whole = c->drained;
    c->framing.line_end = frame_line_end(buffer_span(&c->sample), c->framing.length, o->ebcdic);
    return misfit_check(c->route->map, sample_of(c), file, err);
}

static bool refuse_framing(const struct cutter *c, struct batch *b, size_t at, uint64_t record, const char *why,
                           struct error *err)
{
    size_t end = records_end(c, buffer_span(&b->text), BATCH_TEXT_START);
    uint64_t offset = c->offset + at - BATCH_TEXT_START, size = offset + (end - at) - options_of(c)->header_bytes;
    struct span bytes = { b->text.data + at, MIN(end - at, 2 * DESCRIPTOR_BYTES) };
    if (!why && c->framing.format == RECORDS_FIXED)
        why = arena_printf(&b->mem, "has only %zu of its %u bytes", end - at, c->framing.length);
    error_data(err, ((struct place){ b->file, record }), NULL, "record %" PRIu64 " %s (offset %" PRIu64 "%s%s)", record,
               why ? why : "is cut short", offset, bytes.len ? ", starting " : "", hex_text(&b->mem, bytes, " "));
    misfit_hint(c->route, sample_of(c), c->drained ? size : 0, err);
    return false;
}

/* Editors and transfers add a line end or an end mark to a file. */
static bool is_stray_end(const struct cutter *c, struct span rest)
{
    for (size_t i = 0; i < rest.len; i++)
        if (rest.data[i] != CTRL_Z && rest.data[i] != '\n' && rest.data[i] != '\r')
            return false;
    return rest.len <= MOST_STRAY_BYTES || c->framing.format == RECORDS_LINES;
}

static bool is_empty_line(const struct cutter *c, struct span record)
{
    return c->framing.format == RECORDS_LINES && !c->framing.length &&
           !without_padding(record, record_space(options_of(c)), false).len;
}

/* How far a batch has been framed. */
struct progress {
    struct frame_cursor cursor;
    uint32_t lines, empty, skipped;
    size_t records, most_records;
};

/* Frames what is in sight, from where `now` stands. `before` keeps up with it, one record behind. */
static bool frame_records(struct cutter *c, struct batch *b, struct progress *now, struct progress *before,
                          struct error *err)
{
    struct span bytes = { b->text.data, records_end(c, buffer_span(&b->text), BATCH_TEXT_START) };
    bytes.len = MAX(bytes.len, now->cursor.at);
    struct record_cut *cut = b->cut;
    while (now->records < now->most_records) {
        struct frame_cursor from = now->cursor;
        struct cell record;
        const char *why = NULL;
        enum framed framed = frame_next(&c->framing, bytes, c->drained, &now->cursor, &record, &why);
        if (framed != FRAMED) {
            struct span rest = { bytes.data + from.at, bytes.len - from.at };
            cut->last = c->drained && !from.block_left && is_stray_end(c, rest);
            return cut->last || (framed == FRAME_INCOMPLETE && !c->drained) ||
                   refuse_framing(c, b, from.at, c->record + now->lines, why, err);
        }
        if (now->skipped < c->to_skip) {
            now->skipped++;
        } else if (is_empty_line(c, batch_span(b, record))) {
            now->empty++;
        } else {
            *before = *now;
            before->cursor = from;
            if (now->records == c->found.capacity)
                LIST_RESERVE(c->found, now->records + 1);
            c->found.items[now->records++] = (struct origin){ now->lines, record };
        }
        now->lines++;
    }
    return true;
}

/* The first and last records of a file are set aside if the job expects control records there. */
static void hand_over(struct cutter *c, size_t columns, struct batch *b, const struct progress *taken)
{
    const struct control_record *control = options_of(c)->control.records;
    struct record_cut *cut = b->cut;
    const struct origin *first = c->found.items;
    cut->records = (uint32_t)taken->records;
    if (control[CONTROL_HEADER].spec && !c->started && cut->records)
        cut->ends[CONTROL_HEADER] = *first++, cut->records--;
    if (control[CONTROL_TRAILER].spec && cut->last && cut->records)
        cut->ends[CONTROL_TRAILER] = first[--cut->records];
    batch_shape(b, columns, cut->records);
    if (cut->records)
        memcpy(b->origins, first, cut->records * sizeof *first);
    b->first_line = c->record;
    b->empty_rows = taken->empty;

    size_t used = taken->cursor.at - BATCH_TEXT_START;
    c->carried.len = 0;
    buffer_add(&c->carried, (struct span){ b->text.data + taken->cursor.at, b->text.len - taken->cursor.at });
    b->text.len = taken->cursor.at;
    c->offset += used, c->record += taken->lines, c->to_skip -= taken->skipped;
    c->block_left = taken->cursor.block_left;
    c->usual_length = taken->lines ? MAX(used / taken->lines, 1) : c->usual_length;
    c->started |= taken->records != 0;
    c->open = !cut->last;
}

enum pull cutter_next_file(struct cutter *c, struct error *err)
{
    enum pull pull = input_next_file(c->input, err);
    return pull == PULL_ROWS && !start_file(c, err) ? PULL_FAILED : pull;
}

enum pull cutter_cut(struct cutter *c, size_t bytes, size_t columns, struct batch *b, struct error *err)
{
    enum pull pull = c->open ? PULL_ROWS : cutter_next_file(c, err);
    if (pull != PULL_ROWS)
        return pull;
    struct record_cut *cut = b->cut = ARENA_NEW(&b->mem, struct record_cut, 1);
    struct progress now = { .cursor = { BATCH_TEXT_START, c->block_left } }, before = now;
    /* The last record in sight waits for the next batch, in case it is the trailer. */
    bool holds_back = options_of(c)->control.records[CONTROL_TRAILER].spec != NULL;
    size_t size = MIN(bytes, c->most_records * c->usual_length);
    now.most_records = MIN(c->most_records, MAX(2 * bytes / c->usual_length, 2));
    b->file = input_file_name(c->input);
    buffer_add(&b->text, buffer_span(&c->carried));
    for (size_t more = size - MIN(size, c->carried.len);; more = MAX(size, b->text.len)) {
        if ((more && !read_more(c, &b->text, more, err)) || !frame_records(c, b, &now, &before, err))
            return PULL_FAILED;
        if (cut->last || (holds_back && now.records ? before : now).lines)
            break;
    }
    hand_over(c, columns, b, holds_back && now.records && !cut->last ? &before : &now);
    return PULL_ROWS;
}
