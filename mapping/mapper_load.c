/* Fills a mapper's tables. Batches are split and mapped on every thread, and entered in source order. */
#include "formats/source/sweep.h"
#include "mapping/legacy.h"
#include "mapping/mapper.h"
#include "mapping/pass.h"

#include <inttypes.h>

struct load_part {
    struct batch *batch;
    struct mapped mapped;
    struct cell *keys;
    uint32_t *hashes;
};

struct load {
    struct table_feed *feed;
    LIST(struct place) places; /* of a reference's rows */
};

static void *map_part(const void *self, struct batch *b, struct error *err)
{
    const struct table_feed *feed = ((const struct load *)self)->feed;
    struct load_part *part = ARENA_NEW(&b->mem, struct load_part, 1);
    uint8_t *taken = arena_take(&b->mem, b->rows, 1);
    mapping_select(feed->mapping, b, taken);
    for (uint32_t row = 0; row < b->rows; row++)
        b->flags[row] |= taken[row] ? 0 : ROW_FILTERED;
    mapping_apply(feed->mapping, b, &part->mapped);
    part->batch = b;
    part->keys = part->mapped.rows.legacy[0];
    part->hashes = table_hashes(b, part->keys);
    return pass_ok(part->mapped.pass, err) ? part : NULL;
}

static void add_values(struct lookup_table *t, const struct load_part *part, uint32_t row)
{
    for (size_t i = 0; i < t->schema.count; i++) {
        struct cell c = part->mapped.rows.values[i][row];
        table_add_value(t, cell_is_null(c) ? (struct span){ 0 } : batch_span(part->batch, c));
    }
}

static bool clash(const struct load *load, struct period earlier, struct period later, struct error *err)
{
    const struct lookup_table *t = &load->feed->table;
    struct arena mem = { 0 };
    struct place first = load->places.items[MIN(earlier.row, later.row)];
    error_data(err, load->places.items[MAX(earlier.row, later.row)], NULL,
               "look-up `%s`: the key \"%s\" %s %s:%" PRIu64, t->name,
               legacy_shown(&mem, dictionary_key(&t->keys, later.key)),
               t->dated ? "has a period that overlaps the one at" : "is repeated from", first.file, first.line);
    arena_free(&mem);
    if (!t->dated)
        return error_hint(err, "remove one of the two rows, or add a column to the look-up's `key`");
    if (load->feed->last_is_valid && earlier.end == later.first + 1)
        return error_hint(err, "if a period ends on the day that the next starts, name its end with `until`, not `to`");
    return error_hint(err, "correct the dates, so that one row at most is valid on any day");
}

static bool enter_period(struct load *load, const struct load_part *part, uint32_t row, struct period p,
                         struct error *err)
{
    struct table_feed *feed = load->feed;
    const struct batch *b = part->batch;
    struct cell *const *values = part->mapped.rows.values;
    struct cell first = values[feed->first_day][row],
                last = feed->last_day < 0 ? NULL_CELL : values[feed->last_day][row];
    p.first = cell_is_null(first) ? 0 : day_of(batch_span(b, first).data);
    p.end = cell_is_null(last) ? END_OF_DAYS : day_of(batch_span(b, last).data) + feed->last_is_valid;
    LIST_ADD(feed->table.periods, p);
    return p.first < p.end || error_data(err, batch_place(b, row), "correct the dates, or remove the row",
                                         "look-up `%s`: the row's period holds no day", feed->table.name);
}

static bool refuse_row(const struct table_feed *feed, struct batch *b, struct error *err)
{
    batch_sort_rejects(b);
    const struct reject *first = b->rejects.items;
    batch_reject_error(b, first, feed->table.name, err);
    const int days[] = { feed->first_day, feed->last_day };
    for (size_t i = 0; i < COUNT_OF(days); i++)
        if (days[i] >= 0 && first->column == mapping_content(feed->mapping, (size_t)days[i]).column.name)
            return error_hint(err, "correct the date, leave it blank for an open end, or give `valid` a `format`");
    return false;
}

static bool enter_references(void *self, unsigned turn, struct batch *b, void *notes, struct error *err)
{
    (void)turn;
    struct load *load = self;
    const struct load_part *part = notes;
    struct lookup_table *t = &load->feed->table;
    if (b->rejects.count)
        return refuse_row(load->feed, b, err);
    for (uint32_t row = 0; row < b->rows; row++) {
        dictionary_fetch_ahead(&t->keys, part->hashes + row, b->rows - row);
        if (b->flags[row] & ROW_FILTERED)
            continue;
        struct period p = { .key = dictionary_add_hashed(&t->keys, batch_span(b, part->keys[row]), part->hashes[row]),
                            .row = (uint32_t)LIST_ADD(load->places, batch_place(b, row)) };
        if (!t->dated && p.key != p.row)
            return clash(load, (struct period){ .row = p.key }, p, err);
        if (t->dated && !enter_period(load, part, row, p, err))
            return false;
        add_values(t, part, row);
    }
    return true;
}

static bool load_table(struct load *load, unsigned threads, struct error *err)
{
    struct table_feed *feed = load->feed;
    if (!source_sweep(feed->source, &(struct sweep){ load, threads, map_part, 1, enter_references }, err))
        return false;
    const struct period *overlap = feed->table.dated ? table_order_periods(&feed->table, feed->last_day < 0) : NULL;
    return !overlap || clash(load, overlap[-1], overlap[0], err);
}

bool mapper_load(struct mapper *mapper, unsigned threads, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < mapper->feeds.count; i++) {
        struct load load = { .feed = mapper->feeds.items[i] };
        ok = !load.feed->source || load_table(&load, threads, err);
        source_close(load.feed->source);
        load.feed->source = NULL;
        free(load.places.items);
    }
    return ok;
}
