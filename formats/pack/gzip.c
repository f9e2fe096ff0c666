/* Each frame is a gzip member of its own; RFC 1952 lets a file hold any number. */
#include "formats/pack/kind.h"

#include <isa-l/igzip_lib.h>

enum { FRAME_OVERHEAD = 1024 };

struct gzip_packer {
    struct isal_zstream stream;
    uint8_t workspace[ISAL_DEF_LVL1_DEFAULT];
};

static void *gzip_new(void)
{
    return memory_zeroed(1, sizeof(struct gzip_packer));
}

static bool gzip_frame(void *self, struct span plain, const struct marks *marks, struct buffer *frame,
                       struct error *err)
{
    (void)marks;
    struct gzip_packer *p = self;
    struct isal_zstream *z = &p->stream;
    size_t room = plain.len + plain.len / 1024 + FRAME_OVERHEAD; /* what does not shrink goes into stored blocks */
    isal_deflate_stateless_init(z);
    z->level = 1;
    z->level_buf = p->workspace;
    z->level_buf_size = sizeof p->workspace;
    z->gzip_flag = IGZIP_GZIP;
    z->end_of_stream = 1;
    z->next_in = (uint8_t *)plain.data;
    z->avail_in = (uint32_t)plain.len;
    z->next_out = (uint8_t *)buffer_room(frame, room);
    z->avail_out = (uint32_t)room;
    int code = room <= UINT32_MAX ? isal_deflate_stateless(z) : STATELESS_OVERFLOW;
    frame->len = z->total_out;
    return code == COMP_OK ||
           error_system(err, NOWHERE, "choose another `compression`", "gzip failed with code %d", code);
}

const struct pack_kind gzip_pack = { .suffix = ".gz", .packer_new = gzip_new, .pack = gzip_frame, .packer_free = free };
