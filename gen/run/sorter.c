#include "gen/run/sorter.h"

#include "base/memory.h"
#include "gen/run/spool.h"

enum { SMALLEST_READ = 8 << 10, MOST_BUFFER = 1 << 30 };
enum { MOST_SPOOLS = 8 }; /* only one thread at a time can write to a file */

struct sorted_run {
    const struct spool *spool;
    uint64_t offset;
    size_t first_bucket, buckets;
    uint32_t *starts; /* of each bucket, and of the end */
};

struct sorting_thread {
    struct buffer filling, sorted;
    LIST(struct sorted_run) runs;
};

struct sorter {
    struct spool *spools[MOST_SPOOLS];
    size_t buffer_bytes;
    unsigned threads, bucket_bits;
    struct sorting_thread *by_thread;
    LIST(const struct sorted_run *) runs; /* of all threads, once it is sealed */
    LIST(uint64_t) bucket_bytes;
};

struct sorter *sorter_open(const char *folder, unsigned threads, unsigned bucket_bits, size_t budget, struct error *err)
{
    struct sorter *s = memory_zeroed(1, sizeof *s);
    *s = (struct sorter){ .buffer_bytes = MIN(budget / threads / 2, MOST_BUFFER),
                          .threads = threads,
                          .bucket_bits = bucket_bits };
    s->by_thread = memory_zeroed(threads, sizeof *s->by_thread);
    for (unsigned i = 0; i < MIN(threads, MOST_SPOOLS); i++) {
        s->spools[i] = spool_open(folder, err);
        if (!s->spools[i]) {
            sorter_close(s);
            return NULL;
        }
    }
    return s;
}

void sorter_close(struct sorter *s)
{
    if (!s)
        return;
    for (struct sorting_thread *t = s->by_thread; t < s->by_thread + s->threads; t++) {
        buffer_free(&t->filling);
        buffer_free(&t->sorted);
        for (size_t i = 0; i < t->runs.count; i++)
            free(t->runs.items[i].starts);
        free(t->runs.items);
    }
    for (size_t i = 0; i < MOST_SPOOLS; i++)
        spool_close(s->spools[i]);
    free(s->by_thread);
    free(s->runs.items);
    free(s->bucket_bytes.items);
    free(s);
}

struct buffer *sorter_buffer(struct sorter *s, unsigned thread)
{
    return &s->by_thread[thread].filling;
}

void sorter_arrange(struct span records, struct arrangement order, char *to, uint32_t offset)
{
    uint32_t *places = memset(order.ends, 0, order.count * sizeof *order.ends);
    for (size_t at = 0; at < records.len; at += head_at(records.data, at)->size)
        places[(head_at(records.data, at)->group >> order.shift) - order.first] += head_at(records.data, at)->size;
    for (size_t i = 0; i < order.count; i++) {
        uint32_t size = places[i];
        places[i] = offset;
        offset += size;
    }
    for (size_t at = 0; at < records.len;) {
        struct sorted_head head = *head_at(records.data, at);
        uint32_t *place = &places[(head.group >> order.shift) - order.first];
        memcpy(to + *place, records.data + at, head.size);
        *place += head.size;
        at += head.size;
    }
}

static struct sorted_run new_run(const struct sorter *s, struct span records)
{
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (size_t at = 0; at < records.len; at += head_at(records.data, at)->size) {
        lowest = MIN(lowest, head_at(records.data, at)->group);
        highest = MAX(highest, head_at(records.data, at)->group);
    }
    struct sorted_run run = { .first_bucket = lowest >> s->bucket_bits };
    run.buckets = (highest >> s->bucket_bits) - run.first_bucket + 1;
    run.starts = memory_zeroed(run.buckets + 1, sizeof *run.starts);
    return run;
}

static bool spool_run(struct sorter *s, struct sorting_thread *t, struct error *err)
{
    struct span records = buffer_span(&t->filling);
    if (!records.len)
        return true;
    struct spool *spool = s->spools[(t - s->by_thread) % MOST_SPOOLS];
    struct sorted_run run = new_run(s, records);
    char *sorted = buffer_room(&t->sorted, records.len);
    sorter_arrange(records, (struct arrangement){ s->bucket_bits, run.first_bucket, run.buckets, run.starts + 1 },
                   sorted, 0);
    t->filling.len = 0;
    run.spool = spool;
    bool ok = spool_write(spool, (struct span){ sorted, records.len }, &run.offset, err);
    LIST_ADD(t->runs, run);
    return ok;
}

bool sorter_added(struct sorter *s, unsigned thread, struct error *err)
{
    return s->by_thread[thread].filling.len < s->buffer_bytes || spool_run(s, &s->by_thread[thread], err);
}

bool sorter_seal(struct sorter *s, struct error *err)
{
    for (struct sorting_thread *t = s->by_thread; t < s->by_thread + s->threads; t++) {
        if (!spool_run(s, t, err))
            return false;
        buffer_free(&t->filling);
        buffer_free(&t->sorted);
        for (size_t i = 0; i < t->runs.count; i++) {
            const struct sorted_run *run = &t->runs.items[i];
            LIST_ADD(s->runs, run);
            while (s->bucket_bytes.count < run->first_bucket + run->buckets)
                LIST_ADD(s->bucket_bytes, 0);
            for (size_t bucket = 0; bucket < run->buckets; bucket++)
                s->bucket_bytes.items[run->first_bucket + bucket] += run->starts[bucket + 1] - run->starts[bucket];
        }
    }
    return true;
}

struct bucket_range sorter_next(const struct sorter *s, struct bucket_range last, size_t bytes)
{
    struct bucket_range range = { last.end, last.end, 0 };
    for (bytes = MAX(bytes, s->runs.count * SMALLEST_READ); range.end < s->bucket_bytes.count; range.end++) {
        if (range.bytes && range.bytes + s->bucket_bytes.items[range.end] > bytes)
            break;
        range.bytes += s->bucket_bytes.items[range.end];
    }
    return range;
}

static uint32_t start_of(const struct sorted_run *run, size_t bucket)
{
    return run->starts[MIN(bucket - MIN(bucket, run->first_bucket), run->buckets)];
}

size_t sorter_runs(const struct sorter *s)
{
    return s->runs.count;
}

bool sorter_read_run(const struct sorter *s, size_t run, struct bucket_range range, struct buffer *out,
                     struct error *err)
{
    const struct sorted_run *r = s->runs.items[run];
    uint32_t start = start_of(r, range.first);
    return spool_read(r->spool, r->offset + start, start_of(r, range.end) - start, out, err);
}

bool sorter_read(const struct sorter *s, struct bucket_range range, struct buffer *out, struct error *err)
{
    buffer_room(out, range.bytes);
    for (size_t run = 0; run < s->runs.count; run++)
        if (!sorter_read_run(s, run, range, out, err))
            return false;
    return true;
}
