/* Reads a layout's `styles`, and checks them. */
#include "formats/layout/style.h"

#include <ctype.h>

enum controls { CONTROLS_REJECT, CONTROLS_KEEP, CONTROLS_JSON };

static void set_controls(struct arena *mem, struct style *s, enum controls controls)
{
    s->refuses_c1 = controls == CONTROLS_REJECT;
    for (unsigned char c = 0; c < 128; c++) {
        s->refused[c] |= iscntrl(c) && controls == CONTROLS_REJECT;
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
    for (size_t c = 0; c < COUNT_OF(s->escapes); c++)
        if (s->escapes[c].data)
            s->escaped[s->escaped_count++] = (unsigned char)c;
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
