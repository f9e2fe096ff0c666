/* A character is settled if NFC leaves it as it is and never joins it to the one before. So a text can be cut before
 * each, and only the pieces that hold other characters need utf8proc. A language has few such pieces, so what utf8proc
 * makes of them is remembered for the batch. */
#include "formats/value/nfc.h"

#include "base/bytes.h"
#include "formats/value/utf8.h"

enum {
    /* Putting accents in order takes quadratic time, and no language stacks more than a few. */
    MOST_STACKED_ACCENTS = 100,
    MOST_GROWTH = 3, /* of a text's bytes under NFC */
    FIRST_ACCENT = 0x300,
    ALPHABETS_END = 0x3400,
    SLOT_BITS = 10,
    SHORT_PIECE = 16,
};

static const struct flaw not_utf8 = { "is not UTF-8",
                                      "set the file's `encoding` under its source, such as `encoding: windows-1252`" };
static const struct flaw has_nul = { "holds a NUL character",
                                     "remove it from the source; if the file is UTF-16, set `encoding: UTF-16LE`" };
static const struct flaw too_many_accents = { "has more than 100 accents on one letter", "correct the value" };

enum standing { UNTRIED, SETTLED, UNSETTLED };

struct known_piece {
    uint64_t words[2];    /* its bytes, and then zeros */
    struct span composed; /* `data` is NULL if it stays as it is */
};

struct nfc_memory {
    uint8_t standing[ALPHABETS_END];
    struct known_piece pieces[1 << SLOT_BITS];
};

/* The result lives as long as the batch's rows. Its `data` is NULL if the text stays as it is. */
static struct span composed_anew(struct batch *b, struct span text)
{
    uint8_t *bytes;
    size_t len = (size_t)utf8proc_map((const uint8_t *)text.data, (utf8proc_ssize_t)text.len, &bytes,
                                      UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    struct span composed = { memory_checked(bytes), len };
    composed.data = span_equal(composed, text) ? NULL : arena_text(&b->mem, composed);
    free(bytes);
    return composed;
}

static uint64_t first_bytes(const char *bytes, size_t count)
{
    return count < 8 ? load_u64(bytes) & ~(UINT64_MAX << 8 * count) : load_u64(bytes);
}

static struct span composed_piece(struct batch *b, struct span piece)
{
    if (piece.len > SHORT_PIECE)
        return composed_anew(b, piece);
    uint64_t low = first_bytes(piece.data, piece.len), high = first_bytes(piece.data + 8, MAX(piece.len, 8) - 8);
    struct known_piece *known = &b->nfc->pieces[(low + 3 * high) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
    if (known->words[0] != low || known->words[1] != high)
        *known = (struct known_piece){ { low, high }, composed_anew(b, piece) };
    return known->composed;
}

static bool is_accent(int32_t c)
{
    utf8proc_category_t category = utf8proc_category(c);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
}

/* Among the alphabets, only accents and the vowels and finals of Hangul join the character before them. */
static enum standing standing_of(struct batch *b, int32_t c, struct span spelt)
{
    bool joins = is_accent(c) || (c >= 0x1160 && c <= 0x11ff);
    return joins || composed_anew(b, spelt).data ? UNSETTLED : SETTLED;
}

static inline bool is_settled(struct batch *b, int32_t c, struct span spelt)
{
    if (c < FIRST_ACCENT)
        return true;
    if (c >= ALPHABETS_END) /* Han and Yi, Hangul, full and half widths, emoji */
        return c <= 0xa4cf || (c >= 0xac00 && c <= 0xd7a3) || (c >= 0xff00 && c <= 0xffef) ||
               (c >= 0x1f000 && c <= 0x1faff);
    uint8_t *standing = &b->nfc->standing[c];
    if (*standing == UNTRIED)
        *standing = (uint8_t)standing_of(b, c, spelt);
    return *standing == SETTLED;
}

static bool stacks_too_many_accents(struct span piece)
{
    int32_t c;
    for (size_t at = 0, accents = 0; piece.len > MOST_STACKED_ACCENTS && at < piece.len;) {
        at += utf8_decode(piece, at, &c);
        accents = is_accent(c) ? accents + 1 : 0;
        if (accents > MOST_STACKED_ACCENTS)
            return true;
    }
    return false;
}

/* Its output is behind the batch's text, and holds what became of the first `done` bytes. */
struct composer {
    struct span text;
    size_t done;
    char *out;
    size_t len;
};

static void copy_up_to(struct composer *c, size_t end)
{
    memcpy(c->out + c->len, c->text.data + c->done, end - c->done);
    c->len += end - c->done;
}

static bool compose_piece(struct batch *b, struct composer *c, size_t start, size_t end)
{
    struct span piece = { c->text.data + start, end - start };
    if (stacks_too_many_accents(piece))
        return false;
    struct span composed = composed_piece(b, piece);
    if (!composed.data)
        return true;
    copy_up_to(c, start);
    memcpy(c->out + c->len, composed.data, composed.len);
    c->len += composed.len;
    c->done = end;
    return true;
}

const struct flaw *nfc_compose(struct batch *b, struct cell *cell)
{
    b->nfc = b->nfc ? b->nfc : ARENA_NEW(&b->mem, struct nfc_memory, 1);
    char *out = buffer_room(&b->text, (size_t)cell->len * MOST_GROWTH);
    struct span text = batch_span(b, *cell);
    struct composer composer = { .text = text, .out = out };
    size_t start = 0;
    bool unsettled = false; /* the piece that began at `start` */
    for (size_t at = 0, len; at < text.len; at += len) {
        int32_t c;
        len = utf8_decode(text, at, &c);
        if (!len || !c)
            return len ? &has_nul : &not_utf8;
        bool settled = is_settled(b, c, (struct span){ text.data + at, len });
        if (settled && unsettled && !compose_piece(b, &composer, start, at))
            return &too_many_accents;
        start = settled ? at : start;
        unsettled = !settled;
    }
    if (unsettled && !compose_piece(b, &composer, start, text.len))
        return &too_many_accents;
    if (composer.done) {
        copy_up_to(&composer, text.len);
        *cell = batch_commit(b, composer.len);
    }
    return NULL;
}
