#include "gen/run/backlog.h"

#include "base/figures.h"

#include <sys/statvfs.h>

enum { PARTS_AT_ONCE = 256, SPACE_CHECK_BYTES = 16 << 20, SPACE_LEFT_FREE = 32 << 20 };

struct buffer *backlog_add(struct backlog *b, const char *path, bool starts_file)
{
    if (b->entries.count == b->entries_made) {
        LIST_ADD(b->entries, (struct backlog_entry){ 0 });
        b->entries_made = b->entries.count--;
    }
    struct backlog_entry *entry = &b->entries.items[b->entries.count++];
    entry->path = path;
    entry->starts_file = starts_file;
    entry->bytes.len = 0;
    entry->written = (struct file_range){ 0 };
    return &entry->bytes;
}

/* Stops short of a full disk, which would harm whatever else uses it, the state among them. */
static bool check_space(const char *path, size_t bytes, uint64_t *unchecked, struct error *err)
{
    struct statvfs disk;
    *unchecked += bytes;
    if (*unchecked < SPACE_CHECK_BYTES || statvfs(path, &disk) != 0 || !disk.f_blocks)
        return true;
    *unchecked = 0;
    uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize;
    return available >= bytes + SPACE_LEFT_FREE ||
           error_system(err, ((struct place){ path, 0 }),
                        "free some space, choose another --output, or compress; `run --dry-run` gives the sizes",
                        "the disk is nearly full, with %s left", figure_bytes(available).text);
}

bool backlog_store(struct backlog *b, uint64_t *unchecked, struct error *err)
{
    for (size_t next = 0; next < b->entries.count;) {
        struct backlog_entry *first = &b->entries.items[next];
        struct span parts[PARTS_AT_ONCE];
        size_t count = 0, bytes = 0;
        for (; next < b->entries.count && count < PARTS_AT_ONCE && b->entries.items[next].path == first->path; next++) {
            parts[count] = buffer_span(&b->entries.items[next].bytes);
            bytes += parts[count++].len;
        }
        if ((first->starts_file && !file_write(first->path, FILE_SHARED, span_of(""), err)) ||
            !check_space(first->path, bytes, unchecked, err) ||
            !file_stream(first->path, parts, count, &first->written, err))
            return false;
    }
    return true;
}

void backlog_release(struct backlog *b)
{
    for (size_t i = 0; i < b->entries.count; i++)
        file_write_back(b->entries.items[i].path, b->entries.items[i].written);
    b->entries.count = 0;
}

void backlog_free(struct backlog *b)
{
    for (size_t i = 0; i < b->entries_made; i++)
        buffer_free(&b->entries.items[i].bytes);
    free(b->entries.items);
}
