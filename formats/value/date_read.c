#include "formats/value/date_format.h"

#include "formats/value/number.h"

#include <ctype.h>
#include <strings.h>

enum { SERIAL_DIGITS = 5 }; /* a spreadsheet's count of days, from 1927 to 2173 */

static const struct flaw serial_number = {
    "is not a date",
    "give the column a `format`: `days since 1899-12-30` for a spreadsheet's day number, or YYDDD with a `pivot`",
};
static const struct flaw not_a_date = { "is not a date", "write it year first, or give the column a `format`" };
static const struct flaw not_the_format = { "does not have the column's date format",
                                            "correct the value, or the column's `format`" };
static const struct flaw order_unknown = {
    "is a date that does not start with a four-digit year",
    "give the column a `format`, such as DD/MM/YYYY or MM/DD/YYYY; a two-digit year also needs a `pivot`"
};
static const struct flaw no_such_day = { "is a date that does not exist",
                                         "correct the value, or give the column the `format` that it has" };
static const struct flaw zero_date = {
    "is a date of zeros, which does not exist",
    "if it stands for no date, list it in a `nulls` rule under the column's `clean`"
};
static const struct flaw no_such_time = { "has a time of day that does not exist", "correct the value" };
static const struct flaw has_time = { "has a time of day, which a date cannot hold", "make the column a `timestamp`" };
static const struct flaw too_fine = { "is finer than a microsecond", "export it with six digits after the second" };
static const struct flaw has_zone = {
    "has a time zone, which the column cannot hold",
    "export the column in one zone; to take that zone as read, end the column's `format` in it, as in "
    "YYYY-MM-DDTHH:MI:SSZ"
};

struct reading {
    struct span left;
    bool lenient;  /* about separators, and zeros left out */
    bool too_fine; /* digits beyond the microsecond were not all zero */
    bool has[PART_COUNT];
    unsigned values[PART_COUNT];
};

static void skip(struct reading *r, size_t count)
{
    r->left.data += count, r->left.len -= count;
}

static bool next_is(const struct reading *r, const char *any_of)
{
    return r->left.len && r->left.data[0] && strchr(any_of, r->left.data[0]);
}

static bool take_any(struct reading *r, const char *any_of)
{
    bool found = next_is(r, any_of);
    skip(r, found);
    return found;
}

static bool take_spaces(struct reading *r)
{
    size_t before = r->left.len;
    r->left = span_trim(r->left);
    return r->left.len < before;
}

static bool take_word(struct reading *r, const char *word, size_t len)
{
    bool found = r->left.len >= len && strncasecmp(r->left.data, word, len) == 0;
    skip(r, found ? len : 0);
    return found;
}

static size_t digits_ahead(const struct reading *r)
{
    size_t count = 0;
    while (count < r->left.len && is_digit(r->left.data[count]))
        count++;
    return count;
}

static bool take_number(struct reading *r, enum date_part part, size_t least, size_t most)
{
    unsigned value = 0;
    size_t count = 0;
    for (; count < MIN(most, r->left.len) && is_digit(r->left.data[count]); count++)
        value = value * 10 + (unsigned)(r->left.data[count] - '0');
    skip(r, count);
    r->values[part] = value;
    r->has[part] = true;
    return count >= least;
}

static bool take_fraction(struct reading *r, size_t least, size_t most)
{
    size_t count = MIN(digits_ahead(r), most);
    unsigned value = 0;
    for (size_t i = 0; i < MAX(count, FRACTION_DIGITS); i++) {
        unsigned digit = i < count ? (unsigned)(r->left.data[i] - '0') : 0;
        if (i < FRACTION_DIGITS)
            value = value * 10 + digit;
        else
            r->too_fine |= digit != 0;
    }
    skip(r, count);
    r->values[PART_FRACTION] = value;
    return count >= least;
}

/* Three letters without their case. */
static inline uint32_t initials(const char *text)
{
    return (uint32_t)((uint8_t)text[0] | (uint8_t)text[1] << 8 | (uint8_t)text[2] << 16) | 0x202020;
}

static bool take_month_name(struct reading *r)
{
    for (unsigned month = 1; month <= 12 && r->left.len >= 3; month++) {
        const char *name = month_names[month - 1];
        if (initials(name) != initials(r->left.data))
            continue;
        if ((r->lenient && take_word(r, name, strlen(name))) || take_word(r, name, 3)) {
            r->values[PART_MONTH] = month;
            return true;
        }
    }
    return false;
}

static bool take_meridiem(struct reading *r)
{
    r->values[PART_MERIDIEM] = take_word(r, "PM", 2);
    r->has[PART_MERIDIEM] = r->values[PART_MERIDIEM] || take_word(r, "AM", 2);
    return r->has[PART_MERIDIEM];
}

static bool take_literal(struct reading *r, char literal, bool within_date)
{
    if (r->lenient && within_date && strchr("-/., ", literal)) {
        bool marked = take_any(r, "-/.,_");
        return take_spaces(r) || marked || literal == ' ';
    }
    if (r->lenient && (literal == ' ' || literal == 'T') && (take_spaces(r) || take_any(r, "Tt")))
        return true;
    return take_word(r, &literal, 1);
}

static bool is_numeric(enum date_part part)
{
    return part != PART_LITERAL && part != PART_MONTH_NAME && part != PART_MERIDIEM;
}

static bool take_token(struct reading *r, const struct date_token *tokens, size_t count, size_t i)
{
    const struct date_token *t = &tokens[i];
    bool open_end = r->lenient && (i + 1 == count || !is_numeric(t[1].part));
    bool alone = open_end && (i == 0 || !is_numeric(t[-1].part));
    switch (t->part) {
    case PART_LITERAL: {
        size_t next = i;
        while (next < count && tokens[next].part == PART_LITERAL)
            next++;
        bool within_date = i && next < count && tokens[next].part < PART_HOUR && !r->has[PART_HOUR];
        size_t before = r->left.len;
        bool after_literal = i && t[-1].part == PART_LITERAL; /* which may have taken this one's space */
        return take_literal(r, t->literal, within_date) && (r->left.len < before || after_literal);
    }
    case PART_MONTH_NAME:
        return take_month_name(r);
    case PART_MERIDIEM:
        return take_meridiem(r);
    case PART_FRACTION:
        return alone ? take_fraction(r, 1, SIZE_MAX) : take_fraction(r, t->width, t->width);
    case PART_MONTH:
    case PART_DAY:
    case PART_HOUR:
        return take_number(r, t->part, alone ? 1 : t->width, t->width);
    default:
        return take_number(r, t->part, t->width, t->width);
    }
}

/* Whether a value may end before these tokens: exports leave out a time, seconds or a fraction that is zero. */
static bool may_end_before(const struct date_token *tokens, size_t count, bool has_hour)
{
    for (size_t i = 0; i < count; i++) {
        enum date_part part = tokens[i].part;
        if ((part != PART_LITERAL && part < PART_HOUR) || (has_hour && (part == PART_MINUTE || part == PART_MERIDIEM)))
            return false;
    }
    return true;
}

static bool take_tokens(struct reading *r, const struct date_token *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (r->lenient && tokens[i].part == PART_LITERAL) {
            if (!r->left.len)
                return may_end_before(tokens + i, count - i, r->has[PART_HOUR]);
            if (i + 1 < count && tokens[i + 1].part == PART_FRACTION && !next_is(r, ".,:")) {
                i++;
                continue;
            }
        }
        if (!take_token(r, tokens, count, i))
            return false;
    }
    return true;
}

/* What follows the seconds, where the format does not say. */
static bool take_any_fraction(struct reading *r)
{
    return !take_any(r, ".,") || take_fraction(r, 1, SIZE_MAX);
}

/* A time of day in any of the usual spellings, after a date. */
static bool take_any_time(struct reading *r)
{
    /* Db2 writes -13.45.00, whereas -05:00 is a zone. */
    const char *mark = take_any(r, "-") ? "." : ":.";
    bool apart = !mark[1] || take_any(r, "Tt_") || take_spaces(r);
    if (digits_ahead(r) == 6 && mark[1] && (apart || r->has[PART_YEAR]))
        return take_number(r, PART_HOUR, 2, 2) && take_number(r, PART_MINUTE, 2, 2) &&
               take_number(r, PART_SECOND, 2, 2) && take_any_fraction(r);
    if (!apart || !take_number(r, PART_HOUR, 1, 2) || !take_any(r, mark) || !take_number(r, PART_MINUTE, 2, 2))
        return false;
    if (take_any(r, mark) && !(take_number(r, PART_SECOND, 2, 2) && take_any_fraction(r)))
        return false;
    take_spaces(r);
    take_meridiem(r);
    return true;
}

static bool is_zone(struct reading r)
{
    take_spaces(&r);
    if (take_any(&r, "+-"))
        return digits_ahead(&r) && r.left.len <= strlen("00:00");
    return r.left.len && (next_is(&r, "Zz") || (r.left.len >= 3 && isupper((unsigned char)r.left.data[2])));
}

/* Returns NULL once the whole value is taken, and `mismatch` if it has another shape. */
static const struct flaw *take_rest(struct reading *r, const struct flaw *mismatch)
{
    if (!r->left.len || !r->lenient)
        return r->left.len ? mismatch : NULL;
    if (is_zone(*r))
        return &has_zone;
    if (!r->has[PART_HOUR] ? !take_any_time(r) : r->has[PART_SECOND] && !take_any_fraction(r))
        return mismatch;
    if (!r->left.len)
        return NULL;
    return is_zone(*r) ? &has_zone : mismatch;
}

static const struct flaw *set_date(const struct date_format *f, const struct reading *r, struct moment *m)
{
    const unsigned *v = r->values;
    m->year = v[PART_YEAR];
    if (r->has[PART_CENTURY])
        m->year = CENTURY_BASE + 100 * v[PART_CENTURY] + v[PART_SHORT_YEAR];
    else if (r->has[PART_SHORT_YEAR])
        m->year = f->pivot + (v[PART_SHORT_YEAR] + 100 - f->pivot % 100) % 100;
    unsigned year = m->year;
    if (r->has[PART_DAY_OF_YEAR])
        return year && moment_set_day(m, day_number(year, 1, v[PART_DAY_OF_YEAR])) && m->year == year ? NULL
                                                                                                      : &no_such_day;
    m->month = v[PART_MONTH];
    m->day = r->has[PART_DAY] ? v[PART_DAY] : 1;
    bool exists = year && m->month >= 1 && m->month <= 12 && m->day >= 1 && m->day <= days_in_month(year, m->month);
    return exists ? NULL : &no_such_day;
}

static const struct flaw *set_time(const struct date_format *f, const struct reading *r, struct moment *m)
{
    const unsigned *v = r->values;
    m->hour = v[PART_HOUR], m->minute = v[PART_MINUTE], m->second = v[PART_SECOND], m->microsecond = v[PART_FRACTION];
    if (m->hour > (r->has[PART_MERIDIEM] ? 12 : 23) || m->minute > 59 || m->second > 59)
        return &no_such_time;
    if (r->has[PART_MERIDIEM])
        m->hour = m->hour % 12 + 12 * v[PART_MERIDIEM];
    if (f->type == TYPE_DATE && (m->hour || m->minute || m->second || m->microsecond || r->too_fine))
        return &has_time;
    return r->too_fine ? &too_fine : NULL;
}

/* Returns not_the_format if the text has another shape than the tokens. */
static const struct flaw *read_as(const struct date_format *f, const struct date_token *tokens, size_t count,
                                  struct span text, struct moment *m)
{
    struct reading r = { .left = text, .lenient = !f->exact };
    if (!take_tokens(&r, tokens, count))
        return &not_the_format;
    const struct flaw *flaw = take_rest(&r, &not_the_format);
    if (!flaw)
        flaw = set_date(f, &r, m);
    return flaw ? flaw : set_time(f, &r, m);
}

#define YEAR PART_YEAR, 4, 0
#define MONTH PART_MONTH, 2, 0
#define NAME PART_MONTH_NAME, 3, 0
#define DAY PART_DAY, 2, 0
#define MARK PART_LITERAL, 1, '-'
/* The spellings that can mean only one day. */
static const struct {
    size_t count;
    struct date_token tokens[5];
} plain_spellings[] = {
    { 5, { { YEAR }, { MARK }, { MONTH }, { MARK }, { DAY } } },
    { 3, { { YEAR }, { MONTH }, { DAY } } },
    { 5, { { YEAR }, { MARK }, { NAME }, { MARK }, { DAY } } },
    { 5, { { DAY }, { MARK }, { NAME }, { MARK }, { YEAR } } },
    { 5, { { NAME }, { MARK }, { DAY }, { MARK }, { YEAR } } },
    { 3, { { DAY }, { NAME }, { YEAR } } },
};

static const struct flaw *read_plain(const struct date_format *f, size_t spellings, struct span text, struct moment *m)
{
    const struct flaw *flaw = &not_the_format;
    for (size_t i = 0; i < spellings && flaw == &not_the_format; i++)
        flaw = read_as(f, plain_spellings[i].tokens, plain_spellings[i].count, text, m);
    return flaw;
}

static const struct flaw *read_guessed(const struct date_format *f, struct span text, struct moment *m)
{
    const struct flaw *flaw = read_plain(f, COUNT_OF(plain_spellings), text, m);
    if (flaw != &not_the_format)
        return flaw;
    uint64_t days;
    if (text.len == SERIAL_DIGITS && span_to_number(text, &days))
        return &serial_number;
    struct reading r = { .left = text };
    return take_number(&r, PART_DAY, 1, 2) && take_any(&r, "-/. ") ? &order_unknown : &not_a_date;
}

static const struct flaw *read_day_count(const struct date_format *f, struct span text, struct moment *m)
{
    char digits[NUMBER_ROOM];
    size_t len;
    uint64_t count;
    if (number_read(text, PLAIN_NOTATION, TYPE_INTEGER, 0, digits, &len))
        return &not_the_format;
    bool negative = digits[0] == '-';
    if (!span_to_number((struct span){ digits + negative, len - negative }, &count) || count > INT32_MAX)
        return &no_such_day;
    return moment_set_day(m, f->epoch + (negative ? -(int64_t)count : (int64_t)count)) ? NULL : &no_such_day;
}

/* A date that was kept as a number has lost its leading zeros. They are not put back in front of a four-digit year,
 * where 991231 would be a day of the year 99, except for the first day of all. */
static struct span with_leading_zeros(const struct date_format *f, struct span text, char room[DATE_ROOM])
{
    uint64_t number;
    if (f->exact || f->has[PART_LITERAL] || text.len >= f->width || !span_to_number(text, &number))
        return text;
    bool first_day = number == (f->has[PART_DAY_OF_YEAR] ? 1001 : 10101);
    if (f->has[PART_HOUR] || (f->tokens[0].part == PART_YEAR && !first_day))
        return text;
    memset(room, '0', f->width);
    memcpy(room + f->width - text.len, text.data, text.len);
    return (struct span){ room, f->width };
}

static const struct flaw *read_formatted(const struct date_format *f, struct span text, struct moment *m)
{
    char room[DATE_ROOM];
    if (f->has[PART_DAY_COUNT])
        return read_day_count(f, text, m);
    const struct flaw *flaw = read_as(f, f->tokens, f->count, with_leading_zeros(f, text, room), m);
    if (flaw != &not_the_format || f->exact)
        return flaw;
    /* A spreadsheet may have turned some dates into 2027-01-02, which is safe unless the format is YYYY-DD-MM. */
    size_t second = 1;
    while (second + 1 < f->count && f->tokens[second].part == PART_LITERAL)
        second++;
    bool day_after_year = f->tokens[0].part == PART_YEAR && f->tokens[second].part == PART_DAY;
    return day_after_year ? flaw : read_plain(f, 1, text, m);
}

static bool is_zeros(struct span text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!strchr("0-/.: ", text.data[i]))
            return false;
    return text.len && text.data[0] == '0';
}

#ifdef TARGET_AVX2
/* Reads no further than the value goes. */
TARGET_AVX2 static bool read_avx2(const struct date_format *f, struct span text, char *out)
{
    if (text.len < 8)
        return false;
    long long words[VECTOR / 8];
#pragma GCC unroll 4
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t from = MIN(8 * i, text.len - 8);
        words[i] = (long long)(load_u64(text.data + from) >> (8 * (8 * i - from) & 63));
    }
    return date_read_shuffled(f, _mm256_set_epi64x(words[3], words[2], words[1], words[0]), out);
}
#endif

const struct flaw *date_read(const struct date_format *f, struct span text, char out[DATE_ROOM])
{
#ifdef TARGET_AVX2
    if (f->vector && f->shuffles && text.len == f->width && read_avx2(f, text, out))
        return NULL;
#endif
    struct moment m = { 0 };
    if (!f->exact)
        text = span_trim(text);
    const struct flaw *flaw = f->guessed ? read_guessed(f, text, &m) : read_formatted(f, text, &m);
    if (flaw)
        return is_zeros(text) ? &zero_date : flaw;
    moment_spell(&m, f->type, out);
    return NULL;
}
