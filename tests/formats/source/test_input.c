/* Archives and sets of files. */
#include "tests/support/sources.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>
#include <zstd.h>

struct packing {
    int format, filter;
};
#define ZIP ((struct packing){ ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE })

static const struct packing packings[] = {
    { ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP },       { ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD },
    { ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_XZ },         { ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_BZIP2 },
    { ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE },       { ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_GZIP },
    { ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP }, { ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_ZSTD },
    { ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_XZ },   { ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_BZIP2 },
};

/* As the zstd program does, and libarchive does not. */
static void compress_with_checksum(const char *path)
{
    struct span plain = read_bytes(path);
    size_t room = ZSTD_compressBound(plain.len);
    char *frame = arena_take(test_arena(), room, 1);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    write_bytes(path, (struct span){ frame, ZSTD_compress2(context, frame, room, plain.data, plain.len) });
    ZSTD_freeCCtx(context);
}

static void pack(const char *path, struct packing packing, const char *const *files)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    struct archive *a = archive_write_new();
    archive_write_set_format(a, packing.format);
    if (packing.filter != ARCHIVE_FILTER_ZSTD)
        archive_write_add_filter(a, packing.filter);
    archive_write_set_bytes_in_last_block(a, 1);
    ck_assert_int_eq(archive_write_open_filename(a, path), ARCHIVE_OK);
    for (; *files; files++) {
        struct span bytes = read_bytes(*files);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, *files);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)bytes.len);
        ck_assert_int_eq(archive_write_header(a, entry), ARCHIVE_OK);
        ck_assert_int_eq(archive_write_data(a, bytes.data, bytes.len), (la_ssize_t)bytes.len);
        archive_entry_free(entry);
    }
    ck_assert_int_eq(archive_write_free(a), ARCHIVE_OK);
    if (packing.filter == ARCHIVE_FILTER_ZSTD)
        compress_with_checksum(path);
}

static void expect(const char *spec, const char *expected)
{
    assert_reads((struct reading){ .spec = spec }, expected, spec);
}

/* Writes rows.csv, and returns how it reads. */
static const char *write_rows(unsigned rows)
{
    struct rng rng = { rows };
    struct buffer text = { 0 };
    buffer_add_text(&text, "id,v\n");
    for (unsigned i = 0; i < rows; i++)
        buffer_printf(&text, "%u,%u\n", i, rng_below(&rng, 1000000000));
    write_bytes("rows.csv", buffer_span(&text));
    buffer_free(&text);
    return read_source((struct reading){ .spec = "rows.csv" }).text;
}

START_TEST(packed_files_are_known_by_their_bytes)
{
    const char *expected = write_rows(20000);
    pack("data", packings[_i], NAMES("rows.csv"));
    expect("data", expected);
    assert_reads((struct reading){ .spec = "data", .batch_bytes = 1000 }, expected, "in small batches");
    int fd = open("data", O_RDONLY);
    dup2(fd, STDIN_FILENO);
    expect("'-'", expected);
}
END_TEST

START_TEST(a_cut_file_is_never_taken_for_whole)
{
    write_rows(40);
    pack("whole", packings[_i], NAMES("rows.csv"));
    struct span bytes = read_bytes("whole");
    for (size_t len = 10; len < bytes.len; len += len + 40 < bytes.len ? 13 : 1) {
        write_bytes("cut", (struct span){ bytes.data, len });
        expect("cut", "1 cut...cut short or corrupt");
    }
}
END_TEST

START_TEST(a_flipped_bit_never_changes_a_row)
{
    const char *expected = write_rows(40);
    unsigned refused = 0;
    pack("whole", packings[_i], NAMES("rows.csv"));
    struct span bytes = read_bytes("whole");
    for (size_t at = 10; at < bytes.len; at += 3) {
        char *flipped = arena_text(test_arena(), bytes);
        flipped[at] = (char)(flipped[at] ^ 1 << at % 8);
        write_bytes("flipped", (struct span){ flipped, bytes.len });
        struct read_result result = read_source((struct reading){ .spec = "flipped" });
        ck_assert_msg(result.failed || strcmp(result.text, expected) == 0, "byte %zu: %s", at, result.text);
        refused += result.failed;
    }
    ck_assert_uint_gt(refused, 0);
}
END_TEST

START_TEST(joined_members_are_all_read)
{
    write_text("a", "id\n1\n");
    write_text("b", "2\n");
    pack("a.z", packings[_i], NAMES("a"));
    pack("b.z", packings[_i], NAMES("b"));
    shell_expect(0, "cat a.z b.z > both; (cat a.z; echo some junk; cat b.z) > junk");
    expect("both", "id/1/2");
    expect("junk", "1 junk: ...corrupt");
}
END_TEST

START_TEST(members_are_chosen)
{
    struct packing packing = _i ? ZIP : (struct packing){ ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_GZIP };
    write_text("in/ação.csv", "id,v\n1,a\n");
    write_text("in/b.csv", "\xef\xbb\xbfv;id\nb;2\n3\n");
    write_text("__MACOSX/in/._b.csv", "x");
    pack("b.csv.gz", packings[0], NAMES("in/b.csv"));
    pack("two", packing, NAMES("in/ação.csv", "in/b.csv", "__MACOSX/in/._b.csv"));
    pack("one", packing, NAMES("__MACOSX/in/._b.csv", "b.csv.gz"));
    pack("nested", packing, NAMES("two"));
    expect("one", "v|id/b|2/!...");
    expect("two", "2 two: ...2 files...`member`...in/ação.csv, in/b.csv");
    expect("{path: two, member: ação.csv}", "id|v/1|a");
    expect("{path: two, member: '*.CSV'}", "id|v/1|a/2|b/!...");
    expect("{path: two, member: [in/ação.csv, in/c.csv]}", "2 job.yaml:1: two has no member `in/c.csv`...`in/b.csv`");
    expect("{path: in/b.csv, member: x}", "2 ...no members");
    write_text("b.csv", "id,v\n9,new\n");
    pack("copies", packing, NAMES("b.csv", "in/b.csv"));
    expect("{path: copies, member: b.csv}", "2 ...both b.csv and in/b.csv");
    expect("{path: copies, member: ./b.csv}", "id|v/9|new");
    expect("nested", "1 nested(two): ...itself an archive");
}
END_TEST

START_TEST(a_tar_cut_between_members_fails)
{
    write_text("a.csv", "id\n1\n");
    write_text("b.csv", "id\n2\n");
    pack("t.tar", (struct packing){ ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_NONE }, NAMES("a.csv", "b.csv"));
    expect("{path: t.tar, member: '*'}", "id/1/2");
    ck_assert_int_eq(truncate("t.tar", 1024), 0);
    expect("{path: t.tar, member: '*'}", "1 t.tar: ...cut short");
}
END_TEST

START_TEST(what_cannot_be_read_is_named)
{
    write_text("[Content_Types].xml", "<Types/>");
    write_text("xl/workbook.xml", "<workbook/>");
    pack("book.csv", ZIP, NAMES("xl/workbook.xml", "[Content_Types].xml"));
    expect("book.csv", "1 book.csv: ...spreadsheet...CSV");
    write_text("old.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
    expect("old.xls", "1 old.xls: ...spreadsheet");

    write_rows(1);
    pack("big.zip", ZIP, NAMES("rows.csv"));
    struct span bytes = read_bytes("big.zip");
    char *changed = arena_text(test_arena(), bytes), *directory = memmem(changed, bytes.len, "PK\1\2", 4);
    changed[8] = directory[10] = 9;
    write_bytes("big.zip", (struct span){ changed, bytes.len });
    expect("big.zip", "1 big.zip(rows.csv): ...Deflate64");
}
END_TEST

START_TEST(a_set_is_read_in_sorted_order)
{
    write_text("in/b.csv", "Title\nV;ID\nb;2");
    write_text("in/a.csv", "id,v\n1,a\n");
    write_text("in/c.csv", "id,v\n");
    write_text("in/d.csv", "id,v,more\n3,c,x\n");
    write_text("odd[1].csv", "id\n9\n");
    assert_reads((struct reading){ .spec = "in/*.csv", .wanted = "id,v" }, "id|v/1|a/2|b/3|c", "a pattern");
    assert_reads((struct reading){ .spec = "[in/d.csv, in/a.csv]", .wanted = "id" }, "id/1/3", "a list");
    expect("odd[1].csv", "id/9");
    expect("[in/a.csv, in/d.csv]", "1 in/d.csv:1: ...`more` is in in/d.csv, but not in in/a.csv");
    expect("[in/a.csv, 'odd[1].csv']", "1 odd[1].csv:1: ...`v` is in in/a.csv");
    expect("[in/a.csv, 'in/../in/[a].csv']", "2 ...the same file");
    write_text("in/c.csv", "");
    expect("[in/a.csv, in/c.csv]", "1 in/c.csv: ...allow_empty");
    expect("{path: [in/c.csv, in/d.csv], allow_empty: true}", "id|v|more/3|c|x");
    expect("{path: [in/a.csv, in/c.csv], allow_empty: true}", "id|v/1|a");
}
END_TEST

START_TEST(a_wrong_path_is_the_usages_fault)
{
    write_text("in/claims.csv", "id\n1\n");
    expect("in/claim.csv", "2 job.yaml:1: there is no file in/claim.csv...`claims.csv`");
    expect("in/*.txt", "2 job.yaml:1: no file matches");
    expect("in", "2 ...folder");
    expect("[]", "2 ...empty");
    expect("{trim: false}", "2 ...`path`");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, packed_files_are_known_by_their_bytes, 0, COUNT_OF(packings));
    tcase_add_loop_test(tests, a_cut_file_is_never_taken_for_whole, 0, COUNT_OF(packings));
    tcase_add_loop_test(tests, a_flipped_bit_never_changes_a_row, 0, COUNT_OF(packings));
    tcase_add_loop_test(tests, joined_members_are_all_read, 0, 2);
    tcase_add_loop_test(tests, members_are_chosen, 0, 2);
    tcase_add_test(tests, a_tar_cut_between_members_fails);
    tcase_add_test(tests, what_cannot_be_read_is_named);
    tcase_add_test(tests, a_set_is_read_in_sorted_order);
    tcase_add_test(tests, a_wrong_path_is_the_usages_fault);
}
