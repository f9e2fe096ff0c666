#include "gen/plan/expand.h"

#include "base/files.h"
#include "formats/source/input.h"
#include "gen/state/digest.h"

#include <fcntl.h>
#include <unistd.h>

enum { CHUNK_BYTES = 256 << 10 };
static const char RESTORE[] = "restore the file from a copy; `loadsmith verify` checks its whole folder";

bool expand_check(const char *folder, const struct manifest_file *file, struct error *err)
{
    struct arena mem = { 0 };
    struct place at = { path_join(&mem, folder, file->path), 0 };
    bool ok = path_exists(at.file) || error_data(err, at, RESTORE, "the file is missing");
    const char *digest = ok ? digest_of_file(&mem, at.file, err) : NULL;
    ok = digest && (strcmp(digest, file->sha256) == 0 ||
                    error_data(err, at, RESTORE, "the file has changed since it was written: its SHA-256 differs"));
    arena_free(&mem);
    return ok;
}

/* A plain file is read as it is, whatever its first bytes look like. */
struct stored {
    const char *path;
    struct input *packed;
    int plain;
};

static bool open_stored(struct arena *mem, struct stored *s, enum compression compression, struct error *err)
{
    if (compression == COMPRESSION_NONE) {
        s->plain = open(s->path, O_RDONLY | O_CLOEXEC);
        return s->plain >= 0 || error_errno(err, "open", s->path);
    }
    s->packed = input_open(&(struct source_request){ .spec = source_spec_of_path(mem, s->path) }, err);
    return s->packed && input_next_file(s->packed, err) != PULL_FAILED;
}

bool expand_file(const char *folder, const struct manifest_file *file, enum compression compression, byte_taker *take,
                 void *self, struct error *err)
{
    struct arena mem = { 0 };
    struct stored s = { path_join(&mem, folder, file->path), NULL, -1 };
    char *chunk = arena_take(&mem, CHUNK_BYTES, 1);
    uint64_t bytes = 0;
    bool ok = open_stored(&mem, &s, compression, err);
    for (size_t got = CHUNK_BYTES; ok && got == CHUNK_BYTES; bytes += got) {
        ok = s.packed ? input_read(s.packed, chunk, CHUNK_BYTES, &got, err)
                      : fd_read(s.plain, chunk, CHUNK_BYTES, &got, s.path, err);
        ok = ok && take(self, (struct span){ chunk, got }, err);
    }
    if (ok && bytes != file->bytes)
        ok = error_data(err, ((struct place){ s.path, 0 }), RESTORE,
                        "the file does not expand to the size in the manifest");
    input_close(s.packed);
    if (s.plain >= 0)
        close(s.plain);
    arena_free(&mem);
    return ok;
}
