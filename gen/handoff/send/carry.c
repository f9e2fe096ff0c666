/* One file's way to the far end: resuming, trying again, and checking what arrived. */
#include "base/figures.h"
#include "base/files.h"
#include "base/machine.h"
#include "gen/handoff/send/delivery.h"
#include "gen/handoff/send/encrypt.h"
#include "gen/state/digest.h"

#include <sys/stat.h>
#include <time.h>

enum { LONGEST_WAIT = 60, MOST_DOUBLINGS = 6 };
#define NAP_SECONDS 0.05

struct trip {
    struct delivery *delivery;
    struct far *far;
    struct item *item;
    struct arena mem;
    struct cargo cargo; /* the item's, or its encrypted copy */
    const char *digest; /* of that, once it has been read through */
    struct cargo_reader *reader;
    uint64_t position; /* in `cargo` */
    uint64_t reported; /* of the item's share of the progress */
    uint64_t furthest; /* the most bytes that the far end was found to hold */
    bool spoilt;       /* what it holds is wrong, so there is nothing to resume */
};

/* False if the delivery is stopped first. */
static bool wait_until(struct delivery *d, double moment)
{
    for (double left; !d->stopped && (left = moment - clock_seconds()) > 0;)
        nanosleep(&(struct timespec){ .tv_nsec = (long)(MIN(left, NAP_SECONDS) * 1e9) }, NULL);
    return !d->stopped;
}

bool delivery_retry(struct delivery *d, struct far *f, unsigned *failures, const struct error *cause)
{
    bool may_pass = f->may_pass;
    f->may_pass = false;
    if (!may_pass || *failures >= d->request->retries || d->stopped)
        return false;
    unsigned seconds = MIN(1U << MIN(*failures, MOST_DOUBLINGS), LONGEST_WAIT);
    ++*failures;
    if (d->request->on_retry) {
#pragma omp critical(send_report)
        d->request->on_retry(d->request->self, cause, seconds);
    }
    return wait_until(d, clock_seconds() + seconds);
}

static void report(struct trip *t)
{
    struct delivery *d = t->delivery;
    double share = (double)t->position / (double)MAX(t->cargo.size, 1);
    uint64_t done = (uint64_t)(share * (double)t->item->cargo.size);
    d->bytes_done += done - t->reported;
    t->reported = done;
    if (d->request->on_progress) {
#pragma omp critical(send_report)
        d->request->on_progress(d->request->self, MIN(d->bytes_done, d->bytes), d->bytes);
    }
}

static bool supply(void *self, char *into, size_t size, size_t *got, struct error *err)
{
    struct trip *t = self;
    struct delivery *d = t->delivery;
    uint64_t rate = d->request->bytes_per_second;
    if (!cargo_read(t->reader, into, size, got, err))
        return false;
    uint64_t before = atomic_fetch_add(&d->bytes_sent, *got);
    t->position += *got;
    report(t);
    return wait_until(d, rate && *got ? d->started + (double)before / (double)rate : 0) ||
           error_system(err, NOWHERE, "send again", "the delivery was stopped");
}

static bool upload(struct trip *t, uint64_t offset, struct error *err)
{
    struct far_source source = { supply, t, offset, t->cargo.size };
    t->position = offset;
    t->reader = cargo_open(&t->cargo, err);
    bool ok = t->reader && cargo_skip(t->reader, offset, err) &&
              ((offset && offset == t->cargo.size) || t->far->ops->write(t->far, t->item->part, source, err));
    t->digest = ok ? cargo_finish(t->reader, &t->mem, err) : NULL;
    cargo_close(t->reader);
    return t->digest != NULL;
}

/* Asks the far end afresh, whatever the transfer said of itself. */
static bool compare(struct trip *t, const char *name, bool *same, struct error *err)
{
    uint64_t size = SIZE_UNKNOWN;
    if (t->delivery->request->check_size_only && !t->far->ops->size(t->far, name, &size, err))
        return false;
    *same = size == t->cargo.size;
    if (size != SIZE_UNKNOWN)
        return true;
    struct digest *there = digest_start();
    bool ok = t->far->ops->read(t->far, name, (struct far_sink){ digest_take, there }, err);
    *same = strcmp(digest_finish(there, &t->mem), t->digest) == 0;
    digest_free(there);
    return ok;
}

/* Neither OpenSSH nor most FTP servers say that a disk is full. What shows is a server that answers, and a file that
 * does not grow. */
static void explain_break(struct trip *t, struct error *err)
{
    struct far *f = t->far;
    struct error cause = *err, unreachable;
    uint64_t size;
    if (f->ops->size(f, t->item->part, &size, &unreachable) && size < t->cargo.size)
        error_system(err, NOWHERE, "if its disk or quota is full, make room there; then send again, which resumes",
                     "%s; the far end answers but took only %s of %s, as when its disk is full", cause.message,
                     figure_bytes(size).text, figure_bytes(t->cargo.size).text);
}

static bool send_rest(struct trip *t, uint64_t offset, struct error *err)
{
    bool same;
    t->far->may_pass = false;
    t->item->has_part = true;
    if (!upload(t, offset, err))
        return false;
    t->spoilt = false;
    if (!compare(t, t->item->part, &same, err))
        return false;
    t->spoilt = !same;
    t->far->may_pass = !same;
    return same || error_system(err, ((struct place){ t->delivery->destination->shown, 0 }),
                                "check that the server stores bytes as they come, and its disk; then send again",
                                "%s is not at the far end as it was sent", t->item->name);
}

/* A try that finds the file longer than before starts the count of failures afresh. */
static bool try_once(struct trip *t, unsigned *failures, struct error *err)
{
    struct item *item = t->item;
    uint64_t offset = 0;
    t->far->broke_off = false;
    /* An encrypted file that is there may be sound, but nothing here can tell. */
    if (item->has_name && !item->encrypted) {
        t->digest = t->digest ? t->digest : cargo_digest(&t->cargo, &t->mem, err);
        if (!t->digest || !compare(t, item->name, &item->in_place, err))
            return false;
        if (item->in_place)
            return true;
    }
    if (item->has_part && !t->spoilt && !t->far->ops->size(t->far, item->part, &offset, err))
        return false;
    offset = offset > t->cargo.size ? 0 : offset;
    if (offset > t->furthest) {
        t->furthest = offset;
        *failures = 0;
    }
    if (!send_rest(t, offset, err))
        return offset && t->spoilt && send_rest(t, 0, err);
    t->delivery->bytes_resumed += offset;
    return true;
}

/* Swaps the cargo for its encrypted copy. Returns the digest of the unencrypted bytes, or NULL. */
static const char *use_encrypted(struct trip *t, struct error *err)
{
    const struct item *item = t->item;
    const char *path = path_join(&t->mem, t->delivery->outbox, item->name), *digest;
    if (path_exists(path)) {
        digest = cargo_digest(&item->cargo, &t->mem, err);
    } else {
        /* A temporary file there was made from a copy that is lost, and must go before a new copy can be trusted. */
        if (item->has_part && !t->far->ops->remove(t->far, item->part, err))
            return NULL;
        digest = encrypt_cargo(&item->cargo, t->delivery->request->recipients, !item->compressed, path, &t->mem, err);
    }
    struct stat facts;
    if (!digest || (stat(path, &facts) != 0 && !error_errno(err, "find", path)))
        return NULL;
    t->cargo = (struct cargo){ .path = path, .compression = COMPRESSION_NONE, .size = (uint64_t)facts.st_size };
    return digest;
}

bool carry(struct delivery *d, struct far *f, struct item *item, struct error *err)
{
    struct trip t = { .delivery = d, .far = f, .item = item, .cargo = item->cargo };
    const char *plain_digest = item->encrypted ? use_encrypted(&t, err) : NULL;
    bool ok = plain_digest || !item->encrypted;
    f->may_pass = f->broke_off = false;
    for (unsigned failures = 0; ok && !try_once(&t, &failures, err);)
        ok = delivery_retry(d, f, &failures, err);
    if (!ok && f->broke_off && !d->stopped)
        explain_break(&t, err);
    f->may_pass = false;
    if (ok) {
        snprintf(item->sha256, sizeof item->sha256, "%s", plain_digest ? plain_digest : t.digest);
        item->size = t.position = t.cargo.size;
        report(&t);
    }
    arena_free(&t.mem);
    return ok;
}
