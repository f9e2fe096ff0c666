#include "formats/value/text.h"

#include "formats/value/cells.h"
#include "formats/value/nfc.h"
#include "formats/value/utf8.h"
#include "formats/value/words.h"

void byte_set_finish(struct byte_set *set)
{
    memset(set->nibbles, 0, sizeof set->nibbles);
    for (unsigned byte = 0; byte < 256; byte++)
        if (set->has[byte])
            set->nibbles[byte >> 7][byte & 15] |= (uint8_t)(1U << (byte >> 4 & 7));
    set->vector = machine_has_avx2();
}

#ifdef TARGET_AVX2
TARGET_AVX2 static uint32_t search_avx2(const struct byte_set *set, const struct batch *b, const struct cell *cells,
                                        uint32_t row)
{
    __m256i low = vector_table(set->nibbles[0]), high = vector_table(set->nibbles[1]);
    for (; row < b->rows; row++) {
        struct span s = batch_span(b, cells[row]);
        for (; __builtin_expect(s.len > VECTOR, 0); s.data += VECTOR, s.len -= VECTOR)
            if (bytes_in_set(vector_at(s.data), low, high))
                return row;
        if (_bzhi_u32(bytes_in_set(vector_at(s.data), low, high), (unsigned)s.len))
            return row;
    }
    return b->rows;
}

/* ASCII, the two-byte characters below U+0300 and Cyrillic, checked without a branch: accents come and go with no
 * pattern. `owed` says whether the vector before this one ended in a first byte. */
TARGET_AVX2 static inline uint64_t doubtful_bytes(__m256i v, unsigned len, uint64_t *owed)
{
    uint32_t firsts = _bzhi_u32(bytes_within(v, 0xc2, 0xcb) | bytes_within(v, 0xd0, 0xd1), len),
             seconds = _bzhi_u32(bytes_within(v, 0x80, 0xbf), len);
    uint32_t special = _bzhi_u32(~bytes_high(_mm256_cmpgt_epi8(v, _mm256_setzero_si256())), len);
    uint64_t faults = (special ^ firsts ^ seconds) | ((firsts << 1 | *owed) ^ seconds);
    *owed = firsts >> (VECTOR - 1);
    return faults;
}

TARGET_AVX2 static uint32_t next_doubtful_avx2(const struct batch *b, const struct cell *cells, uint32_t row)
{
    for (; row < b->rows; row++) {
        struct span s = batch_span(b, cells[row]);
        uint64_t faults = 0, owed = 0;
        for (; __builtin_expect(s.len >= VECTOR, 0); s.data += VECTOR, s.len -= VECTOR)
            faults |= doubtful_bytes(vector_at(s.data), VECTOR, &owed);
        if (faults | doubtful_bytes(vector_at(s.data), (unsigned)s.len, &owed))
            break;
    }
    return row;
}
#endif

uint32_t byte_set_search(const struct byte_set *set, const struct batch *b, const struct cell *cells, uint32_t row)
{
#ifdef TARGET_AVX2
    if (set->vector)
        return search_avx2(set, b, cells, row);
#endif
    for (; row < b->rows; row++) {
        struct span s = batch_span(b, cells[row]);
        for (size_t i = 0; i < s.len; i++)
            if (set->has[(uint8_t)s.data[i]])
                return row;
    }
    return b->rows;
}

/* The first row from `row` on that is not plainly good as it is. */
static uint32_t next_doubtful(const struct batch *b, const struct cell *cells, uint32_t row, bool vector)
{
#ifdef TARGET_AVX2
    if (vector)
        return next_doubtful_avx2(b, cells, row);
#endif
    (void)vector;
    for (; row < b->rows; row++) {
        struct span s = batch_span(b, cells[row]);
        for (size_t i = 0; i < s.len; i++)
            if (s.data[i] <= 0)
                return row;
    }
    return row;
}

static struct cell read_cell(struct batch *b, uint32_t row, struct cell c, const char *name)
{
    const struct flaw *flaw = nfc_compose(b, &c);
    return flaw ? cell_refused(b, row, name, batch_span(b, c), flaw) : c;
}

/* One look at all of a batch's text spares one at each cell. */
static bool is_all_plain(struct batch *b)
{
    enum { STRIDE = 256 };
    const signed char *text = (const signed char *)b->text.data;
    size_t at = MAX(b->plain_len, BATCH_TEXT_START), len = b->text.len;
    for (; at + STRIDE <= len; at += STRIDE) {
        unsigned char doubts = 0;
        for (size_t i = 0; i < STRIDE; i++)
            doubts |= (unsigned char)(text[at + i] | (text[at + i] - 1));
        if (doubts & 0x80)
            break;
    }
    while (at < len && text[at] > 0)
        at++;
    b->plain_len = at;
    return at == len;
}

struct cell *text_read_column(struct batch *b, struct cell *cells, const char *name)
{
    if (is_all_plain(b))
        return cells;
    bool vector = machine_has_avx2();
    struct cell *out = cells;
    for (uint32_t row = 0; (row = next_doubtful(b, cells, row, vector)) < b->rows; row++) {
        struct cell c = read_cell(b, row, cells[row], name);
        if (c.at == cells[row].at)
            continue;
        if (out == cells)
            out = memcpy(batch_cells(b, b->rows), cells, b->rows * sizeof *cells);
        out[row] = c;
    }
    return out;
}

bool text_is_utf8(struct span bytes)
{
    for (size_t at = 0, len; at < bytes.len; at += len) {
        int32_t c;
        len = utf8_decode(bytes, at, &c);
        if (!len || !c)
            return false;
    }
    return true;
}

size_t text_length(struct span utf8)
{
    size_t count = 0;
    for (size_t i = 0; i < utf8.len; i++)
        count += !utf8_continues(utf8.data[i]);
    return count;
}
