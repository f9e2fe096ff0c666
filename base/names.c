#include "base/names.h"

#include "base/buffer.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

enum { LONGEST_COMPARED = 64, MOST_LISTED = 24, MOST_PARTS = 8, FOLDING = UTF8PROC_STABLE | UTF8PROC_CASEFOLD };

static int ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* What the character at `at` is without its case and accents, or -1 if that depends on its neighbours. */
static int32_t base_letter(struct span name, size_t at)
{
    int32_t code, parts[MOST_PARTS];
    if (utf8proc_iterate((const uint8_t *)name.data + at, (utf8proc_ssize_t)(name.len - at), &code) <= 0 ||
        utf8proc_decompose_char(code, parts, MOST_PARTS, FOLDING | UTF8PROC_DECOMPOSE, NULL) <= 0)
        return -1;
    return utf8proc_get_property(parts[0])->combining_class ? -1 : parts[0];
}

/* Nearly all pairs are told apart where they first differ, which spares folding them. */
bool names_match(struct span a, struct span b)
{
    a = span_trim(a);
    b = span_trim(b);
    size_t at = 0, shorter = MIN(a.len, b.len);
    while (at < shorter && (a.data[at] == b.data[at] || ascii_lower(a.data[at]) == ascii_lower(b.data[at])))
        at++;
    if (at == shorter)
        return a.len == b.len;
    if (a.data[at] >= 0 && b.data[at] >= 0)
        return false;
    while (at && (a.data[at] & 0xc0) == 0x80)
        at--;
    int32_t first = base_letter(a, at), second = base_letter(b, at);
    if (first >= 0 && second >= 0 && first != second)
        return false;
    struct arena mem = { 0 };
    bool same = span_equal(names_folded(&mem, a), names_folded(&mem, b));
    arena_free(&mem);
    return same;
}

bool names_same(const char *a, const char *b)
{
    return names_match(span_of(a), span_of(b));
}

struct span names_folded(struct arena *mem, struct span name)
{
    name = span_trim(name);
    char *lower = arena_text(mem, name);
    size_t ascii = 0;
    for (; ascii < name.len && lower[ascii] >= 0; ascii++)
        lower[ascii] = (char)ascii_lower(lower[ascii]);
    if (ascii == name.len)
        return (struct span){ lower, ascii };
    utf8proc_uint8_t *key = NULL;
    utf8proc_ssize_t len =
        utf8proc_map((const utf8proc_uint8_t *)name.data, (utf8proc_ssize_t)name.len, &key, FOLDING | UTF8PROC_COMPOSE);
    return len < 0 ? name : (struct span){ arena_adopt(mem, key, (size_t)len, 1), (size_t)len };
}

int names_find(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (names_same(names[i], name))
            return i;
    return -1;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Counts insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t n = strnlen(a, LONGEST_COMPARED), m = strnlen(b, LONGEST_COMPARED);
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = { { 0 } };
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            int best = (int)(i + j);
            if (i && j)
                best =
                    MIN(cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]), MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[n][m];
}

const char *names_nearest(const char *const *names, const char *typed)
{
    const char *nearest = NULL;
    size_t least = strlen(typed) / 3 + 2;
    for (; *names; names++) {
        size_t distance = edit_distance(*names, typed);
        if (distance < least && distance < strlen(*names)) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

bool names_suggest(struct error *err, const char *const *names, const char *typed)
{
    const char *nearest = names_nearest(names, typed);
    if (nearest)
        return error_hint(err, "did you mean `%s`?", nearest);
    if (!names[0])
        return error_hint(err, "there is none to choose from");
    struct buffer list = { 0 };
    for (size_t i = 0; names[i] && i <= MOST_LISTED; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", i < MOST_LISTED ? names[i] : "...");
    error_hint(err, "use one of: %s", buffer_text(&list));
    buffer_free(&list);
    return false;
}

int names_require(const char *const *names, const char *name, const char *lack, struct place at, struct error *err)
{
    int found = names_find(names, name);
    if (found < 0) {
        error_usage(err, at, NULL, "%s `%s`", lack, name);
        names_suggest(err, names, name);
    }
    return found;
}
