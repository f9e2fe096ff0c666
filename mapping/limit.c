#include "mapping/limit.h"

#include "formats/value/number.h"

enum { BILLION = 1000000000, PERCENT_DECIMALS = 7 };

static bool parse_share(struct span percent, uint64_t *billionths)
{
    struct notation notation = { .decimal = memchr(percent.data, ',', percent.len) ? ',' : '.' };
    char digits[NUMBER_ROOM];
    size_t len = 0;
    if (!percent.len || number_read(percent, notation, TYPE_DECIMAL, PERCENT_DECIMALS, digits, &len))
        return false;
    char *point = digits + len - PERCENT_DECIMALS - 1;
    memmove(point, point + 1, PERCENT_DECIMALS);
    return span_to_number((struct span){ digits, len - 1 }, billionths) && *billionths <= BILLION;
}

bool limit_parse(const char *text, const char *what, struct place at, struct limit *out, struct error *err)
{
    struct span typed = span_trim(span_of(text));
    *out = (struct limit){ 0 };
    bool ok = typed.len && typed.data[typed.len - 1] == '%'
                  ? parse_share(span_trim((struct span){ typed.data, typed.len - 1 }), &out->billionths)
                  : span_to_number(typed, &out->rows);
    return ok || error_usage(err, at, "give a count such as 25, or a share up to 100% such as 0.1%",
                             "`%s` cannot be \"%s\"", what, text);
}

bool limit_from_node(const struct node *n, struct limit *out, struct error *err)
{
    const char *text = NULL;
    return !n || (node_text(n, &text, err) && limit_parse(text, n->key, n->at, out, err));
}

uint64_t limit_of(struct limit limit, uint64_t whole)
{
    return MAX(limit.rows, (uint64_t)((unsigned __int128)whole * limit.billionths / BILLION));
}
