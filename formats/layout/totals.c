#include "formats/layout/lines.h"

struct totals *totals_new(const struct form *form)
{
    struct totals *t = memory_zeroed(1, sizeof *t + form->aggregate_count * sizeof t->aggregates[0]);
    t->form = form;
    totals_clear(t);
    return t;
}

void totals_clear(struct totals *t)
{
    *t = (struct totals){ .form = t->form, .key_min = UINT64_MAX };
    for (size_t i = 0; i < t->form->aggregate_count; i++)
        t->aggregates[i] = (struct aggregate_total){ .extreme = t->aggregates[i].extreme };
}

void totals_free(struct totals *t)
{
    for (size_t i = 0; t && i < t->form->aggregate_count; i++)
        buffer_free(&t->aggregates[i].extreme);
    free(t);
}

void totals_add_key(struct totals *t, uint64_t key1)
{
    t->key_sum += key1;
    t->key_min = MIN(t->key_min, key1);
    t->key_max = MAX(t->key_max, key1);
}

static int compare(enum type type, struct span a, struct span b)
{
    if (type_is_number(type))
        return number_compare(a, b);
    int order = memcmp(a.data, b.data, MIN(a.len, b.len));
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

void totals_add_value(struct totals *t, size_t aggregate, struct span canonical)
{
    const struct aggregate *what = &t->form->aggregates[aggregate];
    struct aggregate_total *total = &t->aggregates[aggregate];
    if (what->from == FROM_SUM) {
        sum_add(&total->sum, canonical);
        return;
    }
    while (what->loses_spaces[0] && canonical.len && canonical.data[canonical.len - 1] == ' ')
        canonical.len--;
    while (what->loses_spaces[1] && canonical.len && canonical.data[0] == ' ')
        canonical.data++, canonical.len--;
    if (!canonical.len) /* empty text does not always come back from a file, so it must not count */
        return;
    if (total->any) {
        int order = compare(t->form->spec.schema.columns[what->column].type, canonical, buffer_span(&total->extreme));
        if (what->from == FROM_MIN ? order >= 0 : order <= 0)
            return;
    }
    total->any = true;
    total->extreme.len = 0;
    buffer_add(&total->extreme, canonical);
}

void totals_merge_nested(struct totals *root, const struct totals *member)
{
    root->records += member->records;
    root->lines += member->lines;
    for (size_t i = 0; i < COUNT_OF(root->operations); i++)
        root->operations[i] += member->operations[i];
    root->key_sum += member->key_sum;
    root->key_min = MIN(root->key_min, member->key_min);
    root->key_max = MAX(root->key_max, member->key_max);
}

void totals_merge(struct totals *into, const struct totals *part)
{
    totals_merge_nested(into, part);
    sum_merge(&into->total, &part->total);
    for (size_t i = 0; i < into->form->aggregate_count; i++) {
        sum_merge(&into->aggregates[i].sum, &part->aggregates[i].sum);
        if (part->aggregates[i].any)
            totals_add_value(into, i, buffer_span(&part->aggregates[i].extreme));
    }
}

static struct span spell_count(unsigned __int128 count, char room[NUMBER_ROOM])
{
    char *start = room + NUMBER_ROOM;
    for (; count > UINT64_MAX; count /= 10)
        *--start = (char)('0' + count % 10);
    uint64_t rest = (uint64_t)count;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    size_t len = (size_t)(room + NUMBER_ROOM - start);
    return (struct span){ memmove(room, start, len), len };
}

struct span count_text(uint64_t count, char room[NUMBER_ROOM])
{
    return spell_count(count, room);
}

/* Empty for NULL. */
static struct span value_of(const struct form *form, const struct rows *rows, int column, uint32_t row,
                            char room[NUMBER_ROOM])
{
    const uint64_t *numbers = column_numbers(form, rows, column);
    if (!numbers)
        return batch_span(rows->batch, rows->values[column][row]);
    return numbers[row] ? count_text(numbers[row], room) : span_of("");
}

void totals_add_rows(struct totals *t, enum file_kind kind, const struct rows *rows, const uint32_t *picks,
                     size_t count)
{
    const struct form *form = t->form;
    char room[NUMBER_ROOM + BUFFER_SLACK] = { 0 };
    uint64_t updates = 0;
    for (size_t i = 0; kind == FILE_UPSERT && form->spec.incremental && i < count; i++)
        updates += rows->operations[picks[i]] == OP_UPDATE;
    t->records += count;
    t->operations[OP_UPDATE] += updates;
    t->operations[kind == FILE_DELETE ? OP_DELETE : OP_INSERT] += count - updates;
    for (size_t i = 0; form->totals_keys && form->spec.key_levels && i < count; i++)
        totals_add_key(t, rows->keys[0][picks[i]]);
    if (kind == FILE_DELETE)
        return;
    for (size_t i = 0; form->spec.total >= 0 && i < count; i++)
        sum_add(&t->total, value_of(form, rows, form->spec.total, picks[i], room));
    for (size_t n = 0; n < form->aggregate_count; n++)
        for (size_t i = 0; i < count; i++)
            totals_add_value(t, n, value_of(form, rows, form->aggregates[n].column, picks[i], room));
}

struct span totals_value(const struct totals *t, const struct item *item, char room[NUMBER_ROOM])
{
    switch (item->from) {
    case FROM_RECORDS:
        return count_text(t->records, room);
    case FROM_LINES:
        return count_text(t->lines, room);
    case FROM_KEY_SUM:
        return spell_count(t->key_sum, room);
    case FROM_KEY_MIN:
        return count_text(MIN(t->key_min, t->key_max), room);
    case FROM_KEY_MAX:
        return count_text(t->key_max, room);
    case FROM_TOTAL:
        return (struct span){ room, sum_write(&t->total, item->codec->scale, room) };
    case FROM_SUM:
        return (struct span){ room, sum_write(&t->aggregates[item->slot].sum, item->codec->scale, room) };
    case FROM_MIN:
    case FROM_MAX:
        return t->aggregates[item->slot].any ? buffer_span(&t->aggregates[item->slot].extreme) : (struct span){ 0 };
    default:
        return count_text(t->operations[item->from - FROM_INSERTS], room);
    }
}

uint64_t totals_records(const struct totals *t)
{
    return t->records;
}

uint64_t totals_lines(const struct totals *t)
{
    return t->lines;
}

const struct sum *totals_sum(const struct totals *t)
{
    return &t->total;
}
