#include "formats/value/calendar.h"

enum { DAYS_IN_400_YEARS = 146097 };

const char *const month_names[] = { "JANUARY", "FEBRUARY", "MARCH",     "APRIL",   "MAY",      "JUNE",
                                    "JULY",    "AUGUST",   "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER" };

/* `month` may be 13. */
static unsigned days_before(unsigned year, unsigned month)
{
    static const uint16_t common_year[] = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365 };
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return common_year[month - 1] + (unsigned)(leap && month > 2);
}

unsigned days_in_month(unsigned year, unsigned month)
{
    return days_before(year, month + 1) - days_before(year, month);
}

int64_t day_number(unsigned year, unsigned month, unsigned day)
{
    int64_t past = (int64_t)year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400 + days_before(year, month) + day - 1;
}

bool moment_set_day(struct moment *m, int64_t number)
{
    if (number < 0 || number >= day_number(LAST_YEAR + 1, 1, 1))
        return false;
    m->year = (unsigned)(number * 400 / DAYS_IN_400_YEARS) + 1; /* never too late */
    m->year += number >= day_number(m->year + 1, 1, 1);
    unsigned of_year = (unsigned)(number - day_number(m->year, 1, 1));
    m->month = of_year / 31 + 1;
    m->month += of_year >= days_before(m->year, m->month + 1);
    m->day = of_year - days_before(m->year, m->month) + 1;
    return true;
}

static unsigned digits_at(const char *text, unsigned count)
{
    unsigned value = 0;
    for (unsigned i = 0; i < count; i++)
        value = value * 10 + (unsigned)(text[i] - '0');
    return value;
}

struct moment moment_of(const char *canonical, enum type type)
{
    const char *time = type == TYPE_TIMESTAMP ? canonical : FIRST_MOMENT;
    return (struct moment){ digits_at(canonical, 4),
                            digits_at(canonical + 5, 2),
                            digits_at(canonical + 8, 2),
                            digits_at(time + 11, 2),
                            digits_at(time + 14, 2),
                            digits_at(time + 17, 2),
                            digits_at(time + 20, FRACTION_DIGITS) };
}

void put_digits(char *out, unsigned value, unsigned count)
{
    for (; count; value /= 10)
        out[--count] = (char)('0' + value % 10);
}

void moment_spell(const struct moment *m, enum type type, char *out)
{
    out[4] = out[7] = '-';
    put_digits(out, m->year, 4);
    put_digits(out + 5, m->month, 2);
    put_digits(out + 8, m->day, 2);
    if (type == TYPE_DATE)
        return;
    out[10] = ' ', out[13] = out[16] = ':', out[19] = '.';
    put_digits(out + 11, m->hour, 2);
    put_digits(out + 14, m->minute, 2);
    put_digits(out + 17, m->second, 2);
    put_digits(out + 20, m->microsecond, FRACTION_DIGITS);
}
