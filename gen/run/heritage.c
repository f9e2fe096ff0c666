#include "gen/run/heritage.h"

#include "gen/run/answers.h"
#include "mapping/lender.h"

/* The budget is one sorter's, and three times that for the tables. */
enum { SORTER_BYTES = 64 << 20, TABLE_SHARES = 3 };

/* What the heir has from one lender. */
struct share {
    struct loan *loan;
    bool joined; /* it has answers in place of a table */
    struct bundle_table table;
    struct bundle_part loaded; /* last, into the table */
    struct answers *answers;
};

struct heritage {
    struct join_site site;
    const struct mapping *heir;
    struct share *shares;
    size_t count;
};

/* The feed from a lender's stashed rows, which may take columns from their own ancestors. */
struct lending {
    struct loan *loan;
    struct heritage *heritage;
};

struct lent_rows {
    struct cell *keys, *bundles;
};

static enum pull read_parents(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    const struct lending *l = self;
    enum pull pulled = stash_cut(l->loan->stash, bytes, p, err);
    return pulled != PULL_ROWS || heritage_supply(l->heritage, p, err) ? pulled : PULL_FAILED;
}

static bool bundle_parents(void *self, struct parcel *p, struct error *err)
{
    const struct loan *loan = ((struct lending *)self)->loan;
    struct lent_rows *lent = p->notes = ARENA_NEW(&p->batch.mem, struct lent_rows, 1);
    stash_split(loan->stash, &p->batch);
    return lender_bundle(loan->lender, p->inheritances, &p->batch, &lent->keys, &lent->bundles, err);
}

static bool spool_parents(void *self, struct parcel *p, struct error *err)
{
    const struct lent_rows *lent = p->notes;
    return bundles_add(((struct lending *)self)->loan, &p->batch, lent->keys, lent->bundles, err);
}

static bool spool_loan(const struct join_site *site, struct loan *loan, struct error *err)
{
    struct run *run = site->run;
    struct lending l = { loan, heritage_open(run, loan->lender->mapping, site->summary, err) };
    bool ok = l.heritage && intake_start_loan(run, loan, site->summary, err) &&
              heritage_prepare(l.heritage, loan->stash, err);
    loan->bundles = ok ? sorter_open(run->staging, 1, HASH_BUCKET_SHIFT, site->budget, err) : NULL;
    struct feed feed = { .self = &l, .read = read_parents, .map = bundle_parents, .key = spool_parents };
    ok = loan->bundles && pipeline_run(run->pipeline, &feed, NULL, site->summary, err) &&
         sorter_seal(loan->bundles, err);
    heritage_close(l.heritage);
    intake_leave_loan(loan);
    return ok;
}

struct heritage *heritage_open(struct run *run, const struct mapping *heir, struct manifest_entity *summary,
                               struct error *err)
{
    struct heritage *h = memory_zeroed(1, sizeof *h);
    *h = (struct heritage){ .site = { run, summary, run_budget(run, SORTER_BYTES) }, .heir = heir };
    const struct lender *const *lenders = mapping_lenders(heir, &h->count);
    h->shares = memory_zeroed(h->count, sizeof *h->shares);
    uint64_t room = (uint64_t)TABLE_SHARES * h->site.budget;
    for (size_t i = 0; i < h->count; i++) {
        struct share *share = &h->shares[i];
        share->loan = intake_loan(run, lenders[i]);
        if (!share->loan->bundles && !spool_loan(&h->site, share->loan, err)) {
            heritage_close(h);
            return NULL;
        }
        share->joined = bundles_table_bytes(share->loan) > room;
        room -= share->joined ? 0 : bundles_table_bytes(share->loan);
    }
    return h;
}

bool heritage_needs_stash(const struct heritage *h)
{
    for (size_t i = 0; i < h->count; i++)
        if (h->shares[i].joined)
            return true;
    return false;
}

static enum pull next_part(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    (void)err;
    struct share *s = self;
    return bundles_next_part(s->loan, &s->loaded, PART_BYTES, bytes, p);
}

static bool load_part(void *self, struct parcel *p, struct error *err)
{
    struct share *s = self;
    return bundles_fill(&s->table, s->loan, *(const struct bundle_part *)p->notes, &p->packed, err);
}

static bool load_table(const struct join_site *site, struct share *s, struct error *err)
{
    bundles_shape(&s->table, s->loan, (struct bucket_range){ 0, HASH_BUCKETS, s->loan->bytes });
    return pipeline_run(site->run->pipeline, &(struct feed){ .self = s, .read = next_part, .map = load_part }, NULL,
                        site->summary, err);
}

bool heritage_prepare(struct heritage *h, struct stash *rows, struct error *err)
{
    for (struct share *s = h->shares; s < h->shares + h->count; s++) {
        s->answers = s->joined ? answers_find(&h->site, s->loan, h->heir, rows, err) : NULL;
        if (s->joined ? !s->answers : !load_table(&h->site, s, err))
            return false;
    }
    return true;
}

bool heritage_supply(struct heritage *h, struct parcel *p, struct error *err)
{
    struct inheritance *supplied = ARENA_NEW(&p->batch.mem, struct inheritance, h->count);
    p->inheritances = supplied;
    for (size_t i = 0; i < h->count; i++) {
        const struct share *s = &h->shares[i];
        supplied[i] = s->joined ? (struct inheritance){ .bundles = answers_take(s->answers, p, err) }
                                : (struct inheritance){ .table = &s->table, .fetch = bundles_fetch };
        if (s->joined && !supplied[i].bundles)
            return false;
    }
    return true;
}

void heritage_close(struct heritage *h)
{
    if (!h)
        return;
    for (size_t i = 0; i < h->count; i++) {
        bundles_free(&h->shares[i].table);
        answers_free(h->shares[i].answers);
    }
    free(h->shares);
    free(h);
}
