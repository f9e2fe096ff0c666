#include "gen/run/lanes.h"
#include "mapping/legacy.h"

#include <inttypes.h>

enum { FETCH_AHEAD = 16, UNNUMBERED = ROW_ORPHAN | ROW_DELETE };

static const struct flaw repeated_key = { "is the key of an earlier row",
                                          "remove one of the rows, or add the column that tells them apart to `key`" };
static const struct flaw no_parent = {
    "has no parent row",
    "start the entity's `key` with the columns of the parent's key, or add or mend the parent's row; a parent that is "
    "not in this run must have been written before, and `007` is not `7` unless both levels have `type: integer`"
};
static const struct flaw no_referred_row = { "refers to no row",
                                             "add or mend the row referred to; an entity that is not in this run must "
                                             "have been written before, and `007` is not `7` without `type: integer`" };

/* Only the last level grows evenly: in shuffled rows, the levels above it get most of their keys early. */
static void expect_keys(struct converter *c, double done)
{
    const struct lane *own = &c->lanes.items[0];
    struct keytab *last = own->path->levels > c->leading_levels ? own->tables[own->path->levels - 1] : NULL;
    if (last && done > 0)
        keytab_expect(last, c->keys_before + (size_t)((keytab_count(last) - c->keys_before) / done));
}

static void prepare_lane(const struct lane *lane, struct cell *const *legacy, struct batch *b, struct path_lookups *l)
{
    for (unsigned level = 0; level < lane->path->levels; level++) {
        l->texts[level] = arena_take(&b->mem, b->rows, sizeof(struct key_text));
        l->ids[level] = arena_take(&b->mem, b->rows, sizeof(uint32_t));
        l->numbers[level] = arena_take(&b->mem, b->rows, sizeof(uint64_t));
        for (uint32_t row = 0; row < b->rows; row++)
            l->texts[level][row] = key_text_of(batch_span(b, legacy[level][row]));
    }
}

void converter_prepare(const struct converter *c, struct parcel *p)
{
    struct batch *b = &p->batch;
    struct rows *rows = &p->mapped.rows;
    p->lookups = ARENA_NEW(&b->mem, struct path_lookups, c->lanes.count);
    rows->numbers = ARENA_NEW(&b->mem, uint64_t *, c->schema->count);
    rows->operations = arena_take(&b->mem, b->rows, 1);
    prepare_lane(&c->lanes.items[0], rows->legacy, b, &p->lookups[0]);
    memcpy(rows->keys, p->lookups[0].numbers, sizeof rows->keys);
    for (size_t i = 1; i < c->lanes.count; i++) {
        const struct lane *lane = &c->lanes.items[i];
        prepare_lane(lane, p->mapped.references[lane->column].levels, b, &p->lookups[i]);
        rows->numbers[lane->column] = p->lookups[i].numbers[lane->path->levels - 1];
    }
    for (size_t i = 0; i < c->schema->count; i++)
        if (c->schema->columns[i].key_level)
            rows->numbers[i] = rows->keys[c->schema->columns[i].key_level - 1];
    p->fingerprints = c->lanes.items[0].path->levels ? fingerprint_values(c->fingerprinter, rows) : NULL;
}

/* Some consecutive rows of a parcel. */
struct window {
    struct parcel *parcel;
    uint32_t first, end;
    bool looked_up; /* it is one row, which has the ids of its known keys */
};

/* Unknown keys are numbered unless `barring` is 0, or their row has one of those flags. */
static bool resolve(const struct converter *c, size_t lane, unsigned level, unsigned end_level, uint8_t barring,
                    struct window w, struct error *err)
{
    const struct path_lookups *l = &w.parcel->lookups[lane];
    for (; level < end_level; level++) {
        if (w.looked_up && l->ids[level][w.first] != NO_KEY)
            continue;
        struct key_lookup lookup = {
            l->texts[level],
            level ? l->ids[level - 1] : NULL,
            barring ? w.parcel->batch.flags : NULL,
            barring,
            l->ids[level],
            l->numbers[level],
        };
        if (!keytab_resolve(c->lanes.items[lane].tables[level], &lookup, w.first, w.end, err))
            return false;
    }
    return true;
}

/* A row's legacy keys down to some level, in the parcel's buffer. */
static struct span join_keys(struct parcel *p, size_t lane, unsigned levels, uint32_t row, char between)
{
    p->packed.len = 0;
    for (unsigned level = 0; level < levels; level++) {
        struct key_text text = p->lookups[lane].texts[level][row];
        buffer_add_byte(&p->packed, between);
        buffer_add(&p->packed, (struct span){ text.data, text.len });
    }
    return (struct span){ p->packed.data + 1, p->packed.len - 1 };
}

static struct span shown_keys(struct parcel *p, size_t lane, unsigned levels, uint32_t row)
{
    return span_of(legacy_shown(&p->batch.mem, join_keys(p, lane, levels, row, '/')));
}

static bool reject_orphans(struct converter *c, size_t i, struct window w, struct error *err)
{
    const struct lane *lane = &c->lanes.items[i];
    const struct path_lookups *l = &w.parcel->lookups[i];
    struct batch *b = &w.parcel->batch;
    if (!lane->target)
        return true;
    if (!resolve(c, i, 0, lane->target_levels, 0, w, err))
        return false;
    for (uint32_t row = w.first; row < w.end; row++) {
        if (!l->texts[0][row].len || bits_has(lane->survivors, l->ids[lane->target_levels - 1][row]))
            continue;
        b->flags[row] |= ROW_ORPHAN;
        if (!(b->flags[row] & ROW_FILTERED))
            batch_reject(b, row, i ? c->schema->columns[lane->column].name : lane->path->steps[0].from[0],
                         shown_keys(w.parcel, i, lane->target_levels, row), i ? &no_referred_row : &no_parent, "in %s",
                         lane->target->name);
    }
    return true;
}

/* Whether an earlier orphan had this row's key. If the row's key has no id either, it is remembered. */
static bool repeats_an_orphan(struct converter *c, struct parcel *p, uint32_t row, bool has_id)
{
    struct key_text text = key_text_of(join_keys(p, 0, c->lanes.items[0].path->levels, row, '\0'));
    uint32_t id, known = keytab_count(c->orphans);
    uint64_t number;
    uint8_t flags = 0;
    struct error cannot_happen;
    keytab_resolve(c->orphans, &(struct key_lookup){ &text, NULL, has_id ? NULL : &flags, 0, &id, &number }, 0, 1,
                   &cannot_happen);
    return id < known;
}

static void reject_repeats(struct converter *c, struct window w)
{
    const struct lane *lane = &c->lanes.items[0];
    const struct path_lookups *own = &w.parcel->lookups[0];
    unsigned last = lane->path->levels - 1;
    const uint32_t *ids = own->ids[last];
    baseline_cover(c->baseline, w.parcel->keys_known);
    uint64_t *words = baseline_words(c->baseline);
    bool any_orphans = keytab_count(c->orphans) > 0;
    for (uint32_t row = w.first; row < w.end; row++) {
        if (row + FETCH_AHEAD < w.end && ids[row + FETCH_AHEAD] != NO_KEY)
            __builtin_prefetch(&words[ids[row + FETCH_AHEAD]], 1);
        if (!own->texts[0][row].len || w.parcel->batch.flags[row] & ROW_FILTERED)
            continue;
        bool has_id = ids[row] != NO_KEY, repeated = has_id && words[ids[row]] & BASELINE_SEEN;
        if (has_id)
            words[ids[row]] |= BASELINE_SEEN;
        any_orphans |= !has_id;
        if (repeated || (any_orphans && repeats_an_orphan(c, w.parcel, row, has_id)))
            batch_reject(&w.parcel->batch, row, lane->path->steps[last].from[0], shown_keys(w.parcel, 0, last + 1, row),
                         &repeated_key, NULL);
    }
}

static bool number_key(struct converter *c, struct window w, struct error *err)
{
    const struct lane *own = &c->lanes.items[0];
    if (!resolve(c, 0, c->leading_levels, own->path->levels, UNNUMBERED, w, err))
        return false;
    w.parcel->keys_known = own->path->levels ? keytab_count(own->tables[own->path->levels - 1]) : 0;
    return true;
}

/* A rejected row takes no numbers here, so repeats must have been found. */
static bool number_columns(struct converter *c, struct window w, struct error *err)
{
    for (size_t i = 1; i < c->lanes.count; i++)
        if (!c->lanes.items[i].target && !resolve(c, i, 0, c->lanes.items[i].path->levels, ROW_REJECTED, w, err))
            return false;
    return true;
}

static bool has_new_column_key(const struct converter *c, const struct parcel *p, uint32_t row)
{
    for (size_t i = 1; i < c->lanes.count; i++) {
        const struct lane *lane = &c->lanes.items[i];
        const struct path_lookups *l = &p->lookups[i];
        if (!lane->target && l->texts[0][row].len && l->ids[lane->path->levels - 1][row] == NO_KEY)
            return true;
    }
    return false;
}

/* Numbers go out in input order, a row's key levels before its key_table columns. So rows can be numbered together up
 * to one whose columns may take a number. */
static bool number_in_turns(struct converter *c, struct window all, struct error *err)
{
    /* Looking all up at once first finds the known keys, and brings the places of the others into the cache. */
    for (size_t i = c->key_takes_turns ? 0 : 1; i < c->lanes.count; i++)
        if (!resolve(c, i, c->lanes.items[i].target_levels, c->lanes.items[i].path->levels, 0, all, err))
            return false;
    for (uint32_t first = all.first, end = first; first < all.end; first = end) {
        while (!has_new_column_key(c, all.parcel, end++) && end < all.end)
            continue;
        struct window some = { all.parcel, first, end, end - first == 1 };
        if (c->key_takes_turns) {
            if (!number_key(c, some, err))
                return false;
            reject_repeats(c, some);
        }
        if (!number_columns(c, some, err))
            return false;
    }
    return true;
}

/* Returns whether the row's links differ from the baseline's. */
static bool update_links(struct converter *c, const struct parcel *p, uint32_t row, uint32_t id)
{
    bool changed = false;
    for (size_t link = 0; link < c->baseline->links.count; link++) {
        int lane = c->lane_of_link[link];
        /* NO_KEY, of a NULL reference, wraps to 0. */
        uint32_t target = lane == NO_LINK ? 0 : p->lookups[lane].ids[c->lanes.items[lane].target_levels - 1][row] + 1;
        uint32_t *known = &baseline_targets(c->baseline, link)[id];
        changed |= *known != target;
        *known = target;
    }
    return changed;
}

static void compare_with_baseline(struct converter *c, struct parcel *p)
{
    const struct batch *b = &p->batch;
    const uint32_t *ids = p->lookups[0].ids[c->lanes.items[0].path->levels - 1];
    uint64_t *words = baseline_words(c->baseline);
    uint8_t *operations = p->mapped.rows.operations;
    fingerprint_numbers(c->fingerprinter, &p->mapped.rows, p->fingerprints);
    for (uint32_t row = 0; row < b->rows; row++) {
        operations[row] = OP_NONE;
        if (b->flags[row] & ROW_DELETE && !(b->flags[row] & ROW_SUPERSEDED) && ids[row] != NO_KEY &&
            words[ids[row]] & BASELINE_PRESENT)
            words[ids[row]] = BASELINE_DOOMED | BASELINE_CHANGED;
        if (b->flags[row])
            continue;
        uint64_t was = words[ids[row]] & ~(uint64_t)BASELINE_PASSING, now = baseline_word(p->fingerprints[row]);
        if (was != now)
            operations[row] = was & BASELINE_PRESENT ? OP_UPDATE : OP_INSERT;
        if (update_links(c, p, row, ids[row]) || was != now)
            words[ids[row]] = now | BASELINE_SEEN | BASELINE_CHANGED;
    }
    p->turns = p->lookups[0].ids[0];
}

/* Rows with no key have no place in the baseline, but what they refer to must not be deleted. */
static void note_stand_ins(struct baseline *baseline, const struct lane *lane, const uint32_t *ids,
                           const struct batch *b)
{
    baseline_cover(baseline, keytab_count(lane->tables[lane->target_levels - 1]));
    for (uint32_t row = 0; row < b->rows; row++) {
        if (b->flags[row] || ids[row] == NO_KEY)
            continue;
        baseline_words(baseline)[ids[row]] = BASELINE_STAND_IN;
        baseline_targets(baseline, lane->link)[ids[row]] = ids[row] + 1;
    }
}

static void insert_all(struct converter *c, struct parcel *p)
{
    for (size_t i = 0; i < c->lanes.count; i++) {
        const struct lane *lane = &c->lanes.items[i];
        if (lane->target)
            note_stand_ins(c->baseline, lane, p->lookups[i].ids[lane->target_levels - 1], &p->batch);
    }
    for (uint32_t row = 0; row < p->batch.rows; row++)
        p->mapped.rows.operations[row] = p->batch.flags[row] ? OP_NONE : OP_INSERT;
    p->turns = NULL;
}

static bool check_sizes(const struct converter *c, const struct parcel *p, struct error *err)
{
    for (size_t i = 0; i < c->schema->count; i++) {
        const struct column *column = &c->schema->columns[i];
        if (!column->keyed || !column->size)
            continue;
        uint64_t too_high = 1;
        for (unsigned digit = 0; digit < column->size && too_high <= HIGHEST_KEY; digit++)
            too_high *= 10;
        for (uint32_t row = 0; row < p->batch.rows; row++)
            if (p->mapped.rows.numbers[i][row] >= too_high)
                return error_data(err, batch_place(&p->batch, row), "raise the column's `size`",
                                  "%s: key %" PRIu64 " has more than %u digits", column->name,
                                  p->mapped.rows.numbers[i][row], column->size);
    }
    return true;
}

bool converter_lead(struct converter *c, struct parcel *p, struct error *err)
{
    struct window all = { p, 0, p->batch.rows, false };
    for (size_t i = 0; i < c->lanes.count; i++)
        if (!reject_orphans(c, i, all, err))
            return false;
    return resolve(c, 0, c->lanes.items[0].target_levels, c->leading_levels, UNNUMBERED, all, err);
}

bool converter_number(struct converter *c, struct parcel *p, struct error *err)
{
    struct window all = { p, 0, p->batch.rows, false };
    if (!c->key_takes_turns && !number_key(c, all, err))
        return false;
    expect_keys(c, p->done);
    return true;
}

bool converter_convert(struct converter *c, struct parcel *p, struct error *err)
{
    struct window all = { p, 0, p->batch.rows, false };
    if (c->lanes.items[0].path->levels && !c->key_takes_turns)
        reject_repeats(c, all);
    if (!(c->key_takes_turns || c->columns_take_turns ? number_in_turns(c, all, err) : number_columns(c, all, err)))
        return false;
    if (c->lanes.items[0].path->levels)
        compare_with_baseline(c, p);
    else
        insert_all(c, p);
    return check_sizes(c, p, err);
}
