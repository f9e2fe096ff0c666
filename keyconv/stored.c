#include "keyconv/stored.h"

#include "base/files.h"
#include "base/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAGIC_LEN = 8, FILE_FORMAT = 1 };

void stored_header(char header[STORED_HEADER], const char *magic)
{
    memcpy(header, magic, MAGIC_LEN);
    store_u64(header + MAGIC_LEN, FILE_FORMAT);
}

uint64_t stored_checksum(uint64_t checksum, struct span bytes)
{
    for (size_t at = 0; at < bytes.len; at += STORED_BLOCK)
        checksum = XXH3_64bits_withSeed(bytes.data + at, MIN(bytes.len - at, STORED_BLOCK), checksum);
    return checksum;
}

bool stored_damaged(const char *path, const char *cause, struct error *err)
{
    return error_system(err, ((struct place){ path, 0 }), "restore the whole state folder from a backup",
                        "the state is damaged: %s", cause);
}

/* Block by block, so that each is summed while it is in the cache. */
static bool read_blocks(int fd, const char *path, struct extent extent, struct region *into, uint64_t *whole_blocks,
                        struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_errno(err, "read", path);
    if ((uint64_t)status.st_size < extent.length || extent.length < STORED_HEADER)
        return stored_damaged(path, "this file is cut short", err);
    if (extent.length >= STORED_BLOCK)
        machine_require_memory(extent.length);
    region_reserve(into, extent.length + STORED_SLACK);
    uint64_t checksum = *whole_blocks = 0;
    for (size_t at = 0, got; at < extent.length; at += STORED_BLOCK) {
        char *block = (char *)into->data + at;
        if (!fd_read(fd, block, MIN(extent.length - at, STORED_BLOCK), &got, path, err))
            return false;
        checksum = stored_checksum(checksum, (struct span){ block, got });
        *whole_blocks = got == STORED_BLOCK ? checksum : *whole_blocks;
    }
    return checksum == extent.checksum || stored_damaged(path, "this file's checksum does not match", err);
}

bool stored_read(const char *path, const char *magic, struct extent extent, struct region *into, uint64_t *whole_blocks,
                 struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? stored_damaged(path, "this file is missing", err) : error_errno(err, "open", path);
    bool ok = read_blocks(fd, path, extent, into, whole_blocks, err);
    close(fd);
    if (!ok)
        return false;
    if (memcmp(into->data, magic, MAGIC_LEN) != 0)
        return stored_damaged(path, "this file is of another kind", err);
    return load_u64((char *)into->data + MAGIC_LEN) == FILE_FORMAT ||
           error_system(err, ((struct place){ path, 0 }), "use a newer loadsmith", "this file has a newer format");
}
