/* A zip file of one member, as PKWARE's APPNOTE lays it out. The member is one deflate stream, which libarchive makes
 * on one thread; here each frame is some blocks of it, behind their CRC and plain size.
 *
 * Zip64 fields are written only where a size needs them, since Java's ZipInputStream refuses them elsewhere. */
#include "base/bytes.h"
#include "formats/pack/deflate.h"
#include "formats/pack/kind.h"

#include <isa-l/crc.h>
#include <time.h>
#include <zlib.h>

enum {
    FRAME_HEAD = 8,
    VERSION_DEFLATE = 20,
    VERSION_ZIP64 = 45,
    MADE_ON_UNIX = 3 << 8,
    FLAG_SIZES_FOLLOW = 1 << 3,
    FLAG_UTF8_NAME = 1 << 11,
    METHOD_DEFLATE = 8,
    MEMBER_MODE = 0100640,
    EXTRA_ZIP64 = 1,
    EMPTY_LAST_BLOCK = 3,
};
#define IN_ZIP64 UINT32_MAX /* stands for a number that a Zip64 field gives */

struct zip_sink {
    char *member;
    uint32_t modified, crc;
    uint64_t plain_bytes, packed_bytes;
    size_t header_bytes; /* 0 until the header is written */
    struct buffer out;
};

static bool zip_frame(void *self, struct span plain, const struct marks *marks, struct buffer *frame, struct error *err)
{
    (void)marks;
    uint32_t crc = crc32_gzip_refl(0, (const unsigned char *)plain.data, plain.len);
    store_u32(store_u32(buffer_room(frame, FRAME_HEAD), crc), (uint32_t)plain.len);
    frame->len += FRAME_HEAD;
    return !plain.len || deflater_pack(self, plain, DEFLATE_OPEN_BLOCKS, frame, err);
}

/* Local time, to two seconds, within the years that the field holds. */
static uint32_t dos_time(time_t moment)
{
    struct tm t = { 0 };
    localtime_r(&moment, &t);
    if (t.tm_year < 80 || t.tm_year > 207)
        t = (struct tm){ .tm_year = 80, .tm_mday = 1 };
    uint32_t day = (uint32_t)((t.tm_year - 80) << 9 | (t.tm_mon + 1) << 5 | t.tm_mday);
    return day << 16 | (uint32_t)(t.tm_hour << 11 | t.tm_min << 5 | t.tm_sec / 2);
}

static void *zip_open(const char *member, int64_t modified)
{
    struct zip_sink *z = memory_zeroed(1, sizeof *z);
    *z = (struct zip_sink){ .member = memory_checked(strdup(member)), .modified = dos_time(modified) };
    return z;
}

static void put(struct zip_sink *z, size_t width, uint64_t number)
{
    store_u64(buffer_room(&z->out, sizeof number), number);
    z->out.len += width;
}

/* The fields that the member's two headers share. */
static void put_member(struct zip_sink *z, bool wide)
{
    put(z, 2, wide ? VERSION_ZIP64 : VERSION_DEFLATE);
    put(z, 2, FLAG_SIZES_FOLLOW | FLAG_UTF8_NAME);
    put(z, 2, METHOD_DEFLATE);
    put(z, 4, z->modified);
    put(z, 4, z->crc);
    put(z, 4, wide ? IN_ZIP64 : z->packed_bytes);
    put(z, 4, wide ? IN_ZIP64 : z->plain_bytes);
    put(z, 2, strlen(z->member));
    put(z, 2, wide ? 4 + 2 * sizeof(uint64_t) : 0); /* of the extra fields */
}

/* Empties `out`, and starts it with the local header if that is still due. */
static void start_output(struct zip_sink *z)
{
    buffer_free(&z->out);
    if (z->header_bytes)
        return;
    buffer_add_text(&z->out, "PK\3\4");
    put_member(z, false);
    buffer_add_text(&z->out, z->member);
    z->header_bytes = z->out.len;
}

static struct span zip_add(void *self, struct span frame)
{
    struct zip_sink *z = self;
    struct span blocks = { frame.data + FRAME_HEAD, frame.len - FRAME_HEAD };
    uint32_t plain_bytes = load_u32(frame.data + 4);
    start_output(z);
    z->crc = (uint32_t)crc32_combine(z->crc, load_u32(frame.data), (z_off_t)plain_bytes);
    z->plain_bytes += plain_bytes;
    z->packed_bytes += blocks.len;
    if (!z->out.len)
        return blocks;
    buffer_add(&z->out, blocks);
    return buffer_span(&z->out);
}

static void put_descriptor(struct zip_sink *z)
{
    size_t width = MAX(z->packed_bytes, z->plain_bytes) > UINT32_MAX ? 8 : 4;
    buffer_add_text(&z->out, "PK\7\10");
    put(z, 4, z->crc);
    put(z, width, z->packed_bytes);
    put(z, width, z->plain_bytes);
}

static void put_directory(struct zip_sink *z, bool wide)
{
    buffer_add_text(&z->out, "PK\1\2");
    put(z, 2, MADE_ON_UNIX | VERSION_ZIP64);
    put_member(z, wide);
    put(z, 6, 0); /* the comment's length, the disk and the internal attributes */
    put(z, 4, (uint64_t)MEMBER_MODE << 16);
    put(z, 4, 0); /* where the local header is */
    buffer_add_text(&z->out, z->member);
    if (!wide)
        return;
    put(z, 2, EXTRA_ZIP64);
    put(z, 2, 2 * sizeof(uint64_t));
    put(z, 8, z->plain_bytes);
    put(z, 8, z->packed_bytes);
}

/* From the disks' numbers on, the two end records differ only in the widths of their fields. */
static void put_directory_place(struct zip_sink *z, bool wide, uint64_t at, size_t size)
{
    put(z, wide ? 8 : 4, 0); /* this disk, and the directory's */
    put(z, wide ? 8 : 2, 1); /* members on this disk */
    put(z, wide ? 8 : 2, 1); /* and in all */
    put(z, wide ? 8 : 4, size);
    put(z, wide ? 8 : 4, wide ? at : MIN(at, IN_ZIP64));
}

static void put_wide_end(struct zip_sink *z, uint64_t directory_at, size_t directory_bytes)
{
    buffer_add_text(&z->out, "PK\6\6");
    put(z, 8, 44); /* the bytes that follow in this record */
    put(z, 2, MADE_ON_UNIX | VERSION_ZIP64);
    put(z, 2, VERSION_ZIP64);
    put_directory_place(z, true, directory_at, directory_bytes);
    buffer_add_text(&z->out, "PK\6\7");
    put(z, 4, 0); /* the disk of the record above */
    put(z, 8, directory_at + directory_bytes);
    put(z, 4, 1); /* disks */
}

static struct span zip_finish(void *self)
{
    struct zip_sink *z = self;
    start_output(z);
    put(z, 2, EMPTY_LAST_BLOCK);
    z->packed_bytes += 2;
    uint64_t out_at = z->header_bytes + z->packed_bytes - z->out.len;
    put_descriptor(z);
    uint64_t directory_at = out_at + z->out.len;
    bool wide = MAX(directory_at, z->plain_bytes) >= IN_ZIP64;
    put_directory(z, wide);
    size_t directory_bytes = out_at + z->out.len - directory_at;
    if (wide)
        put_wide_end(z, directory_at, directory_bytes);
    buffer_add_text(&z->out, "PK\5\6");
    put_directory_place(z, false, directory_at, directory_bytes);
    put(z, 2, 0); /* the comment's length */
    return buffer_span(&z->out);
}

static void zip_free(void *self)
{
    struct zip_sink *z = self;
    buffer_free(&z->out);
    free(z->member);
    free(z);
}

const struct pack_kind zip_pack = {
    .suffix = ".zip",
    .packer_new = deflater_new,
    .pack = zip_frame,
    .packer_free = free,
    .sink_open = zip_open,
    .sink_add = zip_add,
    .sink_finish = zip_finish,
    .sink_free = zip_free,
};
