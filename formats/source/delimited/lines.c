#include "formats/source/delimited/lines.h"

#include "formats/source/delimited/scan.h"

#include <ctype.h>
#include <strings.h>

static size_t first_row_end(const struct dialect *d, struct span text, struct separators *found)
{
    size_t whole = scan_rows(d, text, 1).len;
    if (!whole)
        return SIZE_MAX;
    scan_separators(d, text.data, 0, whole, found);
    return found->rows[0];
}

struct line line_read(struct arena *mem, const struct dialect *d, struct span text)
{
    struct separators found = { 0 };
    size_t end = first_row_end(d, text, &found);
    if (end == SIZE_MAX)
        return (struct line){ 0 };
    struct line line = { .raw = { text.data, end } };
    line.len = end + (end + 1 < text.len ? line_end_len(text.data + end) : 1);
    line.values = ARENA_NEW(mem, struct span, MIN(found.field_count, MOST_COLUMNS + 1));
    for (size_t start = 0; start <= end && line.count <= MOST_COLUMNS;) {
        size_t stop = found.fields[line.count];
        struct field field = dialect_field(d, (struct span){ text.data + start, stop - start });
        char *value = arena_zeroed(mem, field.text.len + 1, 1);
        struct span kept = { value, dialect_unescape(d, field, value) };
        line.values[line.count++] = kept;
        line.quoted |= field.quoted;
        if (span_trim(kept).len) {
            line.filled++;
            line.reach = line.count;
        }
        start = stop + d->delimiter.len;
    }
    separators_free(&found);
    return line;
}

static bool take(struct span *text, struct span start)
{
    if (text->len < start.len || strncasecmp(text->data, start.data, start.len) != 0)
        return false;
    *text = (struct span){ text->data + start.len, text->len - start.len };
    return true;
}

bool line_is_empty(const struct dialect *d, struct span raw)
{
    bool several = false, quotes = false, quotes_here = false;
    for (size_t i = 0; i < raw.len;) {
        const char *at = raw.data + i;
        if (*at == d->delimiter.data[0] && raw.len - i >= d->delimiter.len &&
            memcmp(at, d->delimiter.data, d->delimiter.len) == 0) {
            several = true, quotes_here = false;
            i += d->delimiter.len;
        } else if (*at == ' ' || *at == '\t' || *at == '\x1a') {
            i++;
        } else if (d->quote && !quotes_here && i + 1 < raw.len && at[0] == d->quote && at[1] == d->quote) {
            quotes = quotes_here = true;
            i += 2;
        } else {
            return false;
        }
    }
    return several || !quotes;
}

bool line_is_footer(const struct dialect *d, struct span raw, uint64_t *rows)
{
    /* Of sqlcmd, psql, SQL*Plus and Db2's command line. */
    static const char *const bracketed[] = { "rows affected)", "row affected)", "row(s) affected)",
                                             "rows)",          "row)",          NULL };
    static const char *const bare[] = { "rows selected.", "row selected.", "record(s) selected.", NULL };
    struct span rest = span_trim(raw);
    const char *const *endings = take(&rest, span_of("(")) ? bracketed : bare;
    struct span digits = { rest.data, 0 };
    while (digits.len < rest.len && isdigit((unsigned char)rest.data[digits.len]))
        digits.len++;
    if (!span_to_number(digits, rows) || !take(&rest, digits) || !take(&rest, span_of(" ")))
        return false;
    for (; *endings; endings++)
        if (take(&rest, span_of(*endings)))
            return line_is_empty(d, rest);
    return false;
}

bool line_has_marker(const struct dialect *d, struct span raw, struct span marker)
{
    const char *stop = memmem(raw.data, raw.len, d->delimiter.data, d->delimiter.len);
    struct span first = { raw.data, stop ? (size_t)(stop - raw.data) : raw.len };
    return span_equal(span_trim(dialect_field(d, first).text), marker);
}
