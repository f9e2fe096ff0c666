/* A line of a per-column layout is mostly two things. What leads up to its value stands in the same line of an earlier
 * record ("above"), and its padding and the next line's key stand in a line just before it ("beside"). Every match is
 * measured by comparing the bytes, so none can be wrong. */
#include "formats/pack/matcher.h"

#include "base/machine.h"

#include <endian.h>
#ifdef TARGET_AVX2
#include <immintrin.h>
#endif

enum {
    STEP = 32,        /* bytes compared at once */
    RECENT_BITS = 8,  /* of the hash of a hole's recent values */
    WORTH_RECALL = 6, /* a shorter value costs less as literals than as a far offset */
    WORTH_A_MATCH = 8,
};

/* Where values of one hole started; 0 for none. */
struct hole_history {
    uint32_t last;
    uint32_t recent[1 << RECENT_BITS];
};

/* A bit for each of the STEP bytes that differs. */
typedef uint32_t differ_fn(const char *a, const char *b);

struct parse {
    const char *text;
    uint32_t len;
    uint32_t covered; /* by the sequences so far */
    uint32_t block_end;
    ZSTD_Sequence *next;
};

static inline uint32_t differ_portable(const char *a, const char *b)
{
    uint32_t bits = 0;
    for (unsigned at = 0; at < STEP; at += 8) {
        uint64_t x, y, low = 0x7f7f7f7f7f7f7f7fU;
        memcpy(&x, a + at, 8);
        memcpy(&y, b + at, 8);
        x = le64toh(x ^ y);
        bits |= (uint32_t)((((((x & low) + low) | x) & ~low) * 0x2040810204081U) >> 56) << at;
    }
    return bits;
}

/* How many bytes from `at` on equal those `offset` before them. */
ALWAYS_INLINE uint32_t match_ahead(const struct parse *p, uint32_t at, uint32_t offset, differ_fn *differ)
{
    uint32_t end = at, bits = 0;
    while (end < p->len && !(bits = differ(p->text + end, p->text + end - offset)))
        end += STEP;
    end += bits ? (uint32_t)__builtin_ctz(bits) : 0;
    return MIN(end, p->len) - at;
}

/* The same for the bytes before `at` that are not covered yet. */
ALWAYS_INLINE uint32_t match_behind(const struct parse *p, uint32_t at, uint32_t offset, differ_fn *differ)
{
    uint32_t start = at, bits = 0;
    while (start > p->covered && start >= offset + STEP &&
           !(bits = differ(p->text + start - STEP, p->text + start - STEP - offset)))
        start -= STEP;
    start -= bits ? (uint32_t)__builtin_clz(bits) : 0;
    return at - MAX(start, p->covered);
}

static void end_block(struct parse *p, uint32_t at)
{
    *p->next++ = (ZSTD_Sequence){ .litLength = at - p->covered };
    p->covered = at;
    p->block_end = at + ZSTD_BLOCKSIZE_MAX;
}

/* Any part of a match is a match, so one can be cut where a block is full. */
static struct parse emit_across_blocks(struct parse p, uint32_t at, uint32_t len, uint32_t offset)
{
    uint32_t end = at + len;
    while (end > p.block_end) {
        if (at + MATCHER_SHORTEST <= p.block_end) {
            *p.next++ = (ZSTD_Sequence){ offset, at - p.covered, p.block_end - at, 0 };
            p.covered = p.block_end;
        }
        at = MAX(at, p.block_end);
        end_block(&p, p.block_end);
    }
    if (end - at >= MATCHER_SHORTEST) {
        *p.next++ = (ZSTD_Sequence){ offset, at - p.covered, end - at, 0 };
        p.covered = end;
    }
    return p;
}

ALWAYS_INLINE void emit(struct parse *p, uint32_t at, uint32_t len, uint32_t offset)
{
    if (__builtin_expect(at + len > p->block_end, 0)) {
        *p = emit_across_blocks(*p, at, len, offset);
        return;
    }
    *p->next++ = (ZSTD_Sequence){ offset, at - p->covered, len, 0 };
    p->covered = at + len;
}

/* Covers what it can before `end` with the two offsets, or as runs of one byte. */
ALWAYS_INLINE void fill_gap(struct parse *p, uint32_t end, uint32_t above, uint32_t beside, differ_fn *differ)
{
    const uint32_t offsets[] = { above, beside, 1 };
    for (uint32_t at = p->covered; at + WORTH_A_MATCH <= end;) {
        uint32_t best = 0, offset = 0;
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            uint32_t len = offsets[i] - 1 < at ? match_ahead(p, at, offsets[i], differ) : 0;
            offset = len > best ? offsets[i] : offset;
            best = MAX(best, len);
        }
        best = MIN(best, end - at);
        if (best >= WORTH_A_MATCH)
            emit(p, at, best, offset);
        at += best >= WORTH_A_MATCH ? best : 1;
    }
}

/* The distance to this hole's last value, or to an equal one among its recent values; 0 if it has had none. */
ALWAYS_INLINE uint32_t look_above(const struct parse *p, struct hole_history *h, const struct mark *m,
                                  differ_fn *differ)
{
    uint32_t source = h->last, len = m->end - m->start;
    h->last = m->start;
    if (len >= WORTH_RECALL) {
        uint64_t head;
        memcpy(&head, p->text + m->start, sizeof head);
        uint32_t *slot = &h->recent[((head + len) * 0x9e3779b97f4a7c15U) >> (64 - RECENT_BITS)], seen = *slot;
        *slot = m->start;
        uint32_t wanted = len >= STEP ? UINT32_MAX : (2U << len) - 1;
        source = differ(p->text + m->start, p->text + seen) & wanted ? source : seen;
    }
    return source ? m->start - source : 0;
}

ALWAYS_INLINE void cover_value(struct parse *p, const struct mark *m, uint32_t above, uint32_t beside,
                               differ_fn *differ)
{
    if (p->covered > m->start)
        return;
    uint32_t behind = above ? match_behind(p, m->start, above, differ) : 0;
    uint32_t ahead = above ? match_ahead(p, m->start, above, differ) : 0;
    if (m->start - behind - p->covered >= WORTH_A_MATCH)
        fill_gap(p, m->start - behind, above, beside, differ);
    /* A few equal first bytes of another value save less than the rarer match length costs. */
    ahead = ahead < MATCHER_SHORTEST && ahead < m->end - m->start ? 0 : ahead;
    if (behind + ahead >= MATCHER_SHORTEST)
        emit(p, m->start - behind, behind + ahead, above);
}

static inline uint32_t padding(const struct mark *m)
{
    return m->pad_end - m->end;
}

ALWAYS_INLINE void cover_padding(struct parse *p, const struct mark *m, const struct mark *source, uint32_t above,
                                 differ_fn *differ)
{
    uint32_t at = MAX(p->covered, m->end);
    if (at > m->pad_end)
        return;
    uint32_t offset = source ? m->pad_end - source->pad_end : above;
    uint32_t len = offset - 1 < at ? match_ahead(p, at, offset, differ) : 0;
    if (len >= MATCHER_SHORTEST)
        emit(p, at, len, offset);
    if (p->covered + WORTH_A_MATCH <= m->pad_end && at < m->pad_end) {
        at = MAX(p->covered, at) + 1;
        len = match_ahead(p, at, 1, differ);
        if (len >= MATCHER_SHORTEST)
            emit(p, at, len, 1);
    }
}

static inline bool is_sound(const struct mark *m, const struct mark *before, uint32_t holes, uint32_t len)
{
    return (m->hole < holes) & (m->start >= before->pad_end) & (m->end >= m->start) & (m->pad_end >= m->end) &
           (m->pad_end <= len);
}

ALWAYS_INLINE struct parse cover_marks(struct parse p, struct hole_history *holes, const struct marks *marks,
                                       differ_fn *differ)
{
    static const struct mark none = { .hole = UINT32_MAX };
    const struct mark *before = &none, *widest = NULL;
    for (const struct mark *m = marks->list.items, *end = m + marks->list.count; m < end; m++) {
        if (!is_sound(m, before, marks->holes, p.len))
            continue;
        if (m->hole <= before->hole) /* a new record, with another key */
            widest = NULL;
        uint32_t above = look_above(&p, &holes[m->hole], m, differ);
        cover_value(&p, m, above, m->start - before->start, differ);
        cover_padding(&p, m, widest && padding(before) >= padding(m) ? before : widest, above, differ);
        widest = widest && padding(widest) > padding(m) ? widest : m;
        before = m;
    }
    fill_gap(&p, p.len, 0, 0, differ);
    return p;
}

#ifdef TARGET_AVX2
TARGET_AVX2 static inline uint32_t differ_avx2(const char *a, const char *b)
{
    __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)a), _mm256_loadu_si256((const void *)b));
    return ~(uint32_t)_mm256_movemask_epi8(equal);
}

TARGET_AVX2 static struct parse cover_marks_avx2(struct parse p, struct hole_history *holes, const struct marks *marks)
{
    return cover_marks(p, holes, marks, differ_avx2);
}
#endif

static struct parse cover_marks_best(struct matcher *m, struct parse p, const struct marks *marks)
{
#ifdef TARGET_AVX2
    if (m->vector)
        return cover_marks_avx2(p, m->holes.items, marks);
#endif
    return cover_marks(p, m->holes.items, marks, differ_portable);
}

size_t matcher_run(struct matcher *m, struct span plain, const struct marks *marks)
{
    LIST_RESERVE(m->sequences, plain.len / MATCHER_SHORTEST + plain.len / ZSTD_BLOCKSIZE_MAX + 2);
    LIST_RESERVE(m->holes, marks->holes);
    memset(m->holes.items, 0, marks->holes * sizeof *m->holes.items);
    struct parse p = { plain.data, (uint32_t)plain.len, 0, ZSTD_BLOCKSIZE_MAX, m->sequences.items };
    p = cover_marks_best(m, p, marks);
    while (p.block_end < p.len)
        end_block(&p, p.block_end);
    end_block(&p, p.len);
    return (size_t)(p.next - m->sequences.items);
}

void matcher_free(struct matcher *m)
{
    free(m->sequences.items);
    free(m->holes.items);
}
