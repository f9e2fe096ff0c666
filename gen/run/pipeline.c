#include "gen/run/pipeline.h"

#include "base/machine.h"

#include <omp.h>

/* The keys and write stages are two steps each, so that less of the work is serial. */
enum step { STEP_READ, STEP_MAP, STEP_LEAD, STEP_KEY, STEP_ENCODE, STEP_DIGEST, STEP_STORE, STEP_COUNT };
static const enum stage stage_of[] = { STAGE_READ,   STAGE_MAP,   STAGE_KEYS, STAGE_KEYS,
                                       STAGE_ENCODE, STAGE_WRITE, STAGE_WRITE };

enum {
    ROUNDS_IN_FLIGHT = STEP_STORE,
    FIRST_BATCH_BYTES = 32 << 10,
    SMALLEST_BATCH_BYTES = 4 << 10,
    LARGEST_BATCH_BYTES = 128 << 10, /* with its cells, it stays in a core's cache */
    MOST_BATCH_ROWS = 4096,
    /* A round takes this much source for each thread, and more if its partitions' frames would be small. */
    ROUND_BYTES_A_THREAD = 512 << 10,
    PLAIN_BYTES_A_PARTITION = 768 << 10,
    MOST_BYTES_FOR_PARTITIONS = 16 << 20,
    /* It takes less where that would render to more than this for each thread. */
    MOST_PACKED_A_THREAD = 64 << 20,
    MOST_PLAIN_A_THREAD = 8 << 20,
};

struct round {
    LIST(struct parcel) parcels; /* all up to the capacity are zeroed or used before */
    struct shipment shipment;
};

struct job_ticket {
    enum step step;
    struct round *round;
    size_t first, count; /* of its parcels or frames */
};

struct worker {
    struct workbench bench;
    double seconds[STEP_COUNT];
    const struct job_ticket *failed; /* the one of its failed jobs that holds the earliest rows */
    struct error failure;
};

struct pipeline {
    unsigned threads;
    enum compression compression;
    size_t fixed_batch_bytes;
    struct worker *workers;
    struct round rounds[ROUNDS_IN_FLIGHT];
    LIST(struct job_ticket) jobs;

    /* Of the run in hand. */
    const struct feed *feed;
    struct dealer *dealer;
    struct outlet *outlet;
    unsigned partitions;
    size_t batch_bytes, batch_count;
    bool drained;
};

struct pipeline *pipeline_new(unsigned threads, enum compression compression, size_t batch_bytes)
{
    struct pipeline *line = memory_zeroed(1, sizeof *line);
    *line = (struct pipeline){ .threads = threads, .compression = compression, .fixed_batch_bytes = batch_bytes };
    line->workers = memory_zeroed(threads, sizeof *line->workers);
    for (unsigned i = 0; i < threads; i++)
        line->workers[i].bench.packer = packer_new(compression);
    return line;
}

static bool read_round(struct pipeline *line, struct round *r, struct error *err)
{
    size_t had = r->parcels.capacity;
    LIST_RESERVE(r->parcels, line->batch_count);
    memset(r->parcels.items + had, 0, (r->parcels.capacity - had) * sizeof *r->parcels.items);
    for (size_t bytes = 0; r->parcels.count < line->batch_count && bytes < 2 * line->batch_count * line->batch_bytes;) {
        struct parcel *p = &r->parcels.items[r->parcels.count];
        p->source_bytes = p->record_estimate = 0;
        p->strands = NULL;
        enum pull pulled = line->feed->read(line->feed->self, line->batch_bytes, p, err);
        if (pulled != PULL_ROWS) {
            line->drained = true;
            return pulled == PULL_END;
        }
        p->source_bytes = p->source_bytes ? p->source_bytes : p->batch.text.len;
        bytes += line->fixed_batch_bytes ? 0 : p->source_bytes; /* rows larger than a batch must not pile up */
        r->parcels.count++;
    }
    return true;
}

static bool map_parcel(const struct pipeline *line, struct parcel *p, struct error *err)
{
    if (!line->feed->map(line->feed->self, p, err))
        return false;
    if (!p->record_estimate)
        p->record_estimate =
            p->batch.rows && line->outlet ? form_record_estimate(outlet_setup(line->outlet)->form, &p->mapped.rows) : 1;
    return true;
}

static bool lead_round(const struct pipeline *line, struct round *r, struct error *err)
{
    for (size_t i = 0; i < r->parcels.count; i++)
        if (!line->feed->lead(line->feed->self, &r->parcels.items[i], err))
            return false;
    return true;
}

static bool key_round(const struct pipeline *line, struct round *r, struct error *err)
{
    for (size_t i = 0; line->feed->key && i < r->parcels.count; i++)
        if (!line->feed->key(line->feed->self, &r->parcels.items[i], err))
            return false;
    return !line->dealer || dealer_deal(line->dealer, r->parcels.items, r->parcels.count, &r->shipment, err);
}

static bool do_job(struct pipeline *line, struct workbench *bench, const struct job_ticket *job, struct error *err)
{
    struct round *r = job->round;
    switch (job->step) {
    case STEP_READ:
        return read_round(line, r, err);
    case STEP_MAP:
        return map_parcel(line, &r->parcels.items[job->first], err);
    case STEP_LEAD:
        return lead_round(line, r, err);
    case STEP_KEY:
        return key_round(line, r, err);
    case STEP_ENCODE:
        if (line->feed->keep)
            return line->feed->keep(line->feed->self, &r->parcels.items[job->first], (unsigned)omp_get_thread_num(),
                                    err);
        return outlet_encode(line->outlet, bench, &r->shipment, &r->shipment.frames.items[job->first], err);
    case STEP_STORE:
        return outlet_store(line->outlet, (unsigned)job->first, err);
    default:
        return r ? outlet_digest(line->outlet, bench, r->shipment.frames.items + job->first, job->count, err)
                 : outlet_finish(line->outlet, bench, (unsigned)job->first, err);
    }
}

static bool holds_earlier_rows(const struct job_ticket *a, const struct job_ticket *b)
{
    return !b || a->step > b->step || (a->step == b->step && a < b);
}

static void work(struct pipeline *line, struct worker *w, const struct job_ticket *job)
{
    struct error err;
    double start = clock_seconds();
    if (!do_job(line, &w->bench, job, &err) && holds_earlier_rows(job, w->failed)) {
        w->failed = job;
        w->failure = err;
    }
    w->seconds[job->step] += clock_seconds() - start;
}

static bool do_jobs(struct pipeline *line, struct error *err)
{
#pragma omp parallel for schedule(dynamic, 1) num_threads(line->threads) if (line->jobs.count > 1)
    for (size_t i = 0; i < line->jobs.count; i++)
        work(line, &line->workers[omp_get_thread_num()], &line->jobs.items[i]);

    const struct job_ticket *failed = NULL;
    for (struct worker *w = line->workers; w < line->workers + line->threads; w++) {
        if (w->failed && holds_earlier_rows(w->failed, failed)) {
            failed = w->failed;
            *err = w->failure;
        }
        w->failed = NULL;
    }
    line->jobs.count = 0;
    return !failed;
}

static void add_job(struct pipeline *line, enum step step, struct round *r, size_t first, size_t count)
{
    LIST_ADD(line->jobs, (struct job_ticket){ step, r, first, count });
}

static void add_digest_jobs(struct pipeline *line, struct round *r)
{
    const struct frame *frames = r->shipment.frames.items;
    for (size_t first = 0, end = 0; first < r->shipment.frames.count; first = end) {
        while (end < r->shipment.frames.count && frames[end].partition == frames[first].partition)
            end++;
        add_job(line, STEP_DIGEST, r, first, end - first);
    }
}

static void add_store_jobs(struct pipeline *line)
{
    for (unsigned partition = 0; partition < line->partitions; partition++)
        if (outlet_hand_over(line->outlet, partition))
            add_job(line, STEP_STORE, NULL, partition, 0);
}

/* The long, serial jobs go first, so that the short ones even out the threads' loads. */
static void add_jobs(struct pipeline *line, struct round *const at[ROUNDS_IN_FLIGHT])
{
    if (at[STEP_KEY]->parcels.count)
        add_job(line, STEP_KEY, at[STEP_KEY], 0, 0);
    if (at[STEP_LEAD]->parcels.count && line->feed->lead)
        add_job(line, STEP_LEAD, at[STEP_LEAD], 0, 0);
    add_digest_jobs(line, at[STEP_DIGEST]);
    add_store_jobs(line);
    if (!line->drained)
        add_job(line, STEP_READ, at[STEP_READ], 0, 0);
    for (size_t i = 0; i < at[STEP_MAP]->parcels.count; i++)
        add_job(line, STEP_MAP, at[STEP_MAP], i, 1);
    for (size_t i = 0; i < (line->feed->keep ? at[STEP_ENCODE]->parcels.count : at[STEP_ENCODE]->shipment.frames.count);
         i++)
        add_job(line, STEP_ENCODE, at[STEP_ENCODE], i, 1);
}

/* Sizes the next rounds by what this one, which is mapped, turned out to hold. */
static void size_rounds(struct pipeline *line, const struct round *mapped)
{
    double source = 0, plain = 0, rows = 0, threads = line->threads;
    for (size_t i = 0; i < mapped->parcels.count; i++) {
        const struct parcel *p = &mapped->parcels.items[i];
        source += (double)p->source_bytes;
        plain += (double)p->record_estimate * p->batch.rows;
        rows += p->batch.rows;
    }
    if (line->fixed_batch_bytes || rows == 0)
        return;
    double shrink = source / plain, for_partitions = (double)line->partitions * PLAIN_BYTES_A_PARTITION * shrink;
    double bytes = MAX(threads * ROUND_BYTES_A_THREAD, MIN(for_partitions, MOST_BYTES_FOR_PARTITIONS));
    bytes =
        MIN(bytes, threads * shrink *
                       (compression_frames_are_plain(line->compression) ? MOST_PLAIN_A_THREAD : MOST_PACKED_A_THREAD));
    double batch = MIN(MIN(bytes / threads / 4, LARGEST_BATCH_BYTES), source / rows * MOST_BATCH_ROWS);
    line->batch_bytes = (size_t)MAX(batch, SMALLEST_BATCH_BYTES);
    line->batch_count = MAX((size_t)(bytes / (double)line->batch_bytes), line->threads);
}

static bool run_rounds(struct pipeline *line, struct error *err)
{
    for (size_t turn = ROUNDS_IN_FLIGHT, idle = 0; idle < ROUNDS_IN_FLIGHT; turn++) {
        struct round *at[ROUNDS_IN_FLIGHT];
        for (size_t step = 0; step < ROUNDS_IN_FLIGHT; step++)
            at[step] = &line->rounds[(turn - step) % ROUNDS_IN_FLIGHT];
        at[STEP_READ]->parcels.count = at[STEP_READ]->shipment.frames.count = 0;
        add_jobs(line, at);
        idle = line->jobs.count ? 0 : idle + 1;
        if (!do_jobs(line, err))
            return false;
        size_rounds(line, at[STEP_MAP]);
        if (line->feed->between_rounds)
            line->feed->between_rounds(line->feed->self);
    }
    for (unsigned partition = 0; partition < line->partitions; partition++)
        add_job(line, STEP_DIGEST, NULL, partition, 0);
    if (!do_jobs(line, err))
        return false;
    add_store_jobs(line);
    return do_jobs(line, err);
}

static void add_up_seconds(struct pipeline *line, struct manifest_entity *summary)
{
    double longest = 0;
    for (enum step step = 0; step < STEP_COUNT; step++) {
        double seconds = 0;
        for (struct worker *w = line->workers; w < line->workers + line->threads; w++) {
            seconds += w->seconds[step];
            w->seconds[step] = 0;
        }
        summary->stage_seconds[stage_of[step]] += seconds;
        if (step != STEP_MAP && step != STEP_ENCODE)
            longest = MAX(longest, step < STEP_DIGEST ? seconds : seconds / MAX(line->partitions, 1));
    }
    summary->serial_seconds += longest;
}

bool pipeline_run(struct pipeline *line, const struct feed *feed, const struct destination *files,
                  struct manifest_entity *summary, struct error *err)
{
    line->feed = feed;
    line->dealer = files ? files->dealer : NULL;
    line->outlet = files ? files->outlet : NULL;
    line->partitions = files ? outlet_setup(files->outlet)->partitions : 0;
    line->drained = false;
    line->batch_bytes = line->fixed_batch_bytes ? line->fixed_batch_bytes : FIRST_BATCH_BYTES;
    line->batch_count = 2 * (size_t)line->threads;
    bool ok = run_rounds(line, err);
    /* Totals belong to one form. Batches, buffers and packers serve the next. */
    for (struct round *r = line->rounds; r < line->rounds + ROUNDS_IN_FLIGHT; r++) {
        r->parcels.count = 0;
        shipment_free(&r->shipment);
    }
    for (struct worker *w = line->workers; w < line->workers + line->threads; w++) {
        w->bench.rendering.marks.holes = 0;
    }
    add_up_seconds(line, summary);
    return ok;
}

void pipeline_free(struct pipeline *line)
{
    if (!line)
        return;
    for (struct round *r = line->rounds; r < line->rounds + ROUNDS_IN_FLIGHT; r++) {
        for (size_t i = 0; i < r->parcels.capacity; i++) {
            batch_free(&r->parcels.items[i].batch);
            buffer_free(&r->parcels.items[i].packed);
        }
        free(r->parcels.items);
    }
    for (struct worker *w = line->workers; w < line->workers + line->threads; w++) {
        packer_free(w->bench.packer);
        buffer_free(&w->bench.rendering.bytes);
        free(w->bench.rendering.marks.list.items);
        loom_free(&w->bench.loom);
        buffer_free(&w->bench.packed);
    }
    free(line->workers);
    free(line->jobs.items);
    free(line);
}
