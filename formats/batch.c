#include "formats/batch.h"

#include "formats/value/utf8.h"

enum { LONGEST_QUOTED = 60 };

void batch_reset(struct batch *b)
{
    arena_reset(&b->mem);
    *b = (struct batch){ .text = b->text, .mem = b->mem, .rejects = b->rejects };
    b->rejects.count = 0;
    b->text.len = 0;
    memset(buffer_room(&b->text, BATCH_TEXT_START), 0, BATCH_TEXT_START);
    b->text.len = BATCH_TEXT_START;
}

void batch_free(struct batch *b)
{
    buffer_free(&b->text);
    arena_free(&b->mem);
    free(b->rejects.items);
    *b = (struct batch){ 0 };
}

void batch_shape(struct batch *b, size_t columns, size_t most_rows)
{
    b->columns = ARENA_NEW(&b->mem, struct cell *, columns);
    b->origins = arena_take(&b->mem, most_rows, sizeof *b->origins);
    b->flags = ARENA_NEW(&b->mem, uint8_t, most_rows);
}

struct cell *batch_cells(struct batch *b, size_t count)
{
    /* An odd number of cache lines, so that one row's cells do not all fall into the same cache set. */
    return arena_take(&b->mem, ((count + 7) / 8 | 1) * 8, sizeof(struct cell));
}

void batch_reject(struct batch *b, uint32_t row, const char *column, struct span value, const struct flaw *flaw,
                  const char *detail, ...)
{
    struct reject r = { .row = row, .column = column, .flaw = flaw };
    if (value.data)
        r.value = (struct span){ arena_text(&b->mem, value), value.len };
    if (detail) {
        va_list args;
        va_start(args, detail);
        r.detail = arena_vprintf(&b->mem, detail, args);
        va_end(args);
    }
    LIST_ADD(b->rejects, r);
    b->flags[row] |= ROW_REJECTED;
}

void batch_sort_rejects(struct batch *b)
{
    size_t count = b->rejects.count;
    if (count < 2)
        return;
    size_t *starts = ARENA_NEW(&b->mem, size_t, (size_t)b->rows + 1);
    struct reject *found = memcpy(arena_take(&b->mem, count, sizeof *found), b->rejects.items, count * sizeof *found);
    for (size_t i = 0; i < count; i++)
        starts[found[i].row + 1]++;
    for (uint32_t row = 1; row < b->rows; row++)
        starts[row] += starts[row - 1];
    for (size_t i = 0; i < count; i++)
        b->rejects.items[starts[found[i].row]++] = found[i];
}

static void add_quoted(struct buffer *out, struct span value)
{
    size_t shown = MIN(value.len, LONGEST_QUOTED);
    while (shown && shown < value.len && utf8_continues(value.data[shown]))
        shown--;
    buffer_add_byte(out, '"');
    for (size_t i = 0; i < shown; i++) {
        if ((unsigned char)value.data[i] < ' ')
            buffer_printf(out, "\\x%02X", (unsigned)value.data[i]);
        else
            buffer_add_byte(out, value.data[i]);
    }
    buffer_add_text(out, shown < value.len ? "...\" " : "\" ");
}

bool batch_reject_error(const struct batch *b, const struct reject *r, const char *owner, struct error *err)
{
    struct buffer cause = { 0 };
    if (owner || r->column)
        buffer_printf(&cause, "%s%s%s: ", owner ? owner : "", owner && r->column ? "." : "",
                      r->column ? r->column : "");
    if (r->value.data)
        add_quoted(&cause, r->value);
    buffer_add_text(&cause, r->flaw->reason);
    if (r->detail)
        buffer_printf(&cause, " (%s)", r->detail);
    error_data(err, batch_place(b, r->row), r->flaw->remedy, "%s", buffer_text(&cause));
    buffer_free(&cause);
    return false;
}

bool batch_check_no_rejects(struct batch *b, struct error *err)
{
    batch_sort_rejects(b);
    return !b->rejects.count || batch_reject_error(b, b->rejects.items, NULL, err);
}
