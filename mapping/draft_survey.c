#include "mapping/draft_survey.h"

#include "formats/value/text.h"

#include <ctype.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    BATCH_BYTES = 256 << 10,
    SAMPLED_CELLS = 1 << 20,
    MOST_KEY_COLUMNS = 3,
    MOST_TRIED_COLUMNS = 12,
    MOST_PASSES = 16,
    FIRST_SLOTS = 64,
};

struct pass {
    struct source_request request;
    struct source *source;
    struct batch batch;
};

static bool pass_open(struct pass *p, const struct node *spec, struct error *err)
{
    *p = (struct pass){ .request = { .spec = spec, .all_columns = true, .passes_titles = true } };
    if (strcmp(node_get(spec, "path")->text, "-") == 0 && lseek(STDIN_FILENO, 0, SEEK_SET) < 0)
        return error_errno(err, "rewind", "standard input");
    p->source = source_open(&p->request, err);
    return p->source != NULL;
}

static enum pull pass_next(struct pass *p, struct error *err)
{
    enum pull pull = source_cut(p->source, BATCH_BYTES, &p->batch, err);
    if (pull != PULL_ROWS)
        return pull == PULL_END && source_finish(p->source, err) ? PULL_END : PULL_FAILED;
    if (!source_split(p->source, &p->batch, err))
        return PULL_FAILED;
    source_count(p->source, &p->batch);
    return PULL_ROWS;
}

static void pass_close(struct pass *p)
{
    source_close(p->source);
    batch_free(&p->batch);
}

/* A column as a job would see it: checked, and in NFC. */
static void normalise(struct pass *p, size_t column)
{
    struct batch *b = &p->batch;
    const struct column *c = &source_facts(p->source)->schema.columns[column];
    if (c->type == TYPE_TEXT)
        b->columns[column] = text_read_column(b, b->columns[column], c->name);
}

static bool is_readable(const struct batch *b, uint32_t row)
{
    return !(b->flags[row] & (ROW_KEYLESS | ROW_FILTERED));
}

static uint64_t hash_value(const struct batch *b, size_t column, uint32_t row)
{
    struct span value = span_trim(batch_span(b, b->columns[column][row]));
    return XXH3_64bits(value.data, value.len);
}

static void note_rejects(struct survey *s, struct batch *b)
{
    batch_sort_rejects(b);
    if (b->rejects.count && !s->rejected)
        batch_reject_error(b, &b->rejects.items[0], NULL, &s->first_reject);
    for (size_t i = 0; i < b->rejects.count; i++) {
        const struct reject *r = &b->rejects.items[i];
        s->rejected += !i || r->row != r[-1].row;
        s->null_in_doubt |= span_equal(r->value, span_of("NULL"));
    }
}

static void survey_batch(struct survey *s, struct pass *p, const struct type_readers *readers)
{
    struct batch *b = &p->batch;
    size_t width = s->facts.schema.count;
    for (size_t column = 0; column < width; column++) {
        normalise(p, column);
        for (uint32_t row = 0; row < b->rows; row++)
            if (is_readable(b, row))
                evidence_add(&s->columns[column], readers, batch_span(b, b->columns[column][row]));
    }
    for (uint32_t row = 0; row < b->rows && (s->sampled + 1) * width <= SAMPLED_CELLS; row++) {
        for (size_t column = 0; is_readable(b, row) && column < width; column++)
            s->sample[s->sampled * width + column] = hash_value(b, column, row);
        s->sampled += is_readable(b, row);
    }
    s->rows += b->rows;
    note_rejects(s, b);
}

static void keep_facts(struct arena *mem, struct source_facts *kept, const struct source_facts *facts)
{
    *kept = *facts;
    kept->name = arena_text(mem, span_of(facts->name));
    kept->form = facts->form ? arena_text(mem, span_of(facts->form)) : NULL;
    kept->schema.columns = ARENA_NEW(mem, struct column, facts->schema.count);
    for (size_t i = 0; i < facts->schema.count; i++) {
        kept->schema.columns[i] = facts->schema.columns[i];
        kept->schema.columns[i].name = arena_text(mem, span_of(facts->schema.columns[i].name));
    }
}

bool survey_take(struct arena *mem, const struct node *spec, const struct type_readers *readers, struct survey *out,
                 struct error *err)
{
    struct pass p;
    enum pull pull = PULL_FAILED;
    *out = (struct survey){ .spec = spec };
    if (pass_open(&p, spec, err)) {
        keep_facts(mem, &out->facts, source_facts(p.source));
        out->columns = ARENA_NEW(mem, struct evidence, out->facts.schema.count);
        out->sample = arena_take(mem, SAMPLED_CELLS, sizeof *out->sample);
        while ((pull = pass_next(&p, err)) == PULL_ROWS)
            survey_batch(out, &p, readers);
    }
    pass_close(&p);
    return pull == PULL_END;
}

/* Equal keys have equal hashes, so a key whose hashes all differ is unique for certain. */
struct hash_set {
    uint64_t *slots;
    size_t capacity, count;
};

static bool hash_set_add(struct hash_set *set, uint64_t hash)
{
    if (4 * set->count >= 3 * set->capacity) {
        struct hash_set grown = { .capacity = MAX(FIRST_SLOTS, 2 * set->capacity) };
        grown.slots = memory_zeroed(grown.capacity, sizeof *grown.slots);
        for (size_t i = 0; i < set->capacity; i++)
            if (set->slots[i])
                hash_set_add(&grown, set->slots[i]);
        free(set->slots);
        *set = grown;
    }
    hash += !hash;
    size_t at = hash & (set->capacity - 1);
    for (; set->slots[at]; at = (at + 1) & (set->capacity - 1))
        if (set->slots[at] == hash)
            return false;
    set->slots[at] = hash;
    set->count++;
    return true;
}

static bool is_unique_in_sample(const struct survey *s, const struct draft_key *key)
{
    struct hash_set seen = { 0 };
    bool unique = true;
    for (size_t row = 0; unique && row < s->sampled; row++) {
        uint64_t parts[MOST_KEY_LEVELS];
        for (size_t i = 0; i < key->count; i++)
            parts[i] = s->sample[row * s->facts.schema.count + key->columns[i]];
        unique = hash_set_add(&seen, XXH3_64bits(parts, key->count * sizeof *parts));
    }
    free(seen.slots);
    return unique;
}

static bool add_keys(struct hash_set *seen, struct pass *p, const struct draft_key *key)
{
    for (size_t i = 0; i < key->count; i++)
        normalise(p, key->columns[i]);
    for (uint32_t row = 0; row < p->batch.rows; row++) {
        uint64_t parts[MOST_KEY_LEVELS];
        for (size_t i = 0; i < key->count; i++)
            parts[i] = hash_value(&p->batch, key->columns[i], row);
        if (is_readable(&p->batch, row) && !hash_set_add(seen, XXH3_64bits(parts, key->count * sizeof *parts)))
            return false;
    }
    return true;
}

struct key_search {
    const struct survey *survey;
    unsigned passes;
    bool failed;
    struct error *err;
};

static bool is_unique(struct key_search *k, const struct draft_key *key)
{
    const struct survey *s = k->survey;
    if (k->failed || k->passes == MOST_PASSES || !is_unique_in_sample(s, key))
        return false;
    if (s->sampled == s->columns[key->columns[0]].values)
        return true;
    struct hash_set seen = { 0 };
    struct pass p;
    enum pull pull = pass_open(&p, s->spec, k->err) ? PULL_ROWS : PULL_FAILED;
    while (pull == PULL_ROWS && (pull = pass_next(&p, k->err)) == PULL_ROWS && add_keys(&seen, &p, key))
        continue;
    pass_close(&p);
    free(seen.slots);
    k->passes++;
    k->failed = pull == PULL_FAILED;
    return pull == PULL_END;
}

/* Tries the combinations that end earliest first, since tables tend to start with their keys. */
static bool try_combinations(struct key_search *k, const size_t *columns, size_t count, struct draft_key *key)
{
    for (unsigned chosen = 1; chosen < 1U << count; chosen++) {
        if (__builtin_popcount(chosen) > MOST_KEY_COLUMNS)
            continue;
        key->count = 0;
        for (size_t i = 0; i < count; i++)
            if (chosen >> i & 1)
                key->columns[key->count++] = columns[i];
        if (is_unique(k, key))
            return true;
    }
    key->count = 0;
    return false;
}

static bool is_named_as_key(const char *name)
{
    size_t start = strlen(name);
    while (start && isalpha((unsigned char)name[start - 1]) &&
           !(name[start] == 'I' && islower((unsigned char)name[start - 1])))
        start--;
    return names_find(NAMES("id", "key", "no", "nr", "num", "nbr"), name + start) >= 0;
}

bool survey_find_key(const struct survey *s, const bool *usable, struct draft_key *out, struct error *err)
{
    struct key_search search = { .survey = s, .err = err };
    /* In a small file any column may be unique by chance, so the likelier kinds go first. */
    enum { NAMED_AS_KEYS, CODES, ANY } kind;
    for (kind = NAMED_AS_KEYS; kind <= ANY; kind++) {
        size_t columns[MOST_TRIED_COLUMNS], count = 0;
        for (size_t i = 0; i < s->facts.schema.count && count < MOST_TRIED_COLUMNS; i++)
            if (usable[i] && (kind == ANY || is_named_as_key(s->facts.schema.columns[i].name) ||
                              (kind == CODES && !s->columns[i].lacks_digit)))
                columns[count++] = i;
        if (try_combinations(&search, columns, count, out))
            break;
    }
    return !search.failed;
}
