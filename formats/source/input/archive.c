#include "formats/source/input/archive.h"

#include "formats/source/input/libarchive.h"

#include <unistd.h>

static const char *const format_names[] = { "zip", "tar", "xz", "bzip2" };

struct archive_stream {
    struct stream stream;
    struct libarchive lib;
    struct archive *archive; /* NULL until the first member */
    enum archive_format format;
    int fd;
    bool failed_below;
    struct error error_below;
    char stored[STREAM_CHUNK];
};

static la_ssize_t read_below(struct archive *archive, void *self, const void **bytes)
{
    struct archive_stream *a = self;
    size_t got;
    (void)archive;
    *bytes = a->stored;
    a->failed_below =
        a->failed_below || !stream_read(a->stream.below, a->stored, sizeof a->stored, &got, &a->error_below);
    return a->failed_below ? -1 : (la_ssize_t)got;
}

static bool fail(const struct archive_stream *a, struct error *err)
{
    const char *detail = a->lib.error_string(a->archive);
    struct place at = { a->stream.name, 0 };
    if (a->failed_below) {
        *err = a->error_below;
        return false;
    }
    if (detail && strstr(detail, "Unsupported ZIP compression method"))
        return error_data(
            err, at, "zip it again with plain Deflate, or use gzip: Windows Explorer picks Deflate64 for large files",
            "the member's compression method cannot be read (%s)", detail);
    return stream_damaged(&a->stream, format_names[a->format], detail, err);
}

static bool archive_fill(struct stream *s, char *into, size_t size, size_t *got, struct error *err)
{
    struct archive_stream *a = (struct archive_stream *)s;
    for (*got = 0; *got < size;) {
        /* A wrong checksum is only a warning, and comes with the read after the last byte. */
        la_ssize_t n = a->lib.read_data(a->archive, into + *got, size - *got);
        if (n < 0)
            return fail(a, err);
        if (n == 0)
            break;
        *got += (size_t)n;
    }
    return true;
}

static int open_archive(struct archive_stream *a)
{
    a->archive = memory_checked(a->lib.read_new());
    if (a->format == ARCHIVE_ZIP && a->fd >= 0) {
        a->lib.read_support_format_zip_seekable(a->archive);
        lseek(a->fd, 0, SEEK_SET);
        return a->lib.read_open_fd(a->archive, a->fd, STREAM_CHUNK);
    }
    if (a->format == ARCHIVE_ZIP) {
        a->lib.read_support_format_zip_streamable(a->archive);
    } else if (a->format == ARCHIVE_TAR) {
        a->lib.read_support_format_tar(a->archive);
    } else {
        a->lib.read_append_filter(a->archive, a->format == ARCHIVE_XZ ? ARCHIVE_FILTER_XZ : ARCHIVE_FILTER_BZIP2);
        a->lib.read_support_format_raw(a->archive);
    }
    return a->lib.read_open(a->archive, a, NULL, read_below, NULL);
}

static bool check_end(struct archive_stream *a, struct error *err)
{
    /* A tar that is cut between two members lacks only its closing blocks. */
    if (a->format == ARCHIVE_TAR && a->lib.filter_bytes(a->archive, 0) == a->lib.read_header_position(a->archive))
        return stream_damaged(&a->stream, "tar", "it ends early", err);
    for (size_t got = 1; a->fd < 0 && got;)
        if (!stream_read(a->stream.below, a->stored, sizeof a->stored, &got, err))
            return false;
    return true;
}

enum pull archive_next_member(struct stream *s, const char **name, struct error *err)
{
    struct archive_stream *a = (struct archive_stream *)s;
    struct archive_entry *entry = NULL;
    if (!a->archive && !libarchive_load(&a->lib, err))
        return PULL_FAILED;
    int result = a->archive ? ARCHIVE_OK : open_archive(a);
    s->ended = false;
    s->peek_at = s->peek_len = 0;
    /* A header only warns of a name that the locale cannot spell. */
    while (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
        if (entry && a->lib.entry_filetype(entry) == AE_IFREG) {
            *name = a->lib.entry_pathname(entry) ? a->lib.entry_pathname(entry) : "?";
            if (a->lib.entry_is_data_encrypted(entry) == 0)
                return PULL_ROWS;
            error_data(err, ((struct place){ s->below->name, 0 }), "unpack it, or pipe it in with `unzip -p`",
                       "`%s` is encrypted", *name);
            return PULL_FAILED;
        }
        result = a->lib.read_next_header(a->archive, &entry);
    }
    s->name = s->below->name;
    s->ended = true;
    return (result == ARCHIVE_EOF ? check_end(a, err) : fail(a, err)) ? PULL_END : PULL_FAILED;
}

static void archive_release(struct stream *s)
{
    struct archive_stream *a = (struct archive_stream *)s;
    if (a->archive)
        a->lib.read_free(a->archive);
}

struct stream *archive_stream(struct stream *below, enum archive_format format, int fd)
{
    struct archive_stream *a = memory_zeroed(1, sizeof *a);
    a->stream =
        (struct stream){ .fill = archive_fill, .release = archive_release, .below = below, .name = below->name };
    a->format = format;
    a->fd = format == ARCHIVE_ZIP ? fd : -1;
    return &a->stream;
}
