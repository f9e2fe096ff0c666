/* Groups records by a dense number, however many there are, in bounded memory. Each thread fills a buffer of its own,
 * which is sorted into buckets of neighbouring numbers and spooled as one run; a bucket is then read from every run. */
#pragma once

#include "base/buffer.h"

/* What every record starts with. */
struct __attribute__((packed)) sorted_head {
    uint32_t size; /* of the whole record */
    uint32_t group;
};

static inline const struct sorted_head *head_at(const char *records, size_t at)
{
    return (const struct sorted_head *)(records + at);
}

/* `count` classes from `first` on, where a record's class is its group less the `shift` lowest bits. */
struct arrangement {
    unsigned shift;
    size_t first, count;
    uint32_t *ends; /* gets the offset where each class ends */
};
/* Copies records to `offset` bytes past `to` in the order of their classes, and otherwise as they are. */
void sorter_arrange(struct span records, struct arrangement order, char *to, uint32_t offset);

struct sorter;

/* A bucket's groups differ in their `bucket_bits` lowest bits. `budget` is for all threads' buffers. NULL on failure.
 */
struct sorter *sorter_open(const char *folder, unsigned threads, unsigned bucket_bits, size_t budget,
                           struct error *err);
void sorter_close(struct sorter *s); /* accepts NULL */

/* Each thread appends whole records to its own buffer, and then says so. */
struct buffer *sorter_buffer(struct sorter *s, unsigned thread);
bool sorter_added(struct sorter *s, unsigned thread, struct error *err);
/* With no other thread at work: ends the adding. */
bool sorter_seal(struct sorter *s, struct error *err);

struct bucket_range {
    size_t first, end;
    uint64_t bytes;
};
/* The next buckets, of about `bytes` but at least one that has records; none at the end. Start from a zeroed range. */
struct bucket_range sorter_next(const struct sorter *s, struct bucket_range last, size_t bytes);
/* On any thread: appends their records. If one thread added them all, those of a bucket are in that order. */
bool sorter_read(const struct sorter *s, struct bucket_range range, struct buffer *out, struct error *err);
/* The same a run at a time, which bounds the memory however full a bucket is. */
size_t sorter_runs(const struct sorter *s);
bool sorter_read_run(const struct sorter *s, size_t run, struct bucket_range range, struct buffer *out,
                     struct error *err);
