/* An entity's loader files of one kind. Different partitions may be written at the same time. */
#pragma once

#include "gen/run/backlog.h"
#include "gen/run/deal.h"
#include "gen/run/interleave.h"
#include "gen/state/manifest.h"

/* A thread's own tools. */
struct workbench {
    struct packer *packer;
    struct rendering rendering;
    struct loom loom;
    struct buffer packed;
    struct backlog *backlog; /* set by the caller: takes the bytes that digesting leaves to be stored */
};
void workbench_free(struct workbench *bench);

struct outlet_setup {
    const struct form *form;
    enum file_kind kind;
    enum compression compression;
    const char *folder; /* NULL to keep no bytes */
    unsigned partitions;
    int64_t created;
    int total_scale; /* of the total column, or -1 if there is none */
};

struct file_list {
    LIST(struct manifest_file) files;
    struct sum total;
};

struct outlet;
struct outlet *outlet_new(const struct outlet_setup *setup);
const struct outlet_setup *outlet_setup(const struct outlet *o);
/* Renders and packs a frame, on any thread. */
bool outlet_encode(const struct outlet *o, struct workbench *bench, const struct shipment *s, struct frame *f,
                   struct error *err);
/* Digests the next frames of one partition. */
bool outlet_digest(struct outlet *o, struct workbench *bench, struct frame *frames, size_t count, struct error *err);
/* Ends a partition's last file. Upserts get an empty file rather than none. */
bool outlet_finish(struct outlet *o, struct workbench *bench, unsigned partition, struct error *err);
/* In the order that they were digested, which it may overlap with. */
bool outlet_store(struct outlet *o, unsigned partition, struct backlog *backlog, struct error *err);
/* Appends the finished files, whose texts then live in `mem`. */
void outlet_list(const struct outlet *o, struct arena *mem, struct file_list *list);
void outlet_free(struct outlet *o);
