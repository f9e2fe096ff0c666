/* A compiled date format, as its compiler, reader and writer share it. */
#pragma once

#include "formats/value/calendar.h"
#include "formats/value/date.h"
#include "formats/value/words.h"

enum date_part {
    PART_LITERAL,
    PART_YEAR,
    PART_SHORT_YEAR,
    PART_CENTURY, /* from 0 for the 1900s */
    PART_MONTH,
    PART_MONTH_NAME,
    PART_DAY,
    PART_DAY_OF_YEAR,
    PART_DAY_COUNT,
    PART_HOUR, /* this and all later parts are of the time of day */
    PART_MINUTE,
    PART_SECOND,
    PART_FRACTION,
    PART_MERIDIEM,
    PART_COUNT
};

struct date_token {
    enum date_part part;
    uint8_t width;
    char literal;
};

enum { CENTURY_BASE = 1900, DAY_COUNT_DIGITS = 7, SHUFFLE_WIDTH = 32, SHUFFLE_NONE = 0x80 };

/* Byte i of the result is byte from[i] of the input, or fixed[i] where from[i] is SHUFFLE_NONE. */
struct date_shuffle {
    uint8_t from[SHUFFLE_WIDTH];
    char fixed[SHUFFLE_WIDTH]; /* 0 where a byte is taken */
};

struct date_format {
    enum type type;
    bool exact;   /* a writer's: reads nothing but what it writes */
    bool guessed; /* no format was given */
    bool vector;
    unsigned pivot;
    int64_t epoch; /* the day number that PART_DAY_COUNT counts from */
    bool has[PART_COUNT];
    size_t width, count;
    struct date_token tokens[DATE_ROOM];

    /* Set where the format only moves the canonical spelling's digits about. */
    bool shuffles, is_canonical;
    struct date_shuffle writing, reading;
};

static inline size_t canonical_len(enum type type)
{
    return type == TYPE_DATE ? DATE_LEN : TIMESTAMP_LEN;
}

#ifdef TARGET_AVX2
TARGET_AVX2 static inline __m256i date_shuffled(const struct date_shuffle *s, __m256i v)
{
    /* A shuffle cannot cross the halves of a vector, so both are shuffled and bit 4 of the index chooses. */
    __m256i from = vector_at(s->from);
    __m256i low = _mm256_shuffle_epi8(_mm256_permute2x128_si256(v, v, 0x00), from);
    __m256i high = _mm256_shuffle_epi8(_mm256_permute2x128_si256(v, v, 0x11), from);
    return _mm256_blendv_epi8(low, high, _mm256_slli_epi16(from, 3)) | vector_at(s->fixed);
}

/* Whether `v` could be a result of the shuffle, so that the opposite one loses nothing. */
TARGET_AVX2 static inline bool date_keeps_fixed(const struct date_shuffle *s, __m256i v)
{
    __m256i fixed = vector_at(s->fixed);
    return (bytes_high(_mm256_cmpeq_epi8(v, fixed)) | bytes_equal(fixed, 0)) == UINT32_MAX;
}

/* Whether `v` starts with a canonical value other than 29 February, which is left to the calendar. No branches. */
TARGET_AVX2 static inline bool date_is_canonical(__m256i v, uint32_t len)
{
    static const char least[VECTOR] = "0000-00-00 00:00:00.000000", most[VECTOR] = "9999-19-39 29:59:59.999999";
    static const uint8_t last_days[32] = { 0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    uint32_t outside = bytes_high(_mm256_cmpgt_epi8(vector_at(least), v) | _mm256_cmpgt_epi8(v, vector_at(most)));
    uint64_t first = (uint64_t)_mm256_extract_epi64(v, 0), second = (uint64_t)_mm256_extract_epi64(v, 1);
    uint64_t month = (first >> 40 & 1) * 10 + (first >> 48 & 15), day = (second & 15) * 10 + (second >> 8 & 15);
    uint64_t hour = (second >> 24 & 15) * 10 + (second >> 32 & 15);
    return (_bzhi_u32(outside, len) == 0) & (day - 1 < last_days[month]) & ((first & 0x0f0f0f0f) != 0) &
           ((hour < 24) | (len == DATE_LEN));
}

/* Reads a value of the format's width into a vector's worth of `out`. False leaves the value to the general reader. */
TARGET_AVX2 static inline bool date_read_shuffled(const struct date_format *f, __m256i v, char *out)
{
    __m256i moved = date_shuffled(&f->reading, v);
    vector_put(out, moved);
    return date_keeps_fixed(&f->writing, v) && date_is_canonical(moved, (uint32_t)canonical_len(f->type));
}
#endif
