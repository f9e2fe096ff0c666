/* Rounds a number to its column's scale, digit by digit. What is no number is left for the column to reject. */
#include "formats/value/words.h"
#include "mapping/rule.h"

enum rounding { HALF_UP, HALF_EVEN, DOWN, UP, FLOOR, CEILING };
static const char *const rounding_names[] = { "half_up", "half_even", "down", "up", "floor", "ceiling", NULL };

struct rounder {
    unsigned mode;
    enum type type;
    unsigned scale;
    struct notation notation;
    const struct flaw *too_precise; /* what number_read says of spare decimals in this type */
};

static bool compile_round(struct rule *rule, struct rule_scope *scope)
{
    const struct column_spec *spec = scope->spec;
    if (!spec->typed || !(spec->type == TYPE_INTEGER || spec->scaled) || scope->part_count > 1)
        return error_usage(scope->err, rule->node->at, "give the column `type: integer`, or `decimal` and a `scale`",
                           "`round` needs one number, and the scale to round it to");
    struct rounder *r = ARENA_NEW(scope->mem, struct rounder, 1);
    char spelt[NUMBER_ROOM];
    size_t len;
    *r = (struct rounder){ HALF_UP, spec->type, spec->scale, content_notation(scope->parts),
                           number_read(span_of("0.5"), PLAIN_NOTATION, spec->type, 0, spelt, &len) };
    rule->settings = r;
    return node_choice(rule->value, rounding_names, &r->mode, scope->err);
}

/* Spells the number with all its decimals. Returns their count, or 0 if there are too many digits. */
static unsigned read_whole(const struct rounder *r, struct span text, char out[NUMBER_ROOM], size_t *len)
{
    const char *mark = memrchr(text.data, r->notation.decimal, text.len);
    size_t written = 0;
    while (mark && mark + written + 1 < text.data + text.len && is_digit(mark[written + 1]))
        written++;
    unsigned guess = (unsigned)MIN(MAX(written, r->scale + 1), MOST_DIGITS);
    if (!number_read(text, r->notation, TYPE_DECIMAL, guess, out, len))
        return guess;
    for (unsigned scale = r->scale + 1; scale <= MOST_DIGITS; scale++)
        if (!number_read(text, r->notation, TYPE_DECIMAL, scale, out, len))
            return scale;
    return 0;
}

/* Some dropped digit is not zero. */
static bool rounds_away(enum rounding mode, bool negative, char last_kept, struct span dropped)
{
    switch (mode) {
    case HALF_UP:
        return dropped.data[0] >= '5';
    case HALF_EVEN:
        if (dropped.data[0] != '5')
            return dropped.data[0] > '5';
        while (dropped.data[dropped.len - 1] == '0')
            dropped.len--;
        return dropped.len > 1 || last_kept & 1;
    default:
        return mode == UP || mode == (negative ? FLOOR : CEILING);
    }
}

static struct cell round_number(const struct rule *rule, struct batch *b, struct cell c)
{
    const struct rounder *r = rule->settings;
    char exact[NUMBER_ROOM], digits[NUMBER_ROOM] = { '0' };
    size_t len, count = 1;
    if (number_read(batch_span(b, c), r->notation, r->type, r->scale, exact, &len) != r->too_precise)
        return c;
    unsigned decimals = read_whole(r, batch_span(b, c), exact, &len);
    if (!decimals)
        return c;
    struct span dropped = { exact + len - (decimals - r->scale), decimals - r->scale };
    for (const char *at = exact; at < dropped.data; at++)
        if (is_digit(*at))
            digits[count++] = *at;
    bool negative = exact[0] == '-', carry = rounds_away(r->mode, negative, digits[count - 1], dropped);
    for (size_t i = count; carry && i-- > 0;) {
        carry = digits[i] == '9';
        digits[i] = (char)(carry ? '0' : digits[i] + 1);
    }
    char *out = buffer_room(&b->text, NUMBER_ROOM);
    len = number_from_digits(negative, (struct span){ digits, count }, (int)r->scale, out);
    if (len && r->scale)
        out[len - r->scale - 1] = r->notation.decimal;
    return len ? batch_commit(b, len) : c;
}

const struct rule_kind round_rule = { "round", .bare = true, .edits_text = true, .compile = compile_round,
                                      .edit = round_number };
