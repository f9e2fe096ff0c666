#include "base/bytes.h"
#include "formats/pack/pack.h"
#include "tests/support/support.h"

#define NEW_YEAR 1798761600 /* of 2027, in UTC */

static struct buffer packed(struct packer *packer, struct span plain)
{
    struct buffer frame = { 0 };
    struct error err;
    assert_ok(packer_pack(packer, plain, &(struct marks){ 0 }, &frame, &err), &err);
    return frame;
}

/* Runs of one byte and bytes that do not shrink each have a path of their own in the compressor. */
static void add_random_bytes(struct rng *rng, struct buffer *out)
{
    static const unsigned alphabets[] = { 1, 1, 7, 256 };
    for (unsigned stretches = rng_below(rng, 3); stretches; stretches--) {
        unsigned alphabet = alphabets[rng_below(rng, COUNT_OF(alphabets))], first = rng_below(rng, 2) ? 255 : 0;
        for (unsigned len = rng_below(rng, 1U << rng_below(rng, 19)); len; len--)
            buffer_add_byte(out, (char)(first + rng_below(rng, alphabet)));
    }
}

START_TEST(unzip_reads_any_frames_as_one_member)
{
    struct rng rng = { 9 };
    struct packer *packer = packer_new(COMPRESSION_ZIP);
    for (unsigned n = 0; n < 60; n++) {
        struct buffer plain = { 0 }, file = { 0 };
        struct sink *sink = sink_open(COMPRESSION_ZIP, "rows", NEW_YEAR);
        buffer_room(&plain, 0);
        for (unsigned frames = n % 8; frames; frames--) {
            size_t start = plain.len;
            add_random_bytes(&rng, &plain);
            struct buffer frame = packed(packer, (struct span){ plain.data + start, plain.len - start });
            buffer_add(&file, sink_add(sink, buffer_span(&frame)));
            buffer_free(&frame);
        }
        buffer_add(&file, sink_finish(sink));
        write_bytes("a.zip", buffer_span(&file));
        write_bytes("plain", buffer_span(&plain));
        shell_expect(0, "unzip -tq a.zip && unzip -p a.zip rows | cmp - plain && funzip a.zip | cmp - plain");
        sink_free(sink);
        buffer_free(&plain);
        buffer_free(&file);
    }
    packer_free(packer);
}
END_TEST

/* Writes a.zip, whose member is `plain` so many times over, and returns what follows the member's data. */
static const char *write_repeated(struct span plain, unsigned times, int64_t modified)
{
    struct packer *packer = packer_new(COMPRESSION_ZIP);
    struct sink *sink = sink_open(COMPRESSION_ZIP, "apólices", modified);
    struct buffer frame = packed(packer, plain), file = { 0 };
    for (unsigned i = 0; i < times; i++)
        buffer_add(&file, sink_add(sink, buffer_span(&frame)));
    struct span end = sink_finish(sink);
    const char *descriptor = memmem(arena_text(test_arena(), end), end.len, "PK\7\10", 4);
    buffer_add(&file, end);
    write_bytes("a.zip", buffer_span(&file));
    buffer_free(&file);
    buffer_free(&frame);
    sink_free(sink);
    packer_free(packer);
    return descriptor;
}

START_TEST(zip64_starts_at_four_gibibytes)
{
    enum { MEBIBYTE = 1 << 20 };
    struct span zeros = { ARENA_NEW(test_arena(), char, MEBIBYTE + BUFFER_SLACK), MEBIBYTE };
    const char *descriptor = write_repeated(zeros, 4095, NEW_YEAR);
    ck_assert_uint_eq(load_u32(descriptor + 12), 4095U * MEBIBYTE);
    ck_assert_mem_eq(descriptor + 16, "PK\1\2", 4);
    assert_contains(shell_expect(0, "zipinfo a.zip").out, " 4293918720 b");
    assert_contains(shell_expect(0, "zipinfo -v a.zip | grep 'required to extract'").out, "2.0");

    descriptor = write_repeated(zeros, 4096, NEW_YEAR);
    ck_assert_uint_eq(load_u64(descriptor + 16), 4096ULL * MEBIBYTE);
    ck_assert_mem_eq(descriptor + 24, "PK\1\2", 4);
    assert_contains(shell_expect(0, "zipinfo a.zip").out, " 4294967296 b");
    assert_contains(shell_expect(0, "zipinfo -v a.zip | grep 'required to extract'").out, "4.5");
}
END_TEST

START_TEST(the_member_has_its_name_mode_and_time)
{
    setenv("TZ", "UTC", 1);
    write_repeated(span_of(""), 1, NEW_YEAR + 34 * 86400 + 13 * 3600 + 45 * 60 + 58);
    ck_assert_str_eq(shell_expect(0, "LC_ALL=C.UTF-8 unzip -q a.zip && stat -c '%%a %%y' apólices").out,
                     "640 2027-02-04 13:45:58.000000000 +0000\n");
    write_repeated(span_of(""), 1, 0);
    assert_contains(shell_expect(0, "zipinfo -T a.zip").out, "19800101.000000");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, unzip_reads_any_frames_as_one_member);
    tcase_add_test(tests, zip64_starts_at_four_gibibytes);
    tcase_add_test(tests, the_member_has_its_name_mode_and_time);
}
