#include "formats/layout/style.h"

#include <ctype.h>

enum controls { CONTROLS_REJECT, CONTROLS_KEEP, CONTROLS_JSON };

static const struct flaw holds_control = { "holds a control character, such as a tab or line break",
                                           "remove it from the source, or use a layout that escapes it" };
static const struct flaw holds_refused = { "holds a character that the layout cannot write",
                                           "remove it from the source, or give the layout's style an escape for it" };
static const struct flaw too_long = { "is longer than the target allows", "shorten it" };
static const struct flaw no_word = { "is not one that the layout knows",
                                     "use another, or add it to `words` in a copy of the layout" };

static bool is_control(unsigned char c)
{
    return c < ' ' || c == 0x7f;
}

static void set_controls(struct arena *mem, struct style *s, enum controls controls)
{
    s->refuses_c1 = controls == CONTROLS_REJECT;
    for (unsigned char c = 0; c < 128; c++) {
        s->refused[c] |= is_control(c) && controls == CONTROLS_REJECT;
        if (c < ' ' && controls == CONTROLS_JSON)
            s->escapes[c] = span_of(arena_printf(mem, "\\u%04x", c));
    }
}

static bool is_ascii(const char *text, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if ((unsigned char)text[i] > 127)
            return false;
    return true;
}

static bool ascii_text(const struct node *n, struct error *err)
{
    const char *text;
    return !n || (node_text(n, &text, err) &&
                  (is_ascii(n->text, n->len) ||
                   error_usage(err, n->at, "use ASCII characters only", "`%s` cannot be \"%s\"", n->key, n->text)));
}

static bool parse_quotes(const struct node *n, struct style *s, struct error *err)
{
    if (!n)
        return true;
    if (!ascii_text(n, err))
        return false;
    if (n->len < 1 || n->len > 2)
        return error_usage(err, n->at, "give one character, or an opening and a closing one: \"[]\"",
                           "`quote` cannot be \"%s\"", n->text);
    s->open = n->text[0];
    s->close = n->text[n->len - 1];
    return true;
}

static bool parse_escapes(const struct node *map, struct style *s, struct error *err)
{
    if (map && map->kind != NODE_MAP)
        return error_usage(err, map->at, "write it like {\"\\t\": '\\t'}", "`escapes` must map characters to text");
    for (size_t i = 0; map && i < map->count; i++) {
        const struct node *n = &map->items[i];
        unsigned char c = (unsigned char)n->key[0];
        if (!c || c > 127 || n->key[1])
            return error_usage(err, n->at, "name one ASCII character; in double quotes, \"\\t\" is a tab",
                               "`%s` cannot be escaped", n->key);
        if (!ascii_text(n, err))
            return false;
        s->refused[c] = false;
        s->escapes[c] = n->len == 1 && n->text[0] == (char)c ? (struct span){ 0 } : (struct span){ n->text, n->len };
    }
    return true;
}

/* "A-Z0-9_" */
static void allow_only(const struct node *n, struct style *s)
{
    memset(s->refused, true, sizeof s->refused);
    for (size_t i = 0; i < n->len; i++) {
        unsigned char first = (unsigned char)n->text[i];
        if (i + 2 < n->len && n->text[i + 1] == '-')
            i += 2;
        for (unsigned c = first; c <= (unsigned char)n->text[i]; c++)
            s->refused[c] = false;
    }
}

static bool parse_words(const struct node *map, struct style *s, struct error *err)
{
    const char *text;
    s->words = map;
    if (map && map->kind != NODE_MAP)
        return error_usage(err, map->at, "write it like {UTF-8: utf8mb4}", "`words` must map words to text");
    for (size_t i = 0; map && i < map->count; i++)
        if (!node_text(&map->items[i], &text, err))
            return false;
    return true;
}

static bool parse_style(struct arena *mem, const struct node *n, struct style *s, struct error *err)
{
    const struct node *only = node_get(n, "only"), *refuse = node_get(n, "refuse");
    unsigned controls = CONTROLS_REJECT;
    *s = (struct style){ .name = n->key, .at = n->at };
    if (!node_check_keys(
            n,
            NAMES("quote", "always", "escapes", "controls", "refuse", "only", "otherwise", "upper", "longest", "words"),
            "a style", err) ||
        !node_choice(node_get(n, "controls"), NAMES("reject", "keep", "json"), &controls, err) ||
        !ascii_text(only, err) || !ascii_text(refuse, err))
        return false;
    if (only)
        allow_only(only, s);
    set_controls(mem, s, controls);
    if (!parse_quotes(node_get(n, "quote"), s, err) || !node_flag(node_get(n, "always"), &s->always, err) ||
        !parse_escapes(node_get(n, "escapes"), s, err) || !node_flag(node_get(n, "upper"), &s->upper, err) ||
        !node_text(node_get(n, "otherwise"), &s->otherwise, err) || !parse_words(node_get(n, "words"), s, err) ||
        !node_unsigned(node_get(n, "longest"), 1, 1 << 16, &s->longest, err))
        return false;
    for (size_t i = 0; refuse && i < refuse->len; i++)
        s->refused[(unsigned char)refuse->text[i]] = true;
    if (s->close && !s->escapes[(unsigned char)s->close].data)
        s->refused[(unsigned char)s->close] = true;
    if (s->always && !s->open)
        return error_usage(err, n->at, "add `quote: '\"'`", "a style with `always` needs a quote");
    return true;
}

bool styles_parse(struct arena *mem, const struct node *map, struct styles *out, struct error *err)
{
    *out = (struct styles){ .plain.name = "plain" };
    set_controls(mem, &out->plain, CONTROLS_REJECT);
    if (!map)
        return true;
    if (map->kind != NODE_MAP)
        return error_usage(err, map->at, "write it like {csv: {quote: '\"'}}", "`styles` must map names to styles");
    out->items = ARENA_NEW(mem, struct style, map->count);
    for (; out->count < map->count; out->count++)
        if (!parse_style(mem, &map->items[out->count], &out->items[out->count], err))
            return false;
    return true;
}

const struct style *styles_find(const struct styles *styles, const char *name, struct place at, struct error *err)
{
    const char **names = memory_zeroed(styles->count + 1, sizeof *names);
    for (size_t i = 0; i < styles->count; i++)
        names[i] = styles->items[i].name;
    int found = names_find(names, name);
    if (found < 0) {
        error_usage(err, at, "define it under `styles`", "there is no style `%s`", name);
        if (styles->count)
            names_suggest(err, names, name);
    }
    free(names);
    return found < 0 ? NULL : &styles->items[found];
}

bool style_check_reversible(const struct style *s, struct place used_at, struct error *err)
{
    if (s->upper || s->otherwise || s->words)
        return error_usage(err, used_at, "keep `upper`, `otherwise` and `words` for names",
                           "the style `%s` would change values", s->name);
    for (unsigned c = 0; c < 128; c++) {
        struct span escape = s->escapes[c];
        if (!escape.data)
            continue;
        unsigned char first = (unsigned char)escape.data[0];
        if (!escape.len || !(s->escapes[first].data || s->refused[first]))
            return error_usage(err, s->at, "escape its first character too, or list that under `refuse`",
                               "the escape `%.*s` could not be told from the same text in a value", SPAN_ARGS(escape));
        for (unsigned other = 0; other < 128; other++)
            if (other != c && s->escapes[other].data && s->escapes[other].len >= escape.len &&
                memcmp(s->escapes[other].data, escape.data, escape.len) == 0)
                return error_usage(err, s->at, "give each character an escape that starts no other",
                                   "the escape `%.*s` is ambiguous", SPAN_ARGS(escape));
    }
    return true;
}

bool style_needs_quotes(const struct style *s, struct span text)
{
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c == '\n' || c == '\r' || c == (unsigned char)s->open || (c < 128 && s->escapes[c].data))
            return true;
    }
    return span_trim(text).len != text.len;
}

/* Encodings are spelt in many ways, so only letters and digits count. */
static bool same_word(const char *word, struct span text)
{
    for (size_t i = 0;; word++, i++) {
        while (*word && !isalnum((unsigned char)*word))
            word++;
        while (i < text.len && !isalnum((unsigned char)text.data[i]))
            i++;
        if (!*word || i == text.len)
            return !*word && i == text.len;
        if (tolower((unsigned char)*word) != tolower((unsigned char)text.data[i]))
            return false;
    }
}

static const struct flaw *write_word(const struct node *words, struct span text, struct buffer *out)
{
    for (size_t i = 0; i < words->count; i++) {
        if (same_word(words->items[i].key, text)) {
            buffer_add(out, (struct span){ words->items[i].text, words->items[i].len });
            return NULL;
        }
    }
    return &no_word;
}

static unsigned char cased(const struct style *s, char c)
{
    return (unsigned char)(s->upper && c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

/* Keeps what the style allows, and never starts or ends with the stand-in. */
static void write_allowed(const struct style *s, struct span text, struct buffer *out)
{
    size_t start = out->len;
    bool gap = false;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = cased(s, text.data[i]);
        if (s->refused[c]) {
            gap = out->len > start;
            continue;
        }
        const char *before = gap ? s->otherwise : "";
        if (s->longest && out->len - start + strlen(before) >= s->longest)
            return;
        buffer_add_text(out, before);
        buffer_add_byte(out, (char)c);
        gap = false;
    }
}

static const struct flaw *write_escaped(const struct style *s, struct span text, struct buffer *out)
{
    if (s->longest && text.len > s->longest)
        return &too_long;
    char *end = buffer_room(out, text.len);
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = cased(s, text.data[i]);
        if (s->refused[c])
            return is_control(c) ? &holds_control : &holds_refused;
        if (c == 0xc2 && s->refuses_c1 && i + 1 < text.len && (unsigned char)text.data[i + 1] < 0xa0)
            return &holds_control;
        if (c < 128 && s->escapes[c].data) {
            out->len = (size_t)(end - out->data);
            buffer_add(out, s->escapes[c]);
            end = buffer_room(out, text.len - i);
        } else {
            *end++ = (char)c;
        }
    }
    out->len = (size_t)(end - out->data);
    return NULL;
}

const struct flaw *style_write(const struct style *s, struct span text, bool quoted, struct buffer *out)
{
    const struct flaw *flaw = NULL;
    if (quoted)
        buffer_add_byte(out, s->open);
    if (s->words)
        flaw = write_word(s->words, text, out);
    else if (s->otherwise)
        write_allowed(s, text, out);
    else
        flaw = write_escaped(s, text, out);
    if (quoted)
        buffer_add_byte(out, s->close);
    return flaw;
}
