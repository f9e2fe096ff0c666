#include "gen/handoff/verify_files.h"

#include "base/files.h"
#include "gen/state/digest.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum { LARGEST_HOUSEHOLD = 256, BYTES_A_THREAD = 1 << 20 };
/* Starting a thread can take some milliseconds, which is about the time to read this much. */
enum { BYTES_WORTH_A_START = 8 << 20, BYTES_LIKE_A_VALUE = 64 };

static bool add_member(const struct delivered *d, const struct manifest_entity *e, size_t parent, struct arena *mem,
                       struct household *h, struct error *err)
{
    struct place at = WHOLE(path_join(mem, d->folder, MANIFEST_FILE));
    if (h->count == LARGEST_HOUSEHOLD)
        return error_data(err, at, DAMAGE_REMEDY, "damaged: a family has over %d entities", LARGEST_HOUSEHOLD);
    struct form_spec spec = manifest_form_spec(d->manifest, e, at);
    const struct form *form = form_compile(mem, d->layout, &spec, err);
    if (!form)
        return delivered_blame_data(err);
    h->entities[h->count] = e;
    h->members[h->count++] = (struct read_member){ reading_plan(mem, form), parent };
    return true;
}

bool delivered_household(const struct delivered *d, const struct manifest_entity *e, struct arena *mem,
                         struct household *out, struct error *err)
{
    const struct manifest_entity *end = d->manifest->entities + d->manifest->entity_count;
    *out = (struct household){ ARENA_NEW(mem, const struct manifest_entity *, LARGEST_HOUSEHOLD),
                               ARENA_NEW(mem, struct read_member, LARGEST_HOUSEHOLD), 0 };
    if (!add_member(d, e, 0, mem, out, err))
        return false;
    for (const struct manifest_entity *other = e + 1; !e->nested_in && other < end; other++) {
        size_t parent = 0;
        while (other->nested_in && parent < out->count && strcmp(out->entities[parent]->name, other->nested_in) != 0)
            parent++;
        if (other->nested_in && parent < out->count && !add_member(d, other, parent, mem, out, err))
            return false;
    }
    return true;
}

double delivered_work(const struct manifest_entity *e)
{
    double bytes = 0;
    for (const struct manifest_file *file = e->files; file < e->files + e->file_count; file++)
        bytes += (double)file->bytes + (double)file->records * (double)e->schema.count * BYTES_LIKE_A_VALUE;
    return bytes / BYTES_WORTH_A_START;
}

unsigned delivered_threads(double work, unsigned most)
{
    return (unsigned)MAX(MIN(work, most), 1);
}

static void name_copy(const struct delivered *d, const struct manifest_file *file, enum copy copy, char path[PATH_MAX])
{
    size_t len = strlen(d->folder);
    snprintf(path, PATH_MAX, "%s%s%s", d->folder, len && d->folder[len - 1] == '/' ? "" : "/",
             copy == COPY_STORED ? file->path : file->member);
}

bool delivered_has(const struct delivered *d, const struct manifest_file *file, enum copy copy)
{
    char path[PATH_MAX];
    name_copy(d, file, copy, path);
    return (copy == COPY_STORED || strcmp(file->path, file->member) != 0) && path_exists(path);
}

static bool check_count(const char *path, const char *what, uint64_t found, uint64_t due, struct error *err)
{
    return found == due || error_data(err, WHOLE(path), DAMAGE_REMEDY,
                                      "it has %" PRIu64 " %s, but the manifest says %" PRIu64, found, what, due);
}

static bool check_total(const char *path, const struct manifest_entity *e, const struct manifest_file *file,
                        const struct sum *sum, struct error *err)
{
    char total[NUMBER_ROOM];
    if (!e->total_column)
        return true;
    sum_write(sum, e->schema.columns[schema_find(&e->schema, e->total_column)].scale, total);
    return (file->total && strcmp(total, file->total) == 0) ||
           error_data(err, WHOLE(path), DAMAGE_REMEDY, "its %s adds up to %s, but the manifest says %s",
                      e->total_column, total, file->total ? file->total : "nothing");
}

static bool check_counts(const char *path, const struct manifest_entity *e, const struct manifest_file *file,
                         const struct read_result *found, struct error *err)
{
    return check_count(path, "records", found->records, file->records, err) &&
           check_count(path, "lines", found->lines, file->lines, err) &&
           check_count(path, "bytes", found->bytes, file->bytes, err) &&
           check_total(path, e, file, &found->members[0].total, err);
}

bool delivered_read(const struct delivered *d, const struct household *h, const struct manifest_file *file,
                    enum copy copy, struct read_request request, struct member_sums *sums, struct error *err)
{
    const struct manifest_entity *e = h->entities[0];
    char path[PATH_MAX];
    uint64_t size;
    enum compression compression = copy == COPY_STORED ? d->manifest->compression : COMPRESSION_NONE;
    bool as_stored = compression == d->manifest->compression;
    const char *due = as_stored ? file->sha256 : d->expanded_digests[e - d->manifest->entities][file - e->files];
    name_copy(d, file, copy, path);
    /* In plain bytes, reading on finds the line where they go wrong. */
    if (!delivered_find_file(path, &size, err) ||
        (compression != COMPRESSION_NONE && !check_count(path, "stored bytes", size, file->stored_bytes, err)))
        return false;
    struct arena mem = { 0 };
    struct digest *digest = digest_start();
    request.source = unpacker_open(
        &(struct unpack_request){ compression, path, file->member, file->bytes, due ? digest_take : NULL, digest },
        err);
    request.id = file->id;
    request.name = path;
    request.expected = file->records;
    request.threads = (unsigned)MIN(request.threads, file->bytes / BYTES_A_THREAD + 1);
    request.members = h->members;
    request.member_count = file->id.kind == FILE_DELETE ? 1 : h->count;
    struct read_result found = { 0 };
    bool ok = request.source && read_file(&request, &found, err);
    if (ok && !found.cut_off)
        ok = check_counts(path, e, file, &found, err) &&
             (!as_stored || check_count(path, "stored bytes", size, file->stored_bytes, err)) &&
             (!due || delivered_check_digest(path, digest_finish(digest, &mem), due, err));
    for (size_t i = 0; ok && i < request.member_count; i++)
        member_sums_merge(&sums[i], &found.members[i]);
    free(found.members);
    unpacker_close(request.source);
    digest_free(digest);
    arena_free(&mem);
    return ok;
}
