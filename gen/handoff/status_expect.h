/* A job's `expect`: when runs are due, and how far things may stray before `status` raises an alarm. */
#pragma once

#include "formats/value/calendar.h"
#include "mapping/job.h"

struct expectations {
    bool has_deadline;
    int deadline, from; /* minutes from local midnight; `from` is below 0 if it is on the day before */
    unsigned weekdays;  /* a bit each, from Monday */
    int64_t *holidays;  /* as day_number counts, ascending */
    size_t holiday_count;
    uint64_t max_silent_minutes; /* 0 for no limit */
    uint64_t max_waiting;
    struct limit max_drift;
};

/* A job without `expect` has the defaults. */
bool expectations_read(struct arena *mem, const struct job *job, struct expectations *out, struct error *err);

/* In seconds since 1970: a run that is written from `opens` on counts for the deadline. */
struct run_window {
    int64_t opens, deadline;
};
/* The last window whose deadline is not after `now`. Only if there is a deadline. */
struct run_window expectations_last_window(const struct expectations *e, int64_t now);

/* Reads a date or timestamp as people type it, year first. */
bool moment_read(struct arena *mem, const char *typed, enum type type, struct moment *out);
/* Seconds since 1970 at a local time, moved by up to a day. */
int64_t moment_local_time(const struct moment *m, int more_minutes);
