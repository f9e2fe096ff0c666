#include "gen/run/family.h"

#include "gen/run/family_record.h"

enum { SORTING_BUDGET = 128 << 20 };

/* `nest` holds for an entity's descendants too, unless one sets its own. */
static bool nests(const struct entity_spec *entity)
{
    return node_get(entity->node, "nest") ? entity->nest : entity->parent && nests(entity->parent);
}

const struct entity_spec *nest_parent(const struct entity_spec *entity)
{
    return nests(entity) ? entity->parent : NULL;
}

const struct entity_spec *nest_root(const struct entity_spec *entity)
{
    return nest_parent(entity) ? nest_root(entity->parent) : entity;
}

/* A family is loaded as one, when its root is. */
static bool check_member(const struct run *run, const struct task *task, const struct task *root, struct error *err)
{
    const struct entity_spec *spec = task->spec;
    if (holds_changes(run->request, spec))
        return error_usage(err, spec->source->at, "give it a whole extract, or leave `nest` out",
                           "%s is nested, so a change sends its whole family again, but its source holds only changes",
                           spec->name);
    for (const struct column_spec *c = spec->columns; c < spec->columns + spec->column_count; c++) {
        const struct task *other = run->tasks;
        while (other < task && other->spec != c->refers)
            other++;
        if (other < task && other >= root)
            return error_usage(err, c->node->at,
                               "list that entity before the family's root; for a row of the family itself, use "
                               "`key_level` or `key_table`",
                               "%s is loaded with %s, but refers to %s, which is not loaded before that", spec->name,
                               root->spec->name, c->refers->name);
    }
    return true;
}

static void add_member(struct family *f, struct task *task, const struct task *parent)
{
    task->family = f;
    task->member = (unsigned)f->members.count;
    LIST_ADD(f->members,
             (struct member){
                 task, parent->member, task == parent ? 1 : f->members.items[parent->member].depth + 1, { 0 } });
}

static void load_root_after(struct arena *mem, struct manifest_entity *root, const char *name)
{
    const char **after =
        memcpy(ARENA_NEW(mem, const char *, root->after_count + 2), root->after, root->after_count * sizeof *after);
    root->after = after;
    if (names_find(after, name) < 0)
        after[root->after_count++] = name;
}

static bool join_family(struct run *run, struct task *task, struct task *parent, struct error *err)
{
    if (!parent->family) {
        add_member(memory_zeroed(1, sizeof(struct family)), parent, parent);
        if (!check_member(run, parent, parent, err))
            return false;
    }
    struct task *root = parent->family->members.items[0].task;
    if (parent->family->members.count == MOST_MEMBERS)
        return error_usage(err, task->spec->node->at, "nest fewer", "a family has at most %d entities", MOST_MEMBERS);
    add_member(parent->family, task, parent);
    task->summary->nested_in = parent->spec->name;
    task->summary->partitions = root->summary->partitions;
    for (size_t i = 0; i < task->spec->after_count; i++)
        if (nest_root(task->spec->after[i]) != root->spec)
            load_root_after(&run->mem, root->summary, task->spec->after[i]->name);
    return check_member(run, task, root, err);
}

bool families_form(struct run *run, struct error *err)
{
    for (struct task *task = run->tasks; task < run->tasks + run->manifest.entity_count; task++)
        for (struct task *parent = run->tasks; nest_parent(task->spec) && parent < task; parent++)
            if (strcmp(parent->spec->name, task->spec->parent->name) == 0 && !join_family(run, task, parent, err))
                return false;
    return true;
}

void family_free(struct family *f)
{
    if (!f)
        return;
    for (size_t i = 0; i < f->members.count; i++)
        free(f->members.items[i].accepted.words);
    sorter_close(f->sorter);
    free(f->changed.words);
    free(f->members.items);
    free(f);
}

bool family_begin(struct run *run, struct task *task, struct error *err)
{
    struct family *f = task->family;
    if (!f->sorter)
        f->sorter =
            sorter_open(run->staging, run->request->threads, FAMILY_BUCKET_BITS, run_budget(run, SORTING_BUDGET), err);
    return f->sorter != NULL;
}

static unsigned root_levels(const struct family *f)
{
    return f->members.items[0].task->spec->key.levels;
}

struct bits family_parents(const struct task *task)
{
    const struct member *members = task->family->members.items;
    return members[members[task->member].parent].accepted;
}

void family_pass_over_strays(const struct task *task, struct parcel *p)
{
    struct bits parents = family_parents(task);
    const uint32_t *ids = p->lookups[0].ids[task->spec->parent->key.levels - 1];
    for (uint32_t row = 0; row < p->batch.rows; row++) {
        if (p->batch.flags[row] || bits_has(parents, ids[row]))
            continue;
        p->batch.flags[row] = ROW_FILTERED;
        p->mapped.rows.operations[row] = OP_NONE;
    }
}

void family_note_rows(struct task *task, const struct parcel *p)
{
    struct family *f = task->family;
    const uint32_t *ids = p->lookups[0].ids[task->spec->key.levels - 1], *roots = p->lookups[0].ids[root_levels(f) - 1];
    for (uint32_t row = 0; row < p->batch.rows; row++) {
        if (!p->batch.flags[row])
            bits_grow_to_add(&f->members.items[task->member].accepted, ids[row]);
        if (p->mapped.rows.operations[row] != OP_NONE)
            bits_grow_to_add(&f->changed, roots[row]);
    }
}

void family_note_delete(struct task *task, const uint32_t ids[MOST_KEY_LEVELS])
{
    bits_grow_to_add(&task->family->changed, ids[root_levels(task->family) - 1]);
}

/* A member's rows as columns of numbers and of cells, in the order of its records. */
struct record_columns {
    const uint64_t **numbers;
    const struct cell **cells;
    size_t number_count, cell_count;
};

static struct record_columns columns_of(const struct task *task, const struct rows *rows)
{
    const struct schema *schema = &task->summary->schema;
    struct record_columns c = { memory_zeroed(schema->count + MOST_KEY_LEVELS, sizeof(uint64_t *)),
                                memory_zeroed(schema->count + MOST_KEY_LEVELS, sizeof(struct cell *)), 0, 0 };
    for (unsigned level = 0; level < task->spec->key.levels; level++) {
        c.numbers[c.number_count++] = rows->keys[level];
        if (form_writes_legacy(task->form))
            c.cells[c.cell_count++] = rows->legacy[level];
    }
    for (size_t i = 0; i < schema->count; i++) {
        if (!schema->columns[i].keyed)
            c.cells[c.cell_count++] = rows->values[i];
        else if (!schema->columns[i].key_level)
            c.numbers[c.number_count++] = rows->numbers[i];
    }
    return c;
}

static void put_record(struct buffer *out, const struct family_record *head, const struct record_columns *c,
                       const char *text, uint32_t row)
{
    size_t most = sizeof *head + (c->number_count + 1) * sizeof(uint64_t) + c->cell_count * PACKED_OVERHEAD;
    for (size_t i = 0; i < c->cell_count; i++)
        most += c->cells[i][row].len;
    struct family_record *record = (void *)buffer_room(out, most);
    for (size_t i = 0; i < c->number_count; i++)
        record->numbers[i] = c->numbers[i][row];
    char *end = (char *)(record->numbers + c->number_count);
    for (size_t i = 0; i < c->cell_count; i++)
        end = pack_cell(end, text, c->cells[i][row]);
    *record = *head;
    record->head.size = (uint32_t)(end - (char *)record + 7) & ~7U;
    out->len += record->head.size;
}

bool family_sort_rows(const struct task *task, const struct parcel *p, unsigned thread, struct error *err)
{
    const struct family *f = task->family;
    const struct batch *b = &p->batch;
    if (!b->rows)
        return true;
    struct record_columns columns = columns_of(task, &p->mapped.rows);
    struct buffer *out = sorter_buffer(f->sorter, thread);
    const uint32_t *roots = p->lookups[0].ids[root_levels(f) - 1];
    for (uint32_t row = 0; row < b->rows; row++)
        if (!b->flags[row])
            put_record(out,
                       &(struct family_record){
                           { 0, p->turns[row] }, roots[row], (uint8_t)task->member, p->mapped.rows.operations[row] },
                       &columns, b->text.data, row);
    free(columns.numbers);
    free(columns.cells);
    return sorter_added(f->sorter, thread, err);
}
