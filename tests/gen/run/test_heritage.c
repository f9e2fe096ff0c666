/* A descendant gets its ancestors' columns as a plain join in memory gives them, whether they fit in a table or not. */
#include "gen/run/run.h"
#include "tests/support/project.h"

enum { POLICIES = 3000, TERMS_EACH = 3, EVENTS = 20000, CROWDED_POLICY = 7 };
enum { POLICY_FILE, TERM_FILE, EVENT_FILE, FILES };

/* What the first row with a key has. A `product` is as the csv layout writes it. */
static struct {
    bool present, bad;
    const char *product;
} policies[POLICIES];
static struct {
    bool present;
    unsigned months;
} terms[POLICIES][TERMS_EACH];

static struct buffer files[FILES], expected;

/* Some are too long for one byte to hold their length. */
static const char *padded(struct rng *rng, unsigned n)
{
    return arena_printf(test_arena(), "k%0*u",
                        (int)(rng_below(rng, 40) ? rng_below(rng, 60) : 245 + rng_below(rng, 20)), n);
}

static void add_policies(struct rng *rng, struct buffer *out, bool all)
{
    for (unsigned i = 0; i < (all ? POLICIES : 3 * POLICIES); i++) {
        unsigned p = all ? i : rng_below(rng, POLICIES), kind = rng_below(rng, 20);
        bool bad = !all && kind == 0 && p != CROWDED_POLICY;
        const char *product = kind == 1 ? "" : kind == 2 ? "\"\"" : padded(rng, i);
        buffer_printf(out, "P,%u,,,%s,%s\n", p, product, bad ? "x" : "1");
        if (!policies[p].present)
            policies[p].present = true, policies[p].bad = bad, policies[p].product = product;
    }
}

static void add_terms(struct rng *rng, struct buffer *out, bool all)
{
    for (unsigned i = 0; i < POLICIES * TERMS_EACH * (all ? 1 : 2); i++) {
        unsigned key = all ? i : rng_below(rng, (size_t)POLICIES * TERMS_EACH), p = key / TERMS_EACH;
        unsigned t = key % TERMS_EACH;
        buffer_printf(out, "T,%u,%u,,%s,%u\n", p, t, padded(rng, i), i); /* a value that lies between those kept */
        if (!terms[p][t].present)
            terms[p][t].present = true, terms[p][t].months = i;
    }
}

static void add_events(struct rng *rng, struct buffer *out)
{
    buffer_add_text(&expected, "E,MONTHS,PRODUCT,LINE\n");
    for (unsigned e = 0; e < EVENTS; e++) {
        unsigned p = rng_below(rng, 3) ? rng_below(rng, POLICIES) : CROWDED_POLICY, t = rng_below(rng, TERMS_EACH);
        buffer_printf(out, "E,%u,%u,%u,,\n", p, t, e);
        if (policies[p].present && !policies[p].bad && terms[p][t].present)
            buffer_printf(&expected, "%u,%u,%s,%s\n", e, terms[p][t].months, policies[p].product, policies[p].product);
    }
}

/* With `all`, every parent is there once and is sound. */
static void write_sources(struct rng *rng, bool shared, bool all)
{
    memset(policies, 0, sizeof policies);
    memset(terms, 0, sizeof terms);
    for (size_t i = 0; i < FILES; i++)
        buffer_add_text(&files[i], "type,p,t,e,product,n\n");
    add_terms(rng, &files[shared ? 0 : TERM_FILE], all);
    add_policies(rng, &files[POLICY_FILE], all);
    add_events(rng, &files[shared ? 0 : EVENT_FILE]);
    for (size_t i = 0; i < FILES; i++) {
        write_bytes(arena_printf(test_arena(), "%zu.csv", i), buffer_span(&files[i]));
        buffer_free(&files[i]);
    }
}

static void write_job(bool shared)
{
    write_text("job.yaml",
               arena_printf(test_arena(),
                            "layout: csv\ncompression: none\nmax_rejects: 100%%\nentities:\n"
                            "- {name: POLICY, source: 0.csv, where: {type: P}, key: p,\n"
                            "   columns: [product, {name: n, type: integer}]}\n"
                            "- {name: TERM, source: %d.csv, where: {type: T}, parent: POLICY, key: [p, t],\n"
                            "   columns: [n, {name: LINE, from: POLICY.product}]}\n"
                            "- {name: EVENT, source: %d.csv, where: {type: E}, parent: TERM, key: [p, t, e],\n"
                            "   columns: [E, {name: MONTHS, from: TERM.n}, {name: PRODUCT, from: POLICY.product},\n"
                            "     {name: LINE, from: TERM.LINE}, {name: N, from: POLICY.n, write: false}]}\n",
                            shared ? 0 : TERM_FILE, shared ? 0 : EVENT_FILE));
}

static void run_and_compare(struct run_request request)
{
    struct error err;
    request.date = "2027-01-02";
    request.job = job_load(test_arena(), "job.yaml", &(struct job_overrides){ 0 }, &err);
    assert_ok(request.job, &err);
    struct run *run = run_new(&request);
    assert_ok(run_open(run, &err) && run_execute(run, &err), &err);
    ck_assert(strcmp(entity_text(run_manifest(run), "EVENT", FILE_UPSERT), buffer_text(&expected)) == 0);
    ck_assert_uint_eq(manifest_find(run_manifest(run), "EVENT")->read,
                      EVENTS + manifest_find(run_manifest(run), "EVENT")->filtered);
    run_finish(run);
    run_free(run);
    buffer_free(&expected);
}

/* The second run has every parent in the baseline, so only the join can reject a row. */
START_TEST(inherited_columns_equal_a_join_in_memory)
{
    static const size_t batch_bytes[] = { 0, 300, 5000 }; /* tables; joins; a join and a table */
    struct rng rng = { (uint64_t)_i };
    bool shared = _i % 2;
    struct run_request request = { .threads = 1 + (unsigned)_i % 4, .batch_bytes = batch_bytes[_i / 2] };
    write_job(shared);
    write_sources(&rng, shared, true);
    run_and_compare(request);
    write_sources(&rng, shared, false);
    request.chosen = (bool[]){ false, false, true };
    run_and_compare(request);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, inherited_columns_equal_a_join_in_memory, 0, 6);
}
