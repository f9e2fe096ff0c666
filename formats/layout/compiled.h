/* What a form is made of. Only this folder looks inside.
 *
 * Compiling unrolls every repetition and settles every condition but `null`. What is left is a program for each kind
 * of file's header and trailer, and one for each operation's record:
 *
 *   program   lines, in order. A line with a guard may be absent from a record, and a wrapping one may repeat
 *   line      items, in order. Its descriptor word, separators and line end are items too
 *   item      known bytes, or a hole with the codec that fills it
 *
 * Programs say all there is to the bytes, so files are read back by them. Slots (prepare.c) and steps (steps.h) only
 * make writing fast.
 *
 * The insert and update programs are the same where the layout does not write the operation. */
#pragma once

#include "formats/layout/codec.h"
#include "formats/layout/form.h"
#include "formats/value/text.h"

enum { RDW_LEN = 4, RDW_MOST = 32760 };

enum item_kind {
    /* `bytes`: text, a separator, padding, the line end, or something known such as a name or the operation. So are a
     * key level that the entity lacks, the values of a deleted row, and `values` where it cannot vary. */
    ITEM_KNOWN,
    ITEM_CELL,    /* a value, its indicator or a legacy key, which form_prepare leaves in `slot` */
    ITEM_NUMBER,  /* a key, a converted column or its indicator, a position, `partition`, `part`, `values` or `piece` */
    ITEM_TOTAL,   /* a control total, in a trailer */
    ITEM_RDW,     /* the line's length, itself included, in two big-endian bytes; then two zeros */
    ITEM_PADDING, /* spaces up to the line's width, in a line whose content varies in length */
};

struct item {
    enum item_kind kind;
    enum origin_word from; /* FROM_TEXT for separators, padding and line ends as well */
    int column;            /* that it belongs to, or -1 */
    unsigned level;        /* of a key or legacy key, or of a column that carries the row's own key; else 0 */
    struct codec *codec;   /* NULL for what is no field of the layout */
    struct span bytes;     /* of ITEM_KNOWN */
    bool is_padding;       /* of ITEM_KNOWN: the spaces that fill the line */
    unsigned slot;         /* of ITEM_CELL; of `sum`, `min` and `max`, their place among the aggregates */
    long size;             /* in bytes, or -1 if that varies */
    long start;            /* from the line's start in the layout's measure, or -1 if that varies */
};

enum guard { GUARD_NONE, GUARD_PRESENT, GUARD_NULL };

struct line {
    const struct part *part;
    struct item *items;
    size_t count;
    int column;       /* of a column line, which `values` counts once however often it wraps; else -1 */
    enum guard guard; /* written only if the column has a value, or only if it is NULL */
    /* The value that runs on, or NULL. The line is written once for each codec_piece of it, and at least once. */
    const struct item *wrapped;
    unsigned width; /* without descriptor word and line end; 0 if it is as long as its content */
    long size;      /* in bytes, all told, or -1 if that varies */
};

struct program {
    struct line *lines;
    size_t count;
    long size;                 /* in bytes, or -1 if that varies */
    bool guarded;              /* some line has a guard */
    const struct steps *steps; /* of a record */
};

/* One array of prepared cells, and which canonical cells need more than the quick treatment. */
struct slot {
    const struct item *item; /* the first that reads it */
    enum file_kind kind;
    const char *name; /* for rejects */
    enum treatment {
        TREAT_KEEP,    /* they already are the bytes to write */
        TREAT_REWRITE, /* format a date, put quotes around, encode: whichever apply */
        TREAT_FULLY,   /* every cell goes through codec_write */
    } treatment;
    bool searched;           /* for `special` */
    struct byte_set special; /* a cell that holds one of these goes through codec_write, */
    uint32_t longest;        /* as does a longer one, */
    int bad_first, bad_last; /* one that starts or ends with these (-1 for none), */
    bool bad_empty;          /* and perhaps an empty one */
    struct span null;        /* what stands for NULL, less any fill that rendering adds */
};

struct aggregate {
    enum origin_word from; /* FROM_SUM, FROM_MIN or FROM_MAX */
    int column;
    bool loses_spaces[2]; /* at a text's end, and at its start, to some field's padding; they must not count */
};

struct form {
    const struct layout *layout;
    struct form_spec spec;
    struct encoding encoding;
    enum newline newline;
    struct span line_end;          /* encoded */
    const char **constants;        /* by their place in the layout */
    unsigned facts;                /* that hold throughout */
    int carriers[MOST_KEY_LEVELS]; /* the first column that carries each key level, or -1 */

    /* By file kind, and by operation. A full run has only the first of each, and a nested child has no upsert files. */
    struct program header[2], trailer[2], record[3];

    struct slot *slots;
    size_t slot_count;
    struct aggregate *aggregates;
    size_t aggregate_count;
    bool totals_keys; /* a trailer writes key_sum, key_min or key_max */
    bool vector;      /* render with AVX2 */
};

struct aggregate_total {
    struct sum sum;
    struct buffer extreme; /* canonical. Numbers compare by value, and all else by its UTF-8 bytes */
    bool any;              /* without one, `min` and `max` are NULL */
};

/* Deleted rows count in `records`, `lines`, `operations` and the keys' totals only. */
struct totals {
    const struct form *form;
    uint64_t records, lines, operations[3];
    unsigned __int128 key_sum;
    uint64_t key_min, key_max; /* UINT64_MAX and 0 without a key; both are then written as 0 */
    struct sum total;
    struct aggregate_total aggregates[];
};

void totals_add_key(struct totals *t, uint64_t key1);
/* Counts a value that is not NULL into one of the aggregates. */
void totals_add_value(struct totals *t, size_t aggregate, struct span canonical);
/* Counts in all but the lines. */
void totals_add_rows(struct totals *t, enum file_kind kind, const struct rows *rows, const uint32_t *picks,
                     size_t count);
/* The canonical value of an ITEM_TOTAL, which may lie in `room`. */
struct span totals_value(const struct totals *t, const struct item *item, char room[NUMBER_ROOM]);

/* Where in an entity's output a condition is tested or a word is looked up. */
struct scene {
    const struct form *form;
    unsigned facts;
    int column;     /* or -1 */
    unsigned level; /* or 0 */
    enum operation operation;
    const struct written_file *file; /* or NULL */
};

struct scene scene_of_form(const struct form *form);
struct scene scene_of_column(struct scene s, int column);
struct scene scene_of_level(struct scene s, unsigned level);
struct scene scene_of_file(struct scene s, const struct written_file *file);
/* The canonical text of a known word, or of a number of the scene's file. It may lie in `mem`. */
bool scene_value(const struct scene *s, struct reference word, struct place at, struct arena *mem, const char **out,
                 struct error *err);
/* The most bytes of a column's text or digits of its number, by the layout's default if it declares none. */
unsigned form_column_size(const struct form *form, int column);

/* The stages of form_compile, in order. */
bool programs_unroll(struct arena *mem, struct form *form, struct error *err);
bool programs_check(const struct form *form, struct error *err);
bool guards_check(const struct form *form, enum operation op, struct error *err); /* a part of programs_check */
void slots_assign(struct arena *mem, struct form *form);
bool companions_check(const struct form *form, struct error *err);

static inline unsigned form_operations(const struct form *form)
{
    return form->spec.incremental ? 3 : 1;
}
