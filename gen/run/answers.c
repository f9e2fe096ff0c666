/* A question is a keyed record whose rest is the number of its row. An answer is a head whose group is that number, and
 * the bundle. */
#include "gen/run/answers.h"

#include "mapping/lender.h"

enum { FEWEST_WINDOW_BITS = 10, MOST_WINDOW_BITS = 18, WINDOWS_A_BUDGET = 128, JOINED_PARTS = 2 };

/* A window is the answers of one bucket. */
struct answers {
    struct sorter *sorter;
    unsigned window_bits;
    size_t window_end; /* the bucket after it */
    struct buffer window;
    const struct sorted_head **by_row; /* within the window */
};

struct answerer {
    struct bundle_table table;
    struct buffer records;
};

struct join {
    const struct loan *loan;
    const struct mapping *heir;
    struct stash *rows;
    struct sorter *questions;
    struct bundle_part part;
    size_t part_bytes;
    struct answerer *answerers; /* by thread */
    struct answers *answers;
};

static enum pull read_rows(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    return stash_cut(((struct join *)self)->rows, bytes, p, err);
}

static bool find_keys(void *self, struct parcel *p, struct error *err)
{
    (void)err;
    const struct join *j = self;
    stash_split(j->rows, &p->batch);
    p->notes = lender_keys_wanted(j->loan->lender, j->heir, &p->batch);
    return true;
}

static bool ask(void *self, const struct parcel *p, unsigned thread, struct error *err)
{
    const struct join *j = self;
    const struct cell *keys = p->notes;
    struct buffer *out = sorter_buffer(j->questions, thread);
    for (uint32_t row = 0; row < p->batch.rows; row++) {
        char number[SHORT_COPY] = { 0 };
        store_u32(number, (uint32_t)(p->first_row + row));
        if (!cell_is_null(keys[row]))
            keyed_add(out, batch_span(&p->batch, keys[row]), (struct span){ number, sizeof(uint32_t) });
    }
    return sorter_added(j->questions, thread, err);
}

static enum pull next_part(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    (void)err;
    struct join *j = self;
    return bundles_next_part(j->loan, &j->part, j->part_bytes, bytes, p);
}

static bool answer_some(const struct answers *a, const struct answerer *with, unsigned thread, struct error *err)
{
    struct buffer *out = sorter_buffer(a->sorter, thread);
    for (size_t at = 0; at < with->records.len; at += head_at(with->records.data, at)->size) {
        const struct sorted_head *head = head_at(with->records.data, at);
        struct keyed question = keyed_parts(head);
        struct span bundle = bundles_find(&with->table, question.key, head->group);
        if (!bundle.data)
            continue;
        struct sorted_head *answer = (struct sorted_head *)buffer_room(out, sizeof *answer + bundle.len);
        *answer = (struct sorted_head){ (uint32_t)(sizeof *answer + bundle.len), load_u32(question.rest.data) };
        copy_with_slack((char *)(answer + 1), bundle.data, bundle.len);
        out->len += answer->size;
        if (!sorter_added(a->sorter, thread, err))
            return false;
    }
    return true;
}

/* The questions are read run by run, since one parent may have any number of children. */
static bool answer_part(void *self, const struct parcel *p, unsigned thread, struct error *err)
{
    const struct join *j = self;
    struct answerer *with = &j->answerers[thread];
    struct bucket_range range = ((const struct bundle_part *)p->notes)->range;
    bundles_shape(&with->table, j->loan, range);
    bool ok = bundles_fill(&with->table, j->loan, (struct bundle_part){ range, 0 }, &with->records, err);
    for (size_t run = 0; ok && run < sorter_runs(j->questions); run++) {
        with->records.len = 0;
        ok = sorter_read_run(j->questions, run, range, &with->records, err) &&
             answer_some(j->answers, with, thread, err);
    }
    return ok;
}

static size_t window_rows(const struct answers *a)
{
    return (size_t)1 << a->window_bits;
}

static struct answers *answers_new(const struct join_site *site, const struct loan *loan, struct error *err)
{
    struct answers *a = memory_zeroed(1, sizeof *a);
    uint64_t usual_size = loan->bytes / MAX(loan->rows, 1);
    a->window_bits = FEWEST_WINDOW_BITS;
    while (a->window_bits < MOST_WINDOW_BITS && window_rows(a) * usual_size < site->budget / WINDOWS_A_BUDGET)
        a->window_bits++;
    a->by_row = memory_zeroed(window_rows(a), sizeof(const struct sorted_head *));
    a->sorter = sorter_open(site->run->staging, site->run->request->threads, a->window_bits, site->budget, err);
    return a;
}

static void end_join(struct join *j, unsigned threads)
{
    for (struct answerer *with = j->answerers; with < j->answerers + threads; with++) {
        bundles_free(&with->table);
        buffer_free(&with->records);
    }
    free(j->answerers);
    sorter_close(j->questions);
}

static bool run_step(const struct join_site *site, const struct feed *feed, struct sorter *filled, struct error *err)
{
    return pipeline_run(site->run->pipeline, feed, NULL, site->summary, err) && sorter_seal(filled, err);
}

struct answers *answers_find(const struct join_site *site, const struct loan *loan, const struct mapping *heir,
                             struct stash *rows, struct error *err)
{
    if (stash_rows(rows) > UINT32_MAX) {
        error_data(err, NOWHERE, "split the entity in two with `where`",
                   "%s has more than 4,294,967,295 rows that take columns from %s", site->summary->name,
                   loan->lender->parent->name);
        return NULL;
    }
    unsigned threads = site->run->request->threads;
    struct join j = { loan,
                      heir,
                      rows,
                      .part_bytes = MIN(JOINED_PARTS * PART_BYTES, site->budget / threads / 2),
                      .answerers = memory_zeroed(threads, sizeof *j.answerers),
                      .answers = answers_new(site, loan, err) };
    j.questions =
        j.answers->sorter ? sorter_open(site->run->staging, threads, HASH_BUCKET_SHIFT, site->budget, err) : NULL;
    bool ok =
        j.questions &&
        run_step(site, &(struct feed){ .self = &j, .read = read_rows, .map = find_keys, .keep = ask }, j.questions,
                 err) &&
        run_step(site, &(struct feed){ .self = &j, .read = next_part, .keep = answer_part }, j.answers->sorter, err) &&
        stash_rewind(rows, err);
    end_join(&j, threads);
    if (ok)
        return j.answers;
    answers_free(j.answers);
    return NULL;
}

static bool move_window(struct answers *a, size_t bucket, struct error *err)
{
    a->window.len = 0;
    a->window_end = bucket + 1;
    if (!sorter_read(a->sorter, (struct bucket_range){ bucket, a->window_end, 0 }, &a->window, err))
        return false;
    memset(a->by_row, 0, window_rows(a) * sizeof(const struct sorted_head *));
    for (size_t at = 0; at < a->window.len; at += head_at(a->window.data, at)->size)
        a->by_row[head_at(a->window.data, at)->group & (window_rows(a) - 1)] = head_at(a->window.data, at);
    return true;
}

const struct cell *answers_take(struct answers *a, struct parcel *p, struct error *err)
{
    struct batch *b = &p->batch;
    struct cell *bundles = batch_cells(b, b->rows);
    for (uint32_t row = 0; row < b->rows; row++) {
        size_t number = p->first_row + row, bucket = number >> a->window_bits;
        if (bucket >= a->window_end && !move_window(a, bucket, err))
            return NULL;
        const struct sorted_head *answer = a->by_row[number & (window_rows(a) - 1)];
        bundles[row] = answer
                           ? bundle_cell(b, (struct span){ (const char *)(answer + 1), answer->size - sizeof *answer })
                           : NULL_CELL;
    }
    return bundles;
}

void answers_free(struct answers *a)
{
    if (!a)
        return;
    sorter_close(a->sorter);
    buffer_free(&a->window);
    free(a->by_row);
    free(a);
}
