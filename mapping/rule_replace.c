/* Replaces every match of a pattern. In the replacement, only $0 to $9 and $$ mean anything. */
#include "formats/value/cells.h"
#include "formats/value/utf8.h"
#include "formats/value/words.h"
#include "mapping/rule.h"

enum { MOST_GROWTH = 64 << 10 };

static const struct flaw outgrown = { "would grow by more than 64 KiB in `replace`", "check the rule's pattern" };
static const struct flaw abandoned = { "is left uncleansed, since a pattern ran away", "simplify the pattern" };

/* Text, and then a group. */
struct piece {
    struct span text;
    int group; /* or -1 */
};

struct replacement {
    const struct pattern *pattern;
    struct piece *pieces;
    size_t count;
};

static bool compile_pieces(struct replacement *r, const struct node *n, struct span with, struct rule_scope *scope)
{
    r->pieces = ARENA_NEW(scope->mem, struct piece, with.len / 2 + 1);
    size_t start = 0;
    for (size_t at = 0; at + 1 < with.len; at++) {
        char next = with.data[at + 1];
        if (with.data[at] == '\\' && is_digit(next))
            return error_usage(scope->err, n->at, "write a group as $1", "`with` holds \\%c, which is no group", next);
        if (with.data[at] != '$' || (next != '$' && !is_digit(next)))
            continue;
        struct piece piece = { { with.data + start, at - start + (next == '$') }, next == '$' ? -1 : next - '0' };
        if (piece.group > (int)pattern_groups(r->pattern))
            return error_usage(scope->err, n->at, "put the group in brackets, or write $$ for a dollar sign",
                               "`with` holds $%c, but the pattern has no such group", next);
        r->pieces[r->count++] = piece;
        start = ++at + 1;
    }
    r->pieces[r->count++] = (struct piece){ { with.data + start, with.len - start }, -1 };
    return true;
}

static bool compile_replace(struct rule *rule, struct rule_scope *scope)
{
    struct replacement *r = ARENA_NEW(scope->mem, struct replacement, 1);
    rule->settings = r;
    r->pattern = pattern_compile(&scope->mapper->patterns, rule->value, false, scope->err);
    const struct node *n = r->pattern ? node_need(rule->node, "with", "`replace`", scope->err) : NULL;
    struct span with = { 0 };
    return n && rule_text(n, scope, &with) && compile_pieces(r, n, with, scope);
}

/* The new value grows at the end of the batch's text, which that may move. */
static size_t append_part(struct batch *b, size_t len, struct cell of, size_t start, size_t end)
{
    if (start >= end)
        return len;
    char *out = buffer_room(&b->text, len + end - start);
    memcpy(out + len, b->text.data + of.at + start, end - start);
    return len + end - start;
}

static size_t append_pieces(const struct replacement *r, const size_t *bounds, struct batch *b, size_t len,
                            struct cell of)
{
    for (const struct piece *piece = r->pieces; piece < r->pieces + r->count; piece++) {
        if (piece->text.len)
            memcpy(buffer_room(&b->text, len + piece->text.len) + len, piece->text.data, piece->text.len);
        len += piece->text.len;
        if (piece->group >= 0) {
            const size_t *group = bounds + 2 * (size_t)piece->group;
            len = append_part(b, len, of, group[0], group[1]);
        }
    }
    return len;
}

/* FOUND_MATCH leaves the new value, of *len bytes, uncommitted; or stops once it has outgrown the old one. */
static enum found replace_all(const struct replacement *r, struct search *search, struct batch *b, struct cell c,
                              size_t *len)
{
    const size_t *bounds = search_bounds(search);
    enum found result = FOUND_NOTHING;
    size_t copied = 0, from = 0;
    *len = 0;
    while (from <= c.len && *len <= (size_t)c.len + MOST_GROWTH) {
        enum found found = search_text(search, batch_span(b, c), from);
        if (found == FOUND_RUNAWAY)
            return found;
        if (found == FOUND_NOTHING)
            break;
        bool empty = bounds[1] <= MAX(bounds[0], from);
        if (!empty || result == FOUND_NOTHING || bounds[1] > copied) /* as in sed, none straight after a match */
            *len = append_pieces(r, bounds, b, append_part(b, *len, c, copied, bounds[0]), c);
        result = FOUND_MATCH;
        copied = MAX(copied, bounds[1]);
        from = MAX(from, copied) + (empty || copied == c.len);
        while (from < c.len && utf8_continues(b->text.data[c.at + from]))
            from++;
    }
    if (result == FOUND_MATCH)
        *len = append_part(b, *len, c, copied, c.len);
    return result;
}

static void apply_replace(const struct rule *rule, struct flow *flow, unsigned part)
{
    const struct replacement *r = rule->settings;
    struct batch *b = flow->batch;
    struct search *search = search_new(&b->mem, r->pattern);
    struct cell *cells = flow->parts[part];
    for (uint32_t row = 0; row < b->rows; row++) {
        size_t len = 0;
        struct cell old = cells[row];
        if (!old.len)
            continue;
        enum found found = flow->pass->runaway ? FOUND_RUNAWAY : replace_all(r, search, b, old, &len);
        if (found == FOUND_RUNAWAY) {
            pass_note_runaway(flow->pass, r->pattern, row);
            cells[row] = cell_refused(b, row, flow->name, batch_span(b, old), &abandoned);
            continue;
        }
        if (found == FOUND_NOTHING)
            continue;
        if (len > (size_t)old.len + MOST_GROWTH) {
            cells[row] = cell_refused(b, row, flow->name, batch_span(b, old), &outgrown);
            continue;
        }
        cells[row] = len ? cell_respelled(b, old, len) : NULL_CELL;
        if (cells[row].at != old.at)
            rule_note_change(rule, flow, row);
    }
}

const struct rule_kind replace_rule = { "replace", NAMES("with"), .edits_text = true, .compile = compile_replace,
                                        .apply = apply_replace };
