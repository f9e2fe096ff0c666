/* What `where` and `check` ask of a value. */
#pragma once

#include "formats/batch.h"
#include "mapping/dictionary.h"
#include "mapping/pattern.h"

#define CONDITION_KEYS "required", "one_of", "not", "pattern", "min", "max", "length", "min_length", "max_length"

/* In the order of CONDITION_KEYS. */
enum condition_kind {
    IS_GIVEN,
    IS_ONE_OF,
    IS_NOT,
    IS_MATCH,
    IS_AT_LEAST,
    IS_AT_MOST,
    IS_OF_LENGTH,
    IS_NO_SHORTER,
    IS_NO_LONGER
};

enum { MOST_SHORT_VALUES = 8 };

/* Values are compared without surrounding spaces, and a blank one is NULL. */
struct value_set {
    struct dictionary values;
    bool has_null, ascii;
    uint64_t words[MOST_SHORT_VALUES]; /* the same values, if they are few and short */
    unsigned word_count;
};

struct condition {
    enum condition_kind kind;
    const struct node *node;
    struct value_set set;
    const struct pattern *pattern;
    struct span bound;
    bool numeric;
    unsigned length;
};

struct conditions {
    struct condition *items;
    size_t count;
};

struct column;

/* `values` is one value or a list. With `as_typed`, null is a word like any other. The set lives in `mem`. */
bool value_set_compile(struct arena *mem, const struct node *values, const struct column *column, bool as_typed,
                       struct value_set *set, struct error *err);
/* Sets each row's byte to 1 if its value is in the set, and to 0 if not. */
void value_set_search(const struct value_set *set, const struct batch *b, const struct cell *cells, uint8_t *found);

/* From a map's CONDITION_KEYS, passing over its other keys; anything but a map stands for `one_of`. */
bool conditions_compile(struct arena *mem, struct pattern **patterns, const struct node *n, const struct column *column,
                        struct conditions *out, struct error *err);
/* Sets each row's byte to 1 if its canonical value meets the condition, and to 0 if not. NULL meets only a `one_of`
 * that lists it and a `not` that does not. Returns b->rows, or the row on which a pattern ran away. */
uint32_t condition_test(const struct condition *c, struct batch *b, const struct cell *cells, uint8_t *met);
