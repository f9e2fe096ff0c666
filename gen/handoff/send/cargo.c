#include "gen/handoff/send/cargo.h"

#include "formats/pack/unpack.h"
#include "gen/state/digest.h"

struct cargo_reader {
    const struct cargo *cargo;
    struct unpacker *unpacker; /* NULL for a text */
    struct expander *expander;
    struct chunk chunk;
    struct span unread;
    struct digest *stored;
    struct digest *expanded; /* NULL where the stored bytes go out */
    uint64_t count;          /* of all chunks so far */
};

static bool damaged(const struct cargo_reader *r, struct error *err)
{
    return error_data(err, ((struct place){ r->cargo->path, 0 }), RESTORE_REMEDY,
                      "the file is damaged: it is not what the manifest describes");
}

/* The unpacker's own remedy speaks of a copy. */
static bool explain_failure(const struct cargo_reader *r, struct error *err)
{
    return err->blame == BLAME_DATA && damaged(r, err);
}

struct cargo_reader *cargo_open(const struct cargo *c, struct error *err)
{
    struct cargo_reader *r = memory_zeroed(1, sizeof *r);
    *r = (struct cargo_reader){ .cargo = c, .expander = expander_new(), .stored = digest_start() };
    if (!c->path) {
        r->unread = c->text;
        r->chunk.last = true;
        digest_add(r->stored, c->text);
        return r;
    }
    r->expanded = c->compression == COMPRESSION_NONE ? NULL : digest_start();
    r->unpacker = unpacker_open(
        &(struct unpack_request){ c->compression, c->path, c->name, c->size, digest_take, r->stored }, err);
    if (r->unpacker)
        return r;
    explain_failure(r, err);
    cargo_close(r);
    return NULL;
}

static bool next_chunk(struct cargo_reader *r, struct error *err)
{
    if (!unpacker_next(r->unpacker, &r->chunk, err) || !expander_expand(r->expander, &r->chunk, err))
        return explain_failure(r, err);
    r->unread = buffer_span(&r->chunk.plain);
    r->count += r->unread.len;
    if (r->expanded)
        digest_add(r->expanded, r->unread);
    return (r->chunk.last ? r->count == r->cargo->size : r->count <= r->cargo->size) || damaged(r, err);
}

bool cargo_read(struct cargo_reader *r, char *into, size_t size, size_t *got, struct error *err)
{
    for (*got = 0; *got < size && (r->unread.len || !r->chunk.last);) {
        if (!r->unread.len && !next_chunk(r, err))
            return false;
        size_t len = MIN(size - *got, r->unread.len);
        if (into)
            memcpy(into + *got, r->unread.data, len);
        r->unread = (struct span){ r->unread.data + len, r->unread.len - len };
        *got += len;
    }
    return true;
}

bool cargo_skip(struct cargo_reader *r, uint64_t count, struct error *err)
{
    size_t got;
    return cargo_read(r, NULL, count, &got, err);
}

const char *cargo_finish(struct cargo_reader *r, struct arena *mem, struct error *err)
{
    if (!cargo_skip(r, UINT64_MAX, err))
        return NULL;
    const char *stored = digest_finish(r->stored, mem);
    if (r->cargo->sha256 && strcmp(stored, r->cargo->sha256) != 0) {
        damaged(r, err);
        return NULL;
    }
    return r->expanded ? digest_finish(r->expanded, mem) : stored;
}

void cargo_close(struct cargo_reader *r)
{
    if (!r)
        return;
    unpacker_close(r->unpacker);
    expander_free(r->expander);
    chunk_free(&r->chunk);
    digest_free(r->stored);
    digest_free(r->expanded);
    free(r);
}

const char *cargo_digest(const struct cargo *c, struct arena *mem, struct error *err)
{
    struct cargo_reader *r = cargo_open(c, err);
    const char *digest = r ? cargo_finish(r, mem, err) : NULL;
    cargo_close(r);
    return digest;
}
