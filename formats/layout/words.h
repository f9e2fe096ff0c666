/* The vocabulary that a layout's fields and templates share: what can be written, and under which conditions. */
#pragma once

#include "base/yaml.h"

/* Where in a layout a word stands: in one place, with any of the loops that surround it. */
enum scope {
    IN_HEADER = 1 << 0,
    IN_RECORD = 1 << 1,
    IN_TRAILER = 1 << 2,
    IN_FILE_NAME = 1 << 3,
    IN_COMPANION = 1 << 4,
    IN_CONSTANT = 1 << 5,
    WITH_COLUMN = 1 << 6,
    WITH_LEVEL = 1 << 7,
    WITH_FILE = 1 << 8,
    ON_LINE = 1 << 9, /* the condition of a line itself */
};

/* What `from` can name. The order matters: see the tests on it below. */
enum origin_word {
    /* Known once the layout is compiled for an entity. */
    FROM_TEXT,
    FROM_CONSTANT,
    FROM_ENTITY,
    FROM_VERSION,
    FROM_DATE,
    FROM_CREATED,
    FROM_OPERATION,
    FROM_NAME,
    FROM_TYPE,
    FROM_EXTENSION,
    FROM_ENCODING,
    FROM_NEWLINE,
    FROM_PATH,
    FROM_FILE,
    FROM_COMPRESSION,
    FROM_GENERATION, /* the first counter */
    FROM_BASE,
    FROM_ORDINAL,
    FROM_COLUMNS,
    FROM_DEPTH,
    FROM_SIZE,
    FROM_SCALE,
    FROM_WHOLE_DIGITS,
    FROM_TOTAL_SCALE,
    FROM_START,
    FROM_END,
    FROM_WIDTH,
    FROM_INDICATOR_START,
    FROM_RECORD_WIDTH,
    /* Numbers of a file or a record. */
    FROM_PARTITION,
    FROM_PART,
    FROM_KEY,
    FROM_POSITION,
    FROM_PARENT_POSITION,
    FROM_VALUES,
    FROM_PIECE,
    /* Control totals. */
    FROM_RECORDS,
    FROM_LINES,
    FROM_INSERTS,
    FROM_UPDATES,
    FROM_DELETES,
    FROM_KEY_SUM,
    FROM_KEY_MIN,
    FROM_KEY_MAX,
    FROM_TOTAL,
    FROM_SUM, /* the last counter */
    FROM_MIN,
    FROM_MAX,
    /* A row's own. */
    FROM_VALUE,
    FROM_INDICATOR,
    FROM_LEGACY,
};

static inline bool word_is_known(enum origin_word from)
{
    return from < FROM_PARTITION;
}

/* Counters are right-aligned and filled with zeros unless their field says otherwise. */
static inline bool word_is_counter(enum origin_word from)
{
    return from >= FROM_GENERATION && from <= FROM_SUM;
}

struct reference {
    enum origin_word from;
    unsigned index; /* a key's level from 1 (0 for the loop's own), or a constant's place among the layout's */
};

/* `constants` is the layout's map of them, or NULL. */
bool reference_parse(const char *word, unsigned scope, const struct node *constants, struct place at,
                     struct reference *out, struct error *err);
bool word_is_reserved(const char *word);
const char *word_name(enum origin_word from);

enum fact {
    IS_FULL = 1 << 0,
    IS_INCREMENTAL = 1 << 1,
    IS_UPSERT = 1 << 2,
    IS_INSERT = 1 << 3,
    IS_UPDATE = 1 << 4,
    IS_DELETE = 1 << 5,
    IS_SPLIT = 1 << 6,
    HAS_KEY_COLUMNS = 1 << 7,
    HAS_OTHER_COLUMNS = 1 << 8,
    HAS_DELETE_FILES = 1 << 9,
    IS_KEY = 1 << 10,
    IS_CONVERTED = 1 << 11,
    IS_SIZED = 1 << 12,
    IS_NULL = 1 << 13,
    IS_CARRIED = 1 << 14,
    IS_LAST = 1 << 15,
    IS_NUMBER = 1 << 16,
    IS_SCALED = 1 << 17,
    IS_KEYED = 1 << 18,
    IS_NESTED = 1 << 19,
    IS_ROOT = 1 << 20,
    IS_CHILD = 1 << 21,
    IS_TEXT = 1 << 22, /* the five types follow in their own order */
};

enum { MOST_ALTERNATIVES = 6 };

/* "a and not b or c". A zeroed condition always holds. */
struct condition {
    struct {
        unsigned needed, forbidden;
    } any[MOST_ALTERNATIVES];
    unsigned count;
    unsigned mentioned; /* every fact that it tests */
};

bool condition_parse(struct span text, unsigned scope, struct place at, struct condition *out, struct error *err);
bool condition_holds(const struct condition *c, unsigned facts);

/* Takes the next run of non-spaces off `text`; it is empty at the end. */
struct span next_word(struct span *text);
