#include "mapping/pattern.h"

#include "base/memory.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MOST_STEPS = 10000000, MOST_HEAP_KIB = 64 << 10 };

struct pattern {
    struct pattern *next;
    const struct node *node;
    pcre2_code *code;
    pcre2_match_context *limits;
    bool machine_code;
};

struct search {
    const struct pattern *pattern;
    pcre2_match_data *data;
};

const struct pattern *pattern_compile(struct pattern **chain, const struct node *n, bool whole, struct error *err)
{
    const char *text = NULL;
    if (!node_text(n, &text, err)) {
        error_set_hint(err, "put the pattern in single quotes");
        return NULL;
    }
    uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C |
                       (whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
    int problem;
    size_t offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text, n->len, options, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(problem, cause, sizeof cause);
        error_usage(err, n->at, "correct it, and put it in single quotes so that YAML keeps its backslashes",
                    "the pattern `%s` is faulty at byte %zu: %s", text, offset, (const char *)cause);
        return NULL;
    }
    struct pattern *p = memory_zeroed(1, sizeof *p);
    *p = (struct pattern){ *chain, n, code, memory_checked(pcre2_match_context_create(NULL)), false };
    size_t size = 0;
    p->machine_code = pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0 &&
                      pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &size) == 0 && size;
    pcre2_set_match_limit(p->limits, MOST_STEPS);
    pcre2_set_heap_limit(p->limits, MOST_HEAP_KIB);
    return *chain = p;
}

void patterns_free(struct pattern *chain)
{
    for (struct pattern *next; chain; chain = next) {
        next = chain->next;
        pcre2_code_free(chain->code);
        pcre2_match_context_free(chain->limits);
        free(chain);
    }
}

unsigned pattern_groups(const struct pattern *p)
{
    uint32_t count = 0;
    pcre2_pattern_info(p->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

const struct node *pattern_node(const struct pattern *p)
{
    return p->node;
}

static void *take_from_arena(size_t size, void *mem)
{
    return arena_take(mem, size, 1);
}

static void leave_to_arena(void *block, void *mem)
{
    (void)block;
    (void)mem;
}

struct search *search_new(struct arena *mem, const struct pattern *p)
{
    struct search *s = ARENA_NEW(mem, struct search, 1);
    pcre2_general_context *memory = pcre2_general_context_create(take_from_arena, leave_to_arena, mem);
    *s = (struct search){ p, pcre2_match_data_create_from_pattern(p->code, memory) };
    return s;
}

enum found search_text(struct search *s, struct span text, size_t from)
{
    const struct pattern *p = s->pattern;
    PCRE2_SPTR subject = (PCRE2_SPTR)text.data;
    int result = p->machine_code ? pcre2_jit_match(p->code, subject, text.len, from, 0, s->data, p->limits)
                                 : PCRE2_ERROR_JIT_STACKLIMIT;
    /* The machine code has a small stack, which a sound pattern can outgrow on a long value. */
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(p->code, subject, text.len, from, PCRE2_NO_JIT | PCRE2_NO_UTF_CHECK, s->data, p->limits);
    if (result >= 0)
        return FOUND_MATCH;
    return result == PCRE2_ERROR_NOMATCH ? FOUND_NOTHING : FOUND_RUNAWAY;
}

const size_t *search_bounds(const struct search *s)
{
    return pcre2_get_ovector_pointer(s->data);
}
