/* Turns canonical cells into the bytes to write, a column at a time. */
#include "formats/layout/compiled.h"

enum { ESTIMATE_SAMPLES = 32, ESTIMATED_NUMBER = 8 };

static const struct flaw line_too_long = { "makes a line that is too long for the layout",
                                           "shorten the row's values, or raise the layout's `width`" };

struct preparer {
    struct batch *batch;
    const struct slot *slot;
    const struct cell *in;
    struct cell *out; /* NULL while `in` will do */
    struct codec_work work;
    struct buffer joined;
};

/* Parts are joined by one character. A backslash goes before that character and before itself within a part. */
static struct span join_parts(struct preparer *p, struct span key, char join)
{
    if (!memchr(key.data, KEY_PART_SEPARATOR, key.len))
        return key;
    p->joined.len = 0;
    for (size_t i = 0; i < key.len; i++) {
        if (key.data[i] == join || key.data[i] == '\\')
            buffer_add_byte(&p->joined, '\\');
        buffer_add_byte(&p->joined, key.data[i] == KEY_PART_SEPARATOR ? join : key.data[i]);
    }
    return buffer_span(&p->joined);
}

static void own_cells(struct preparer *p)
{
    if (!p->out)
        p->out = memcpy(batch_cells(p->batch, p->batch->rows), p->in, p->batch->rows * sizeof *p->in);
}

static void write_fully(struct preparer *p, uint32_t row)
{
    const struct codec *c = p->slot->item->codec;
    struct batch *b = p->batch;
    struct span value = cell_is_null(p->in[row]) ? (struct span){ 0 } : batch_span(b, p->in[row]);
    if (b->flags[row] & ROW_FILTERED)
        return;
    if (value.data && p->slot->item->from == FROM_LEGACY)
        value = join_parts(p, value, c->field->join);
    const struct flaw *flaw = codec_write(c, value, PAD_UNLESS_TRAILING, &p->work);
    own_cells(p);
    if (!flaw) {
        p->out[row] = batch_add(b, buffer_span(&p->work.bytes));
        return;
    }
    p->out[row] = NULL_CELL;
    if (!value.data && (b->flags[row] & ROW_REJECTED)) /* it may be NULL only because it was bad */
        return;
    value = value.data ? value : span_of("");
    if (p->work.needed)
        batch_reject(b, row, p->slot->name, value, flaw, "%zu %s for %zu", p->work.needed,
                     c->encoding->characters ? "characters" : "bytes", p->work.allowed);
    else
        batch_reject(b, row, p->slot->name, value, flaw, NULL);
}

/* Gives each NULL its token, and each other cell `present` unless that is NULL too. */
static void substitute(struct preparer *p, struct span present)
{
    struct batch *b = p->batch;
    union word {
        struct cell cell;
        uint64_t bits;
    } null = { batch_add(b, p->slot->null) }, other = { present.data ? batch_add(b, present) : NULL_CELL };
    uint64_t kept = present.data ? 0 : UINT64_MAX;
    const struct cell *in = p->in;
    struct cell *out = p->out = batch_cells(b, b->rows);
    for (uint32_t row = 0, rows = b->rows; row < rows; row++) {
        union word word = { in[row] };
        uint64_t is_null = -(uint64_t)cell_is_null(word.cell);
        word.bits = (null.bits & is_null) | (((word.bits & kept) | other.bits) & ~is_null);
        out[row] = word.cell;
    }
}

/* For cells that hold nothing special: what is left is to spell, quote and encode them. */
static void rewrite(struct preparer *p)
{
    const struct codec *c = p->slot->item->codec;
    const struct style *style = c->field->style;
    const struct codepage *page = c->encoding->ascii ? NULL : c->encoding->page;
    const struct date_format *date = c->format ? c->date : NULL;
    struct batch *b = p->batch;
    size_t date_len = date ? date_width(date) : 0, quotes = style->always && !type_is_number(c->type);
    own_cells(p);
    /* Listed first, because whether a cell is NULL cannot be foretold. */
    uint32_t *present = arena_take(&b->mem, (size_t)b->rows + 1, sizeof *present), count = 0;
    for (uint32_t row = 0; row < b->rows; row++) {
        present[count] = row;
        count += !cell_is_null(p->in[row]);
    }
    for (uint32_t i = 0; i < count; i++) {
        struct cell cell = p->in[present[i]];
        size_t room = (date ? DATE_ROOM : cell.len) + 2 + BUFFER_SLACK;
        char *out = buffer_room(&b->text, 2 * room), *spelt = page ? out + room : out;
        struct span text = batch_span(b, cell);
        bool ok = true;
        if (date) {
            ok = !date_write(date, text.data, spelt + quotes);
            text = (struct span){ spelt + quotes, date_len };
        } else if (quotes) {
            memcpy(spelt + 1, text.data, text.len);
        }
        if (quotes) {
            spelt[0] = style->open;
            spelt[text.len + 1] = style->close;
            text = (struct span){ spelt, text.len + 2 };
        }
        if (ok && (!page || codepage_encode(page, text, out, &text.len)))
            p->out[present[i]] = batch_commit(b, text.len);
        else
            write_fully(p, present[i]);
    }
}

/* Too long, empty, or with a space or fill at an end where that matters. */
static inline bool is_misshapen(const struct slot *slot, const char *text, struct cell cell)
{
    const unsigned char *bytes = (const unsigned char *)text + cell.at;
    bool filled = cell.len != 0;
    return (cell.len > slot->longest) | (!filled & !cell_is_null(cell) & slot->bad_empty) |
           (filled & ((bytes[0] == slot->bad_first) | (bytes[cell.len - filled] == slot->bad_last)));
}

/* The first row from `row` on that is misshapen, or the number of rows. Each loop tests only what can be wrong. */
static uint32_t next_misshapen(const struct preparer *p, uint32_t row)
{
    const struct slot *slot = p->slot;
    const struct cell *in = p->in;
    const char *text = p->batch->text.data;
    uint32_t rows = p->batch->rows, longest = slot->longest;
    int bad_last = slot->bad_last;
    if (slot->bad_first >= 0 || slot->bad_empty) {
        while (row < rows && !is_misshapen(slot, text, in[row]))
            row++;
    } else if (bad_last >= 0) { /* a NULL cell looks at the zero that starts the batch's text */
        while (row < rows && in[row].len <= longest &&
               (unsigned char)text[in[row].at + in[row].len - (in[row].len != 0)] != bad_last)
            row++;
    } else if (longest < UINT32_MAX) {
        while (row < rows && in[row].len <= longest)
            row++;
    } else {
        row = rows;
    }
    return row;
}

static uint32_t next_special(const struct preparer *p, uint32_t row)
{
    bool any = p->slot->searched && row < p->batch->rows;
    return any ? byte_set_search(&p->slot->special, p->batch, p->in, row) : p->batch->rows;
}

/* Finds the cells that need all of the codec, and takes them out of `p->in`. */
static void treat_exceptions(struct preparer *p, bool hide)
{
    uint32_t rows = p->batch->rows, special = next_special(p, 0), misshapen = next_misshapen(p, 0);
    struct cell *rest = NULL;
    for (uint32_t row; (row = MIN(special, misshapen)) < rows;) {
        write_fully(p, row);
        if (hide && !rest)
            rest = memcpy(batch_cells(p->batch, rows), p->in, rows * sizeof *rest);
        if (hide)
            rest[row] = NULL_CELL;
        special = special == row ? next_special(p, row + 1) : special;
        misshapen = misshapen == row ? next_misshapen(p, row + 1) : misshapen;
    }
    if (rest)
        p->in = rest;
}

static struct cell *prepare_slot(struct preparer *p, const struct slot *slot, struct cell *cells)
{
    const struct codec *c = slot->item->codec;
    p->slot = slot;
    p->in = cells;
    p->out = NULL;
    if (slot->null.len || c->present.data)
        substitute(p, c->present);
    if (c->present.data)
        return p->out;
    if (slot->treatment == TREAT_FULLY) {
        for (uint32_t row = 0; row < p->batch->rows; row++)
            if (!cell_is_null(cells[row]) || !c->null.data)
                write_fully(p, row);
    } else {
        treat_exceptions(p, slot->treatment == TREAT_REWRITE);
        if (slot->treatment == TREAT_REWRITE)
            rewrite(p);
    }
    return p->out ? p->out : cells;
}

/* `number` stands for each number that has no width, as keys are not known yet. */
static size_t content_size(const struct line *line, const struct rows *rows, uint32_t row, size_t number)
{
    size_t size = 0;
    for (const struct item *item = line->items; item < line->items + line->count; item++) {
        if (item->size >= 0)
            size += (size_t)item->size;
        else if (item->kind == ITEM_CELL)
            size += MAX(rows->prepared[item->slot][row].len, item->codec->wraps ? 0 : item->codec->width);
        else if (item->kind == ITEM_NUMBER)
            size += number;
    }
    return size;
}

/* A line of varying content may still have a limit: its width, or what a descriptor word can say. */
static void check_line(const struct form *form, const struct line *line, struct rows *rows)
{
    bool padded = false;
    for (size_t i = 0; i < line->count; i++)
        padded |= line->items[i].kind == ITEM_PADDING;
    if (!padded && !(form->layout->rdw && line->size < 0))
        return;
    struct batch *b = rows->batch;
    size_t most = padded ? (size_t)line->size : RDW_MOST, frame = padded ? most - line->width : 0;
    for (uint32_t row = 0; row < b->rows; row++) {
        size_t size = content_size(line, rows, row, 0);
        if (size > most && !(b->flags[row] & (ROW_FILTERED | ROW_REJECTED)))
            batch_reject(b, row, line->column < 0 ? NULL : form->spec.schema.columns[line->column].name,
                         (struct span){ 0 }, &line_too_long, "%zu bytes for %zu", size - frame, most - frame);
    }
}

void form_prepare(const struct form *form, enum file_kind kind, struct rows *rows)
{
    struct preparer p = { .batch = rows->batch };
    rows->prepared = ARENA_NEW(&p.batch->mem, struct cell *, form->slot_count + 1);
    if (!p.batch->rows)
        return;
    for (size_t i = 0; i < form->slot_count; i++) {
        const struct slot *slot = &form->slots[i];
        const struct item *item = slot->item;
        if (slot->kind == kind)
            rows->prepared[i] = prepare_slot(
                &p, slot, item->from == FROM_LEGACY ? rows->legacy[item->level - 1] : rows->values[item->column]);
    }
    codec_work_free(&p.work);
    buffer_free(&p.joined);
    for (unsigned op = 0; op < form_operations(form); op++)
        for (size_t i = 0; (op == OP_DELETE) == (kind == FILE_DELETE) && i < form->record[op].count; i++)
            check_line(form, &form->record[op].lines[i], rows);
}

static size_t estimate_line(const struct form *form, const struct line *line, const struct rows *rows, uint32_t row)
{
    bool is_null = line->guard != GUARD_NONE && !form->spec.schema.columns[line->column].keyed &&
                   cell_is_null(rows->values[line->column][row]);
    if (line->guard != GUARD_NONE && is_null != (line->guard == GUARD_NULL))
        return 0;
    size_t size = line->size >= 0 ? (size_t)line->size : content_size(line, rows, row, ESTIMATED_NUMBER);
    return line->wrapped ? size * (rows->prepared[line->wrapped->slot][row].len / line->wrapped->codec->width + 1)
                         : size;
}

size_t form_record_estimate(const struct form *form, const struct rows *rows)
{
    /* Rows prepared for a delete file have none of an insert's slots, which come first. */
    bool deletes = form->slot_count && form->slots[0].kind == FILE_UPSERT && !rows->prepared[0];
    const struct program *program = &form->record[deletes ? OP_DELETE : OP_INSERT];
    uint32_t count = rows->batch->rows, samples = MIN(count, ESTIMATE_SAMPLES);
    if (program->size >= 0 || !count)
        return (size_t)MAX(program->size, 1);
    size_t size = 0;
    for (uint32_t i = 0; i < samples; i++)
        for (const struct line *line = program->lines; line < program->lines + program->count; line++)
            size += estimate_line(form, line, rows, (uint32_t)((uint64_t)i * count / samples));
    return size / samples + 1;
}
