#include "gen/plan/duration.h"

#include "base/names.h"

#include <ctype.h>
#include <math.h>

static const double MOST_SECONDS = 1e10, MOST_COUNT = 1e15;

static const struct flaw unreadable = { "is not a duration", "write seconds, or a time such as 2h17m or 1:40:05" };
static const struct flaw two_part_clock = { "could be hours and minutes, or minutes and seconds",
                                            "write it with units, such as 2h17m, or in full, such as 2:17:00" };
static const struct flaw unclear_mark = { "could hold a decimal mark or a thousands separator",
                                          "leave the separator out, or write one decimal more or fewer" };
static const struct flaw not_positive = { "is not above zero", "give the measured figure" };
static const struct flaw too_long = { "is more than 300 years", "check the figure and its unit" };
static const struct flaw not_a_count = { "is not a whole number of up to 15 digits",
                                         "write all its digits, such as 470563" };

static const struct unit {
    double seconds;
    const char *names[6];
} units[] = {
    { 86400, { "d", "day", "days" } },
    { 3600, { "h", "hr", "hrs", "hour", "hours" } },
    { 60, { "m", "min", "mins", "minute", "minutes" } },
    { 1, { "s", "sec", "secs", "second", "seconds" } },
    { 0.001, { "ms", "msec", "millisecond", "milliseconds" } },
};
enum { UNIT_DAY, UNIT_HOUR, UNIT_MINUTE, UNIT_SECOND };

static bool take(struct span *text, const char *prefix)
{
    size_t len = strlen(prefix);
    if (text->len < len || strncasecmp(text->data, prefix, len) != 0)
        return false;
    *text = (struct span){ text->data + len, text->len - len };
    return true;
}

static bool take_space(struct span *text)
{
    return take(text, " ") || take(text, "\t") || take(text, "\u00a0") || take(text, "\u202f");
}

static void skip_spaces(struct span *text)
{
    while (take_space(text))
        continue;
}

static struct span take_while(struct span *text, int (*belongs)(int))
{
    size_t len = 0;
    while (len < text->len && (signed char)text->data[len] > 0 && belongs(text->data[len]))
        len++;
    struct span taken = { text->data, len };
    *text = (struct span){ text->data + len, text->len - len };
    return taken;
}

/* Runs of digits with marks between them, before anyone knows which mark is the decimal one. */
struct numeral {
    double digits; /* all of them, as one number */
    double exponent;
    size_t last_run;   /* digits after the last mark */
    char last_mark;    /* '.', ',', ' ' for any other separator, or 0 */
    bool must_group;   /* the last mark cannot be a decimal mark */
    bool may_group;    /* it can be a thousands separator */
    char earlier_mark; /* the separator before the last mark, or 0 */
};

static char take_mark(struct span *text)
{
    if (take(text, "."))
        return '.';
    if (take(text, ","))
        return ',';
    return take_space(text) || take(text, "'") || take(text, "\u2019") || take(text, "_") ? ' ' : 0;
}

static void add_digits(struct numeral *n, struct span run)
{
    for (size_t i = 0; i < run.len; i++)
        n->digits = n->digits * 10 + (run.data[i] - '0');
    n->last_run = run.len;
}

/* As spreadsheets write large numbers: 1.84E+08. */
static void take_exponent(struct span *text, struct numeral *n)
{
    struct span rest = *text;
    bool negative = take(&rest, "e-");
    uint64_t power;
    if ((negative || take(&rest, "e+") || take(&rest, "e")) && span_to_number(take_while(&rest, isdigit), &power)) {
        n->exponent = negative ? -(double)power : (double)power;
        n->may_group = false;
        *text = rest;
    }
}

static bool take_numeral(struct span *text, struct numeral *n)
{
    *n = (struct numeral){ 0 };
    add_digits(n, take_while(text, isdigit));
    n->may_group = n->digits > 0 && n->last_run <= 3;
    for (;;) {
        struct span rest = *text;
        char mark = take_mark(&rest);
        struct span run = take_while(&rest, isdigit);
        if (!mark || !run.len || (mark == ' ' && run.len != 3))
            break;
        if (n->last_mark && !n->may_group)
            return false;
        n->earlier_mark = n->last_mark;
        n->must_group = mark == ' ' || mark == n->earlier_mark;
        n->may_group &= run.len == 3 && (!n->earlier_mark || mark == n->earlier_mark);
        n->last_mark = mark;
        add_digits(n, run);
        *text = rest;
    }
    take_exponent(text, n);
    return n->last_run > 0 && (n->may_group || !n->must_group);
}

static enum decimal_mark mark_named(char mark, bool groups)
{
    if (mark != '.' && mark != ',')
        return MARK_UNKNOWN;
    return (mark == '.') != groups ? MARK_POINT : MARK_COMMA;
}

static double as_decimal(const struct numeral *n)
{
    double decimals = (n->last_mark ? (double)n->last_run : 0) - n->exponent;
    return decimals > 0 ? n->digits / pow(10, decimals) : n->digits * pow(10, -decimals);
}

static const struct flaw *numeral_value(const struct numeral *n, enum decimal_mark mark, double *value)
{
    bool groups = n->must_group;
    if (n->last_mark && n->may_group && !groups) {
        if (mark == MARK_UNKNOWN)
            return &unclear_mark;
        groups = mark_named(n->last_mark, false) != mark;
    }
    *value = groups ? n->digits : as_decimal(n);
    return NULL;
}

/* What follows the hours of 1:40:05. */
static const struct flaw *take_clock(struct span *text, double *seconds)
{
    uint64_t minutes;
    struct numeral last;
    if (!span_to_number(take_while(text, isdigit), &minutes))
        return &unreadable;
    if (!take(text, ":"))
        return &two_part_clock;
    if (!take_numeral(text, &last) || last.must_group || minutes >= 60 || as_decimal(&last) >= 60)
        return &unreadable;
    *seconds = (double)minutes * 60 + as_decimal(&last);
    return NULL;
}

/* Units must descend, so only those past `previous` count. A last figure without one has the next unit down. */
static int take_unit(struct span *text, int previous, double value)
{
    skip_spaces(text);
    struct span name = take_while(text, isalpha);
    if (!name.len && !text->len && previous < 0)
        return UNIT_SECOND;
    if (!name.len && !text->len && value < 60 && (previous == UNIT_HOUR || previous == UNIT_MINUTE))
        return previous + 1;
    for (int unit = previous + 1; unit < (int)COUNT_OF(units); unit++)
        for (const char *const *known = units[unit].names; *known; known++)
            if (names_match(name, span_of(*known)))
                return unit;
    return -1;
}

static const struct flaw *add_part(struct span *text, enum decimal_mark mark, int *unit, double *seconds)
{
    struct numeral n;
    double value = 0, rest = 0;
    if (!take_numeral(text, &n))
        return &unreadable;
    /* Nobody groups the seconds that follow minutes, as in 0m1.234s. */
    const struct flaw *flaw = numeral_value(&n, *unit < 0 ? mark : mark_named(n.last_mark, false), &value);
    if (flaw)
        return flaw;
    if (*unit < UNIT_HOUR && !n.last_mark && take(text, ":")) {
        flaw = take_clock(text, &rest);
        *seconds += value * units[UNIT_HOUR].seconds + rest;
        *unit = (int)COUNT_OF(units);
        return flaw;
    }
    *unit = take_unit(text, *unit, value);
    if (*unit < 0)
        return &unreadable;
    *seconds += value * units[*unit].seconds;
    return NULL;
}

static bool take_minus(struct span *text)
{
    skip_spaces(text);
    return !take(text, "+") && (take(text, "-") || take(text, "\u2212"));
}

const struct flaw *duration_read(struct span text, enum decimal_mark mark, double *seconds)
{
    bool negative = take_minus(&text);
    take(&text, "PT");
    *seconds = 0;
    int unit = -1;
    do {
        const struct flaw *flaw = add_part(&text, mark, &unit, seconds);
        if (flaw)
            return flaw;
        while (take_space(&text) || take(&text, ", ") || take(&text, "and "))
            continue;
    } while (text.len);
    if (negative || *seconds == 0)
        return &not_positive;
    return *seconds <= MOST_SECONDS ? NULL : &too_long;
}

const struct flaw *count_read(struct span text, uint64_t *count)
{
    bool negative = take_minus(&text);
    struct numeral n;
    if (!take_numeral(&text, &n))
        return &not_a_count;
    skip_spaces(&text);
    double value = n.may_group ? n.digits : as_decimal(&n);
    if (text.len || value != floor(value) || !(value < MOST_COUNT))
        return &not_a_count;
    *count = (uint64_t)value;
    return negative || !*count ? &not_positive : NULL;
}

enum decimal_mark mark_shown_by(struct span text, bool is_count)
{
    struct numeral n;
    take_minus(&text);
    if (!take_numeral(&text, &n) || (n.may_group && !n.must_group && !is_count))
        return MARK_UNKNOWN;
    return mark_named(n.last_mark, n.may_group);
}
