/* A key table's log and its file. */
#include "base/files.h"
#include "base/machine.h"
#include "keyconv/key_log.h"

#include <inttypes.h>
#include <unistd.h>

static const char MAGIC[] = "LS-KEYS\n";

enum { WRITE_EVERY = 4 << 20 };

bool key_log_is_full(const struct keytab *t, uint64_t number, struct error *err)
{
    return error_data(err, NOWHERE, "use a lower `start`, or split the entity over several key tables",
                      "key table `%s` is full, at %" PRIu32 " keys and number %" PRIu64, t->setup.name, t->count,
                      number - 1);
}

static bool write_new(struct keytab *t, struct error *err)
{
    const char *path = t->setup.path, *log = t->log.data;
    if (!t->tail_cut && t->written && truncate(path, (off_t)t->written) != 0)
        return error_errno(err, "write", path);
    if (!t->tail_cut && !t->written && !file_write(path, FILE_PRIVATE, span_of(""), err))
        return false;
    t->tail_cut = true;
    size_t whole = t->used - t->used % STORED_BLOCK;
    t->checksum = stored_checksum(t->checksum, (struct span){ log + t->summed, whole - t->summed });
    t->summed = whole;
    struct span fresh = { log + t->written, t->used - t->written };
    t->written = t->used;
    return file_append(path, fresh, err);
}

bool key_log_write_some(struct keytab *t, struct error *err)
{
    if (t->used - t->memory_checked_at >= CHECK_MEMORY_EVERY) {
        machine_require_memory(CHECK_MEMORY_EVERY);
        t->memory_checked_at = t->used;
    }
    return t->setup.read_only || t->used - t->written < WRITE_EVERY || write_new(t, err);
}

uint32_t keytab_count(const struct keytab *t)
{
    return t->count;
}

size_t keytab_scopes(const struct keytab *t)
{
    return t->highest.size / sizeof(uint64_t);
}

struct key keytab_key(const struct keytab *t, uint32_t id)
{
    struct key key;
    size_t offset = ((const uint64_t *)t->signposts.data)[id / SIGNPOST_EVERY];
    do
        offset = decode(t, offset, &key);
    while (key.id != id);
    return key;
}

bool keytab_next(const struct keytab *t, size_t *cursor, struct key *key)
{
    *cursor = MAX(*cursor, STORED_HEADER);
    if (*cursor >= t->used)
        return false;
    *cursor = decode(t, *cursor, key);
    return true;
}

static bool load(struct keytab *t, struct error *err)
{
    struct extent extent = t->setup.extent;
    if (!stored_read(t->setup.path, MAGIC, extent, &t->log, &t->checksum, err))
        return false;
    region_reserve(&t->log, extent.length + UINT16_MAX + STORED_SLACK); /* so that no entry can lead outside */
    t->kept = t->written = t->used = extent.length;
    t->summed = t->used - t->used % STORED_BLOCK;
    struct key key, before = { 0 };
    for (size_t offset = STORED_HEADER, next; offset < t->used; offset = next, before = key) {
        next = decode(t, offset, &key);
        if (next > t->used || key.id != t->count || key.scope > t->setup.keys_above - 1 || key.scope == NO_KEY ||
            key.number > t->setup.highest)
            return stored_damaged(t->setup.path, "this file holds an impossible key", err);
        t->ascends = t->ascends && compare_key(key.scope, key.legacy, &before) > 0;
        note_entry(t, offset, key.scope, key.number);
    }
    return true;
}

struct keytab *keytab_open(const struct keytab_setup *setup, struct error *err)
{
    struct keytab *t = memory_zeroed(1, sizeof *t);
    *t = (struct keytab){ .setup = *setup, .ascends = true, .cursor = STORED_HEADER };
    if (!setup->extent.length) {
        stored_header(grown(&t->log, STORED_HEADER + STORED_SLACK), MAGIC);
        t->used = STORED_HEADER;
    } else if (!load(t, err)) {
        keytab_close(t);
        return NULL;
    }
    return t;
}

bool keytab_save(struct keytab *t, struct flush_list *unflushed, struct extent *extent, struct error *err)
{
    if (t->used > t->kept) {
        if (!write_new(t, err))
            return false;
        flush_add(unflushed, t->setup.path);
    }
    struct span tail = { (char *)t->log.data + t->summed, t->used - t->summed };
    *extent = (struct extent){ t->used, stored_checksum(t->checksum, tail) };
    return true;
}

void keytab_keep(struct keytab *t)
{
    t->kept = t->written;
}

/* Only tidiness: a tail that stays is ignored. */
static bool drop_tail(const struct keytab *t)
{
    return (t->kept ? truncate(t->setup.path, (off_t)t->kept) : unlink(t->setup.path)) == 0;
}

void keytab_close(struct keytab *t)
{
    if (!t)
        return;
    if (t->tail_cut && t->written > t->kept)
        drop_tail(t);
    region_free(&t->log);
    region_free(&t->signposts);
    region_free(&t->highest);
    region_free(&t->index);
    free(t);
}
