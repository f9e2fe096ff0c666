/* A zip member is one deflate stream, so each file is compressed by one thread at a time, and files in parallel. */
#include "formats/libarchive.h"
#include "formats/pack/kind.h"

struct zip_sink {
    struct libarchive lib;
    struct archive *archive;
    struct buffer stored;
    bool handed_over; /* the caller has taken `stored` */
};

static la_ssize_t collect(struct archive *archive, void *self, const void *bytes, size_t len)
{
    (void)archive;
    struct zip_sink *z = self;
    buffer_add(&z->stored, (struct span){ bytes, len });
    return (la_ssize_t)len;
}

static bool zip_error(struct zip_sink *z, struct error *err)
{
    const char *cause = z->lib.error_string(z->archive);
    return error_system(err, NOWHERE, "choose another `compression`", "zip failed: %s",
                        cause ? cause : "no cause given");
}

static void zip_free(void *self)
{
    struct zip_sink *z = self;
    z->lib.write_free(z->archive);
    buffer_free(&z->stored);
    free(z);
}

/* The size stays unset, so libarchive allows for Zip64 and writes it after the data. */
static bool start_member(struct zip_sink *z, const char *member, int64_t modified)
{
    struct archive_entry *entry = memory_checked(z->lib.entry_new());
    z->lib.entry_set_pathname(entry, member);
    z->lib.entry_set_mode(entry, AE_IFREG | 0640);
    z->lib.entry_set_mtime(entry, modified, 0);
    bool ok = z->lib.write_header(z->archive, entry) == ARCHIVE_OK;
    z->lib.entry_free(entry);
    return ok;
}

static void *zip_open(const char *member, int64_t modified, struct error *err)
{
    struct zip_sink *z = memory_zeroed(1, sizeof *z);
    if (!libarchive_load(&z->lib, err)) {
        free(z);
        return NULL;
    }
    z->archive = memory_checked(z->lib.write_new());
    if (z->lib.write_set_format_zip(z->archive) == ARCHIVE_OK &&
        z->lib.write_set_options(z->archive, "zip:compression=deflate,zip:compression-level=1") == ARCHIVE_OK &&
        z->lib.write_set_bytes_per_block(z->archive, 0) == ARCHIVE_OK &&
        z->lib.write_open(z->archive, z, NULL, collect, NULL) == ARCHIVE_OK && start_member(z, member, modified))
        return z;
    zip_error(z, err);
    zip_free(z);
    return NULL;
}

static bool zip_add(void *self, struct span frame, struct span *stored, struct error *err)
{
    struct zip_sink *z = self;
    z->stored.len = z->handed_over ? 0 : z->stored.len;
    z->handed_over = true;
    bool ok = !frame.len || z->lib.write_data(z->archive, frame.data, frame.len) == (la_ssize_t)frame.len;
    *stored = buffer_span(&z->stored);
    return ok || zip_error(z, err);
}

static bool zip_finish(void *self, struct span *stored, struct error *err)
{
    struct zip_sink *z = self;
    z->stored.len = z->handed_over ? 0 : z->stored.len;
    bool ok = z->lib.write_close(z->archive) == ARCHIVE_OK;
    *stored = buffer_span(&z->stored);
    return ok || zip_error(z, err);
}

const struct pack_kind zip_pack = {
    .suffix = ".zip", .sink_open = zip_open, .sink_add = zip_add, .sink_finish = zip_finish, .sink_free = zip_free
};
