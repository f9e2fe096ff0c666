#include "formats/source/mainframe/picture.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_BINARY_DIGITS = 18, LONGEST_NUMERIC = 127 };

static const struct {
    const char *word;
    enum usage usage;
} usages[] = {
    { "DISPLAY", USAGE_DISPLAY },
    { "COMP-3", USAGE_PACKED },
    { "PACKED-DECIMAL", USAGE_PACKED },
    { "COMP", USAGE_BINARY },
    { "COMP-4", USAGE_BINARY },
    { "BINARY", USAGE_BINARY },
    { "COMP-5", USAGE_NATIVE },
    { "COMP-1", USAGE_SINGLE },
    { "COMP-2", USAGE_DOUBLE },
    { "NATIONAL", USAGE_NATIONAL },
    { "DISPLAY-1", USAGE_DBCS },
    { "INDEX", USAGE_POINTER },
    { "POINTER", USAGE_POINTER },
    { "FUNCTION-POINTER", USAGE_POINTER },
    { "PROCEDURE-POINTER", USAGE_LONG_POINTER },
    { "COMP-0", USAGE_FOREIGN },
    { "COMP-6", USAGE_FOREIGN },
    { "COMP-9", USAGE_FOREIGN },
    { "COMP-N", USAGE_FOREIGN },
    { "COMP-X", USAGE_FOREIGN },
    { "BINARY-CHAR", USAGE_FOREIGN },
    { "BINARY-SHORT", USAGE_FOREIGN },
    { "BINARY-LONG", USAGE_FOREIGN },
    { "BINARY-DOUBLE", USAGE_FOREIGN },
    { "FLOAT-SHORT", USAGE_FOREIGN },
    { "FLOAT-LONG", USAGE_FOREIGN },
};

enum usage usage_of(const char *word)
{
    static const char in_full[] = "COMPUTATIONAL";
    bool long_form = strncasecmp(word, in_full, strlen(in_full)) == 0;
    for (size_t i = 0; i < COUNT_OF(usages); i++) {
        const char *known = usages[i].word;
        if (long_form ? strncmp(known, "COMP", 4) == 0 && strcasecmp(word + strlen(in_full), known + 4) == 0
                      : strcasecmp(word, known) == 0)
            return usages[i].usage;
    }
    return USAGE_UNSTATED;
}

struct picture {
    const char *text;
    struct item *item;
    struct error *err;
    uint64_t length;                   /* with repeats written out */
    uint64_t counts[128];              /* by symbol */
    char symbols[LONGEST_NUMERIC + 1]; /* the first of them */
};

static bool refuse(const struct picture *p, const char *remedy, const char *why)
{
    return error_usage(p->err, p->item->at, remedy, "picture %s %s", p->text, why);
}

static bool malformed(const struct picture *p)
{
    return refuse(p, "write it as an IBM compiler takes it, such as X(10), S9(7)V99 or -Z(6)9.99", "is not valid");
}

static bool expand(struct picture *p)
{
    for (const char *c = p->text; *c;) {
        char symbol = (char)toupper((unsigned char)*c++);
        uint64_t repeat = 1;
        if (!strchr("AXNG9SVPZ*$+-.,B0/CRDE", symbol))
            return malformed(p);
        if (*c == '(') {
            const char *end = strchr(c, ')');
            if (!end || !span_to_number((struct span){ c + 1, (size_t)(end - c - 1) }, &repeat) || !repeat)
                return malformed(p);
            c = end + 1;
        }
        if (repeat > MOST_RECORD_BYTES - p->length)
            return refuse(p, "check its repeat count", "is longer than the limit of 1,048,576 bytes");
        if (p->length < LONGEST_NUMERIC)
            memset(p->symbols + p->length, symbol, MIN(repeat, LONGEST_NUMERIC - p->length));
        p->counts[(int)symbol] += repeat;
        p->length += repeat;
    }
    return p->length || malformed(p);
}

static unsigned count_of(const struct picture *p, const char *symbols)
{
    uint64_t count = 0;
    for (; *symbols; symbols++)
        count += p->counts[(int)*symbols];
    return (unsigned)count;
}

static unsigned take_run(const char **s, const char *symbol, size_t most)
{
    size_t count = MIN(strspn(*s, symbol), most);
    *s += count;
    return (unsigned)count;
}

/* S, V, 9 and P. Each P is a place that holds no digit, between the digits and the point. */
static bool read_plain_number(const struct picture *p, struct stored_number *n)
{
    const char *s = p->symbols;
    n->sign = take_run(&s, "S", 1) ? SIGN_TRAILING : SIGN_NONE;
    unsigned whole = take_run(&s, "9", SIZE_MAX), trailing = whole ? take_run(&s, "P", SIZE_MAX) : 0;
    take_run(&s, "V", 1);
    unsigned leading = whole ? 0 : take_run(&s, "P", SIZE_MAX), fraction = trailing ? 0 : take_run(&s, "9", SIZE_MAX);
    n->digits = whole + fraction;
    n->scale = (int)(leading + fraction) - (int)trailing;
    if (n->digits + leading + trailing > MOST_DIGITS)
        return refuse(p, "describe it as text, with PIC X", "has more than 38 digits");
    return (!*s && n->digits) || malformed(p);
}

static bool describe_number(const struct picture *p, const struct description *d)
{
    struct stored_number *n = &p->item->number;
    if (!read_plain_number(p, n))
        return false;
    if (d->usage == USAGE_PACKED) {
        n->storage = STORED_PACKED;
        n->width = n->digits / 2 + 1;
    } else if (d->usage == USAGE_BINARY || d->usage == USAGE_NATIVE) {
        if (n->digits > MOST_BINARY_DIGITS)
            return refuse(p, "compilers differ on its size: describe its bytes as FILLER, or export it as COMP-3",
                          "is binary with more than 18 digits, which is not IBM COBOL");
        n->storage = STORED_BINARY;
        n->width = n->digits <= 4 ? 2 : n->digits <= 9 ? 4 : 8;
        p->item->native = d->usage == USAGE_NATIVE;
    } else {
        if (n->sign != SIGN_NONE && d->sign != SIGN_NONE)
            n->sign = d->sign;
        n->width = n->digits + (n->sign == SIGN_LEADING_SEPARATE || n->sign == SIGN_TRAILING_SEPARATE);
    }
    if (d->own_sign && (n->sign == SIGN_NONE || n->storage != STORED_ZONED))
        return refuse(p, "start the picture with S, and give it no COMP", "cannot have a SIGN clause in IBM COBOL");
    p->item->kind = ITEM_NUMBER;
    p->item->size = n->width;
    return true;
}

static bool groups_thousands(const char *symbols, char mark, char point)
{
    const char *last = strrchr(symbols, mark), *at_point = strchr(symbols, point);
    return !last || ((!at_point || at_point > last) && strspn(last + 1, "9Z*$+-") >= 3);
}

static bool describe_edited(struct arena *mem, const struct picture *p, char point)
{
    struct item *item = p->item;
    if (count_of(p, "SP"))
        return refuse(p, "write a sign that takes a byte as + or -, or a point that takes none as V",
                      "mixes S or P with editing symbols, which is not IBM COBOL");
    if (!groups_thousands(p->symbols, point == '.' ? ',' : '.', point))
        return refuse(p,
                      point == '.' ? "if the program has DECIMAL-POINT IS COMMA, set `decimal: \",\"` under the source"
                                   : "remove `decimal` from the source",
                      "has another decimal point than the source");
    char *mask = arena_text(mem, span_of(p->symbols)), *end = mask;
    bool in_fraction = false, floated[128] = { 0 };
    for (const char *s = p->symbols; *s; s++) {
        /* Of a run of $, + or -, the first is no place for a digit. */
        bool digit = strchr("9Z*", *s) || floated[(int)*s];
        floated[(int)*s] = strchr("$+-", *s);
        item->number.digits += digit;
        item->number.scale += digit && in_fraction;
        in_fraction |= *s == point || *s == 'V';
        if (*s != 'V')
            *end++ = *s;
    }
    *end = '\0';
    item->kind = ITEM_EDITED;
    item->mask = mask;
    item->size = (uint32_t)(end - mask);
    return (item->number.digits && item->number.digits <= MOST_DIGITS) || malformed(p);
}

/* Dates, telephone numbers and the like, which are printed with marks that a number would lose. */
static bool is_printed_code(const struct picture *p, char point)
{
    size_t inner_blanks = strspn(p->symbols, "B") + (strstr(p->symbols, "BCR") || strstr(p->symbols, "BDB"));
    return count_of(p, "/0E") || p->counts[(int)point] > 1 || count_of(p, "B") - count_of(p, "D") > inner_blanks;
}

static bool describe_without_picture(const struct description *d, struct item *item, struct error *err)
{
    if (d->usage == USAGE_SINGLE || d->usage == USAGE_DOUBLE)
        item->kind = ITEM_FLOAT;
    else if (d->usage == USAGE_POINTER || d->usage == USAGE_LONG_POINTER)
        item->kind = ITEM_POINTER;
    else
        return error_usage(err, item->at, "give it a PIC, or items of a higher level number below it",
                           "%s has no picture", item->name ? item->name : "FILLER");
    item->size = d->usage == USAGE_DOUBLE || d->usage == USAGE_LONG_POINTER ? 8 : 4;
    return true;
}

bool picture_describe(struct arena *mem, const struct description *d, char point, struct item *item, struct error *err)
{
    if (!d->picture)
        return describe_without_picture(d, item, err);
    struct picture p = { .text = d->picture, .item = item, .err = err };
    if (!expand(&p))
        return false;
    bool display = d->usage == USAGE_UNSTATED || d->usage == USAGE_DISPLAY;
    if (count_of(&p, "NG") && count_of(&p, "NGB0/") == p.length) {
        item->kind = p.counts['G'] || d->usage == USAGE_DBCS ? ITEM_DBCS : ITEM_NATIONAL;
        item->size = 2 * (uint32_t)p.length;
        return true;
    }
    bool plain = count_of(&p, "9SVP") == p.length;
    if (!display && !(plain && d->usage >= USAGE_PACKED && d->usage <= USAGE_NATIVE))
        return refuse(&p, "remove the picture or the usage", "does not go with the item's USAGE");
    if (plain)
        return describe_number(&p, d);
    if (count_of(&p, "AX") ? count_of(&p, "AX9B0/") != p.length : count_of(&p, "NG") || p.length > LONGEST_NUMERIC)
        return malformed(&p);
    if (!count_of(&p, "AX") && !is_printed_code(&p, point))
        return describe_edited(mem, &p, point);
    item->kind = ITEM_TEXT;
    item->size = (uint32_t)p.length - count_of(&p, "SVP");
    return true;
}
