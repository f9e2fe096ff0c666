/* A parcel of a nested family's records. Each entity's are rendered together, which is quick, and then put in order. */
#pragma once

#include "formats/layout/form.h"

/* One entity's records. */
struct strand {
    const struct form *form;
    struct rows rows;
    uint32_t count;
    uint32_t resent; /* of them, those that are written only because their family is */
};

struct strands {
    struct strand *items; /* the root first */
    size_t count;
    /* By the parcel's row: its strand, and its row there. */
    uint8_t *owners;
    uint32_t *rows;
};

/* A thread's scratch space. Zero it to start. */
struct loom {
    struct rendering apart;
    LIST(uint32_t) picks;
    LIST(struct record_end) ends;
};
void loom_free(struct loom *loom);

/* As form_render. */
bool interleave_render(const struct strands *s, struct file_id file, const uint32_t *picks, size_t count,
                       struct loom *loom, struct rendering *out, struct error *err);
