/* Deals records to partitions, and cuts each partition's share of a round into frames. In source order. */
#pragma once

#include "formats/layout/form.h"
#include "gen/run/parcel.h"

/* Some records of one partition that one thread renders and packs. Under a size cap, it is not known which file the
 * last key1 of a round belongs in until more of it has come, so its frames wait. */
struct frame {
    unsigned partition; /* from 0 */
    size_t first, end;  /* in the shipment's picks */
    bool settles;       /* the frames that wait belong in the current file */
    bool cuts;          /* then the next file starts */
    bool waits;

    /* From encoding. */
    struct buffer packed;
    struct totals *totals;
    uint64_t plain_bytes;
};

/* A round's frames, by partition and then in order. Zero it to start. */
struct shipment {
    LIST(struct frame) frames; /* those past `count` keep their buffers for the next round */
    size_t frames_made;
    LIST(uint32_t) picks;  /* rows */
    LIST(uint32_t) owners; /* and their parcels */
    const struct parcel *parcels;
};
void frame_free(struct frame *f);
void shipment_free(struct shipment *s);

struct dealer_setup {
    const struct entity_spec *entity;
    const struct form *form;
    enum file_kind kind;
    unsigned partitions;
    bool keys_repeat; /* a key1 may have several records */
};

struct dealer;
struct dealer *dealer_new(const struct dealer_setup *setup);
/* Fails if one key1 alone is over a file's size cap. */
bool dealer_deal(struct dealer *d, const struct parcel *parcels, size_t count, struct shipment *out, struct error *err);
uint64_t dealer_largest_key(const struct dealer *d);
void dealer_free(struct dealer *d);
