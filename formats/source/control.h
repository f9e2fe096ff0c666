/* Control records: a header or trailer in which each file of a source declares its business date, its number of rows
 * and a column's total.
 *
 *   control:
 *     header: {marker: H, date: FIELD}
 *     trailer: {marker: T, count: FIELD, total: FIELD}
 *     total_of: PAID
 *
 * The kind of source finds the records and says what a FIELD is. For each file it zeroes a tally, adds the rows and
 * sums, declares the records in any order, and closes it. */
#pragma once

#include "formats/source/source.h"
#include "formats/value/date.h"

#define CONTROL_KEYS "control"

enum control_side { CONTROL_HEADER, CONTROL_TRAILER, CONTROL_SIDES };
enum control_field { CONTROL_DATE, CONTROL_COUNT, CONTROL_TOTAL, CONTROL_FIELDS };

struct control_record {
    const struct node *spec;                   /* NULL if the files have no such record */
    struct span marker;                        /* what it starts with, as UTF-8; empty if not stated */
    const struct node *fields[CONTROL_FIELDS]; /* where each value is; NULL if it is not there */
    const struct date_format *date_format;
};

struct control {
    struct control_record records[CONTROL_SIDES];
    const struct node *total_of; /* the name of the column that is summed, or NULL */
    unsigned total_scale;        /* digits after the implied point of a declared total */
    bool count_all;              /* the declared count includes the lines or records that are no rows */
    const char *date;            /* the business date, or NULL not to check it */
};

/* Reads the `control` option of a source, which may lack it. `own_keys` are further keys that the kind allows in a
 * header or trailer, or NULL. The result points into `spec` and `mem`. */
bool control_read(struct arena *mem, const struct node *spec, const char *const *own_keys, const char *date,
                  struct control *out, struct error *err);

struct control_sum {
    struct sum sum;
    uint64_t unreadable; /* values that are no numbers, and rows whose cells cannot be told apart */
};
/* Sums a column of text or of canonical numbers, filtered rows too. Any thread may call it, as part of a split. */
struct control_sum control_sum_column(const struct batch *b, const struct cell *cells, struct notation notation);

/* One file's rows beside what it declares. */
struct control_tally {
    uint64_t rows;
    uint64_t others; /* its column names; control_declare adds the control records */
    struct control_sum total;
    struct {
        struct place at; /* `file` is NULL until the record is met */
        uint64_t count;
        char total[NUMBER_ROOM];
    } declared[CONTROL_SIDES];
};
void control_add(struct control_tally *tally, uint64_t rows, const struct control_sum *sum);
/* Notes a record's values, given as text in `notation`; those that the job does not place are not looked at. Fails
 * on a second record of its side, on a value that cannot be read, and on another business date. */
bool control_declare(const struct control *c, struct control_tally *tally, enum control_side side,
                     const struct span values[CONTROL_FIELDS], struct notation notation, struct place at,
                     struct error *err);
/* After a file's last row: fails if a record is missing, or a count or total differs. */
bool control_close(const struct control *c, const struct control_tally *tally, const char *file, struct error *err);
