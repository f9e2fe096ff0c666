/* The Gregorian calendar, carried back to the year 1. */
#pragma once

#include "formats/schema.h"

enum { LAST_YEAR = 9999, FRACTION_DIGITS = 6 };

struct moment {
    unsigned year, month, day, hour, minute, second, microsecond;
};

/* The canonical spelling of the earliest moment, whose parts stand in for those that a format lacks. */
#define FIRST_MOMENT "0001-01-01 00:00:00.000000"

extern const char *const month_names[]; /* in capitals, from index 0 */

unsigned days_in_month(unsigned year, unsigned month);
/* Counted from 0 on 0001-01-01. */
int64_t day_number(unsigned year, unsigned month, unsigned day);
/* Sets the date. False if it lies outside the years 1 to 9999. */
bool moment_set_day(struct moment *m, int64_t number);

struct moment moment_of(const char *canonical, enum type type);
void moment_spell(const struct moment *m, enum type type, char *out);

/* Writes the last `count` digits of `value`. */
void put_digits(char *out, unsigned value, unsigned count);
