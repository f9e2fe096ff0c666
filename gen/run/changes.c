#include "gen/run/changes.h"

#include "gen/run/intake.h"

/* As Debezium, GoldenGate, Qlik and IBM's tools spell them. */
static const char *const usual_deletes[] = { "D", "DELETE", "DL", NULL };
static const char *const usual_upserts[] = { "I", "INSERT", "U",      "UPDATE", "C",  "CREATE",
                                             "R", "READ",   "UPSERT", "PT",     "UP", NULL };

static const struct flaw unknown_operation = {
    "is not a known operation",
    "list the values that mean a delete under the source's `delete`; all others then mean an insert or update",
};

struct changes {
    const struct task *task;
    const struct change_feed *feed;
    int operation; /* its source column, or -1 */
    struct bits superseded;
    /* Of the first pass. */
    struct keytab *keys;
    struct region last_rows; /* by id in `keys`: 1 + the last row that had it */
};

/* Leaves the rows as they were: mapping will reject those with a bad key. */
static void peek_at_keys(const struct changes *c, struct batch *b, struct cell *legacy[MOST_KEY_LEVELS])
{
    uint8_t *flags = b->flags;
    size_t rejects = b->rejects.count;
    b->flags = memcpy(arena_take(&b->mem, b->rows, 1), flags, b->rows);
    mapping_keys(c->task->mapping, b, legacy);
    b->flags = flags;
    b->rejects.count = rejects;
}

static enum pull read_stash(void *self, size_t bytes, struct parcel *p, struct error *err)
{
    return stash_cut(((struct changes *)self)->task->stash, bytes, p, err);
}

static bool hash_keys(void *self, struct parcel *p, struct error *err)
{
    (void)err;
    const struct changes *c = self;
    struct batch *b = &p->batch;
    struct cell *legacy[MOST_KEY_LEVELS];
    stash_split(c->task->stash, b);
    peek_at_keys(c, b, legacy);
    struct key_text *texts = p->notes = ARENA_NEW(&b->mem, struct key_text, b->rows);
    struct buffer *joined = &p->packed;
    for (uint32_t row = 0; row < b->rows; row++) {
        joined->len = 0;
        for (unsigned level = 0; legacy[0][row].len && level < c->task->spec->key.levels; level++) {
            buffer_add(joined, batch_span(b, legacy[level][row]));
            buffer_add_byte(joined, '\0');
        }
        texts[row] = key_text_of((struct span){ arena_text(&b->mem, buffer_span(joined)), joined->len });
    }
    return true;
}

static bool note_keys(void *self, struct parcel *p, struct error *err)
{
    struct changes *c = self;
    struct batch *b = &p->batch;
    struct key_lookup found = {
        p->notes, NULL, b->flags, 0, ARENA_NEW(&b->mem, uint32_t, b->rows), ARENA_NEW(&b->mem, uint64_t, b->rows)
    };
    if (!keytab_resolve(c->keys, &found, 0, b->rows, err))
        return false;
    region_reserve(&c->last_rows, keytab_count(c->keys) * sizeof(uint64_t));
    uint64_t *last_rows = c->last_rows.data;
    for (uint32_t row = 0; row < b->rows; row++) {
        if (found.ids[row] == NO_KEY)
            continue;
        if (last_rows[found.ids[row]])
            bits_add(c->superseded, last_rows[found.ids[row]] - 1);
        last_rows[found.ids[row]] = p->first_row + row + 1;
    }
    return true;
}

struct changes *changes_open(struct run *run, struct task *task, struct error *err)
{
    struct changes *c = memory_zeroed(1, sizeof *c);
    c->task = task;
    c->feed = &task->spec->changes;
    c->operation =
        c->feed->operation ? schema_find(&source_facts(task->intake->source)->schema, c->feed->operation) : -1;
    c->superseded = bits_new(stash_rows(task->stash));
    c->keys =
        keytab_open(&(struct keytab_setup){ .name = task->spec->name, .read_only = true, .highest = UINT64_MAX }, err);
    bool ok =
        c->keys &&
        pipeline_run(run->pipeline, &(struct feed){ .self = c, .read = read_stash, .map = hash_keys, .key = note_keys },
                     NULL, task->summary, err) &&
        stash_rewind(task->stash, err);
    keytab_close(c->keys);
    region_free(&c->last_rows);
    if (ok)
        return c;
    changes_close(c);
    return NULL;
}

void changes_close(struct changes *c)
{
    if (c)
        free(c->superseded.words);
    free(c);
}

static bool is_among(const char *const *names, struct span value)
{
    for (; *names; names++)
        if (names_match(span_of(*names), value))
            return true;
    return false;
}

/* A delete that is spelt in another way must not pass for an update. */
static bool is_delete(const struct changes *c, struct batch *b, uint32_t row)
{
    if (c->operation < 0)
        return false;
    struct span value = batch_span(b, b->columns[c->operation][row]);
    if (is_among(c->feed->deleting ? c->feed->deleting : usual_deletes, value))
        return true;
    if (!c->feed->deleting && !is_among(usual_upserts, value))
        batch_reject(b, row, c->feed->operation, value, &unknown_operation, NULL);
    return false;
}

static void forgive_filtered_rows(struct batch *b)
{
    size_t kept = 0;
    for (size_t i = 0; i < b->rejects.count; i++) {
        uint8_t *flags = &b->flags[b->rejects.items[i].row];
        if (*flags & ROW_FILTERED)
            *flags &= (uint8_t)~ROW_REJECTED;
        else
            b->rejects.items[kept++] = b->rejects.items[i];
    }
    b->rejects.count = kept;
}

void changes_flag_rows(const struct changes *c, struct parcel *p, struct cell *legacy[MOST_KEY_LEVELS])
{
    struct batch *b = &p->batch;
    uint8_t *taken = memset(arena_take(&b->mem, b->rows, 1), 1, b->rows);
    if (mapping_selects(c->task->mapping))
        mapping_select(c->task->mapping, b, taken);
    peek_at_keys(c, b, legacy);
    for (uint32_t row = 0; row < b->rows; row++) {
        if (!legacy[0][row].len)
            continue;
        bool gone = is_delete(c, b, row) || !taken[row], superseded = bits_has(c->superseded, p->first_row + row);
        b->flags[row] |=
            (gone || superseded ? ROW_FILTERED : 0) | (gone ? ROW_DELETE : 0) | (superseded ? ROW_SUPERSEDED : 0);
    }
    forgive_filtered_rows(b);
}
