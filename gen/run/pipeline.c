#include "gen/run/pipeline.h"

#include "base/machine.h"
#include "base/rota.h"

/* The keys and write stages are several steps each, so that less of the work is serial. */
enum step {
    STEP_READ,
    STEP_MAP,
    STEP_LEAD,
    STEP_NUMBER,
    STEP_KEY,
    STEP_ENCODE,
    STEP_DIGEST,
    STEP_STORE,
    STEP_RELEASE,
    STEP_COUNT
};
static const enum stage stage_of[] = { STAGE_READ,   STAGE_MAP,   STAGE_KEYS,  STAGE_KEYS, STAGE_KEYS,
                                       STAGE_ENCODE, STAGE_WRITE, STAGE_WRITE, STAGE_WRITE };
static const bool in_order[] = { true, false, true, true, true, false, true, true, false };

enum {
    FIRST_BATCH_BYTES = 32 << 10,
    SMALLEST_BATCH_BYTES = 4 << 10,
    LARGEST_BATCH_BYTES = 128 << 10, /* with its cells, it stays in a core's cache */
    MOST_BATCH_ROWS = 4096,
    /* A round takes this much source for each thread, and more if its partitions' frames would be small. */
    ROUND_BYTES_A_THREAD = 256 << 10,
    PLAIN_BYTES_A_PARTITION = 768 << 10,
    MOST_BYTES_FOR_PARTITIONS = 16 << 20,
    /* It takes less where that would render to more than this for each thread. */
    MOST_PACKED_A_THREAD = 64 << 20,
    MOST_PLAIN_A_THREAD = 4 << 20,
    MOST_ROWS_A_THREAD = 64 << 10, /* since a row, and above all its rejects, takes memory however short it is */
    BYTES_WORTH_A_TEAM = 16 << 10,
    BYTES_LIKE_A_FILE = 1 << 10,
};

struct round_size {
    size_t batch_bytes, batch_count;
};

/* One partition's part of a round. */
struct consignment {
    unsigned partition;
    size_t first_frame, frames;
    struct backlog backlog;
};

/* In its lists, all items up to the capacity are zeroed or were used before. */
struct round {
    struct round_size size;
    bool finishes; /* it has no rows, and ends the files */
    LIST(struct parcel) parcels;
    struct shipment shipment;
    LIST(struct consignment) consignments;
};

struct worker {
    struct workbench bench;
    double seconds[STEP_COUNT];
};

struct pipeline {
    unsigned threads;
    enum compression compression;
    size_t fixed_batch_bytes;
    struct worker *workers;
    struct round rounds[ROTA_SLOTS];

    /* Of the run in hand. */
    const struct feed *feed;
    struct destination files;
    unsigned partitions;
    struct round_size size;
    bool drained, finishing;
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

static void *reserve_zeroed(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t had = *capacity;
    char *grown = memory_reserve(items, capacity, needed, size);
    memset(grown + had * size, 0, (*capacity - had) * size);
    return grown;
}

static bool read_round(struct pipeline *line, struct round *r, struct error *err)
{
    struct round_size size = r->size;
    r->parcels.items =
        reserve_zeroed(r->parcels.items, &r->parcels.capacity, size.batch_count, sizeof *r->parcels.items);
    for (size_t bytes = 0; r->parcels.count < size.batch_count && bytes < 2 * size.batch_count * size.batch_bytes;) {
        struct parcel *p = &r->parcels.items[r->parcels.count];
        p->source_bytes = p->record_estimate = 0;
        p->strands = NULL;
        enum pull pulled = line->feed->read(line->feed->self, size.batch_bytes, p, err);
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
    if (!p->record_estimate && p->batch.rows && line->files.outlet)
        p->record_estimate = form_record_estimate(outlet_setup(line->files.outlet)->form, &p->mapped.rows);
    return true;
}

static bool each_parcel(bool (*step)(void *, struct parcel *, struct error *), void *self, struct round *r,
                        struct error *err)
{
    for (size_t i = 0; step && i < r->parcels.count; i++)
        if (!step(self, &r->parcels.items[i], err))
            return false;
    return true;
}

static bool digest_consignment(struct pipeline *line, struct round *r, struct consignment *c, struct workbench *bench,
                               struct error *err)
{
    bench->backlog = &c->backlog;
    return r->finishes
               ? outlet_finish(line->files.outlet, bench, c->partition, err)
               : outlet_digest(line->files.outlet, bench, r->shipment.frames.items + c->first_frame, c->frames, err);
}

static bool do_job(struct pipeline *line, struct rota_job job, unsigned thread, struct error *err)
{
    const struct feed *feed = line->feed;
    struct round *r = &line->rounds[job.slot];
    struct workbench *bench = &line->workers[thread].bench;
    switch (job.step) {
    case STEP_READ:
        return r->finishes || read_round(line, r, err);
    case STEP_MAP:
        return map_parcel(line, &r->parcels.items[job.index], err);
    case STEP_LEAD:
        return each_parcel(feed->lead, feed->self, r, err);
    case STEP_NUMBER:
        return each_parcel(feed->number, feed->self, r, err);
    case STEP_KEY:
        return each_parcel(feed->key, feed->self, r, err) &&
               (!line->files.dealer ||
                dealer_deal(line->files.dealer, r->parcels.items, r->parcels.count, &r->shipment, err));
    case STEP_ENCODE:
        return feed->keep
                   ? feed->keep(feed->self, &r->parcels.items[job.index], thread, err)
                   : outlet_encode(line->files.outlet, bench, &r->shipment, &r->shipment.frames.items[job.index], err);
    case STEP_DIGEST:
        return digest_consignment(line, r, &r->consignments.items[job.index], bench, err);
    case STEP_STORE:
        return outlet_store(line->files.outlet, r->consignments.items[job.index].partition,
                            &r->consignments.items[job.index].backlog, err);
    default:
        backlog_release(&r->consignments.items[job.index].backlog);
        return true;
    }
}

static bool timed_job(void *self, struct rota_job job, unsigned thread, struct error *err)
{
    struct pipeline *line = self;
    double start = clock_seconds();
    bool ok = do_job(line, job, thread, err);
    line->workers[thread].seconds[job.step] += clock_seconds() - start;
    return ok;
}

/* Sizes the next rounds by what this one, which is mapped, turned out to hold. */
static void size_rounds(struct pipeline *line, const struct round *mapped)
{
    double source = 0, plain = 0, rows = 0, threads = line->threads;
    for (size_t i = 0; i < mapped->parcels.count; i++) {
        const struct parcel *p = &mapped->parcels.items[i];
        source += (double)p->source_bytes;
        plain += (double)MAX(p->record_estimate, 1) * p->batch.rows;
        rows += p->batch.rows;
    }
    if (line->fixed_batch_bytes || rows == 0)
        return;
    double shrink = source / plain, for_partitions = (double)line->partitions * PLAIN_BYTES_A_PARTITION * shrink;
    double bytes = MAX(threads * ROUND_BYTES_A_THREAD, MIN(for_partitions, MOST_BYTES_FOR_PARTITIONS));
    bytes =
        MIN(bytes, threads * shrink *
                       (compression_frames_are_plain(line->compression) ? MOST_PLAIN_A_THREAD : MOST_PACKED_A_THREAD));
    bytes = MIN(bytes, threads * MOST_ROWS_A_THREAD * source / rows);
    double batch = MIN(MIN(bytes / threads, LARGEST_BATCH_BYTES), source / rows * MOST_BATCH_ROWS);
    line->size.batch_bytes = (size_t)MAX(batch, SMALLEST_BATCH_BYTES);
    line->size.batch_count = MAX((size_t)(bytes / (double)line->size.batch_bytes), line->threads);
}

static struct consignment *add_consignment(struct round *r, unsigned partition, size_t first_frame)
{
    r->consignments.items = reserve_zeroed(r->consignments.items, &r->consignments.capacity, r->consignments.count + 1,
                                           sizeof *r->consignments.items);
    struct consignment *c = &r->consignments.items[r->consignments.count++];
    *c = (struct consignment){ partition, first_frame, 0, c->backlog };
    c->backlog.entries.count = 0;
    return c;
}

static size_t consign(const struct pipeline *line, struct round *r)
{
    struct consignment *last = NULL;
    for (size_t i = 0; i < r->shipment.frames.count; i++) {
        if (!last || last->partition != r->shipment.frames.items[i].partition)
            last = add_consignment(r, r->shipment.frames.items[i].partition, i);
        last->frames++;
    }
    for (unsigned partition = 0; r->finishes && partition < line->partitions; partition++)
        add_consignment(r, partition, 0);
    return r->consignments.count;
}

static size_t start_round(struct pipeline *line, struct round *r)
{
    if (line->finishing)
        return 0;
    r->size = line->size;
    r->finishes = line->finishing = line->drained;
    r->parcels.count = r->shipment.frames.count = r->consignments.count = 0;
    return 1;
}

static size_t count_jobs(void *self, size_t slot, unsigned step)
{
    struct pipeline *line = self;
    struct round *r = &line->rounds[slot];
    switch (step) {
    case STEP_READ:
        return start_round(line, r);
    case STEP_MAP:
        return line->feed->map ? r->parcels.count : 0;
    case STEP_LEAD:
        size_rounds(line, r);
        return r->parcels.count && line->feed->lead;
    case STEP_NUMBER:
        return r->parcels.count && line->feed->number;
    case STEP_KEY:
        return r->parcels.count > 0;
    case STEP_ENCODE:
        return line->feed->keep ? r->parcels.count : r->shipment.frames.count;
    case STEP_DIGEST:
        return consign(line, r);
    default:
        return r->consignments.count;
    }
}

/* Gathering a team takes longer than a few rows do, and far longer on a busy machine. */
static unsigned count_threads(void *self)
{
    const struct pipeline *line = self;
    const struct round *first = line->rounds;
    size_t bytes = (size_t)line->partitions * BYTES_LIKE_A_FILE;
    for (size_t i = 0; i < first->parcels.count; i++)
        bytes += first->parcels.items[i].source_bytes;
    return line->drained && bytes < BYTES_WORTH_A_TEAM ? 1 : line->threads;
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
        if (in_order[step])
            longest = MAX(longest, step < STEP_DIGEST ? seconds : seconds / MAX(line->partitions, 1));
    }
    summary->serial_seconds += longest;
}

bool pipeline_run(struct pipeline *line, const struct feed *feed, const struct destination *files,
                  struct manifest_entity *summary, struct error *err)
{
    line->feed = feed;
    line->files = files ? *files : (struct destination){ 0 };
    line->partitions = files ? outlet_setup(files->outlet)->partitions : 0;
    line->drained = line->finishing = false;
    line->size = (struct round_size){ line->fixed_batch_bytes ? line->fixed_batch_bytes : FIRST_BATCH_BYTES,
                                      MAX(line->threads, 2) };
    bool ok = rota_run(&(struct rota){ line, STEP_COUNT, in_order, count_threads, count_jobs, timed_job }, err);
    /* Totals belong to one form. Batches, buffers and packers serve the next. */
    for (struct round *r = line->rounds; r < line->rounds + ROTA_SLOTS; r++)
        shipment_free(&r->shipment);
    for (struct worker *w = line->workers; w < line->workers + line->threads; w++)
        w->bench.rendering.marks.holes = 0;
    add_up_seconds(line, summary);
    return ok;
}

static void free_round(struct round *r)
{
    for (size_t i = 0; i < r->parcels.capacity; i++) {
        batch_free(&r->parcels.items[i].batch);
        buffer_free(&r->parcels.items[i].packed);
        buffer_free(&r->parcels.items[i].set_aside);
    }
    for (size_t i = 0; i < r->consignments.capacity; i++)
        backlog_free(&r->consignments.items[i].backlog);
    free(r->parcels.items);
    free(r->consignments.items);
}

void pipeline_free(struct pipeline *line)
{
    if (!line)
        return;
    for (struct round *r = line->rounds; r < line->rounds + ROTA_SLOTS; r++)
        free_round(r);
    for (struct worker *w = line->workers; w < line->workers + line->threads; w++)
        workbench_free(&w->bench);
    free(line->workers);
    free(line);
}
