/* Nested output equals a plain join in memory, whatever the order of the sources and however small the sorted runs. */
#include "gen/run/run.h"
#include "tests/support/project.h"

enum { POLICY, TERM, EVENT, NOTE, ENTITIES };
enum { POLICIES = 2500, MOST_ROWS = POLICIES * 16, PARTITIONS = 3 };

static const char *const names[] = { "POLICY", "TERM", "EVENT", "NOTE" };
static const int parents[] = { -1, POLICY, TERM, POLICY };

static const char layout[] = "name: tree\nextension: txt\nrecord:\n"
                             "- fields: [{from: entity, width: 7}, {from: operation, width: 1}, {from: key1, width: "
                             "5}, {from: key2, width: 2},\n"
                             "           {from: key3, width: 2}, {from: depth, width: 2}, {from: position, width: 3}, "
                             "{from: parent_position, width: 3}]\n"
                             "- {each: column, fields: [{from: value, width: 8}, {text: \"|\"}]}\n";

static const char job[] =
    "layout: tree.yaml\ncompression: none\npartitions: 3\nmax_deletes: 100%\nentities:\n"
    "- {name: POLICY, source: all.csv, where: {type: POLICY}, key: a, nest: true, columns: [v]}\n"
    "- {name: TERM, source: all.csv, where: {type: TERM}, parent: POLICY, key: [a, b], columns: [v]}\n"
    "- {name: EVENT, source: all.csv, where: {type: EVENT}, parent: TERM, key: [a, b, c], columns: [{name: v, type: "
    "integer}], total: v}\n"
    "- {name: NOTE, source: all.csv, where: {type: NOTE}, parent: POLICY, key: [a, b], columns: [v]}\n";

struct row {
    int entity;
    struct row *parent, *root, *first_child, *last_child, *next;
    unsigned legacy[3], keys[3], levels, children[ENTITIES], value;
    bool gone, changed, fresh;
};

static struct row rows[MOST_ROWS], *roots[POLICIES];
static size_t row_count, root_count;

static void add_rows(struct rng *rng, int entity, struct row *parent, unsigned count)
{
    for (unsigned n = 0; n < count; n++) {
        struct row *row = &rows[row_count++];
        *row = (struct row){
            .entity = entity, .parent = parent, .root = parent ? parent->root : row, .value = rng_below(rng, 1000)
        };
        if (parent)
            memcpy(row->legacy, parent->legacy, sizeof row->legacy);
        row->levels = parent ? parent->levels + 1 : 1;
        row->legacy[row->levels - 1] = n;
        for (int child = 0; child < ENTITIES; child++)
            if (parents[child] == entity)
                add_rows(rng, child, row, rng_below(rng, n == 7 && child == NOTE ? 40 : 3));
    }
}

static void number(struct row *row)
{
    struct row *parent = row->parent;
    if (!parent) {
        roots[root_count++] = row;
        row->keys[0] = (unsigned)root_count;
        return;
    }
    memcpy(row->keys, parent->keys, sizeof row->keys);
    row->keys[row->levels - 1] = ++parent->children[row->entity];
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = row;
    parent->last_child = row;
}

/* In a random order, which on the first call decides the keys. */
static void write_source(struct rng *rng)
{
    static struct row *order[MOST_ROWS];
    struct buffer csv = { 0 };
    for (size_t i = 0; i < row_count; i++) {
        size_t other = rng_below(rng, i + 1);
        order[i] = order[other];
        order[other] = &rows[i];
    }
    buffer_add_text(&csv, "type,a,b,c,v\n");
    for (size_t i = 0; i < row_count; i++)
        if (!order[i]->gone)
            buffer_printf(&csv, "%s,A%u,B%u,C%u,%u\n", names[order[i]->entity], order[i]->legacy[0],
                          order[i]->legacy[1], order[i]->legacy[2], order[i]->value);
    write_bytes("all.csv", buffer_span(&csv));
    buffer_free(&csv);
    for (int entity = root_count ? ENTITIES : 0; entity < ENTITIES; entity++)
        for (size_t i = 0; i < row_count; i++)
            if (order[i]->entity == entity)
                number(order[i]);
}

static void add_family(struct buffer *out, const struct row *row, unsigned *position, unsigned parent_position,
                       long *total)
{
    if (row->gone)
        return;
    unsigned own = ++*position;
    buffer_printf(out, "%-7s%c%05u%02u%02u%02u%03u%03u\n%-8u|\n", names[row->entity], row->fresh ? 'I' : 'U',
                  row->keys[0], row->keys[1], row->keys[2], row->levels, own, parent_position, row->value);
    *total += row->entity == EVENT ? row->value : 0;
    for (const struct row *child = row->first_child; child; child = child->next)
        add_family(out, child, position, own, total);
}

static void run_and_compare(bool incremental, unsigned threads, size_t batch_bytes)
{
    struct error err;
    struct run_request request = {
        .incremental = incremental, .threads = threads, .batch_bytes = batch_bytes, .date = "2027-01-02"
    };
    request.job = job_load(test_arena(), "job.yaml", &(struct job_overrides){ 0 }, &err);
    assert_ok(request.job, &err);
    struct run *run = run_new(&request);
    assert_ok(run_open(run, &err) && run_execute(run, &err), &err);
    const struct manifest *m = run_manifest(run);
    long total = 0;
    for (size_t partition = 0; partition < PARTITIONS; partition++) {
        struct buffer wanted = { 0 };
        for (size_t i = partition; i < root_count; i += PARTITIONS)
            if (roots[i]->changed)
                add_family(&wanted, roots[i], &(unsigned){ 0 }, 0, &total);
        ck_assert_msg(strcmp(loader_text(m, &m->entities->files[partition]), buffer_text(&wanted)) == 0,
                      "partition %zu differs", partition + 1);
        buffer_free(&wanted);
    }
    ck_assert_str_eq(m->entities[EVENT].total, arena_printf(test_arena(), "%ld", total));
    shell_expect(0, "loadsmith verify %s", run_folder(run));
    run_finish(run);
    run_free(run);
}

static void edit_rows(struct rng *rng)
{
    for (struct row *row = rows; row < rows + row_count; row++) {
        bool was_gone = row->gone, edited = !rng_below(rng, 50);
        row->gone = (row->parent && row->parent->gone) || !rng_below(rng, 60);
        row->fresh = was_gone && !row->gone;
        row->value += edited && !row->gone;
        row->changed = false;
        row->root->changed |= was_gone != row->gone || (edited && !row->gone);
    }
}

START_TEST(families_equal_a_join_in_memory)
{
    static const size_t batch_bytes[] = { 0, 700, 5000 };
    struct rng rng = { (uint64_t)_i };
    write_text("tree.yaml", layout);
    write_text("job.yaml", job);
    add_rows(&rng, POLICY, NULL, POLICIES);
    for (size_t i = 0; i < row_count; i++)
        rows[i].changed = rows[i].fresh = true;
    for (int generation = 0; generation < 3; generation++) {
        write_source(&rng);
        run_and_compare(generation > 0, 1 + (unsigned)_i, batch_bytes[_i]);
        edit_rows(&rng);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, families_equal_a_join_in_memory, 0, 3);
}
