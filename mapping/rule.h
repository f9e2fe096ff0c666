/* One cleansing rule. A kind of rule is a row of the table in rule.c, with a function to compile it and one to apply it
 * to a column of a batch. */
#pragma once

#include "mapping/condition.h"
#include "mapping/mapper.h"
#include "mapping/pass.h"

/* What a value is made of at some point of its rules: one part for each `from`, until a rule makes them one. */
struct rule_scope {
    struct arena *mem;
    struct mapper *mapper;
    const struct column_spec *spec;
    const struct schema *earlier; /* the columns listed above this one; NULL for a key level */
    struct content *parts;
    unsigned part_count;
    const struct key_step *lender; /* for a rule that is taken from a key level; otherwise NULL */
    unsigned first_lent;           /* the part that stands for that level's first */
    struct error *err;
};

/* The same for a batch. The arrays of cells are its own. */
struct flow {
    struct pass *pass;
    struct batch *batch;
    const char *name;
    struct cell **parts;
    unsigned part_count;
    uint8_t *idle;        /* 1 for a row that needs no value, or is rejected for this one; its parts are NULL */
    uint8_t *blank;       /* 1 for a row that `default` leaves NULL; or NULL */
    struct cell *settled; /* values from the job that are canonical already, in place of NULL parts; or NULL */
};

struct rule;

struct rule_kind {
    const char *name;
    const char *const *options;                                   /* ends in NULL; NULL for none */
    bool bare;                                                    /* it may be written by its name alone */
    bool edits_text;                                              /* what comes out is text, whatever went in */
    bool merges;                                                  /* it makes the parts one */
    bool (*compile)(struct rule *rule, struct rule_scope *scope); /* may be NULL */
    /* One of these two. `edit` gets each value that is not NULL, and returns the same cell if it changes nothing. */
    struct cell (*edit)(const struct rule *rule, struct batch *b, struct cell c);
    void (*apply)(const struct rule *rule, struct flow *flow, unsigned part);
};

struct rule {
    const struct rule_kind *kind;
    const struct node *node;  /* the item of `clean`, which holds the options */
    const struct node *value; /* what follows the rule's name, or NULL */
    const char *column, *label;
    size_t index;         /* of its notes */
    unsigned first, end;  /* the parts that it works on */
    const void *settings; /* the kind's own */

    /* The value that it gives to rows that have none. It is read once the column's type is known. */
    const struct node *filler;
    struct column filled; /* what the parts hold after the rule */
    struct span filling;
    bool settles; /* the filling has the column's final type */
};

/* Whether any kind of rule has this name, or an option of this name. */
bool rule_is_named(const char *name);
bool rule_has_option(const char *name);

/* Compiles an item of `clean`, and leaves the scope as the rule does. */
bool rule_compile(const struct node *n, struct rule_scope *scope, struct rule *rule);
void rule_apply(const struct rule *rule, struct flow *flow);

/* Adds the rule's filling to the batch. */
struct cell rule_filling(const struct rule *rule, struct flow *flow);
/* Gives that cell to a row. */
void rule_fill(const struct rule *rule, struct flow *flow, unsigned part, uint32_t row, struct cell filling);
/* Reads text that a rule adds to values. */
bool rule_text(const struct node *n, struct rule_scope *scope, struct span *text);

static inline void rule_note_change(const struct rule *rule, struct flow *flow, uint32_t row)
{
    bits_add(flow->pass->notes[rule->index].changed, row);
}

/* rule_text.c */
extern const struct rule_kind upper_rule, lower_rule, title_rule, trim_rule, squeeze_rule, one_line_rule,
    strip_accents_rule, slice_rule, truncate_rule, pad_rule;
/* Each in a file of its name. */
extern const struct rule_kind replace_rule, round_rule, lookup_rule, codes_rule;
