/* Walks expanded bytes by a reading's scripts. One thread at a time. */
#pragma once

#include "formats/layout/read/field.h"
#include "formats/layout/read/reckoning.h"
#include "formats/layout/read/script.h"

/* Why the bytes do not fit a script. It is only put into words if it turns out to matter. */
struct misfit {
    enum misfit_kind {
        MISFIT_NONE,
        MISFIT_KNOWN,   /* the probe's known bytes differ */
        MISFIT_VALUE,   /* no value is written like this */
        MISFIT_DIFFERS, /* from what an earlier field said */
        MISFIT_COUNT,   /* a number or total is not `expected` */
        MISFIT_LENGTH,  /* of the line */
        MISFIT_CUT,
        MISFIT_ORPHAN, /* a nested record does not follow its parent */
    } kind;
    const struct probe *probe;
    struct span bytes;
    const char *line_start;
    uint64_t line; /* the lines before it */
    uint64_t expected;
    const struct form *form;
};

/* What a record's fields have said of one fact so far. */
struct finding {
    uint64_t record; /* it is void unless this is the cursor's */
    bool may_be_null, may_be_value;
    struct span value; /* `data` is NULL until some field has said which */
    struct span bytes; /* of the field that did */
    const struct probe *probe;
};

struct earlier_finding {
    unsigned fact;
    struct finding finding;
};

struct cursor {
    const struct read_request *request;
    const struct reading *reading; /* of the member that is being tried */
    const char *at, *end;          /* BUFFER_SLACK readable bytes follow */
    bool final;                    /* nothing follows `end`, so nothing is MATCH_SHORT */
    struct reckoning *reckoning;
    struct misfit misfit; /* the furthest since cursor_place */

    /* Of the line at hand. */
    const char *line_start, *line_limit;
    bool framed, guarded;
    uint64_t piece;
    struct buffer pieces;
    LIST(struct earlier_finding) undo;

    /* Of the record at hand. */
    uint64_t record, lines, breaks;
    uint64_t position, parent_position; /* 0 for a position that cannot be known */
    struct finding *findings;
    struct span *values;
    const struct totals *claimed; /* what a trailer must say, or NULL if only its shape counts */
    enum operation likeliest;
    struct field_work work;
};

void cursor_open(struct cursor *c, const struct read_request *request);
void cursor_place(struct cursor *c, struct span bytes, bool final, struct reckoning *reckoning);
void cursor_close(struct cursor *c);

/* Each of these moves on, and adds to the reckoning, only over something whole. */
enum match cursor_header(struct cursor *c);
enum match cursor_record(struct cursor *c);
/* Whether the rest has the shape of the trailer. Does not move. */
enum match cursor_try_trailer(struct cursor *c);
/* Also compares its totals with the reckoning's. */
enum match cursor_trailer(struct cursor *c);

/* Puts the misfit into words. Returns false. */
bool cursor_blame(struct cursor *c, struct error *err);

/* What the above are made of: reads all lines of a script, leaving `findings`, `lines` and `breaks`. */
enum match cursor_walk(struct cursor *c, const struct script *script);
