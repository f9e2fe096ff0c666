/* A style says how text is quoted and escaped, in a field or in a template. It works on UTF-8. */
#pragma once

#include "base/yaml.h"
#include "formats/batch.h"

struct style {
    const char *name;
    struct place at;
    /* The quotes, one ASCII character each, or 0. A style with quotes uses its escapes only between them. */
    char open, close;
    bool always;              /* quote all but numbers, and not only what needs it */
    struct span escapes[128]; /* what stands for each ASCII character; `data` is NULL where it stands for itself */
    unsigned char escaped[128], escaped_count; /* the characters that have an escape */
    bool refused[256];
    bool refuses_c1; /* the control characters U+0080 to U+009F */

    /* These change or look up text, so they serve names and never a row's values. */
    bool upper;
    const char *otherwise;    /* stands for each run of refused characters within the text; or NULL */
    unsigned longest;         /* in bytes; cuts only beside `otherwise`. 0 for no limit */
    const struct node *words; /* a map that replaces the whole text; or NULL */
};

struct styles {
    struct style *items;
    size_t count;
    struct style plain; /* refuses control characters, and changes nothing */
};

/* `map` may be NULL. */
bool styles_parse(struct arena *mem, const struct node *map, struct styles *out, struct error *err);
const struct style *styles_find(const struct styles *styles, const char *name, struct place at, struct error *err);
/* Fails unless every text written in this style can be told from every other. */
bool style_check_reversible(const struct style *style, struct place used_at, struct error *err);

/* Whether the text must be quoted for the style's own sake: it has an escape, a line break or spaces at an end. */
bool style_needs_quotes(const struct style *style, struct span text);
/* Appends the text. Returns NULL, or why it cannot be written. */
const struct flaw *style_write(const struct style *style, struct span text, bool quoted, struct buffer *out);
