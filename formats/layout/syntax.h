/* A layout as its file has it, checked as far as is possible without an entity. docs/layouts.md is the language. */
#pragma once

#include "formats/layout/layout.h"
#include "formats/layout/style.h"
#include "formats/layout/words.h"
#include "formats/schema.h"

#include <limits.h>

enum { MOST_WIDTH = 1 << 20, MOST_NESTING = 4, TYPE_COUNT = TYPE_TIMESTAMP + 1 };
/* Stands for the word that a width may be: `size` on a field, `longest` on the layout. */
#define WIDTH_BY_WORD UINT_MAX

enum newline { NEWLINE_LF, NEWLINE_CRLF, NEWLINE_NL, NEWLINE_NONE };
extern const char *const newline_names[]; /* ends in NULL */

/* Constant text, or the very bytes to write if it was given as {hex: ...}. `text.data` is NULL if it is absent. */
struct literal {
    struct span text;
    bool raw;
};

enum alignment { ALIGN_LEFT, ALIGN_RIGHT, ALIGN_BY_KIND };
enum storage { AS_TEXT, AS_ZONED, AS_PACKED, AS_BINARY };
/* As text, SIGNED_LEADING and SIGNED_TRAILING always write + or -; in a zoned number they share a digit's byte. */
enum sign { SIGNED_MINUS, SIGNED_LEADING, SIGNED_TRAILING, SIGNED_TRAILING_MINUS, SIGNED_NEVER };

struct field {
    struct place at;
    struct reference source;
    struct literal text;
    unsigned width, max_width; /* 0 for none, or WIDTH_BY_WORD */
    enum alignment align;
    struct literal fill;
    bool trim; /* fill at a value's padded end is no part of it */
    struct literal null, empty, present;
    const struct style *style;
    unsigned prefix; /* bytes of binary length before the value */
    bool little_endian;
    char join; /* between the parts of a compound legacy key */

    enum storage storage;
    enum sign sign;
    char point; /* 0 if it is implied */
    int scale;  /* -1 for the column's own */
    bool low_digits;

    const char *format; /* of a date or timestamp; NULL for the layout's */
    unsigned pivot;

    bool wants_number, wants_date; /* it is for one named column, and has options that only such a type heeds */
};

enum each { EACH_COLUMN, EACH_LEVEL, EACH_NAMED, EACH_ONCE };

/* A line, a group of fields within one, or a field. */
struct part {
    struct place at;
    struct condition when;
    const struct node *entities; /* the only ones that it is written for, or NULL */
    enum each each;
    const struct node *columns; /* of EACH_NAMED */

    const struct field *field; /* NULL for a line or group, which has the following */
    struct part *parts;
    size_t count;
    struct literal separator;

    /* Of a line only. */
    bool skip_nulls, wrap;
    unsigned width;
};

struct section {
    struct part *lines;
    size_t count;
};

struct template;

struct companion_spec {
    struct condition when;
    bool each_file;
    const struct template *name, *text;
};

struct layout {
    struct place at;
    struct span text;
    const char *name, *description, *version, *extension, *compression;
    const struct node *encoding; /* or NULL */
    enum newline newline;
    bool characters; /* widths count characters, not bytes */
    bool rdw;        /* each line starts with a z/OS record descriptor word */
    const char *formats[TYPE_COUNT], *types[TYPE_COUNT], *operations[3];
    unsigned sizes[TYPE_COUNT]; /* of columns that declare none */
    unsigned pivot;
    struct styles styles;

    const struct node *constants, *snippets;   /* maps, or NULL */
    const struct template **constant_defaults; /* NULL for one that the job must give */

    struct section header, record, trailer;
    bool tells_operations; /* its records differ by operation */
    bool tells_entities;   /* and by entity */
    bool has_column_lines;
    bool names_key_levels; /* it writes some of key1 to key4 */

    const struct template *file_name, *member_name; /* the second may be NULL */
    struct companion_spec *companions;
    size_t companion_count;
};

/* Parses a list of lines. `width` is the layout's. */
bool section_parse(struct arena *mem, struct layout *l, const struct node *lines, unsigned scope, unsigned width,
                   struct section *out, struct error *err);
/* A number, or else `word` for WIDTH_BY_WORD. Accepts a NULL node. */
bool width_parse(const struct node *n, const char *word, unsigned *out, struct error *err);
