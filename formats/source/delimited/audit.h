/* Holds a delimited file to what it says of itself: its control records, and the row count of a database's client. */
#pragma once

#include "formats/source/control.h"
#include "formats/source/delimited/header.h"
#include "formats/source/delimited/split.h"

/* Where a control record has a value: its `number`-th field, or else `width` bytes from the `at`-th. */
struct control_place {
    unsigned number, at, width;
};

/* What the job declares. Read-only once it is read. */
struct audit_rules {
    struct control control;
    struct control_place places[CONTROL_SIDES][CONTROL_FIELDS];
    struct marker markers[CONTROL_SIDES];
    struct notation notation;
};
bool audit_rules_read(struct arena *mem, const struct node *spec, struct notation notation, const char *date,
                      struct audit_rules *out, struct error *err);

/* One file's audit. Start it, show it every batch in order, and finish it. */
struct audit {
    const struct delimited_table *table;
    struct control_tally tally;
    uint64_t section_rows; /* since the last row count */
    struct place closed;   /* the row count or trailer that no row may follow, if `file` is set */
};
bool audit_start(struct audit *a, const struct audit_rules *rules, const struct file_top *top, struct error *err);
bool audit_batch(struct audit *a, const struct audit_rules *rules, const struct batch *b, const struct aside *asides,
                 const struct control_sum *sum, struct error *err);
bool audit_finish(const struct audit *a, const struct audit_rules *rules, struct error *err);
