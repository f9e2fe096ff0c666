#include "formats/source/delimited/dialect.h"

#include "base/machine.h"

#include "formats/value/signs.h"
#include <ctype.h>

enum { MOST_SKIPPED_LINES = 10000 };

const char *dialect_sign_name(struct arena *mem, struct span sign)
{
    return sign_name(sign) ? sign_name(sign) : arena_text(mem, sign);
}

static bool read_sign(const struct node *n, struct span *out, struct error *err)
{
    const char *text;
    if (!n)
        return true;
    if (!node_text(n, &text, err))
        return false;
    *out = sign_by_name((struct span){ text, n->len });
    return true;
}

static bool read_mark(const struct node *n, char *out, struct error *err)
{
    struct span sign = { out, *out != 0 };
    if (!read_sign(n, &sign, err))
        return false;
    if (sign.len > 1 || (sign.len && !ispunct((unsigned char)sign.data[0])))
        return error_usage(err, n->at, "give one ASCII sign, such as \"'\" or '\\', or `none`", "`%s` cannot be \"%s\"",
                           n->key, n->text);
    *out = (char)(sign.len ? sign.data[0] : 0);
    return true;
}

bool dialect_allows_delimiter(const struct dialect *d, struct span text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        if (!c || c == '\n' || c == '\r' || c == d->quote || c == d->escape || isalnum((unsigned char)c))
            return false;
    }
    return text.len && text.len <= MOST_DELIMITER_BYTES;
}

static bool read_dialect(const struct node *spec, struct dialect *d, struct error *err)
{
    const struct node *delimiter = node_get(spec, "delimiter");
    *d = (struct dialect){ .quote = '"', .trim = true, .vector = machine_has_avx2() };
    if (!read_mark(node_get(spec, "quote"), &d->quote, err) || !read_mark(node_get(spec, "escape"), &d->escape, err) ||
        !node_flag(node_get(spec, "trim"), &d->trim, err) || !read_sign(delimiter, &d->delimiter, err))
        return false;
    if (d->escape == d->quote) /* a doubled quote is always understood */
        d->escape = 0;
    if (delimiter && !dialect_allows_delimiter(d, d->delimiter)) {
        error_usage(err, delimiter->at, NULL, "`delimiter` cannot be \"%s\"", delimiter->text);
        return error_hint(err,
                          "give `tab`, or signs in quotes such as \";\" or \"||\": up to %d bytes, with no letter, "
                          "digit, quote, escape or line end",
                          MOST_DELIMITER_BYTES);
    }
    return true;
}

static bool read_notation(const struct node *spec, struct notation *out, struct error *err)
{
    const struct node *decimal = node_get(spec, "decimal"), *thousands = node_get(spec, "thousands");
    struct span point = span_of("."), mark = span_of("");
    if (!read_sign(decimal, &point, err) || !read_sign(thousands, &mark, err))
        return false;
    if (!span_equal(point, span_of(".")) && !span_equal(point, span_of(",")))
        return error_usage(err, decimal->at, "write \".\" or \",\", in quotes", "`decimal` cannot be \"%s\"",
                           decimal->text);
    *out = (struct notation){ .decimal = point.data[0] };
    if (span_equal(point, mark))
        return error_usage(err, thousands->at, "set `decimal` to the other of \".\" and \",\"",
                           "\"%s\" cannot mark both thousands and decimals", mark.data);
    for (const char *const *known = NAMES("", ",", ".", " ", "'", "_", "\u2019", "\u00a0", "\u202f", "\u2009"); *known;
         known++) {
        if (span_equal(mark, span_of(*known))) {
            memcpy(out->thousands, mark.data, mark.len);
            return true;
        }
    }
    return error_usage(err, thousands->at, "write a comma, point, apostrophe or space, in quotes",
                       "`thousands` cannot be \"%s\"", thousands->text);
}

static bool check_texts(const struct node *list, struct error *err)
{
    const char *text;
    for (size_t i = 0; i < node_count(list); i++)
        if (!node_text(node_item(list, i), &text, err))
            return false;
    return true;
}

static bool check_names(const struct node *names, struct error *err)
{
    if (names && (!node_count(names) || node_count(names) > MOST_COLUMNS))
        return error_usage(err, names->at, "name each of the file's columns, in order",
                           "`names` takes from 1 to %d names", MOST_COLUMNS);
    return check_texts(names, err);
}

bool delimited_options_read(const struct node *spec, struct delimited_options *out, struct error *err)
{
    const char *encoding;
    unsigned totals = TOTALS_REJECT;
    if (!node_choice(node_get(spec, "totals"), NAMES("reject", "skip", "keep"), &totals, err))
        return false;
    *out = (struct delimited_options){ .header = true,
                                       .totals = totals,
                                       .names = node_get(spec, "names"),
                                       .nulls = node_get(spec, "nulls"),
                                       .encoding = node_get(spec, "encoding") };
    if (out->names && !node_get(spec, "header"))
        return error_usage(err, out->names->at,
                           "add `header: false` if the first line is a row, or `header: true` if the names replace it",
                           "`names` leaves open whether the file has a header");
    return read_dialect(spec, &out->dialect, err) && read_notation(spec, &out->notation, err) &&
           node_flag(node_get(spec, "header"), &out->header, err) &&
           node_unsigned(node_get(spec, "skip"), 0, MOST_SKIPPED_LINES, &out->skip, err) &&
           check_names(out->names, err) && check_texts(out->nulls, err) && node_text(out->encoding, &encoding, err);
}

struct field dialect_field(const struct dialect *d, struct span raw)
{
    struct span text = d->trim ? span_trim(raw) : raw;
    if (d->quote && text.len >= 2 && text.data[0] == d->quote)
        return (struct field){ { text.data + 1, text.len - 2 }, true };
    return (struct field){ text, false };
}

/* Before any other byte, such as the d of C:\data, the escape is plain text. */
static bool is_escapable(const struct dialect *d, char c)
{
    return c == d->escape || (d->quote && c == d->quote) || c == d->delimiter.data[0] || c == '\n' || c == '\r';
}

size_t dialect_unescape(const struct dialect *d, struct field field, char *out)
{
    const char *in = field.text.data;
    size_t len = 0;
    for (size_t i = 0; i < field.text.len; i++) {
        if (i + 1 < field.text.len &&
            ((field.quoted && in[i] == d->quote) || (d->escape && in[i] == d->escape && is_escapable(d, in[i + 1]))))
            i++;
        out[len++] = in[i];
    }
    return len;
}
