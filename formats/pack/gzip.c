/* Each frame is a gzip member of its own; RFC 1952 lets a file hold any number. */
#include "formats/pack/deflate.h"
#include "formats/pack/kind.h"

static bool gzip_frame(void *self, struct span plain, const struct marks *marks, struct buffer *frame,
                       struct error *err)
{
    (void)marks;
    return deflater_pack(self, plain, DEFLATE_GZIP_MEMBER, frame, err);
}

const struct pack_kind gzip_pack = {
    .suffix = ".gz", .packer_new = deflater_new, .pack = gzip_frame, .packer_free = free
};
