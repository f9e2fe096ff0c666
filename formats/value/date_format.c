#include "formats/value/date_format.h"

#include <ctype.h>
#include <strings.h>

#define DAYS_SINCE "DAYS SINCE "
#define FORMAT_HELP                                                                                                    \
    "build the format from YYYY, YY, CYY, MM, MON, DD, DDD, HH, MI, SS, FFFFFF and AM, as in DD/MM/YYYY, with other "  \
    "letters in double quotes; or write `days since 1899-12-30`"

/* Longer spellings come before those that they start with. */
static const struct {
    const char *spelling;
    enum date_part part;
    uint8_t width;
} spellings[] = {
    { "YYYY", PART_YEAR, 4 },        { "CCYY", PART_YEAR, 4 },
    { "YY", PART_SHORT_YEAR, 2 },    { "C", PART_CENTURY, 1 },
    { "MONTH", PART_MONTH_NAME, 0 }, { "MMMM", PART_MONTH_NAME, 0 },
    { "MON", PART_MONTH_NAME, 3 },   { "MMM", PART_MONTH_NAME, 3 },
    { "MM", PART_MONTH, 2 },         { "MI", PART_MINUTE, 2 },
    { "M", PART_MONTH, 0 },          { "DDD", PART_DAY_OF_YEAR, 3 },
    { "DD", PART_DAY, 2 },           { "D", PART_DAY, 0 },
    { "HH24", PART_HOUR, 2 },        { "HH12", PART_HOUR, 2 },
    { "HH", PART_HOUR, 2 },          { "H", PART_HOUR, 0 },
    { "SS", PART_SECOND, 2 },        { "AM/PM", PART_MERIDIEM, 2 },
    { "AM", PART_MERIDIEM, 2 },      { "PM", PART_MERIDIEM, 2 },
};

struct compiler {
    struct date_format *f;
    const char *format, *next;
    enum date_part previous; /* the last part that was no literal */
    struct place at;
    struct error *err;
};

static bool refuse(const struct compiler *c, const char *remedy, const char *why)
{
    return error_usage(c->err, c->at, remedy, "date format \"%s\" %s", c->format, why);
}

/* A width of 0 is one that varies. */
static bool add_token(struct compiler *c, enum date_part part, unsigned width, char literal)
{
    struct date_format *f = c->f;
    if (part == PART_MONTH && c->previous == PART_HOUR)
        part = PART_MINUTE; /* HH:MM */
    if (!width && f->exact)
        return refuse(c, "write MM, MON, DD and HH", "has a part whose width varies, which can only be read");
    width = width ? width : 2;
    if (f->width + width >= DATE_ROOM)
        return refuse(c, "shorten it", "is longer than 63 characters");
    if (part != PART_LITERAL && f->has[part])
        return refuse(c, FORMAT_HELP, "has one part twice");
    f->tokens[f->count++] = (struct date_token){ part, (uint8_t)width, literal };
    f->width += width;
    f->has[part] = true;
    c->previous = part == PART_LITERAL ? c->previous : part;
    return true;
}

static bool add_literal(struct compiler *c)
{
    if (*c->next < ' ' || *c->next > '~')
        return refuse(c, FORMAT_HELP, "has a character that is not printable ASCII");
    return add_token(c, PART_LITERAL, 1, *c->next++);
}

static bool add_quoted(struct compiler *c)
{
    const char *end = strchr(c->next + 1, *c->next);
    if (!end)
        return refuse(c, FORMAT_HELP, "has a quote that is never closed");
    for (c->next++; c->next < end;)
        if (!add_literal(c))
            return false;
    c->next++;
    return true;
}

/* FFF, Oracle's FF3, or Java's SSS after the seconds. */
static bool add_fraction(struct compiler *c)
{
    size_t digits = strspn(c->next, toupper(*c->next) == 'F' ? "Ff" : "Ss");
    c->next += digits;
    if (digits == 2 && is_digit(*c->next) && *c->next != '0')
        digits = (size_t)(*c->next++ - '0');
    if (digits > 9)
        return refuse(c, "write at most nine F", "has too many digits of a second");
    return add_token(c, PART_FRACTION, (unsigned)digits, 0);
}

static bool add_next(struct compiler *c)
{
    int letter = toupper((unsigned char)*c->next);
    if (letter == '"' || letter == '\'')
        return add_quoted(c);
    if (letter == 'F' || (letter == 'S' && c->f->has[PART_SECOND]))
        return add_fraction(c);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        size_t len = strlen(spellings[i].spelling);
        if (strncasecmp(c->next, spellings[i].spelling, len) == 0) {
            c->next += len;
            return add_token(c, spellings[i].part, spellings[i].width, 0);
        }
    }
    if (letter == '%' || (isalpha(letter) && letter != 'T' && letter != 'Z'))
        return error_usage(c->err, c->at, FORMAT_HELP, "date format \"%s\" makes no sense from \"%s\" on", c->format,
                           c->next);
    return add_literal(c);
}

static bool add_day_count(struct compiler *c)
{
    struct date_format iso = { .type = TYPE_DATE, .guessed = true };
    char epoch[DATE_ROOM];
    if (date_read(&iso, span_of(c->format + strlen(DAYS_SINCE)), epoch))
        return refuse(c, "write day 0 year first, as in `days since 1899-12-30`", "names no valid day");
    struct moment m = moment_of(epoch, TYPE_DATE);
    c->f->epoch = day_number(m.year, m.month, m.day);
    return add_token(c, PART_DAY_COUNT, DAY_COUNT_DIGITS, 0);
}

static bool check_date_parts(const struct compiler *c)
{
    const bool *has = c->f->has;
    unsigned years = (unsigned)has[PART_YEAR] + has[PART_SHORT_YEAR];
    unsigned months = (unsigned)has[PART_MONTH] + has[PART_MONTH_NAME] + has[PART_DAY_OF_YEAR];
    bool time_alone = c->f->exact && has[PART_HOUR] && !years && !months && !has[PART_DAY];
    if (time_alone)
        return true;
    if (!years || !months)
        return refuse(c, FORMAT_HELP, years ? "has no month" : "has no year");
    if (years > 1 || months > 1 || (has[PART_DAY] && has[PART_DAY_OF_YEAR]) || (has[PART_CENTURY] && has[PART_YEAR]))
        return refuse(c, FORMAT_HELP, "has one part twice");
    if (has[PART_SHORT_YEAR] && !has[PART_CENTURY] && (!c->f->pivot || c->f->pivot > LAST_YEAR - 99))
        return refuse(c, "set `pivot` to the first of the hundred years that YY means, such as `pivot: 1950`",
                      "does not tell the century");
    return true;
}

static bool check_time_parts(const struct compiler *c)
{
    const bool *has = c->f->has;
    for (enum date_part part = PART_MINUTE; part <= PART_FRACTION; part++)
        if (has[part] && !has[part - 1])
            return refuse(c, FORMAT_HELP, "lacks a larger part of its time of day");
    if (has[PART_MERIDIEM] ? !has[PART_HOUR] : strcasestr(c->format, "HH12") != NULL)
        return refuse(c, "write both, as in HH:MI AM", "has only one of a 12-hour clock and AM");
    return true;
}

/* Where a part starts in the canonical spelling, or -1 if it has to be worked out. */
static int canonical_offset(enum date_part part)
{
    static const int after[PART_COUNT] = {
        [PART_YEAR] = 1,    [PART_MONTH] = 6,   [PART_DAY] = 9,      [PART_HOUR] = 12,
        [PART_MINUTE] = 15, [PART_SECOND] = 18, [PART_FRACTION] = 21
    };
    return after[part] - 1;
}

static void compile_shuffles(struct date_format *f)
{
    if (f->width > SHUFFLE_WIDTH)
        return;
    memset(f->writing.from, SHUFFLE_NONE, SHUFFLE_WIDTH);
    memset(f->reading.from, SHUFFLE_NONE, SHUFFLE_WIDTH);
    memcpy(f->reading.fixed, FIRST_MOMENT, canonical_len(f->type));
    size_t at = 0;
    for (const struct date_token *t = f->tokens; t < f->tokens + f->count; t++) {
        if (t->part == PART_LITERAL) {
            f->writing.fixed[at++] = t->literal;
            continue;
        }
        if (canonical_offset(t->part) < 0)
            return;
        for (size_t i = 0, from = (size_t)canonical_offset(t->part); i < t->width; i++, at++, from++) {
            if (from >= canonical_len(f->type)) {
                f->writing.fixed[at] = '0';
                continue;
            }
            f->writing.from[at] = (uint8_t)from;
            f->reading.from[from] = (uint8_t)at;
            f->reading.fixed[from] = 0;
        }
    }
    f->shuffles = true;
    f->is_canonical = f->width == canonical_len(f->type);
    for (size_t i = 0; i < f->width; i++)
        f->is_canonical &=
            f->writing.from[i] == i || (f->writing.fixed[i] && f->writing.fixed[i] == f->reading.fixed[i]);
}

static const struct date_format *compile(struct date_format *f, const char *format, struct place at, struct error *err)
{
    if (!format)
        format = f->type == TYPE_DATE ? "YYYY-MM-DD" : f->exact ? "YYYY-MM-DD HH:MI:SS.FFFFFF" : "YYYY-MM-DD HH:MI:SS";
    struct compiler c = { .f = f, .format = format, .next = format, .at = at, .err = err };
    if (strncasecmp(format, DAYS_SINCE, strlen(DAYS_SINCE)) == 0)
        return add_day_count(&c) ? f : NULL;
    while (*c.next)
        if (!add_next(&c))
            return NULL;
    if (!check_date_parts(&c) || !check_time_parts(&c))
        return NULL;
    compile_shuffles(f);
    f->vector = machine_has_avx2();
    return f;
}

const struct date_format *date_reader(struct arena *mem, enum type type, const char *format, unsigned pivot,
                                      struct place at, struct error *err)
{
    struct date_format *f = ARENA_NEW(mem, struct date_format, 1);
    f->type = type, f->pivot = pivot, f->guessed = !format;
    return compile(f, format, at, err);
}

const struct date_format *date_writer(struct arena *mem, enum type type, const char *format, unsigned pivot,
                                      struct place at, struct error *err)
{
    struct date_format *f = ARENA_NEW(mem, struct date_format, 1);
    f->type = type, f->pivot = pivot, f->exact = true;
    return compile(f, format, at, err);
}

size_t date_width(const struct date_format *f)
{
    return f->width;
}
