#include "tests/support/values.h"

void use_portable_code(bool portable)
{
    ck_assert_int_eq(portable ? setenv("LOADSMITH_PORTABLE", "1", 1) : unsetenv("LOADSMITH_PORTABLE"), 0);
}

struct cell *column_of(struct batch *b, const struct span *values, size_t count)
{
    batch_reset(b);
    batch_shape(b, 1, count);
    b->rows = (uint32_t)count;
    b->columns[0] = batch_cells(b, count);
    for (size_t i = 0; i < count; i++)
        b->columns[0][i] = values[i].data ? batch_add(b, values[i]) : NULL_CELL;
    return b->columns[0];
}

const char *cell_text(const struct batch *b, struct cell c)
{
    return cell_is_null(c) ? "~" : arena_text(test_arena(), batch_span(b, c));
}

struct span from_hex(const char *hex)
{
    char *bytes = arena_zeroed(test_arena(), strlen(hex) + BUFFER_SLACK, 1);
    size_t len = 0;
    for (; *(hex += strspn(hex, " ")); hex += 2) {
        char pair[] = { hex[0], hex[1], '\0' };
        bytes[len++] = (char)strtoul(pair, NULL, 16);
    }
    return (struct span){ bytes, len };
}

struct span random_text(struct rng *r, const char *alphabet, size_t longest)
{
    size_t len = rng_below(r, longest + 1);
    char *text = arena_zeroed(test_arena(), len + BUFFER_SLACK, 1);
    for (size_t i = 0; i < len; i++)
        text[i] = alphabet[rng_below(r, strlen(alphabet))];
    return (struct span){ text, len };
}
