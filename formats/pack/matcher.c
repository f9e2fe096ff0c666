/* A line of a per-column layout is mostly two things. What leads up to its value stands in the same line of an earlier
 * record ("above"), and its padding and the next line's key stand in a line just before it ("beside"). The marks say
 * how far padding reaches, and all else in a match is found by comparing the bytes. */
#include "formats/pack/matcher.h"

#include "base/bytes.h"
#include "base/machine.h"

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
        uint64_t x = load_u64(a + at) ^ load_u64(b + at), low = 0x7f7f7f7f7f7f7f7fU;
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
    const uint32_t offsets[] = { above, beside, 1 };
    for (uint32_t at = p->covered; at + WORTH_A_MATCH <= end;) {
        uint32_t best = 0, offset = 0;
        for (size_t i = 0; i < COUNT_OF(offsets) && (best < WORTH_A_MATCH || at + best + WORTH_A_MATCH <= end); i++) {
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
                                        const struct mark *m, const struct mark *last, differ_fn *differ)
{
    uint32_t len = length(m), index = (uint32_t)(m - first);
    uint64_t head = load_u64(p->text + m->start) << (64 - 8 * MIN(MAX(len, 1), sizeof head));
    uint32_t *slot = &h->recent[((head + len) * 0x9e3779b97f4a7c15U) >> (64 - RECENT_BITS)];
    const struct mark *seen = *slot < index ? first + *slot : last;
    *slot = index;
    uint32_t wanted = len >= STEP ? UINT32_MAX : (1U << len) - 1;
    bool found = (seen != last) & (seen->hole == m->hole) & (seen->start >= 2 * STEP) & (len >= WORTH_RECALLING) &
                 !(differ(p->text + m->start, p->text + seen->start) & wanted);
    h->recall_gain += (int64_t)(found * len) - WORTH_RECALLING;
    return found ? seen : last;
}

/* Where some padding ends, and how long it is. */
struct pad {
    uint32_t end, len;
};

/* The marks of a frame, and how far they are dealt with. */
struct walk {
    const struct mark *first, *next, *end;
    const struct mark *block_end; /* the first that comes near the end of the block */
    struct pad widest;            /* of the record so far */
    const struct mark **lasts;    /* by hole; NULL if it has had none far enough from the frame's start */
    struct hole_history *holes;
};

static inline struct pad pad_of(const struct mark *m)
{
    return (struct pad){ m->pad_end, padding(m) };
}

/* How far a match reaches from the start of `pad` if it has `source` under it, their ends aligned; 0 if the source is
 * shorter or filled with another byte. Looks no further than 63 bytes past the padding. */
ALWAYS_INLINE uint32_t match_padding(const char *text, struct pad pad, struct pad source, differ_fn *differ)
{
    uint64_t bits = differ_twice(text + pad.end - 1, text + source.end - 1, differ);
    if (__builtin_expect(bits & 1 || source.len < pad.len, 0)) {
        if (pad.len)
            return 0;
        bits--;
    }
    return pad.len - 1 + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
}

/* The padding that a new value's is matched with: in a line of the same record, which has the same key after it. */
ALWAYS_INLINE struct pad look_beside(const struct mark *m, struct pad widest)
{
    uint32_t own = padding(m), before = padding(m - 1);
    return (struct pad){ before >= own ? m[-1].pad_end : widest.end, before >= own ? before : widest.len };
}

static inline bool starts_record(const struct mark *m)
{
    return m->hole <= m[-1].hole;
}

/* The usual line takes one sequence if its value repeats, and two if not. Stops at any other line. Most frames need no
 * recalled values, and are quicker without. */
ALWAYS_INLINE void cover_usual(struct parse *p, struct walk *w, bool recalls, differ_fn *differ)
{
    const char *text = p->text;
    const struct mark *m = w->next, *end = w->block_end, **lasts = w->lasts;
    struct pad widest = w->widest;
    ZSTD_Sequence *next = p->next;
    uint32_t covered = p->covered;
    for (const struct mark *above; m < end && (above = lasts[m->hole]); m++) {
        if (recalls && w->holes[m->hole].recalls)
            above = recall(p, &w->holes[m->hole], w->first, m, above, differ);
        const char *value = text + m->start, *earlier = text + above->start;
        uint32_t behind = m->start - covered, unlike = differ(value - STEP, earlier - STEP);
        next->offset = m->start - above->start;
        next->litLength = 0;
        if (behind - MATCHER_SHORTEST > STEP - MATCHER_SHORTEST || unlike >> (STEP - behind)) {
            uint32_t gap = behind;
            if (covered > m->start)
                break;
            behind = match_behind(&(struct parse){ .text = text, .covered = covered }, m->start, next->offset, differ);
            if (behind < MATCHER_SHORTEST || gap - behind >= WORTH_A_MATCH)
                break;
            next->litLength = gap - behind;
        }
        uint32_t len = length(m), equal = (uint32_t)__builtin_ctzll(differ(value, earlier) | UINT64_C(1) << STEP), tail;
        if (len > STEP && equal == STEP)
            equal = match_ahead(p, m->start, next->offset, differ);
        if (equal >= len && length(above) == len && padding(above) == padding(m)) {
            tail = match_padding(text, pad_of(m), pad_of(above), differ);
            next++->matchLength = behind + len + tail;
        } else {
            struct pad source = starts_record(m) ? pad_of(above) : look_beside(m, widest);
            tail = match_padding(text, pad_of(m), source, differ);
            if (tail < MATCHER_SHORTEST)
                break;
            equal = MIN(equal, len) &
                    -(uint32_t)(equal >= MATCHER_SHORTEST); /* fewer save less than the rarer length costs */
            next[0].matchLength = behind + equal;
            next[1].offset = m->pad_end - source.end;
            next[1].litLength = len - equal;
            next[1].matchLength = tail;
            next += 2;
        }
        covered = m->end + tail;
        bool wider = (int)starts_record(m) | (padding(m) >= widest.len);
        widest = (struct pad){ wider ? m->pad_end : widest.end, wider ? padding(m) : widest.len };
        lasts[m->hole] = m;
    }
    w->next = m;
    w->widest = widest;
    p->next = next;
    p->covered = covered;
}

ALWAYS_INLINE void cover_value(struct parse *p, const struct mark *m, uint32_t above, uint32_t beside,
                               differ_fn *differ)
{
    uint32_t behind = above ? match_behind(p, m->start, above, differ) : 0;
    fill_gap(p, m->start - behind, above, beside, differ);
    emit(p, m->start - behind, behind + (above ? match_ahead(p, m->start, above, differ) : 0), above);
}

ALWAYS_INLINE void cover_padding(struct parse *p, const struct mark *m, struct pad source, differ_fn *differ)
{
    uint32_t at = MAX(p->covered, m->end), end = m->end;
    if (source.end && source.end < m->pad_end)
        end += match_padding(p->text, pad_of(m), source, differ);
    end = MIN(end, p->len);
    if (end > at)
        emit(p, at, end - at, m->pad_end - source.end);
    else if (at < m->pad_end)
        emit(p, at + 1, m->pad_end - at - 1, 1);
}

static void find_block_end(const struct parse *p, struct walk *w)
{
    const struct mark *low = MAX(w->next, w->block_end), *high = w->end;
    while (low < high && low->pad_end + 2 * STEP <= p->block_end) {
        const struct mark *middle = low + (high - low) / 2;
        if (middle->pad_end + 2 * STEP <= p->block_end)
            low = middle + 1;
        else
            high = middle;
    }
    w->block_end = low;
}

/* For a line that is unlike those around it, or at the edge of a frame or block. */
ALWAYS_INLINE void cover_unusual(struct parse *p, struct walk *w, differ_fn *differ)
{
    const struct mark *m = w->next++, *above = w->lasts[m->hole];
    bool first = m == w->first || starts_record(m);
    if (p->covered <= m->start)
        cover_value(p, m, above ? m->start - above->start : 0, first ? 0 : m->start - m[-1].start, differ);
    if (p->covered <= m->pad_end)
        cover_padding(p, m, !first ? look_beside(m, w->widest) : above ? pad_of(above) : (struct pad){ 0 }, differ);
    w->widest = first || padding(m) >= w->widest.len ? pad_of(m) : w->widest;
    w->lasts[m->hole] = m->start >= 2 * STEP ? m : NULL;
    find_block_end(p, w);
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
    target static void name##_recalling(struct parse *p, struct walk *w)                                               \
    {                                                                                                                  \
        cover_usual(p, w, true, differ);                                                                               \
    }                                                                                                                  \
    static const struct coverers name = { name##_unusual, { name##_quick, name##_recalling } }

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

/* Returns whether any hole recalls. */
static bool start_frame(struct matcher *m, size_t holes)
{
    memset(LIST_RESERVE(m->lasts, holes), 0, holes * sizeof(const struct mark *));
    LIST_RESERVE(m->holes, holes);
    for (; m->holes.count < holes; m->holes.count++)
        m->holes.items[m->holes.count] = (struct hole_history){ .recall_gain = 1 };
    bool retry = ++m->frames % RETRY_EVERY == 0, any = false;
    for (struct hole_history *h = m->holes.items; h < m->holes.items + holes; h++) {

        h->recalls = retry || h->recall_gain > 0;
        h->recall_gain = 0;
        any |= h->recalls;
    }
    return any;
}

size_t matcher_run(struct matcher *m, struct span plain, const struct marks *marks)
{
    LIST_RESERVE(m->sequences, plain.len / MATCHER_SHORTEST + plain.len / ZSTD_BLOCKSIZE_MAX + 3);
    bool recalling = start_frame(m, marks->holes);
    struct parse p = { plain.data, (uint32_t)plain.len, 0, (uint32_t)MIN(plain.len, ZSTD_BLOCKSIZE_MAX),
                       m->sequences.items };
    const struct mark *first = marks->list.items;
    const struct coverers *cover = m->vectors ? &vector : &portable;
    for (struct walk w = { first, first, first + marks->list.count, first, { 0 }, m->lasts.items, m->holes.items };
         w.next < w.end;) {
        cover->unusual(&p, &w);
        cover->usual[recalling](&p, &w);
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
    free(m->lasts.items);
}
