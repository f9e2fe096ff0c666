#include "formats/value/date_format.h"

static const struct flaw loses_fraction = { "has a finer fraction of a second than its format holds",
                                            "end the layout's format in .FFFFFF" };
static const struct flaw loses_time = { "has a time of day that its format cannot hold",
                                        "add HH, MI and SS to the layout's format" };
static const struct flaw loses_day = { "has a day that its format cannot hold", "add DD to the layout's format" };
static const struct flaw loses_century = { "lies outside the years that its format can tell apart",
                                           "use YYYY in the layout's format, or change its `pivot`" };
static const struct flaw before_epoch = { "lies before the day that its format counts from",
                                          "count from an earlier day in the layout's format" };

/* The units of the last of so many digits of a fraction, in microseconds. */
static unsigned fraction_unit(unsigned digits)
{
    unsigned unit = 1;
    for (; digits < FRACTION_DIGITS; digits++)
        unit *= 10;
    return unit;
}

static unsigned part_value(const struct date_format *f, enum date_part part, const struct moment *m)
{
    switch (part) {
    case PART_CENTURY:
        return (m->year - CENTURY_BASE) / 100;
    case PART_MONTH:
        return m->month;
    case PART_DAY:
        return m->day;
    case PART_DAY_OF_YEAR:
        return (unsigned)(day_number(m->year, m->month, m->day) - day_number(m->year, 1, 1)) + 1;
    case PART_DAY_COUNT:
        return (unsigned)(day_number(m->year, m->month, m->day) - f->epoch);
    case PART_HOUR:
        return f->has[PART_MERIDIEM] ? (m->hour + 11) % 12 + 1 : m->hour;
    case PART_MINUTE:
        return m->minute;
    case PART_SECOND:
        return m->second;
    default:
        return m->year;
    }
}

static void write_token(const struct date_format *f, const struct date_token *t, const struct moment *m, char *out)
{
    if (t->part == PART_LITERAL) {
        *out = t->literal;
    } else if (t->part == PART_MONTH_NAME) {
        memcpy(out, month_names[m->month - 1], t->width);
    } else if (t->part == PART_MERIDIEM) {
        out[0] = m->hour < 12 ? 'A' : 'P';
        out[1] = 'M';
    } else if (t->part == PART_FRACTION) {
        memset(out, '0', t->width);
        put_digits(out, m->microsecond / fraction_unit(t->width), MIN(t->width, FRACTION_DIGITS));
    } else {
        put_digits(out, part_value(f, t->part, m), t->width);
    }
}

static const struct flaw *what_is_lost(const struct date_format *f, const struct moment *m, unsigned fraction_digits)
{
    const bool *has = f->has;
    if (has[PART_SHORT_YEAR] && (has[PART_CENTURY] ? m->year - CENTURY_BASE >= 1000 : m->year - f->pivot >= 100))
        return &loses_century;
    if (has[PART_DAY_COUNT] && day_number(m->year, m->month, m->day) < f->epoch)
        return &before_epoch;
    bool has_month = has[PART_MONTH] || has[PART_MONTH_NAME];
    if (!has[PART_DAY] && !has[PART_DAY_OF_YEAR] && !has[PART_DAY_COUNT] && (m->day != 1 || !has_month))
        return &loses_day;
    if ((m->hour && !has[PART_HOUR]) || (m->minute && !has[PART_MINUTE]) || (m->second && !has[PART_SECOND]))
        return &loses_time;
    return m->microsecond % fraction_unit(fraction_digits) ? &loses_fraction : NULL;
}

static const struct flaw *write_by_parts(const struct date_format *f, const char *canonical, char *out)
{
    struct moment m = moment_of(canonical, f->type);
    unsigned fraction_digits = 0;
    for (const struct date_token *t = f->tokens; t < f->tokens + f->count; out += t++->width) {
        write_token(f, t, &m, out);
        if (t->part == PART_FRACTION)
            fraction_digits = t->width;
    }
    return what_is_lost(f, &m, fraction_digits);
}

#ifdef TARGET_AVX2
/* Reads no further than the value goes. */
TARGET_AVX2 static inline __m128i ten_bytes_at(const char *bytes)
{
    uint16_t last;
    memcpy(&last, bytes + 8, sizeof last);
    return _mm_set_epi64x(last, (long long)load_u64(bytes));
}

TARGET_AVX2 static const struct flaw *write_avx2(const struct date_format *f, const char *canonical, char *out)
{
    __m256i v = f->type == TYPE_DATE
                    ? _mm256_zextsi128_si256(ten_bytes_at(canonical))
                    : _mm256_set_m128i(ten_bytes_at(canonical + 16), _mm_loadu_si128((const void *)canonical));
    vector_put(out, date_shuffled(&f->writing, v));
    return date_keeps_fixed(&f->reading, v) ? NULL : write_by_parts(f, canonical, out);
}
#endif

const struct flaw *date_write(const struct date_format *f, const char *canonical, char out[DATE_ROOM])
{
#ifdef TARGET_AVX2
    if (f->vector && f->shuffles)
        return write_avx2(f, canonical, out);
#endif
    return write_by_parts(f, canonical, out);
}
