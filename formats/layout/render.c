/* Runs a record's steps. The loop is compiled twice, portably and for AVX2. */
#include "base/machine.h"
#include "formats/layout/lines.h"
#include "formats/layout/steps.h"

#include <endian.h>

#define INLINED static inline __attribute__((always_inline))
#define LIKELY(test) __builtin_expect(!!(test), 1)

typedef char block __attribute__((vector_size(BLOCK), aligned(1), may_alias));

/* A number by row; or with a mask of 0, one for all rows. */
struct number_input {
    const uint64_t *by_row;
    uint32_t mask;
};

/* Says by row whether a line is written: when the word there, under the mask, is 0 or is not. */
struct guard_input {
    const void *by_row;
    uint64_t mask;
    bool if_zero;
};

/* One operation's steps, bound to the rows at hand. */
struct bound {
    const struct program *program;
    char *board;
    struct number_input *numbers;
    struct guard_input *guards; /* by line */
    const struct step **taken;  /* by the record at hand */
    size_t taken_count, lines;
};

struct renderer {
    struct writer writer;
    struct rendering *out;
    struct arena mem;
    struct bound bound[3];
    uint64_t partition, lines;
};

static struct number_input bind_number(struct renderer *r, const struct item *item)
{
    const struct writer *w = &r->writer;
    switch (item->from) {
    case FROM_PARTITION:
        return (struct number_input){ &r->partition, 0 };
    case FROM_VALUES:
        return (struct number_input){ &w->values, 0 };
    case FROM_PIECE:
        return (struct number_input){ &w->piece, 0 };
    case FROM_KEY:
        return (struct number_input){ w->rows->keys[item->level - 1], UINT32_MAX };
    default:
        return (struct number_input){ column_numbers(w->form, w->rows, item->column), UINT32_MAX };
    }
}

static struct guard_input bind_guard(const struct writer *w, const struct line *line)
{
    if (line->guard == GUARD_NONE)
        return (struct guard_input){ 0 };
    struct guard_input guard = { column_numbers(w->form, w->rows, line->column), UINT64_MAX,
                                 line->guard == GUARD_NULL };
    if (!guard.by_row) {
        guard.by_row = w->rows->values[line->column];
        memcpy(&guard.mask, &(struct cell){ .at = UINT32_MAX }, sizeof guard.mask);
    }
    return guard;
}

static void bind(struct renderer *r, const struct program *program, struct bound *b)
{
    const struct steps *steps = program->steps;
    *b = (struct bound){ .program = program, .taken_count = steps->count, .lines = program->count };
    b->board = memcpy(arena_take(&r->mem, steps->board.len, 1), steps->board.data, steps->board.len);
    b->numbers = arena_take(&r->mem, steps->number_count, sizeof *b->numbers);
    for (size_t i = 0; i < steps->number_count; i++)
        b->numbers[i] = bind_number(r, steps->numbers[i]);
    b->taken = arena_take(&r->mem, steps->count + 1, sizeof *b->taken);
    for (size_t i = 0; i < steps->count; i++)
        b->taken[i] = &steps->items[i];
    b->guards = arena_take(&r->mem, steps->selective ? program->count : 0, sizeof *b->guards);
    for (size_t i = 0; steps->selective && i < program->count; i++)
        b->guards[i] = bind_guard(&r->writer, &program->lines[i]);
}

/* Lists the steps that this row takes. Whether a value is NULL cannot be foretold, so nothing branches on it. */
static void select_steps(struct renderer *r, struct bound *b, uint32_t row)
{
    const struct program *program = b->program;
    const struct steps *steps = program->steps;
    const struct step **taken = b->taken;
    size_t lines = 0, values = 0;
    for (size_t i = 0; i < program->count; i++) {
        const struct line *line = &program->lines[i];
        const struct guard_input *guard = &b->guards[i];
        struct step_range range = steps->lines[i];
        size_t written = 1;
        if (guard->by_row) {
            uint64_t word;
            memcpy(&word, (const char *)guard->by_row + row * sizeof word, sizeof word);
            written = !(word & guard->mask) == guard->if_zero;
        }
        if (line->wrapped && r->writer.rows->prepared[line->wrapped->slot][row].len > line->wrapped->codec->width)
            range = (struct step_range){ range.first + range.count, 1 };
        for (uint32_t n = 0; n < range.count; n++, taken += written)
            *taken = &steps->items[range.first + n];
        lines += written;
        values += written & (line->column >= 0);
    }
    b->taken_count = (size_t)(taken - b->taken);
    b->lines = lines;
    r->writer.values = values;
}

INLINED void copy_block(char *to, const char *from)
{
    *(block *)to = *(const block *)from;
}

INLINED char *copy_blocks(char *to, const char *from, size_t len)
{
    copy_block(to, from);
    for (size_t done = BLOCK; done < len; done += BLOCK)
        copy_block(to + done, from + done);
    return to + len;
}

/* Fills at least `len` bytes. All stores but the first are aligned, and their number depends on `len` alone. */
INLINED void fill_blocks(char *to, char fill, size_t len)
{
    block filled = (block){ 0 } + fill;
    *(block *)to = filled;
    to += BLOCK - (uintptr_t)to % BLOCK;
    for (size_t done = 0; done < len; done += (size_t)2 * BLOCK) {
        *(block *)(to + done) = filled;
        *(block *)(to + done + BLOCK) = filled;
    }
}

/* The eight digits of a number below 10^8, one to a byte, the first in the lowest. */
INLINED uint64_t eight_digits(uint64_t number)
{
    uint64_t halves = number / 10000 | (number % 10000) << 32;
    uint64_t hundreds = (halves * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
    return tens | (pairs - tens * 10) << 8;
}

INLINED void store_word(char *to, uint64_t word)
{
    word = htole64(word);
    memcpy(to, &word, sizeof word);
}

/* Writes a number from 1 to 10^16 - 1, right-aligned in `width` if that is given, and returns its end. */
INLINED char *put_digits(char *to, uint64_t number, uint64_t zeros, size_t width)
{
    bool is_long = !LIKELY(number < 100000000);
    uint64_t first = eight_digits(is_long ? number / 100000000 : number);
    unsigned spare = (unsigned)__builtin_ctzll(first) / 8;
    size_t len = 8 - spare + (is_long ? 8 : 0);
    char *end = to + (width ? width : len);
    store_word(end - len, (first >> 8 * spare) + zeros);
    if (is_long)
        store_word(end - 8, eight_digits(number % 100000000) + zeros);
    return end;
}

/* The writes below go through the buffer, which they may move. Each returns the new end, or NULL on failure. */
static char *make_room(struct renderer *r, const struct bound *b, const char *to, size_t more)
{
    struct buffer *bytes = &r->out->bytes;
    bytes->len = (size_t)(to - bytes->data);
    return buffer_room(bytes, b->program->steps->room + more);
}

static char *put_by_codec(struct renderer *r, const struct bound *b, const struct step *s, char *to)
{
    if (!number_write(&r->writer, s->item))
        return NULL;
    struct span field = buffer_span(&r->writer.work.bytes);
    return mempcpy(make_room(r, b, to, field.len), field.data, field.len);
}

static char *put_line(struct renderer *r, const struct bound *b, const struct step *s, char *to)
{
    struct buffer *bytes = &r->out->bytes;
    bytes->len = (size_t)(to - bytes->data);
    r->lines--; /* it was counted as one */
    return line_write(&r->writer, s->line, bytes, &r->lines) ? buffer_room(bytes, b->program->steps->room) : NULL;
}

INLINED char *put_cell(struct renderer *r, const struct bound *b, char *to, const char *from, size_t len)
{
    if (LIKELY(len <= BLOCK)) {
        copy_block(to, from);
        return to + len;
    }
    const struct buffer *bytes = &r->out->bytes;
    if (bytes->capacity - (size_t)(to - bytes->data) < b->program->steps->room + len)
        to = make_room(r, b, to, len);
    return copy_blocks(to, from, len);
}

/* Returns NULL if the number is not one to write as just its digits. */
INLINED char *put_number(const struct bound *b, const struct step *s, uint32_t row, uint64_t zeros, char *to)
{
    const struct number_input *input = &b->numbers[s->input];
    uint64_t number = input->by_row[row & input->mask];
    if (!LIKELY(number - 1 < s->most))
        return NULL;
    if (!s->right)
        return put_digits(to, number, zeros, 0);
    for (size_t done = 0; done < s->width; done += BLOCK)
        *(block *)(to + done) = (block){ 0 } + s->fill;
    return put_digits(to, number, zeros, s->width);
}

INLINED bool put_stamps(struct renderer *r, const struct bound *b, uint32_t row, uint64_t zeros)
{
    const struct steps *steps = b->program->steps;
    for (const struct stamp *stamp = steps->stamps; stamp < steps->stamps + steps->stamp_count; stamp++) {
        char *to = b->board + stamp->at, *end = put_number(b, &stamp->step, row, zeros, to);
        if (end && !stamp->step.right)
            fill_blocks(end, stamp->step.fill, stamp->step.width - (size_t)(end - to));
        if (end)
            continue;
        if (!number_write(&r->writer, stamp->step.item))
            return false;
        memcpy(to, r->writer.work.bytes.data, r->writer.work.bytes.len);
    }
    return true;
}

/* What stays the same for a whole call, kept apart so that stores to the output cannot be thought to change it. */
struct inputs {
    const char *text;
    struct cell *const *cells;
    uint64_t zeros;
};

/* Pads the hole that ends at `end`, and marks it. */
INLINED char *finish_hole(const struct step *s, char *end, size_t len, const char *start, struct mark **marks)
{
    char *padded = end - len + MAX(len, s->width);
    if (s->width)
        fill_blocks(end, s->fill, len <= BLOCK ? s->width : (size_t)(padded - end));
    if (s->mark != NO_MARK) {
        uint32_t at = (uint32_t)(end - start);
        *(*marks)++ = (struct mark){ s->mark, at - (uint32_t)len, at, (uint32_t)(padded - start) };
    }
    return padded;
}

INLINED char *put_step(struct renderer *r, const struct bound *b, const struct step *s, struct inputs in, uint32_t row,
                       char *to, struct mark **marks)
{
    const char *board = b->board;
    if (s->kind == STEP_LINE)
        return put_line(r, b, s, to);
    to = copy_blocks(to, board + s->leads[0].at, s->leads[0].len);
    to = copy_blocks(to, board + s->leads[1].at, s->leads[1].len);
    to = copy_blocks(to, board + s->leads[2].at, s->leads[2].len);
    char *end = to;
    size_t len = 0;
    if (LIKELY(s->kind == STEP_CELL)) {
        struct cell cell = in.cells[s->input][row];
        len = cell.len;
        end = put_cell(r, b, to, in.text + cell.at, len);
    } else if (s->kind != STEP_FILL) {
        if ((end = put_number(b, s, row, in.zeros, to))) {
            len = (size_t)(end - to);
        } else {
            if (!(end = put_by_codec(r, b, s, to)))
                return NULL;
            len = r->writer.work.bytes.len;
        }
    }
    to = finish_hole(s, end, len, r->out->bytes.data, marks);
    return copy_blocks(to, board + s->after.at, s->after.len);
}

INLINED char *put_record(struct renderer *r, const struct bound *b, struct inputs in, uint32_t row, char *to,
                         struct mark **marks)
{
    const char *board = b->board;
    for (const struct step **taken = b->taken, **last = taken + b->taken_count; taken < last; taken++) {
        const struct step *s = *taken;
        struct piece after = s->after;
        char *end;
        if (s->kind == STEP_BARE_CELL) {
            struct cell cell = in.cells[s->input][row];
            end = put_cell(r, b, to, in.text + cell.at, cell.len);
        } else if (s->kind != STEP_BARE_DIGITS || !(end = put_number(b, s, row, in.zeros, to))) {
            if (!(to = put_step(r, b, s, in, row, to, marks)))
                return NULL;
            continue;
        }
        copy_block(end, board + after.at);
        to = end + after.len;
    }
    return to;
}

INLINED bool put_records(struct renderer *r, const uint32_t *picks, size_t count)
{
    const struct form *form = r->writer.form;
    const struct rows *rows = r->writer.rows;
    struct buffer *bytes = &r->out->bytes;
    struct marks *all_marks = &r->out->marks;
    const struct inputs in = { rows->batch->text.data, rows->prepared,
                               (unsigned char)form->encoding.zero * UINT64_C(0x0101010101010101) };
    struct mark *marks = all_marks->list.items + all_marks->list.count;
    const struct program *program = NULL;
    struct bound *b = NULL;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = r->writer.row = picks[i];
        if (!program || form->spec.incremental) {
            program = record_program(form, r->writer.file.kind, rows, row);
            b = &r->bound[program - form->record];
            if (!b->program)
                bind(r, program, b);
        }
        if (program->steps->selective)
            select_steps(r, b, row);
        r->lines += b->lines;
        if (!put_stamps(r, b, row, in.zeros))
            return false;
        char *end = put_record(r, b, in, row, buffer_room(bytes, program->steps->room), &marks);
        if (!end)
            return false;
        bytes->len = (size_t)(end - bytes->data);
    }
    all_marks->list.count = (size_t)(marks - all_marks->list.items);
    return true;
}

static bool put_records_portably(struct renderer *r, const uint32_t *picks, size_t count)
{
    return put_records(r, picks, count);
}

#if defined(__x86_64__)
TARGET_AVX2 static bool put_records_avx2(struct renderer *r, const uint32_t *picks, size_t count)
{
    return put_records(r, picks, count);
}
#else
#define put_records_avx2 put_records_portably
#endif

bool form_render(const struct form *form, struct file_id file, const struct rows *rows, const uint32_t *picks,
                 size_t count, struct rendering *out, struct error *err)
{
    struct renderer r = { .writer = { .form = form, .file = file, .rows = rows, .piece = 1, .err = err },
                          .out = out,
                          .partition = file.partition };
    for (unsigned op = 0; op < form_operations(form); op++)
        out->marks.holes = MAX(out->marks.holes, form->record[op].steps->marks);
    LIST_RESERVE(out->marks.list, out->marks.list.count + count * out->marks.holes + 1);
    bool ok = form->vector ? put_records_avx2(&r, picks, count) : put_records_portably(&r, picks, count);
    out->totals->lines += r.lines;
    totals_add_rows(out->totals, file.kind, rows, picks, count);
    codec_work_free(&r.writer.work);
    arena_free(&r.mem);
    return ok;
}
