#include "gen/state/digest.h"

#include "base/files.h"
#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* The calls of OpenSSL 1.1 run the same code as its later ones, and need not load its configuration and providers
 * first. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

enum { READ_STEP = 256 << 10 };

struct digest {
    SHA256_CTX context;
};

struct digest *digest_start(void)
{
    struct digest *d = memory_zeroed(1, sizeof *d);
    SHA256_Init(&d->context);
    return d;
}

void digest_add(struct digest *d, struct span bytes)
{
    SHA256_Update(&d->context, bytes.data, bytes.len);
}

void digest_take(void *digest, struct span bytes)
{
    digest_add(digest, bytes);
}

const char *digest_finish(struct digest *d, struct arena *mem)
{
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    SHA256_Final(bytes, &d->context);
    char *hex = arena_zeroed(mem, 2 * sizeof bytes + 1, 1);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
    return hex;
}

void digest_free(struct digest *d)
{
    free(d);
}

const char *digest_of(struct arena *mem, struct span bytes)
{
    struct digest *d = digest_start();
    digest_add(d, bytes);
    const char *hex = digest_finish(d, mem);
    digest_free(d);
    return hex;
}

const char *digest_of_file(struct arena *mem, const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_errno(err, "open", path);
        return NULL;
    }
    struct digest *d = digest_start();
    char *block = memory_resize(NULL, READ_STEP, 1);
    bool ok = true;
    for (size_t got = READ_STEP; ok && got == READ_STEP;) {
        ok = fd_read(fd, block, READ_STEP, &got, path, err);
        digest_add(d, (struct span){ block, got });
    }
    const char *hex = ok ? digest_finish(d, mem) : NULL;
    free(block);
    digest_free(d);
    close(fd);
    return hex;
}
