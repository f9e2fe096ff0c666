#include "formats/pack/deflate.h"

#include "base/memory.h"

#include <isa-l/igzip_lib.h>

enum { FRAME_OVERHEAD = 1024 };

struct deflater {
    struct isal_zstream stream;
    uint8_t workspace[ISAL_DEF_LVL1_DEFAULT];
};

void *deflater_new(void)
{
    return memory_zeroed(1, sizeof(struct deflater));
}

bool deflater_pack(void *deflater, struct span plain, enum deflate_form form, struct buffer *out, struct error *err)
{
    struct deflater *d = deflater;
    struct isal_zstream *z = &d->stream;
    size_t room = plain.len + plain.len / 1024 + FRAME_OVERHEAD; /* what does not shrink goes into stored blocks */
    bool whole = form == DEFLATE_GZIP_MEMBER;
    isal_deflate_stateless_init(z);
    z->level = 1;
    z->level_buf = d->workspace;
    z->level_buf_size = sizeof d->workspace;
    z->gzip_flag = whole ? IGZIP_GZIP : IGZIP_DEFLATE;
    z->flush = whole ? NO_FLUSH : FULL_FLUSH;
    z->end_of_stream = whole;
    z->next_in = (uint8_t *)plain.data;
    z->avail_in = (uint32_t)plain.len;
    z->next_out = (uint8_t *)buffer_room(out, room);
    z->avail_out = (uint32_t)room;
    int code = room <= UINT32_MAX ? isal_deflate_stateless(z) : STATELESS_OVERFLOW;
    out->len += z->total_out;
    return code == COMP_OK ||
           error_system(err, NOWHERE, "choose another `compression`", "deflating failed with code %d", code);
}
