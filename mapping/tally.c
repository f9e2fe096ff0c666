#include "base/figures.h"
#include "mapping/compiled.h"

struct rule_tally {
    uint64_t changed;
    struct dictionary codes;
    LIST(uint64_t) code_rows;
};

struct tally {
    const struct mapping *mapping;
    struct rule_tally *rules;
    struct groups *totals;
    bool failed;
    struct error failure;
};

struct tally *tally_new(const struct mapping *m)
{
    struct tally *t = memory_zeroed(1, sizeof *t);
    t->mapping = m;
    t->rules = memory_zeroed(m->rule_count, sizeof *t->rules);
    t->totals = memory_zeroed(m->total_count, sizeof *t->totals);
    return t;
}

static uint64_t count_below(struct bits set, uint32_t end)
{
    uint64_t count = (uint64_t)__builtin_popcountll(set.words[end / 64] & ((UINT64_C(1) << end % 64) - 1));
    for (uint32_t i = 0; i < end / 64; i++)
        count += (uint64_t)__builtin_popcountll(set.words[i]);
    return count;
}

static void add_unknown(struct rule_tally *t, const struct rule_note *note, struct batch *b)
{
    uint32_t count = dictionary_count(&note->unknown), *rows = ARENA_NEW(&b->mem, uint32_t, count);
    for (uint32_t row = 0; row < b->rows; row++)
        if (note->unknown_ids[row] != NO_ENTRY)
            rows[note->unknown_ids[row]]++;
    for (uint32_t own_id = 0; own_id < count && rows[own_id]; own_id++) {
        uint32_t id = dictionary_add(&t->codes, dictionary_key(&note->unknown, own_id));
        if (id == t->code_rows.count)
            LIST_ADD(t->code_rows, 0);
        t->code_rows.items[id] += rows[own_id];
    }
}

static bool add_pass(struct tally *t, const struct pass *pass)
{
    const struct mapping *m = t->mapping;
    for (size_t i = 0; i < m->rule_count; i++) {
        t->rules[i].changed += count_below(pass->notes[i].changed, pass->batch->rows);
        if (pass->notes[i].unknown_ids)
            add_unknown(&t->rules[i], &pass->notes[i], pass->batch);
    }
    for (size_t i = 0; i < m->total_count; i++) {
        total_merge(&m->totals[i], pass, &pass->totals[i], &t->totals[i]);
        if (t->totals[i].rows.count > MOST_GROUPS)
            return error_usage(&t->failure, m->totals[i].at, "group it by fewer or coarser columns",
                               "this business total has more than %s groups", figure_count(MOST_GROUPS).text);
    }
    return true;
}

void tally_add(struct tally *t, const struct mapped *mapped)
{
    t->failed = t->failed || !pass_ok(mapped->pass, &t->failure) || !add_pass(t, mapped->pass);
}

bool tally_ok(const struct tally *t, struct error *err)
{
    if (t->failed)
        *err = t->failure;
    return !t->failed;
}

static int compare_codes(const void *first, const void *second)
{
    const struct unknown_code *a = first, *b = second;
    if (a->rows != b->rows)
        return a->rows > b->rows ? -1 : 1;
    return strcmp(a->code, b->code);
}

static struct rule_count finish_rule(struct arena *mem, const struct rule *rule, const struct rule_tally *t)
{
    struct rule_count count = { .column = arena_text(mem, span_of(rule->column)),
                                .rule = arena_text(mem, span_of(rule->label)),
                                .changed = t->changed,
                                .unknown_codes = t->code_rows.count,
                                .codes = ARENA_NEW(mem, struct unknown_code, t->code_rows.count) };
    for (uint32_t id = 0; id < t->code_rows.count; id++) {
        count.codes[id] =
            (struct unknown_code){ legacy_shown(mem, dictionary_key(&t->codes, id)), t->code_rows.items[id] };
        count.unknown_rows += count.codes[id].rows;
    }
    qsort(count.codes, count.unknown_codes, sizeof *count.codes, compare_codes);
    return count;
}

void tally_finish(struct tally *t, struct arena *mem, struct tally_results *out)
{
    const struct mapping *m = t->mapping;
    *out = (struct tally_results){ ARENA_NEW(mem, struct rule_count, m->rule_count), m->rule_count,
                                   ARENA_NEW(mem, struct business_total, m->total_count), m->total_count };
    for (size_t i = 0; i < m->rule_count; i++)
        out->rules[i] = finish_rule(mem, m->rules[i], &t->rules[i]);
    for (size_t i = 0; i < m->total_count; i++)
        out->totals[i] = total_finish(mem, &m->totals[i], &t->totals[i]);
}

void tally_free(struct tally *t)
{
    if (!t)
        return;
    for (size_t i = 0; i < t->mapping->rule_count; i++) {
        dictionary_free(&t->rules[i].codes);
        free(t->rules[i].code_rows.items);
    }
    for (size_t i = 0; i < t->mapping->total_count; i++)
        groups_free(&t->totals[i]);
    free(t->rules);
    free(t->totals);
    free(t);
}
