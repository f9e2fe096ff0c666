#include "formats/pack/pack.h"
#include "tests/support/support.h"

#include <zstd.h>

struct lines {
    struct buffer bytes;
    struct marks marks;
};

static void add_repeated(struct buffer *b, char byte, size_t count)
{
    memset(buffer_room(b, count), byte, count);
    b->len += count;
}

static void add_value(struct lines *l, struct rng *rng, unsigned hole, unsigned width)
{
    struct mark m = { hole, (uint32_t)l->bytes.len, 0, 0 };
    struct rng choice = { rng_below(rng, hole % 3 ? 1000000 : 5) };
    for (unsigned len = rng_below(&choice, MIN(width, hole % 5 ? 40 : 150) + 1); len; len--)
        buffer_add_byte(&l->bytes, " abcdefghij"[rng_below(&choice, 11)]);
    m.end = (uint32_t)l->bytes.len;
    add_repeated(&l->bytes, hole % 7 == 6 ? '0' : ' ', width - (m.end - m.start));
    m.pad_end = (uint32_t)l->bytes.len;
    LIST_ADD(l->marks.list, m);
}

/* Records of a random per-column layout: the key before or after the value, lines left out, widths past a block. */
static struct lines random_lines(struct rng *rng)
{
    static const unsigned widths[] = { 0, 1, 7, 33, 230, 5000, 140000 };
    unsigned width = widths[rng_below(rng, COUNT_OF(widths))], skipping = rng_below(rng, 3),
             key_last = rng_below(rng, 2);
    int name_width = (int)rng_below(rng, rng_below(rng, 2) ? 30 : 200);
    struct lines l = { .marks.holes = 1 + rng_below(rng, 30) };
    for (size_t size = 1 + rng_below(rng, 1 << rng_below(rng, 20)), key = 0; l.bytes.len < size;
         key += rng_below(rng, 900)) {
        for (unsigned hole = 0; hole < l.marks.holes; hole++) {
            if (hole && !skipping && rng_below(rng, 2))
                continue;
            buffer_printf(&l.bytes, "RV%.*zuC%-*u", key_last ? 0 : 12, key_last ? 0 : key, name_width, hole);
            add_value(&l, rng, hole, width);
            buffer_printf(&l.bytes, "%.*zu\n", key_last ? 12 : 0, key_last ? key : 0);
        }
    }
    return l;
}

static size_t round_trip(struct packer *packer, struct lines *l)
{
    struct buffer frame = { 0 };
    struct error err;
    assert_ok(packer_pack(packer, buffer_span(&l->bytes), &l->marks, &frame, &err), &err);
    char *plain = memory_zeroed(l->bytes.len, 1);
    size_t len = ZSTD_decompress(plain, l->bytes.len, frame.data, frame.len), packed = frame.len;
    ck_assert_msg(len == l->bytes.len && memcmp(plain, l->bytes.data, len) == 0, "%s", ZSTD_getErrorName(len));
    ck_assert_msg(frame.data[4] & 4, "the frame has no checksum");
    free(plain);
    buffer_free(&frame);
    return packed;
}

START_TEST(frames_decode_to_their_lines)
{
    if (_i)
        setenv("LOADSMITH_PORTABLE", "1", 1);
    struct packer *packer = packer_new(COMPRESSION_ZSTD);
    struct rng rng = { 3 };
    size_t marked = 0, searched = 0;
    for (int trial = 0; trial < 400; trial++) {
        struct lines l = random_lines(&rng);
        marked += round_trip(packer, &l);
        l.marks.list.count = 0;
        searched += round_trip(packer, &l);
        buffer_free(&l.bytes);
        free(l.marks.list.items);
    }
    ck_assert_msg(marked < searched * 5 / 4, "%zu bytes with marks, %zu without", marked, searched);
    packer_free(packer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, frames_decode_to_their_lines, 0, 2);
}
