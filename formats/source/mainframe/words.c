#include "formats/source/mainframe/words.h"

#include "base/buffer.h"
#include "base/names.h"

#include <ctype.h>

enum { INDICATOR = 6, RIGHT_MARGIN = 72, TAB_STOP = 8, LONGEST_WORD = 255, CTRL_Z = 0x1a };

struct splitter {
    struct arena *mem;
    struct words *out;
    struct place at;
    bool literal_open; /* the last line ended inside one */
    struct error *err;
};

/* Takes a line, with tabs as spaces. Stops keeping characters at `columns`. */
static void take_line(struct span *text, size_t columns, struct buffer *line)
{
    size_t i = 0;
    line->len = 0;
    for (size_t column = 0; i < text->len && text->data[i] != '\n' && text->data[i] != '\r'; i++) {
        char c = text->data[i];
        if (c == '\xc2' && i + 1 < text->len && text->data[i + 1] == '\xa0') /* pasted from a document */
            c = ' ', i++;
        size_t width = c == '\t' ? TAB_STOP - column % TAB_STOP : 1;
        for (; width; width--) {
            column += (c & 0xc0) != 0x80;
            if (column <= columns)
                buffer_add_byte(line, (char)(c == '\t' || c == '\f' || c == CTRL_Z ? ' ' : c));
        }
    }
    i += i + 1 < text->len && text->data[i] == '\r' && text->data[i + 1] == '\n';
    i += i < text->len;
    text->data += i, text->len -= i;
}

static bool add_word(struct splitter *s, struct span text, bool continued)
{
    struct word *last = continued && s->out->list.count ? &s->out->list.items[s->out->list.count - 1] : NULL;
    if (text.len + (last ? strlen(last->text) : 0) > LONGEST_WORD)
        return error_usage(s->err, s->at, "check that this is a copybook", "a word is longer than %d characters",
                           LONGEST_WORD);
    if (last)
        last->text = arena_printf(s->mem, "%s%.*s", last->text, SPAN_ARGS(text));
    else
        LIST_ADD(s->out->list, (struct word){ arena_text(s->mem, text), s->at.line });
    return true;
}

/* Passes a literal that starts at `quote`, with its doubled quotes. */
static const char *after_literal(struct splitter *s, const char *quote)
{
    const char *end = quote;
    do
        end = strchr(end + 1, *quote);
    while (end && *++end == *quote);
    s->literal_open = !end;
    return end ? end : quote + strlen(quote);
}

/* A comma, semicolon or period is punctuation only before a space. Otherwise it is part of a picture. */
static bool add_plain(struct splitter *s, struct span word, bool continued)
{
    char last = word.data[word.len - 1];
    word.len -= last == '.' || last == ',' || last == ';';
    if (word.len && !add_word(s, word, continued))
        return false;
    return last != '.' || add_word(s, span_of("."), false);
}

static bool add_words(struct splitter *s, const char *c, bool continued)
{
    if (s->literal_open && !continued)
        return error_usage(s->err, ((struct place){ s->at.file, s->at.line - 1 }),
                           "close it, or continue it with - in column 7", "a quote is never closed");
    for (; *(c += strspn(c, " ")) && strncmp(c, "*>", 2) != 0; continued = false) {
        size_t len = strcspn(c, " '\"");
        if (c[len] == '\'' || c[len] == '"') {
            if (!continued && !add_word(s, (struct span){ c + len, 1 }, false))
                return false;
            c = after_literal(s, c + len);
        } else {
            if (!add_plain(s, (struct span){ c, len }, continued))
                return false;
            c += len;
        }
    }
    return true;
}

/* Whether a line has an entry where its sequence number should be, as in `01 R.` */
static bool starts_too_early(const char *line)
{
    size_t level = strspn(line, " "), digits = strspn(line + level, "0123456789");
    size_t name = level + digits + strspn(line + level + digits, " ");
    return digits && digits <= 2 && name > level + digits && name <= INDICATOR && isalpha((unsigned char)line[name]);
}

static bool is_listing_control(const char *code)
{
    struct span word = span_trim(span_of(code));
    word.len -= word.len && word.data[word.len - 1] == '.';
    for (const char *const *known = NAMES("EJECT", "SKIP1", "SKIP2", "SKIP3"); *known; known++)
        if (names_match(word, span_of(*known)))
            return true;
    return false;
}

static bool add_line(struct splitter *s, const char *line, enum margins margins)
{
    const char *first = line + strspn(line, " ");
    char indicator = ' ';
    if (margins != MARGINS_NONE) {
        size_t len = strlen(line);
        if (starts_too_early(line) || (len > INDICATOR && *first != '*' && !strchr(" -*/Dd$", line[INDICATOR])))
            return error_usage(s->err, s->at, "start every entry in column 8 or later, or use no sequence numbers",
                               "column 7 holds no indicator");
        if (len <= INDICATOR || (*first == '*' && line[INDICATOR] != ' '))
            return true;
        indicator = line[INDICATOR];
        line += INDICATOR + 1;
    }
    const char *code = line + strspn(line, " ");
    bool comment = (indicator != ' ' && indicator != '-') || (*code == '*' && indicator == ' ') || !*code;
    return comment || strncmp(code, ">>", 2) == 0 || is_listing_control(code) || add_words(s, code, indicator == '-');
}

bool words_split(struct arena *mem, struct span text, enum margins margins, const char *file, struct words *out,
                 uint64_t *line, struct error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct splitter s = { .mem = mem, .out = out, .at = { file, 0 }, .err = err };
    struct buffer current = { 0 };
    bool ok = true;
    if (text.len >= 3 && memcmp(text.data, byte_order_mark, 3) == 0)
        text.data += 3, text.len -= 3;
    while (ok && text.len) {
        s.at.line++;
        take_line(&text, margins == MARGINS_FIXED ? RIGHT_MARGIN : SIZE_MAX, &current);
        ok = add_line(&s, buffer_text(&current), margins);
    }
    *line = s.at.line;
    buffer_free(&current);
    return ok;
}
