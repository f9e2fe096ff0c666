#include "formats/source/odbc_result.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const struct flaw not_unicode = { "is not valid Unicode", "mend the value, or replace it in the query" };

/* The fewest digits that read back as the same number, which is what was typed wherever that fitted. */
static void add_float(struct buffer *out, double value, bool single)
{
    char text[NUMBER_ROOM];
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (!isfinite(value) || (single ? (double)strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    /* A driver may have set a locale with decimal commas. */
    for (const char *c = text; *c; c++)
        buffer_add_byte(out, (char)(*c == ',' ? '.' : *c));
}

/* Adds a number, date or timestamp in its canonical spelling or, if it has none, as it came. */
static const struct flaw *add_exact(struct buffer *out, const struct odbc_field *f, struct span given)
{
    char text[MAX((int)NUMBER_ROOM, (int)DATE_ROOM)];
    const struct flaw *flaw;
    size_t len = f->column->type == TYPE_DATE ? DATE_LEN : TIMESTAMP_LEN;
    if (f->dates) {
        flaw = date_read(f->dates, given, text);
    } else {
        /* Db2 writes the decimal mark of the client's territory. No driver writes thousands marks. */
        struct notation notation = { .decimal = memchr(given.data, ',', given.len) ? ',' : '.' };
        flaw = number_read(given, notation, f->column->type, f->column->scale, text, &len);
    }
    buffer_add(out, flaw ? given : (struct span){ text, len });
    return flaw;
}

static const struct flaw *add_value(struct buffer *out, const struct odbc_field *f, struct span given, iconv_t decoder)
{
    if (f->c_type == SQL_C_WCHAR)
        return odbc_convert(decoder, given, out) ? NULL : &not_unicode;
    if (f->c_type == SQL_C_CHAR)
        return add_exact(out, f, given);
    union {
        float single;
        double twice;
    } number;
    memcpy(&number, given.data, given.len);
    add_float(out, f->c_type == SQL_C_FLOAT ? number.single : number.twice, f->c_type == SQL_C_FLOAT);
    return NULL;
}

/* Writes a row's values one after another with bars between, so that they also serve as the row as it came. Returns
 * where the next row starts. */
static const char *split_row(const struct odbc_result *r, const char *at, iconv_t decoder, uint32_t row,
                             struct batch *b)
{
    size_t row_start = b->text.len;
    for (const struct odbc_field *f = r->fields; f < r->fields + r->field_count; f++) {
        struct cell *cell = &b->columns[f->number - 1][row];
        *cell = NULL_CELL;
        if (f > r->fields)
            buffer_add_byte(&b->text, '|');
        uint32_t length;
        memcpy(&length, at, sizeof length);
        at += sizeof length;
        if (length == ODBC_NULL)
            continue;
        size_t start = b->text.len;
        const struct flaw *flaw = add_value(&b->text, f, (struct span){ at, length }, decoder);
        at += length;
        while (f->padded && r->trim && b->text.len > start && b->text.data[b->text.len - 1] == ' ')
            b->text.len--;
        struct cell value = { (uint32_t)start, (uint32_t)(b->text.len - start) };
        if (flaw)
            batch_reject(b, row, f->column->name, value.len ? batch_span(b, value) : (struct span){ 0 }, flaw, NULL);
        else
            *cell = value;
    }
    b->origins[row] = (struct origin){ row, { (uint32_t)row_start, (uint32_t)(b->text.len - row_start) } };
    return at;
}

void odbc_split(const struct odbc_result *r, struct batch *b)
{
    /* The values take the place of the driver's bytes. */
    const char *at = arena_text(&b->mem, buffer_span(&b->text)) + BATCH_TEXT_START;
    b->text.len = BATCH_TEXT_START;
    batch_shape(b, r->schema.count, b->rows);
    for (size_t i = 0; i < r->field_count; i++)
        b->columns[r->fields[i].number - 1] = batch_cells(b, b->rows);
    iconv_t decoder = odbc_decoder();
    for (uint32_t row = 0; row < b->rows; row++)
        at = split_row(r, at, decoder, row, b);
    iconv_close(decoder);
}
