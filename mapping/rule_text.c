/* The rules that edit one value's characters. Their input is valid UTF-8 in NFC. */
#include "formats/value/cells.h"
#include "formats/value/text.h"
#include "formats/value/utf8.h"
#include "formats/value/words.h"
#include "mapping/rule.h"

enum { LONGEST_CHARACTER = 4, WIDEST_PAD = 4096, MOST_DECOMPOSED = 8 };
enum { SHARP_S = 0xdf, CAPITAL_SIGMA = 0x3a3, FINAL_SIGMA = 0x3c2, LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR };

/* Rewrites a value, a character at a time, at the end of the batch's text. */
struct rewriter {
    struct span rest;
    char *out;
    size_t len;
};

/* No rule here more than doubles a value. */
static inline struct rewriter rewriter_start(struct batch *b, struct cell c)
{
    char *out = buffer_room(&b->text, (size_t)c.len * 2 + LONGEST_CHARACTER);
    return (struct rewriter){ batch_span(b, c), out, 0 };
}

static inline int32_t take_character(struct span *s)
{
    int32_t c;
    size_t len = utf8_decode(*s, 0, &c);
    s->data += len, s->len -= len;
    return c;
}

static inline void put_character(struct rewriter *r, int32_t c)
{
    if (c < 0x80)
        r->out[r->len++] = (char)c;
    else
        r->len += (size_t)utf8proc_encode_char(c, (uint8_t *)r->out + r->len);
}

/* The top bit of each byte from `least` to `most`, in a word of ASCII. */
static inline uint64_t ascii_within(uint64_t word, unsigned least, unsigned most)
{
    return (word + EACH_BYTE(0x80 - least)) & ~(word + EACH_BYTE(0x7f - most)) & EACH_BYTE(0x80);
}

/* The word at an offset, with a harmless mark in place of what lies past the value. */
static inline uint64_t word_within(struct span s, size_t at)
{
    uint64_t past = s.len - at < 8 ? UINT64_MAX << 8 * (s.len - at) : 0;
    return (load_u64(s.data + at) & ~past) | (EACH_BYTE('.') & past);
}

static inline bool is_printable_ascii(struct span s)
{
    uint64_t others = 0;
    for (size_t at = 0; at < s.len; at += 8) {
        uint64_t word = word_within(s, at);
        others |= word | ~ascii_within(word, ' ', '~');
    }
    return !(others & EACH_BYTE(0x80));
}

/* Changes the case of the letters from `a` on, eight at a time. False if the value is not ASCII. */
static inline bool flip_ascii(struct batch *b, struct cell *c, unsigned a)
{
    struct rewriter r = rewriter_start(b, *c);
    uint64_t all = 0, flipped = 0;
    for (size_t at = 0; at < r.rest.len; at += 8) {
        uint64_t word = word_within(r.rest, at), flips = ascii_within(word, a, a + 25) >> 2;
        all |= word;
        flipped |= flips;
        word = htole64(word ^ flips);
        memcpy(r.out + at, &word, sizeof word);
    }
    if (all & EACH_BYTE(0x80))
        return false;
    *c = flipped ? batch_commit(b, c->len) : *c;
    return true;
}

static bool is_letter(int32_t c)
{
    if (c < 0x80)
        return (unsigned)((c | 0x20) - 'a') < 26;
    return utf8proc_category(c) >= UTF8PROC_CATEGORY_LU && utf8proc_category(c) <= UTF8PROC_CATEGORY_ME;
}

static struct cell to_upper(const struct rule *rule, struct batch *b, struct cell cell)
{
    (void)rule;
    if (flip_ascii(b, &cell, 'a'))
        return cell;
    struct rewriter r = rewriter_start(b, cell);
    while (r.rest.len) {
        int32_t c = take_character(&r.rest);
        if (c == SHARP_S) /* its own capital is in no single-byte code page */
            put_character(&r, 'S');
        put_character(&r, c == SHARP_S ? 'S' : utf8proc_toupper(c));
    }
    return cell_respelled(b, cell, r.len);
}

static struct cell recase(struct batch *b, struct cell cell, bool initials)
{
    struct rewriter r = rewriter_start(b, cell);
    for (bool in_word = false; r.rest.len;) {
        int32_t c = take_character(&r.rest);
        struct span ahead = r.rest;
        if (initials && !in_word)
            put_character(&r, c == SHARP_S ? c : utf8proc_totitle(c));
        else if (c == CAPITAL_SIGMA && in_word && !(ahead.len && is_letter(take_character(&ahead))))
            put_character(&r, FINAL_SIGMA);
        else
            put_character(&r, utf8proc_tolower(c));
        in_word = is_letter(c) || (c >= '0' && c <= '9');
    }
    return cell_respelled(b, cell, r.len);
}

static struct cell to_lower(const struct rule *rule, struct batch *b, struct cell cell)
{
    (void)rule;
    return flip_ascii(b, &cell, 'A') ? cell : recase(b, cell, false);
}

static struct cell to_title(const struct rule *rule, struct batch *b, struct cell cell)
{
    (void)rule;
    return recase(b, cell, true);
}

static struct cell trim(const struct rule *rule, struct batch *b, struct cell cell)
{
    (void)rule;
    return batch_trimmed(b, cell);
}

static struct cell squeeze(const struct rule *rule, struct batch *b, struct cell cell)
{
    (void)rule;
    struct rewriter r = rewriter_start(b, cell);
    for (bool gap = false; r.rest.len;) {
        int32_t c = take_character(&r.rest);
        bool space = c < 0x80 ? c == ' ' || c == '\t' : utf8proc_category(c) == UTF8PROC_CATEGORY_ZS;
        if (!space && gap && r.len)
            put_character(&r, ' ');
        if (!space)
            put_character(&r, c);
        gap = space;
    }
    return cell_respelled(b, cell, r.len);
}

static struct cell to_one_line(const struct rule *rule, struct batch *b, struct cell cell)
{
    (void)rule;
    if (is_printable_ascii(batch_span(b, cell)))
        return cell;
    struct rewriter r = rewriter_start(b, cell);
    for (int32_t c, before = 0; r.rest.len; before = c) {
        c = take_character(&r.rest);
        bool breaks = c < ' ' || (c >= 0x7f && c <= 0x9f) || c == LINE_SEPARATOR || c == PARAGRAPH_SEPARATOR;
        if (c != '\n' || before != '\r')
            put_character(&r, breaks ? ' ' : c);
    }
    return cell_respelled(b, cell, r.len);
}

/* Only the marks of Latin, Greek and Cyrillic: in other scripts they are part of the spelling. */
static bool is_accent(int32_t c)
{
    return c >= 0x300 && c <= 0x36f;
}

static int32_t without_accents(int32_t c)
{
    static const int32_t stroked[][2] = { { 0xd8, 'O' },  { 0xf8, 'o' },  { 0x110, 'D' },
                                          { 0x111, 'd' }, { 0x126, 'H' }, { 0x127, 'h' },
                                          { 0x131, 'i' }, { 0x141, 'L' }, { 0x142, 'l' } };
    int32_t pieces[MOST_DECOMPOSED];
    int boundary = 0;
    if (utf8proc_decompose_char(c, pieces, MOST_DECOMPOSED, UTF8PROC_DECOMPOSE, &boundary) > 1 &&
        is_accent(pieces[1]) && is_letter(pieces[0]))
        c = pieces[0];
    for (size_t i = 0; i < COUNT_OF(stroked); i++)
        if (c == stroked[i][0])
            return stroked[i][1];
    return c;
}

static struct cell strip_accents(const struct rule *rule, struct batch *b, struct cell cell)
{
    (void)rule;
    if (is_printable_ascii(batch_span(b, cell)))
        return cell;
    struct rewriter r = rewriter_start(b, cell);
    while (r.rest.len) {
        int32_t c = take_character(&r.rest);
        if (!is_accent(c))
            put_character(&r, c < 0x80 ? c : without_accents(c));
    }
    return cell_respelled(b, cell, r.len);
}

/* Where the character after so many starts, or the value's end. */
static uint32_t offset_after(struct span s, int64_t characters)
{
    uint32_t at = 0;
    for (; at < s.len; at++)
        if (!utf8_continues(s.data[at]) && characters-- <= 0)
            break;
    return at;
}

struct cut {
    int64_t first, last; /* from 1, or from -1 at the end */
    bool in_bytes;
};

static bool read_position(const struct node *n, int64_t *position)
{
    bool from_end = n->text[0] == '-';
    uint64_t count;
    bool ok = span_to_number(span_of(n->text + from_end), &count) && count && count <= INT32_MAX;
    *position = ok ? (int64_t)count * (from_end ? -1 : 1) : 0;
    return ok;
}

static bool compile_slice(struct rule *rule, struct rule_scope *scope)
{
    const struct node *n = rule->value;
    struct cut *cut = ARENA_NEW(scope->mem, struct cut, 1);
    rule->settings = cut;
    return (n->kind == NODE_LIST && n->count == 2 && read_position(&n->items[0], &cut->first) &&
            read_position(&n->items[1], &cut->last) &&
            (cut->first <= cut->last || (cut->first > 0 && cut->last < 0))) ||
           error_usage(scope->err, n->at, "count from 1, or from -1 at the end: `slice: [1, 4]`, `slice: [-3, -1]`",
                       "`slice` must list its first and its last character");
}

static struct cell slice(const struct rule *rule, struct batch *b, struct cell cell)
{
    const struct cut *cut = rule->settings;
    struct span s = batch_span(b, cell);
    int64_t length = cut->first < 0 || cut->last < 0 ? (int64_t)text_length(s) : 0;
    uint32_t start = offset_after(s, cut->first < 0 ? length + cut->first : cut->first - 1);
    uint32_t end = offset_after(s, cut->last < 0 ? length + cut->last + 1 : cut->last);
    return (struct cell){ cell.at + start, MAX(start, end) - start };
}

static bool compile_truncate(struct rule *rule, struct rule_scope *scope)
{
    struct cut *cut = ARENA_NEW(scope->mem, struct cut, 1);
    unsigned most = 0, unit = 0;
    bool ok = node_unsigned(rule->value, 1, INT32_MAX, &most, scope->err) &&
              node_choice(node_get(rule->node, "unit"), NAMES("characters", "bytes"), &unit, scope->err);
    *cut = (struct cut){ 1, most, unit == 1 };
    rule->settings = cut;
    if (ok && scope->spec->typed && type_is_number(scope->spec->type))
        return error_usage(scope->err, rule->node->at, "to drop its spare decimals, use `round: down`",
                           "`truncate` cuts text, and %s is a number", rule->column);
    return ok;
}

static struct cell truncate_text(const struct rule *rule, struct batch *b, struct cell cell)
{
    const struct cut *cut = rule->settings;
    struct span s = batch_span(b, cell);
    if (cell.len <= cut->last)
        return cell;
    cell.len = cut->in_bytes ? (uint32_t)cut->last : offset_after(s, cut->last);
    while (cut->in_bytes && utf8_continues(s.data[cell.len]))
        cell.len--;
    return cell;
}

struct padding {
    unsigned width, right;
    struct span with;
    bool zeros; /* on the left, where they follow a number's sign */
};

static bool compile_pad(struct rule *rule, struct rule_scope *scope)
{
    struct padding *pad = ARENA_NEW(scope->mem, struct padding, 1);
    const struct node *with = node_get(rule->node, "with");
    rule->settings = pad;
    if (!node_unsigned(rule->value, 1, WIDEST_PAD, &pad->width, scope->err) ||
        !node_choice(node_get(rule->node, "side"), NAMES("left", "right"), &pad->right, scope->err))
        return false;
    pad->with = span_of(pad->right ? " " : "0");
    if (!rule_text(with, scope, &pad->with))
        return false;
    pad->zeros = !pad->right && span_equal(pad->with, span_of("0"));
    return text_length(pad->with) == 1 ||
           error_usage(scope->err, with->at, "give one, in quotes", "`with` must be one character");
}

static struct cell pad_text(const struct rule *rule, struct batch *b, struct cell cell)
{
    const struct padding *pad = rule->settings;
    size_t length = text_length(batch_span(b, cell));
    if (length >= pad->width || !span_trim(batch_span(b, cell)).len)
        return cell;
    size_t fill = (pad->width - length) * pad->with.len;
    char *out = buffer_room(&b->text, fill + cell.len), *filled = pad->right ? out + cell.len : out;
    memcpy(pad->right ? out : out + fill, b->text.data + cell.at, cell.len);
    if (pad->with.len == 1)
        memset(filled, pad->with.data[0], fill);
    for (size_t at = 0; pad->with.len > 1 && at < fill; at += pad->with.len)
        memcpy(filled + at, pad->with.data, pad->with.len);
    if (pad->zeros && cell.len > 1 && (out[fill] == '-' || out[fill] == '+') && is_digit(out[fill + 1])) {
        out[0] = out[fill];
        out[fill] = '0';
    }
    return batch_commit(b, fill + cell.len);
}

const struct rule_kind upper_rule = { "upper", .bare = true, .edits_text = true, .edit = to_upper };
const struct rule_kind lower_rule = { "lower", .bare = true, .edits_text = true, .edit = to_lower };
const struct rule_kind title_rule = { "title", .bare = true, .edits_text = true, .edit = to_title };
const struct rule_kind trim_rule = { "trim", .bare = true, .edit = trim };
const struct rule_kind squeeze_rule = { "squeeze", .bare = true, .edit = squeeze };
const struct rule_kind one_line_rule = { "one_line", .bare = true, .edit = to_one_line };
const struct rule_kind strip_accents_rule = { "strip_accents", .bare = true, .edit = strip_accents };
const struct rule_kind slice_rule = { "slice", .edits_text = true, .compile = compile_slice, .edit = slice };
const struct rule_kind truncate_rule = { "truncate", NAMES("unit"), .edits_text = true, .compile = compile_truncate,
                                         .edit = truncate_text };
const struct rule_kind pad_rule = { "pad", NAMES("with", "side"), .edits_text = true, .compile = compile_pad,
                                    .edit = pad_text };
