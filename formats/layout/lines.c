#include "formats/layout/lines.h"

/* The parser lets nothing of a row into a header or trailer, which have none. */
static const struct rows *rows_of(const struct writer *w)
{
    if (!w->rows)
        __builtin_unreachable();
    return w->rows;
}

static bool write_field(struct writer *w, const struct item *item, struct span value)
{
    const struct flaw *flaw = codec_write(item->codec, value, PAD_ALL, &w->work);
    if (!flaw)
        return true;
    const struct form_spec *spec = &w->form->spec;
    const char *name = item->from == FROM_VALUE ? spec->schema.columns[item->column].name : word_name(item->from);
    return error_data(w->err, item->codec->field->at,
                      "widen the field, in a copy of the layout if it is a built-in one", "%s: %s%.0u %.*s %s",
                      spec->entity, name, item->from == FROM_KEY ? item->level : 0, (int)value.len,
                      value.data ? value.data : "", flaw->reason);
}

static uint64_t number_of(const struct writer *w, const struct item *item)
{
    switch (item->from) {
    case FROM_PARTITION:
        return w->file.partition;
    case FROM_PART:
        return w->file.part;
    case FROM_VALUES:
        return w->values;
    case FROM_PIECE:
        return w->piece;
    case FROM_POSITION:
    case FROM_PARENT_POSITION: {
        const uint64_t *numbers = family_numbers(rows_of(w), item->from);
        return numbers ? numbers[w->row] : item->from == FROM_POSITION;
    }
    case FROM_KEY:
        return rows_of(w)->keys[item->level - 1][w->row];
    default:
        return column_numbers(w->form, rows_of(w), item->column)[w->row];
    }
}

bool number_write(struct writer *w, const struct item *item)
{
    char room[NUMBER_ROOM + BUFFER_SLACK] = { 0 };
    uint64_t number = number_of(w, item);
    bool is_null = !number && item->from >= FROM_VALUE && !item->level;
    return write_field(w, item, is_null ? (struct span){ 0 } : count_text(number, room));
}

static void add_fill(struct buffer *out, char fill, size_t count)
{
    memset(buffer_room(out, count), fill, count);
    out->len += count;
}

static struct span prepared_of(const struct writer *w, const struct item *item)
{
    return batch_span(rows_of(w)->batch, rows_of(w)->prepared[item->slot][w->row]);
}

static size_t padding_of(const struct item *item, struct span bytes)
{
    const struct codec *c = item->codec;
    size_t len = c->wraps ? encoding_measure(c->encoding, bytes) : bytes.len;
    return c->width > len ? c->width - len : 0;
}

static bool too_long(struct writer *w, const struct line *line)
{
    return error_data(w->err, line->part->at, "raise the layout's `width`, or give the line's fields a width",
                      "%s: keys or totals make this line too long", w->form->spec.entity);
}

static bool write_once(struct writer *w, const struct line *line, struct span piece, struct buffer *out)
{
    size_t start = out->len, content = start + (w->form->layout->rdw ? RDW_LEN : 0);
    char room[NUMBER_ROOM + BUFFER_SLACK] = { 0 };
    for (const struct item *item = line->items; item < line->items + line->count; item++) {
        if (item->kind == ITEM_KNOWN) {
            buffer_add(out, item->bytes);
        } else if (item->kind == ITEM_CELL) {
            struct span bytes = item == line->wrapped ? piece : prepared_of(w, item);
            buffer_add(out, bytes);
            add_fill(out, item->codec->fill, padding_of(item, bytes));
        } else if (item->kind == ITEM_RDW) {
            add_fill(out, 0, RDW_LEN);
        } else if (item->kind == ITEM_PADDING) {
            if (out->len - content > line->width)
                return too_long(w, line);
            add_fill(out, w->form->encoding.space, line->width - (out->len - content));
        } else {
            if (!(item->kind == ITEM_NUMBER ? number_write(w, item)
                                            : write_field(w, item, totals_value(w->totals, item, room))))
                return false;
            buffer_add(out, buffer_span(&w->work.bytes));
        }
    }
    if (!line->count || line->items[0].kind != ITEM_RDW)
        return true;
    size_t len = out->len - start;
    char *word = buffer_room(out, 0) - len;
    word[0] = (char)(len >> 8);
    word[1] = (char)len;
    return len <= RDW_MOST || too_long(w, line);
}

bool line_write(struct writer *w, const struct line *line, struct buffer *out, uint64_t *lines)
{
    struct span rest = line->wrapped ? prepared_of(w, line->wrapped) : span_of("");
    bool ok;
    do {
        struct span piece = { rest.data, line->wrapped ? codec_piece(line->wrapped->codec, rest) : 0 };
        ok = write_once(w, line, piece, out);
        rest = (struct span){ rest.data + piece.len, piece.len ? rest.len - piece.len : 0 };
        ++*lines;
        w->piece++;
    } while (ok && rest.len);
    w->piece = 1;
    return ok;
}

static bool is_written(const struct writer *w, const struct line *line)
{
    if (line->guard == GUARD_NONE)
        return true;
    const uint64_t *numbers = column_numbers(w->form, w->rows, line->column);
    bool is_null = numbers ? !numbers[w->row] : cell_is_null(w->rows->values[line->column][w->row]);
    return is_null == (line->guard == GUARD_NULL);
}

static const struct program *start_record(struct writer *w)
{
    const struct program *program = record_program(w->form, w->file.kind, w->rows, w->row);
    w->piece = 1;
    w->values = 0;
    for (const struct line *line = program->lines; program->guarded && line < program->lines + program->count; line++)
        w->values += line->column >= 0 && is_written(w, line);
    return program;
}

bool record_write(struct writer *w, struct buffer *out, uint64_t *lines)
{
    const struct program *program = start_record(w);
    for (const struct line *line = program->lines; line < program->lines + program->count; line++)
        if (is_written(w, line) && !line_write(w, line, out, lines))
            return false;
    return true;
}

/* A number that does not fit counts for nothing here; rendering will refuse it. */
static size_t line_size(struct writer *w, const struct line *line)
{
    if (line->wrapped && prepared_of(w, line->wrapped).len > line->wrapped->codec->width) {
        struct buffer out = { 0 };
        uint64_t lines = 0;
        line_write(w, line, &out, &lines);
        size_t size = out.len;
        buffer_free(&out);
        return size;
    }
    if (line->size >= 0)
        return (size_t)line->size;
    size_t size = 0;
    char room[NUMBER_ROOM];
    for (const struct item *item = line->items; item < line->items + line->count; item++) {
        if (item->size >= 0)
            size += (size_t)item->size;
        else if (item->kind == ITEM_CELL)
            size += prepared_of(w, item).len + padding_of(item, prepared_of(w, item));
        else if (codec_writes_digits(item->codec) && number_of(w, item))
            size += count_text(number_of(w, item), room).len;
        else if (number_write(w, item))
            size += w->work.bytes.len;
    }
    return size;
}

size_t form_record_size(const struct form *form, enum file_kind kind, const struct rows *rows, uint32_t row)
{
    long fixed = record_program(form, kind, rows, row)->size;
    if (fixed >= 0)
        return (size_t)fixed;
    struct error unused;
    struct writer w = { .form = form, .file = { kind, 1, 1 }, .rows = rows, .row = row, .err = &unused };
    const struct program *program = start_record(&w);
    size_t size = 0;
    for (const struct line *line = program->lines; line < program->lines + program->count; line++)
        size += is_written(&w, line) ? line_size(&w, line) : 0;
    codec_work_free(&w.work);
    return size;
}

static size_t most_bytes(const struct form *form, const struct program *program)
{
    enum { MOST_GROWTH = 6 }; /* a character's bytes, or its escape's */
    size_t size = 0;
    for (const struct line *line = program->lines; line < program->lines + program->count; line++) {
        size += (size_t)MAX(line->size, 0);
        for (const struct item *item = line->items; line->size < 0 && item < line->items + line->count; item++) {
            if (item->size >= 0)
                size += (size_t)item->size;
            else if (item->codec->type != TYPE_TEXT)
                size += NUMBER_ROOM;
            else
                size += MOST_GROWTH * ((size_t)MAX(item->codec->width, form_column_size(form, item->column)) + 2);
        }
    }
    return size;
}

size_t form_frame_size(const struct form *form, enum file_kind kind)
{
    return most_bytes(form, &form->header[kind]) + most_bytes(form, &form->trailer[kind]);
}

/* The lines count before they are written, since a trailer's `lines` includes the trailer. */
static bool write_whole(const struct form *form, const struct program *program, struct file_id file,
                        struct rendering *out, struct error *err)
{
    struct writer w = { .form = form, .file = file, .totals = out->totals, .err = err };
    uint64_t lines = 0;
    bool ok = true;
    out->totals->lines += program->count;
    out->left.data = NULL;
    for (size_t i = 0; ok && i < program->count; i++)
        ok = line_write(&w, &program->lines[i], &out->bytes, &lines);
    codec_work_free(&w.work);
    return ok;
}

bool form_header(const struct form *form, struct file_id file, struct rendering *out, struct error *err)
{
    return write_whole(form, &form->header[file.kind], file, out, err);
}

bool form_trailer(const struct form *form, struct file_id file, struct rendering *out, struct error *err)
{
    return write_whole(form, &form->trailer[file.kind], file, out, err);
}
