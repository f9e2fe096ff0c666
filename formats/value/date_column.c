#include "formats/value/cells.h"
#include "formats/value/date_format.h"

static struct cell read_cell(struct batch *b, uint32_t row, struct cell c, const struct column *column,
                             const struct date_format *f)
{
    char *end = buffer_room(&b->text, DATE_ROOM);
    struct span text = batch_span(b, c);
    if (!span_trim(text).len)
        return NULL_CELL;
    const struct flaw *flaw = date_read(f, text, end);
    return flaw ? cell_refused(b, row, column->name, text, flaw) : cell_respelled(b, c, canonical_len(f->type));
}

#ifdef TARGET_AVX2
/* A format for values that are spelled just like a good year-first one, or NULL. Its digits get the parts' letters in
 * turn, which makes a valid format only if no part is short of a digit. */
static const struct date_format *format_like(struct batch *b, struct span text, enum type type)
{
    const char *letters = "YYYYMMDDHHMISSFFFFFFFFF";
    char format[SHUFFLE_WIDTH + 1] = "";
    struct error ignored;
    for (size_t i = 0; i < text.len; i++) {
        if (i == SHUFFLE_WIDTH || !*letters || !(is_digit(text.data[i]) || strchr("-/.,: T", text.data[i])))
            return NULL;
        format[i] = *(is_digit(text.data[i]) ? letters++ : text.data + i);
    }
    const struct date_format *f = date_reader(&b->mem, type, format, 0, NOWHERE, &ignored);
    return f && f->shuffles && f->width == text.len && f->has[PART_DAY] ? f : NULL;
}

TARGET_AVX2 static void read_column_avx2(struct batch *b, const struct cell *in, struct cell *out,
                                         const struct column *column, const struct date_format *f)
{
    uint32_t len = (uint32_t)canonical_len(f->type), misses = 0;
    bool may_stay = f->guessed || f->is_canonical;
    const struct date_format *usual = f;
    for (uint32_t row = 0, rows = b->rows; row < rows; row++) {
        struct cell c = out[row] = in[row];
        __m256i v = vector_at(b->text.data + c.at);
        if (__builtin_expect((may_stay & (c.len == len) & date_is_canonical(v, len)) | (c.at == 0), 1))
            continue;
        if (c.len == usual->width && date_read_shuffled(usual, v, buffer_room(&b->text, VECTOR))) {
            out[row] = batch_commit(b, len);
            continue;
        }
        out[row] = read_cell(b, row, c, column, f);
        /* With no format, the column's spelling is learnt from its values, ever less often. */
        if (f->guessed && !cell_is_null(out[row]) && _blsr_u32(++misses) == 0) {
            const struct date_format *like = format_like(b, batch_span(b, c), f->type);
            usual = like ? like : usual;
        }
    }
}
#endif

void date_read_column(struct batch *b, const struct cell *in, struct cell *out, const struct column *column,
                      const struct date_format *f)
{
#ifdef TARGET_AVX2
    if (f->vector && f->shuffles) {
        read_column_avx2(b, in, out, column, f);
        return;
    }
#endif
    for (uint32_t row = 0; row < b->rows; row++)
        out[row] = read_cell(b, row, in[row], column, f);
}
