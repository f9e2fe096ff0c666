/* Reads one file on many threads. Each takes the next chunk, expands it, guesses where its first record starts, and
 * reads on from there while the bytes are still in its cache. The chunks are then joined in order: the few bytes
 * between two are read as well, and must lead exactly to the guess. Where they do not, or something is wrong, the
 * chunk is read again from the last sure place. So guesses cost time at worst, and only sure reading finds faults. */
#include "formats/layout/read/cursor.h"

#include <pthread.h>

enum {
    MOST_RECORD_BYTES = 256 << 20,
    MOST_GUESSES = 4096,
    GUESS_SPAN = 128 << 10, /* a guess sees no further, which bounds the cost of the wrong ones */
    LOOK_AHEAD = 4096,      /* a record may have to see the next one's start to know its own end */
};

struct share {
    struct chunk chunk;
    bool failed, done;
    struct error failure;
    size_t first, end; /* the records in `reckoning` lie between these */
    struct reckoning reckoning;
    struct share *next; /* in the queue, or among the spare ones */
};

struct file_reader {
    const struct read_request *request;
    const struct form *form;       /* of the file's own entity */
    long record_size, header_size; /* -1 if they vary */

    pthread_mutex_t taking; /* guards the source, and is locked before `queueing` */
    bool exhausted;

    pthread_mutex_t queueing;
    pthread_cond_t room;
    struct share *queue, **queue_end, *spare;
    unsigned shares;
    bool joining, stopped, failed;

    /* Belong to the thread that is joining. */
    struct cursor cursor;
    struct reckoning reckoning;
    struct buffer unread;
    size_t retry_at; /* so that one huge record is not read over and over */
    bool past_header;
    uint64_t bytes;
    struct error *err;
};

static size_t next_guess(const struct file_reader *f, struct span bytes, size_t after)
{
    struct span line_end = f->form->line_end;
    if (!line_end.len)
        return after + 1;
    const char *found = memmem(bytes.data + after, bytes.len - after, line_end.data, line_end.len);
    return found ? (size_t)(found - bytes.data) + line_end.len : bytes.len;
}

/* Tries for a record at the share's guess, and then for the first root's record from there. */
static bool find_start(struct cursor *c, struct share *s, size_t seen)
{
    struct span bytes = buffer_span(&s->chunk.plain);
    cursor_place(c, (struct span){ bytes.data + s->first, MIN(seen, bytes.len - s->first) }, false, &s->reckoning);
    if (cursor_record(c) != MATCH_WHOLE)
        return false;
    c->end = bytes.data + bytes.len;
    while (s->reckoning.previous) {
        s->first = (size_t)(c->at - bytes.data);
        reckoning_clear(&s->reckoning);
        if (cursor_record(c) != MATCH_WHOLE)
            break;
    }
    return true;
}

static void read_ahead(const struct file_reader *f, struct cursor *c, struct share *s)
{
    struct span bytes = buffer_span(&s->chunk.plain);
    uint64_t size = (uint64_t)f->record_size, header = (uint64_t)f->header_size;
    bool even = f->record_size > 0 && f->header_size >= 0 && s->chunk.offset >= header;
    reckoning_clear(&s->reckoning);
    s->first = even ? (size - (s->chunk.offset - header) % size) % size : 0;
    for (unsigned guess = 0; s->chunk.offset && guess < MOST_GUESSES && s->first < bytes.len; guess++) {
        if (find_start(c, s, guess ? GUESS_SPAN : SIZE_MAX)) {
            while (c->at < c->end && cursor_record(c) == MATCH_WHOLE)
                continue;
            s->end = (size_t)(c->at - bytes.data);
            return;
        }
        s->first = even ? bytes.len : next_guess(f, bytes, s->first);
    }
}

static bool at_limit(const struct file_reader *f)
{
    return f->reckoning.members[f->request->wanted].records >= f->request->limit;
}

/* One step of sure reading. MATCH_SHORT also stands for the trailer, which only the file's end confirms. */
static enum match step(struct file_reader *f)
{
    struct cursor *c = &f->cursor;
    if (!f->past_header) {
        enum match match = cursor_header(c);
        f->past_header = match == MATCH_WHOLE;
        return match;
    }
    bool due = f->reckoning.totals->records >= f->request->expected || c->at == c->end;
    if (due && cursor_try_trailer(c) != MATCH_BAD)
        return MATCH_SHORT;
    enum match match = cursor_record(c);
    return match == MATCH_BAD && !due && cursor_try_trailer(c) != MATCH_BAD ? MATCH_SHORT : match;
}

/* Reads the unread bytes until `stop` of them are behind, and drops those. Sets *reached to how many that is. */
static bool read_surely(struct file_reader *f, size_t stop, bool final, size_t *reached)
{
    struct cursor *c = &f->cursor;
    enum match match = MATCH_WHOLE;
    cursor_place(c, buffer_span(&f->unread), final, &f->reckoning);
    while (match == MATCH_WHOLE && !at_limit(f) && (!f->past_header || (size_t)(c->at - f->unread.data) < stop))
        match = step(f);
    *reached = 0;
    if (match == MATCH_BAD || (final && !at_limit(f) && cursor_trailer(c) != MATCH_WHOLE))
        return cursor_blame(c, f->err);
    *reached = (size_t)(c->at - f->unread.data);
    f->unread.len -= *reached;
    memmove(f->unread.data, c->at, f->unread.len);
    return true;
}

static bool deliver(struct file_reader *f, struct buffer *spelt)
{
    return f->request->deliver(f->request->self, spelt, f->bytes, f->err);
}

static bool read_again(struct file_reader *f, struct span bytes)
{
    size_t reached;
    buffer_add(&f->unread, bytes);
    if (f->unread.len < f->retry_at)
        return true;
    if (!read_surely(f, SIZE_MAX, false, &reached) || !deliver(f, &f->reckoning.spelt))
        return false;
    f->retry_at = MIN(2 * f->unread.len, MOST_RECORD_BYTES + 1);
    struct place at = { f->request->name, f->reckoning.totals->lines + f->reckoning.breaks + 1 };
    return f->unread.len <= MOST_RECORD_BYTES ||
           error_data(f->err, at, DAMAGE_REMEDY, "the record that starts here does not end within %d MB",
                      MOST_RECORD_BYTES >> 20);
}

static bool join(struct file_reader *f, struct share *s)
{
    if (s->failed) {
        *f->err = s->failure;
        return false;
    }
    struct span bytes = buffer_span(&s->chunk.plain);
    f->bytes += bytes.len;
    if (!s->reckoning.totals->records)
        return read_again(f, bytes);
    size_t seam = f->unread.len + s->first, lent = MIN(bytes.len, s->first + LOOK_AHEAD), reached;
    buffer_add(&f->unread, (struct span){ bytes.data, lent });
    if (!read_surely(f, seam, false, &reached))
        return false;
    f->retry_at = 0;
    const struct read_request *request = f->request;
    bool too_many =
        f->reckoning.totals->records + s->reckoning.totals->records > request->expected ||
        f->reckoning.members[request->wanted].records + s->reckoning.members[request->wanted].records > request->limit;
    if (reached != seam || !f->past_header || too_many)
        return read_again(f, (struct span){ bytes.data + lent, bytes.len - lent });
    reckoning_merge(&f->reckoning, &s->reckoning);
    f->unread.len = 0;
    buffer_add(&f->unread, (struct span){ bytes.data + s->end, bytes.len - s->end });
    return deliver(f, &f->reckoning.spelt) && deliver(f, &s->reckoning.spelt);
}

/* Queues a share, or returns NULL once reading has stopped. The one freed last is the likeliest to be in the cache. */
static struct share *enqueue(struct file_reader *f)
{
    pthread_mutex_lock(&f->queueing);
    while (!f->stopped && !f->spare && f->shares >= 3 * f->request->threads)
        pthread_cond_wait(&f->room, &f->queueing);
    if (!f->stopped && !f->spare) {
        f->shares++;
        f->spare = memory_zeroed(1, sizeof *f->spare);
        f->spare->reckoning = reckoning_new(f->form, f->request->member_count);
    }
    struct share *s = f->stopped ? NULL : f->spare;
    if (s) {
        f->spare = s->next;
        s->next = NULL;
        s->done = false;
        *f->queue_end = s;
        f->queue_end = &s->next;
    }
    pthread_mutex_unlock(&f->queueing);
    return s;
}

static struct share *take(struct file_reader *f)
{
    pthread_mutex_lock(&f->taking);
    struct share *s = f->exhausted ? NULL : enqueue(f);
    if (s) {
        s->failed = !unpacker_next(f->request->source, &s->chunk, &s->failure);
        f->exhausted = s->failed || s->chunk.last;
    }
    pthread_mutex_unlock(&f->taking);
    return s;
}

/* Whoever finds the queue's first share done joins it, so no thread waits for its turn. */
static void hand_in(struct file_reader *f, struct share *s)
{
    pthread_mutex_lock(&f->queueing);
    s->done = true;
    while (!f->joining && (s = f->queue) && s->done) {
        bool stopped = f->stopped;
        f->joining = true;
        pthread_mutex_unlock(&f->queueing);
        bool ok = stopped || join(f, s);
        pthread_mutex_lock(&f->queueing);
        f->joining = false;
        f->failed |= !ok;
        f->stopped = f->failed || at_limit(f);
        f->queue = s->next;
        f->queue_end = f->queue ? f->queue_end : &f->queue;
        s->next = f->spare;
        f->spare = s;
        pthread_cond_signal(&f->room);
    }
    pthread_mutex_unlock(&f->queueing);
}

static void work(struct file_reader *f)
{
    struct expander *expander = expander_new();
    struct cursor cursor;
    cursor_open(&cursor, f->request);
    for (struct share *s; (s = take(f));) {
        s->failed = s->failed || !expander_expand(expander, &s->chunk, &s->failure);
        if (!s->failed)
            read_ahead(f, &cursor, s);
        hand_in(f, s);
    }
    cursor_close(&cursor);
    expander_free(expander);
}

static long record_size(const struct read_request *request)
{
    bool deletes = request->id.kind == FILE_DELETE;
    long size = request->members[0].reading->form->record[deletes ? OP_DELETE : OP_INSERT].size;
    for (size_t i = 0; !deletes && i < request->member_count; i++) {
        const struct form *form = request->members[i].reading->form;
        if (form->record[OP_INSERT].size != size || (form->spec.incremental && form->record[OP_UPDATE].size != size))
            return -1;
    }
    return size;
}

static void release(struct file_reader *f)
{
    while (f->spare) {
        struct share *s = f->spare;
        f->spare = s->next;
        chunk_free(&s->chunk);
        reckoning_free(&s->reckoning);
        free(s);
    }
    cursor_close(&f->cursor);
    reckoning_free(&f->reckoning);
    buffer_free(&f->unread);
}

bool read_file(const struct read_request *request, struct read_result *out, struct error *err)
{
    const struct form *form = request->members[0].reading->form;
    struct file_reader f = {
        .request = request,
        .form = form,
        .record_size = record_size(request),
        .header_size = form->header[request->id.kind].size,
        .taking = PTHREAD_MUTEX_INITIALIZER,
        .queueing = PTHREAD_MUTEX_INITIALIZER,
        .room = PTHREAD_COND_INITIALIZER,
        .queue_end = &f.queue,
        .reckoning = reckoning_new(form, request->member_count),
        .err = err,
    };
    cursor_open(&f.cursor, request);
    buffer_room(&f.unread, 0);
#pragma omp parallel num_threads(request->threads) if (request->threads > 1)
    work(&f);

    size_t reached;
    bool ok = !f.failed && read_surely(&f, SIZE_MAX, true, &reached) && deliver(&f, &f.reckoning.spelt);
    const struct totals *t = f.reckoning.totals;
    *out = (struct read_result){ f.bytes, t->records, t->lines, at_limit(&f), f.reckoning.members };
    f.reckoning.members = NULL;
    release(&f);
    return ok;
}
