/* A packed row is a byte of flags, its line (8 bytes) unless that follows the last, the raw row, the kept cells, and
 * any rejects after their count. A cell is a length of 0 and its packed value; or, if it lies further on in the raw
 * row, one more than the gap before it, and its length. A row never leaves the process, so it may hold pointers. */
#include "gen/run/stash.h"

#include "formats/packed.h"

enum { PIECE_BYTES = 64 << 10 };
/* Beside the row's own flags. Unpacking its rejects sets ROW_REJECTED again. */
enum { HAS_REJECTS = ROW_REJECTED, HAS_LINE = 128 };

/* Some rows of one file, in the spool. */
struct piece {
    uint64_t offset;
    size_t len;
    uint32_t rows;
    const char *file;
    bool binary;
};

struct stash {
    struct spool *spool;
    const struct schema *schema;
    bool raw;
    LIST(size_t) columns;
    LIST(struct piece) pieces;
    struct piece filling;
    struct buffer pending;
    uint64_t rows, rows_cut;
    size_t next_piece;
};

struct stash *stash_new(struct spool *spool, const struct schema *schema, const struct source_request *request,
                        bool raw)
{
    struct stash *s = memory_zeroed(1, sizeof *s);
    *s = (struct stash){ .spool = spool, .schema = schema, .raw = raw };
    bool *wanted = memory_zeroed(schema->count, sizeof *wanted);
    for (size_t i = 0; i < request->wanted_count; i++) {
        int column = schema_find(schema, request->wanted[i].name);
        if (column >= 0)
            wanted[column] = true;
    }
    for (size_t column = 0; column < schema->count; column++)
        if (wanted[column] || request->all_columns)
            LIST_ADD(s->columns, column);
    free(wanted);
    return s;
}

void stash_free(struct stash *s)
{
    if (!s)
        return;
    free(s->columns.items);
    free(s->pieces.items);
    buffer_free(&s->pending);
    free(s);
}

/* A bad value in a column that only other entities use is no fault of this one's row. */
static bool concerns(const struct stash *s, const struct reject *r)
{
    for (size_t i = 0; r->column && i < s->columns.count; i++)
        if (strcmp(s->schema->columns[s->columns.items[i]].name, r->column) == 0)
            return true;
    return !r->column || schema_find(s->schema, r->column) < 0;
}

static void pack_reject(const struct reject *r, struct buffer *out)
{
    buffer_add(out, (struct span){ (const char *)r, sizeof *r });
    buffer_add(out, r->value);
    if (r->detail)
        buffer_add(out, (struct span){ r->detail, strlen(r->detail) + 1 });
}

/* `out` has room. */
static inline char *pack_cells(char *out, const struct batch *b, struct cell *const *columns, size_t count,
                               uint32_t row, struct cell raw)
{
    const char *text = b->text.data;
    uint32_t passed = raw.at, raw_end = raw.at + raw.len;
    out = pack_cell(out, text, raw);
    for (size_t i = 0; i < count; i++) {
        struct cell c = columns[i][row];
        if (c.at >= passed && c.at + c.len <= raw_end && !cell_is_null(c)) {
            out = pack_length(pack_length(out, c.at - passed + 1), c.len);
            passed = c.at + c.len;
        } else {
            out = pack_cell(pack_length(out, 0), text, c);
        }
    }
    return out;
}

/* Moves *next past the row's rejects, and returns whether it packed any. */
static bool pack_rejects(const struct stash *s, const struct batch *b, uint32_t row, size_t *next, struct buffer *out)
{
    size_t start = out->len;
    uint32_t count = 0;
    out->len += sizeof count;
    for (; *next < b->rejects.count && b->rejects.items[*next].row <= row; ++*next) {
        const struct reject *r = &b->rejects.items[*next];
        if (r->row == row && (b->flags[row] & ROW_KEYLESS || concerns(s, r))) {
            pack_reject(r, out);
            count++;
        }
    }
    store_u32(out->data + start, count);
    out->len = count ? out->len : start;
    return count > 0;
}

static inline uint32_t next_taken(const uint8_t *taken, uint32_t row, uint32_t rows)
{
    const uint8_t *found = row < rows && taken[row] ? taken + row : memchr(taken + row, 1, rows - row);
    return found ? (uint32_t)(found - taken) : rows;
}

uint32_t stash_pack(const struct stash *s, const struct batch *b, const uint8_t *taken, struct buffer *out)
{
    size_t width = s->columns.count, reject = 0;
    struct cell **columns = memory_zeroed(width, sizeof(struct cell *));
    for (size_t i = 0; i < width; i++)
        columns[i] = b->columns[s->columns.items[i]];
    uint64_t next_line = UINT64_MAX;
    uint32_t count = 0;
    for (uint32_t row = 0; (row = next_taken(taken, row, b->rows)) < b->rows; row++) {
        struct cell raw = s->raw ? b->origins[row].raw : NULL_CELL;
        size_t start = out->len, most = 1 + sizeof next_line + raw.len + (2 * width + 2) * PACKED_OVERHEAD;
        for (size_t i = 0; i < width; i++)
            most += columns[i][row].len;
        uint64_t line = batch_place(b, row).line;
        uint8_t flags = (uint8_t)((b->flags[row] & ~HAS_REJECTS) | (line == next_line ? 0 : HAS_LINE));
        char *end = buffer_room(out, most) + 1;
        end = pack_cells(flags & HAS_LINE ? store_u64(end, line) : end, b, columns, width, row, raw);
        out->len = (size_t)(end - out->data);
        if (reject < b->rejects.count && pack_rejects(s, b, row, &reject, out))
            flags |= HAS_REJECTS;
        out->data[start] = (char)flags;
        next_line = line + 1;
        count++;
    }
    free(columns);
    return count;
}

static bool write_piece(struct stash *s, struct span bytes, struct error *err)
{
    if (!s->filling.rows)
        return true;
    s->filling.len = bytes.len;
    bool ok = spool_write(s->spool, bytes, &s->filling.offset, err);
    LIST_ADD(s->pieces, s->filling);
    s->filling.rows = 0;
    s->pending.len = 0;
    return ok;
}

bool stash_add(struct stash *s, const struct batch *b, struct span packed, uint32_t rows, struct error *err)
{
    if (!rows)
        return true;
    bool large = packed.len >= PIECE_BYTES;
    if ((large || s->pending.len >= PIECE_BYTES || s->filling.file != b->file) &&
        !write_piece(s, buffer_span(&s->pending), err))
        return false;
    s->filling = (struct piece){ .rows = s->filling.rows + rows, .file = b->file, .binary = b->binary };
    s->rows += rows;
    if (large)
        return write_piece(s, packed, err);
    buffer_add(&s->pending, packed);
    return true;
}

uint64_t stash_rows(const struct stash *s)
{
    return s->rows;
}

bool stash_rewind(struct stash *s, struct error *err)
{
    bool ok = write_piece(s, buffer_span(&s->pending), err);
    buffer_free(&s->pending);
    s->next_piece = s->rows_cut = 0;
    return ok;
}

enum pull stash_cut(struct stash *s, size_t bytes, struct parcel *p, struct error *err)
{
    struct batch *b = &p->batch;
    if (s->next_piece == s->pieces.count)
        return PULL_END;
    batch_reset(b);
    b->file = s->pieces.items[s->next_piece].file;
    b->binary = s->pieces.items[s->next_piece].binary;
    do {
        const struct piece *piece = &s->pieces.items[s->next_piece++];
        if (!spool_read(s->spool, piece->offset, piece->len, &b->text, err))
            return PULL_FAILED;
        b->rows += piece->rows;
    } while (b->text.len < bytes && s->next_piece < s->pieces.count && s->pieces.items[s->next_piece].file == b->file);
    p->first_row = s->rows_cut;
    s->rows_cut += b->rows;
    p->done = (double)s->rows_cut / (double)s->rows;
    return PULL_ROWS;
}

/* Returns where the next thing starts. */
static uint32_t unpack_reject(struct batch *b, uint32_t row, uint32_t at)
{
    struct reject r;
    memcpy(&r, b->text.data + at, sizeof r);
    at += sizeof r;
    struct span value = { r.value.data ? b->text.data + at : NULL, r.value.len };
    const char *detail = b->text.data + at + value.len;
    if (r.detail)
        batch_reject(b, row, r.column, value, r.flaw, "%s", detail);
    else
        batch_reject(b, row, r.column, value, r.flaw, NULL);
    return at + (uint32_t)(value.len + (r.detail ? strlen(detail) + 1 : 0));
}

static inline uint32_t unpack_cells(struct batch *b, struct cell **columns, size_t count, uint32_t row, uint32_t at)
{
    const char *text = b->text.data;
    b->origins[row].raw = unpack_cell(text, &at);
    uint32_t passed = b->origins[row].raw.at;
    for (size_t i = 0; i < count; i++) {
        uint32_t gap = unpack_length(text, &at);
        if (gap) {
            columns[i][row] = (struct cell){ passed + gap - 1, unpack_length(text, &at) };
            passed = columns[i][row].at + columns[i][row].len;
        } else {
            columns[i][row] = unpack_cell(text, &at);
        }
    }
    return at;
}

static uint32_t unpack_rejects(struct batch *b, uint32_t row, uint32_t at)
{
    uint32_t count = load_u32(b->text.data + at);
    for (at += sizeof count; count; count--)
        at = unpack_reject(b, row, at);
    return at;
}

void stash_split(const struct stash *s, struct batch *b)
{
    batch_shape(b, s->schema->count, b->rows);
    struct cell **columns = ARENA_NEW(&b->mem, struct cell *, s->columns.count);
    for (size_t i = 0; i < s->columns.count; i++)
        columns[i] = b->columns[s->columns.items[i]] = batch_cells(b, b->rows);
    uint64_t line = 0;
    for (uint32_t row = 0, at = BATCH_TEXT_START; row < b->rows; row++) {
        uint8_t flags = (uint8_t)b->text.data[at++];
        line = flags & HAS_LINE ? load_u64(b->text.data + at) : line + 1;
        b->first_line = row ? b->first_line : line;
        b->origins[row].line = (uint32_t)(line - b->first_line);
        b->flags[row] = flags & (uint8_t) ~(HAS_LINE | HAS_REJECTS);
        at = unpack_cells(b, columns, s->columns.count, row, at + (flags & HAS_LINE ? sizeof line : 0));
        if (flags & HAS_REJECTS)
            at = unpack_rejects(b, row, at);
    }
}
