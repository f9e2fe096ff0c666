/* Where a renderer put each value, which lets a compressor look for matches in the few places that can have them.
 * It takes their word for where padding is, and compares all other bytes. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

/* Offsets into the rendered bytes. A frame's marks ascend and do not overlap. */
struct mark {
    uint32_t hole;    /* the same small number for the same line and field in every record */
    uint32_t start;   /* of the value */
    uint32_t end;     /* of the value, where its padding starts */
    uint32_t pad_end; /* where the run of fill bytes after it ends; `end` if there is none */
};

struct marks {
    LIST(struct mark) list;
    uint32_t holes; /* above every `hole` */
};
