#include "gen/run/deal.h"

#include "gen/run/interleave.h"

#include <inttypes.h>

/* Large enough for a compressor to learn from, and small enough to stay in a core's cache. */
enum { FRAME_BYTES = 1 << 20 };

struct amount {
    uint64_t records, bytes;
};

/* How full a partition's current file is, under a size cap. */
struct filling {
    struct amount settled;
    struct amount last_key; /* the run of records under one key1 that may still grow */
    uint32_t last_turn;
    bool waiting, settles, cuts;
};

/* The keys that share a slot vote for it, so a key's count falls short by no more than the others' records. */
enum { CONTENDERS = 1 << 14 };
struct contender {
    uint32_t turn, lead;
};

struct dealer {
    struct dealer_setup setup;
    struct amount cap;
    size_t *ends; /* of each partition's picks */
    struct filling *fillings;
    uint32_t next_partition; /* of an entity with no key */
    struct contender *contenders;
    uint32_t largest_key;
};

void frame_free(struct frame *f)
{
    buffer_free(&f->packed);
    totals_free(f->totals);
}

void shipment_free(struct shipment *s)
{
    for (size_t i = 0; i < s->frames_made; i++)
        frame_free(&s->frames.items[i]);
    free(s->frames.items);
    free(s->picks.items);
    free(s->owners.items);
    *s = (struct shipment){ 0 };
}

struct dealer *dealer_new(const struct dealer_setup *setup)
{
    const struct entity_settings *s = &setup->entity->settings;
    struct dealer *d = memory_zeroed(1, sizeof *d);
    d->setup = *setup;
    d->contenders = setup->keys_repeat ? memory_zeroed(CONTENDERS, sizeof *d->contenders) : NULL;
    d->ends = memory_zeroed((size_t)setup->partitions + 1, sizeof *d->ends);
    if (s->max_file_records || s->max_file_bytes) {
        uint64_t framing = form_frame_size(setup->form, setup->kind);
        d->cap.records = s->max_file_records ? s->max_file_records : UINT64_MAX;
        d->cap.bytes = s->max_file_bytes ? s->max_file_bytes - MIN(framing, s->max_file_bytes) : UINT64_MAX;
        d->fillings = memory_zeroed(setup->partitions, sizeof *d->fillings);
    }
    return d;
}

void dealer_free(struct dealer *d)
{
    free(d->contenders);
    free(d->fillings);
    free(d->ends);
    free(d);
}

uint64_t dealer_largest_key(const struct dealer *d)
{
    return d->largest_key;
}

/* Records with no key take turns, of which `next` keeps track. */
static inline unsigned partition_of(const struct dealer *d, const struct parcel *p, uint32_t row, uint32_t *next)
{
    if (d->setup.partitions <= 1)
        return 0;
    if (p->turns)
        return p->turns[row] % d->setup.partitions;
    unsigned partition = *next;
    *next = partition + 1 == d->setup.partitions ? 0 : partition + 1;
    return partition;
}

static void count_by_key(struct dealer *d, const struct parcel *p)
{
    uint32_t largest = d->largest_key;
    for (uint32_t row = 0; row < p->batch.rows; row++) {
        if (p->mapped.rows.operations[row] == OP_NONE)
            continue;
        struct contender *c = &d->contenders[p->turns[row] % CONTENDERS];
        c->turn = c->lead ? c->turn : p->turns[row];
        c->lead += (uint32_t)(c->turn == p->turns[row]) * 2 - 1;
        largest = MAX(largest, c->lead);
    }
    d->largest_key = largest;
}

/* A counting sort, which leaves `ends` at the end of each partition's picks. */
static void sort_by_partition(struct dealer *d, const struct parcel *parcels, size_t count, struct shipment *out)
{
    size_t *starts = memset(d->ends, 0, ((size_t)d->setup.partitions + 1) * sizeof *d->ends), rows = 0;
    uint32_t next = d->next_partition;
    for (const struct parcel *p = parcels; p < parcels + count; rows += p++->batch.rows)
        for (uint32_t row = 0; d->setup.partitions > 1 && row < p->batch.rows; row++)
            if (p->mapped.rows.operations[row] != OP_NONE)
                starts[partition_of(d, p, row, &next) + 1]++;
    for (unsigned partition = 1; partition < d->setup.partitions; partition++)
        starts[partition] += starts[partition - 1];
    uint32_t *picks = LIST_RESERVE(out->picks, rows), *owners = LIST_RESERVE(out->owners, rows);
    for (uint32_t owner = 0; owner < count; owner++) {
        const struct parcel *p = &parcels[owner];
        for (uint32_t row = 0; row < p->batch.rows; row++) {
            if (p->mapped.rows.operations[row] == OP_NONE)
                continue;
            size_t at = starts[partition_of(d, p, row, &d->next_partition)]++;
            picks[at] = row;
            owners[at] = owner;
        }
    }
}

/* Frames of about equal size for the records `first` to before `end`, each as `model` says. */
static void add_frames(struct shipment *s, struct frame model, size_t first, size_t end, size_t record_bytes)
{
    size_t records = end - first, frames = MIN(records, (records * record_bytes + FRAME_BYTES - 1) / FRAME_BYTES);
    for (size_t i = 0; i < frames; i++) {
        LIST_RESERVE(s->frames, s->frames.count + 1);
        struct frame *f = &s->frames.items[s->frames.count++];
        bool reused = s->frames.count <= s->frames_made;
        model.packed = reused ? f->packed : (struct buffer){ 0 };
        model.totals = reused ? f->totals : NULL;
        model.first = first + records * i / frames;
        model.end = first + records * (i + 1) / frames;
        *f = model;
        model.settles = model.cuts = false;
    }
    s->frames_made = MAX(s->frames_made, s->frames.count);
}

/* One partition's records of a round, of which those before `framed` are in frames. */
struct share {
    struct shipment *shipment;
    unsigned partition;
    size_t framed, end, record_bytes;
};

static void frame_up_to(struct share *share, struct filling *f, size_t end, bool waits)
{
    if (end == share->framed)
        return;
    struct frame model = { .partition = share->partition, .settles = f->settles, .cuts = f->cuts, .waits = waits };
    add_frames(share->shipment, model, share->framed, end, share->record_bytes);
    share->framed = end;
    f->settles = f->cuts = false;
    f->waiting = waits;
}

static bool fits(const struct dealer *d, const struct filling *f)
{
    return f->settled.records + f->last_key.records <= d->cap.records &&
           f->settled.bytes + f->last_key.bytes <= d->cap.bytes;
}

struct record {
    const struct form *form;
    const struct rows *rows;
    uint32_t row;
};

static struct record record_at(const struct dealer *d, const struct parcel *p, uint32_t row)
{
    if (!p->strands)
        return (struct record){ d->setup.form, &p->mapped.rows, row };
    const struct strand *strand = &p->strands->items[p->strands->owners[row]];
    return (struct record){ strand->form, &strand->rows, p->strands->rows[row] };
}

static bool key_too_large(const struct dealer *d, const struct parcel *p, uint32_t row, bool by_records,
                          struct error *err)
{
    struct record record = record_at(d, p, row);
    const char *setting = by_records ? "max_file_records" : "max_file_bytes";
    if (p->turns)
        error_data(err, d->setup.entity->node->at, NULL,
                   "%s's records with key1 %" PRIu64 " do not fit in one file, and are never split",
                   d->setup.entity->name, record.rows->keys[0][record.row]);
    else
        error_data(err, batch_place(&p->batch, row), NULL, "this record of %s does not fit in one file",
                   d->setup.entity->name);
    return error_hint(err, "raise `%s`", setting);
}

static bool frame_under_cap(struct dealer *d, struct share *share, struct error *err)
{
    struct filling *f = &d->fillings[share->partition];
    size_t key_start = share->framed;
    for (size_t at = share->framed; at < share->end; at++) {
        const struct parcel *p = &share->shipment->parcels[share->shipment->owners.items[at]];
        uint32_t row = share->shipment->picks.items[at];
        if (!p->turns || p->turns[row] != f->last_turn) {
            f->settled =
                (struct amount){ f->settled.records + f->last_key.records, f->settled.bytes + f->last_key.bytes };
            f->last_key = (struct amount){ 0 };
            f->last_turn = p->turns ? p->turns[row] : 0;
            f->settles |= f->waiting && !f->cuts;
            f->waiting = false;
            key_start = at;
        }
        f->last_key.records++;
        struct record record = record_at(d, p, row);
        if (d->cap.bytes != UINT64_MAX)
            f->last_key.bytes += form_record_size(record.form, d->setup.kind, record.rows, record.row);
        if (fits(d, f))
            continue;
        frame_up_to(share, f, key_start, false);
        f->cuts = true;
        f->settled = (struct amount){ 0 };
        if (!fits(d, f))
            return key_too_large(d, p, row, f->last_key.records > d->cap.records, err);
    }
    frame_up_to(share, f, key_start, false);
    frame_up_to(share, f, share->end, true);
    return true;
}

bool dealer_deal(struct dealer *d, const struct parcel *parcels, size_t count, struct shipment *out, struct error *err)
{
    size_t rows = 0, bytes = 0;
    for (const struct parcel *p = parcels; p < parcels + count; p++) {
        rows += p->batch.rows;
        bytes += p->batch.rows * p->record_estimate;
        if (d->setup.keys_repeat)
            count_by_key(d, p);
    }
    out->parcels = parcels;

    out->frames.count = 0;
    sort_by_partition(d, parcels, count, out);
    for (unsigned partition = 0; partition < d->setup.partitions; partition++) {
        struct share share = { out, partition, partition ? d->ends[partition - 1] : 0, d->ends[partition],
                               bytes / MAX(rows, 1) + 1 };
        if (!d->fillings)
            frame_up_to(&share, &(struct filling){ 0 }, share.end, false);
        else if (!frame_under_cap(d, &share, err))
            return false;
    }
    d->largest_key = MAX(d->largest_key, out->frames.count > 0);
    return true;
}
