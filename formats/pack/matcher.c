/* A line of a per-column layout is mostly two things. What leads up to its value stands in the same line of an earlier
 * record ("above"), and its padding and the next line's key stand in a line just before it ("beside"). The marks say
 * how far padding reaches, and all else in a match is found by comparing the bytes. */
#include "formats/pack/matcher.h"

#include "base/machine.h"

#include <endian.h>
#ifdef TARGET_AVX2
#include <immintrin.h>
#endif

enum {
    STEP = 32, /* bytes compared at once */
    WORTH_A_MATCH = 14,
    RECENT_BITS = 8,     /* of the hash of a hole's recent values */
    WORTH_RECALLING = 8, /* bytes saved, on average, for each look at them */
    RETRY_EVERY = 32,    /* frames */
};

struct hole_history {
    const struct mark *last;
    /* Recalling pays only in a column of few, long values, so it is kept up only while it saves enough. */
    bool recalls;
    int64_t recall_gain;
    uint32_t recent[1 << RECENT_BITS]; /* indexes of marks, maybe left from other frames */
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

ALWAYS_INLINE uint64_t differ_twice(const char *a, const char *b, differ_fn *differ)
{
    return differ(a, b) | (uint64_t)differ(a + STEP, b + STEP) << STEP;
}

/* How many bytes from `at` on equal those `offset` before them. */
ALWAYS_INLINE uint32_t match_ahead(const struct parse *p, uint32_t at, uint32_t offset, differ_fn *differ)
{
    uint32_t end = at;
    uint64_t bits;
    while (!(bits = differ_twice(p->text + end, p->text + end - offset, differ)) && end + 2 * STEP < p->len)
        end += 2 * STEP;
    end += bits ? (uint32_t)__builtin_ctzll(bits) : 2 * STEP;
    return MIN(end, p->len) - at;
}

/* The same for the bytes before `at` that are not covered yet. */
ALWAYS_INLINE uint32_t match_behind(const struct parse *p, uint32_t at, uint32_t offset, differ_fn *differ)
{
    uint32_t start = at;
    uint64_t bits = 0;
    while (start >= offset + 2 * STEP &&
           !(bits = differ_twice(p->text + start - 2 * STEP, p->text + start - 2 * STEP - offset, differ)) &&
           start > p->covered)
        start -= 2 * STEP;
    start -= bits ? (uint32_t)__builtin_clzll(bits) : 0;
    return at - MAX(start, p->covered);
}

static void end_block(struct parse *p, uint32_t at)
{
    *p->next++ = (ZSTD_Sequence){ .litLength = at - p->covered };
    p->covered = at;
    p->block_end = MIN(at + ZSTD_BLOCKSIZE_MAX, p->len);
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
    if (len < MATCHER_SHORTEST)
        return;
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
    const uint32_t offsets[] = { beside, above, 1 };
    for (uint32_t at = p->covered; at + WORTH_A_MATCH <= end;) {
        uint32_t best = 0, offset = 0;
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            uint32_t len = offsets[i] - 1 < at ? match_ahead(p, at, offsets[i], differ) : 0;
            offset = len >= best ? offsets[i] : offset;
            best = MAX(best, len);
        }
        best = MIN(best, end - at);
        if (best >= WORTH_A_MATCH)
            emit(p, at, best, offset);
        at += best >= WORTH_A_MATCH ? best : 1;
    }
}

static inline uint32_t padding(const struct mark *m)
{
    return m->pad_end - m->end;
}

static inline uint32_t length(const struct mark *m)
{
    return m->end - m->start;
}

/* An earlier mark of the hole that starts with the same bytes, or else its last. */
ALWAYS_INLINE const struct mark *recall(const struct parse *p, struct hole_history *h, const struct mark *first,
                                        const struct mark *m, differ_fn *differ)
{
    uint64_t head;
    uint32_t len = length(m), index = (uint32_t)(m - first);
    memcpy(&head, p->text + m->start, sizeof head);
    head = le64toh(head) << (64 - 8 * MIN(MAX(len, 1), sizeof head));
    uint32_t *slot = &h->recent[((head + len) * 0x9e3779b97f4a7c15U) >> (64 - RECENT_BITS)];
    const struct mark *seen = *slot < index ? first + *slot : h->last;
    *slot = index;
    uint32_t wanted = len >= STEP ? UINT32_MAX : (1U << len) - 1;
    bool found = (seen != h->last) & (seen->hole == m->hole) & (seen->start >= 2 * STEP) & (len >= WORTH_RECALLING) &
                 !(differ(p->text + m->start, p->text + seen->start) & wanted);
    h->recall_gain += (int64_t)(found * len) - WORTH_RECALLING;
    return found ? seen : h->last;
}

/* How far a match reaches that starts at the padding of `m` and has that of `source` under it, their ends aligned. 0
 * if the source's padding is shorter or of another byte. */
ALWAYS_INLINE uint32_t match_padding(const struct parse *p, const struct mark *m, const struct mark *source,
                                     differ_fn *differ)
{
    uint32_t from = m->pad_end - (padding(m) > 0), reach = match_ahead(p, from, m->pad_end - source->pad_end, differ);
    return padding(source) >= padding(m) && reach ? from + reach - m->end : 0;
}

/* For a line that is unlike those around it. */
ALWAYS_INLINE void cover_any(struct parse *p, const struct mark *m, const struct mark *above, const struct mark *beside,
                             const struct mark *before, differ_fn *differ)
{
    uint32_t offset = above ? m->start - above->start : 0;
    if (p->covered <= m->start) {
        uint32_t behind = offset ? match_behind(p, m->start, offset, differ) : 0;
        fill_gap(p, m->start - behind, offset, before ? m->start - before->start : 0, differ);
        emit(p, m->start - behind, behind + (offset ? match_ahead(p, m->start, offset, differ) : 0), offset);
    }
    uint32_t at = MAX(p->covered, m->end);
    if (at > m->pad_end || (at == m->pad_end && at > m->end))
        return;
    const struct mark *source = beside ? beside : above;
    uint32_t reach = source && source->pad_end < m->pad_end ? m->end + match_padding(p, m, source, differ) : 0;
    if (reach > at)
        emit(p, at, reach - at, m->pad_end - source->pad_end);
    else if (at < m->pad_end)
        emit(p, at + 1, m->pad_end - at - 1, 1);
}

/* The marks of a frame, and how far they are dealt with. */
struct walk {
    const struct mark *first, *next, *end;
    const struct mark *widest; /* in padding, of the record so far */
    struct hole_history *holes;
};

/* An earlier mark of the same record whose padding may be enough for `m`, which is not the frame's first. At the start
 * of a record, which has another key, the line above is better. */
ALWAYS_INLINE const struct mark *look_beside(const struct mark *m, const struct mark *above, const struct mark *widest)
{
    if (m->hole <= m[-1].hole)
        return above;
    return padding(m - 1) >= padding(m) ? m - 1 : widest;
}

ALWAYS_INLINE const struct mark *widest_with(const struct mark *m, const struct mark *widest)
{
    return m->hole > m[-1].hole && padding(widest) > padding(m) ? widest : m;
}

/* The usual line takes one sequence if its value repeats and two if not. Stops at any other
 * line, and at the end of a block. Most frames need neither recalled values nor long leads, and are quicker without. */
ALWAYS_INLINE void cover_usual(struct parse *p, struct walk *w, bool thorough, differ_fn *differ)
{
    const char *text = p->text;
    const struct mark *m = w->next, *widest = w->widest;
    ZSTD_Sequence *next = p->next;
    uint32_t covered = p->covered;
    for (; m < w->end && m->pad_end + 2 * STEP <= p->block_end; m++) {
        struct hole_history *h = &w->holes[m->hole];
        const struct mark *above = h->last;
        if (!above)
            break;
        if (thorough && h->recalls)
            above = recall(p, h, w->first, m, differ);
        const char *value = text + m->start, *earlier = text + above->start;
        uint32_t gap = m->start - covered, offset = m->start - above->start, len = length(m);
        uint32_t behind = (uint32_t)__builtin_clzll(differ_twice(value - 2 * STEP, earlier - 2 * STEP, differ) | 1);
        uint32_t equal = (uint32_t)__builtin_ctzll(differ(value, earlier) | UINT64_C(1) << STEP);
        if (thorough && behind == 2 * STEP - 1)
            behind = match_behind(&(struct parse){ .text = text, .covered = MIN(covered, m->start) }, m->start, offset,
                                  differ);
        if (equal == STEP)
            equal = len > STEP ? match_ahead(p, m->start, offset, differ) : equal;
        behind = MIN(behind, gap);
        if (behind < MATCHER_SHORTEST || gap - behind >= WORTH_A_MATCH)
            break;
        bool repeats = (equal >= len) & (m->end - above->end == offset) & (m->pad_end - above->pad_end == offset);
        const struct mark *source = look_beside(m, above, widest);
        source = repeats ? above : source;
        /* From the last byte of padding, to be sure that both are filled with the same. */
        uint64_t bits = differ_twice(text + m->pad_end - 1, text + source->pad_end - 1, differ) &
                        (UINT64_MAX - (m->pad_end == m->end));
        uint32_t tail = padding(m) + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63) - 1;
        if (bits & 1 || tail < MATCHER_SHORTEST || padding(source) < padding(m))
            break;
        equal =
            MIN(equal, len) & -(uint32_t)(equal >= MATCHER_SHORTEST); /* fewer save less than the rarer length costs */
        next[0].offset = offset;
        next[0].litLength = gap - behind;
        next[0].matchLength = behind + (repeats ? len + tail : equal);
        next[1].offset = m->pad_end - source->pad_end;
        next[1].litLength = len - equal;
        next[1].matchLength = tail;
        next += 2 - repeats;
        covered = m->end + tail;
        widest = widest_with(m, widest);
        h->last = m;
    }
    w->next = m;
    w->widest = widest;
    p->next = next;
    p->covered = covered;
}

ALWAYS_INLINE void cover_unusual(struct parse *p, struct walk *w, differ_fn *differ)
{
    const struct mark *m = w->next++, *above = w->holes[m->hole].last;
    if (m == w->first) {
        cover_any(p, m, NULL, NULL, NULL, differ);
    } else {
        cover_any(p, m, above, look_beside(m, above, w->widest), m - 1, differ);
        w->widest = widest_with(m, w->widest);
    }
    w->holes[m->hole].last = m->start >= 2 * STEP ? m : NULL; /* so that the bytes before it can be read */
}

/* Apart, so that the usual lines' loop has the registers to itself. */
struct coverers {
    void (*unusual)(struct parse *, struct walk *), (*usual[2])(struct parse *, struct walk *);
};
/* NOLINTBEGIN(bugprone-macro-parentheses): `target` is an attribute */
#define DEFINE_COVERERS(name, target, differ)                                                                          \
    target static void name##_unusual(struct parse *p, struct walk *w)                                                 \
    {                                                                                                                  \
        cover_unusual(p, w, differ);                                                                                   \
    }                                                                                                                  \
    target static void name##_quick(struct parse *p, struct walk *w)                                                   \
    {                                                                                                                  \
        cover_usual(p, w, false, differ);                                                                              \
    }                                                                                                                  \
    target static void name##_thorough(struct parse *p, struct walk *w)                                                \
    {                                                                                                                  \
        cover_usual(p, w, true, differ);                                                                               \
    }                                                                                                                  \
    static const struct coverers name = { name##_unusual, { name##_quick, name##_thorough } }

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_COVERERS(portable, , differ_portable);

#ifdef TARGET_AVX2
TARGET_AVX2 static inline uint32_t differ_avx2(const char *a, const char *b)
{
    __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)a), _mm256_loadu_si256((const void *)b));
    return ~(uint32_t)_mm256_movemask_epi8(equal);
}

DEFINE_COVERERS(vector, TARGET_AVX2, differ_avx2);
#else
#define vector portable
#endif

static bool has_long_leads(const struct marks *marks)
{
    const struct mark *m = marks->list.items;
    size_t count = MIN(marks->list.count, marks->holes + 1), long_ones = 0;
    for (size_t i = 1; i < count; i++)
        long_ones += m[i].start - m[i - 1].pad_end > 3 * STEP;
    return long_ones > count / 4;
}

/* Returns whether any hole recalls. */
static bool start_frame(struct matcher *m, size_t holes)
{
    LIST_RESERVE(m->holes, holes);
    for (; m->holes.count < holes; m->holes.count++)
        m->holes.items[m->holes.count] = (struct hole_history){ .recall_gain = 1 };
    bool retry = ++m->frames % RETRY_EVERY == 0, any = false;
    for (struct hole_history *h = m->holes.items; h < m->holes.items + holes; h++) {
        h->last = NULL;
        h->recalls = retry || h->recall_gain > 0;
        h->recall_gain = 0;
        any |= h->recalls;
    }
    return any;
}

size_t matcher_run(struct matcher *m, struct span plain, const struct marks *marks)
{
    LIST_RESERVE(m->sequences, plain.len / MATCHER_SHORTEST + plain.len / ZSTD_BLOCKSIZE_MAX + 3);
    bool thorough = start_frame(m, marks->holes) || has_long_leads(marks);
    struct parse p = { plain.data, (uint32_t)plain.len, 0, (uint32_t)MIN(plain.len, ZSTD_BLOCKSIZE_MAX),
                       m->sequences.items };
    const struct mark *first = marks->list.items;
    const struct coverers *cover = m->vectors ? &vector : &portable;
    for (struct walk w = { first, first, first + marks->list.count, first, m->holes.items }; w.next < w.end;) {
        cover->unusual(&p, &w);
        cover->usual[thorough](&p, &w);
    }
    fill_gap(&p, p.len, 0, 0, differ_portable);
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
