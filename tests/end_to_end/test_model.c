/* Random edits and commands over a family of three levels. A simulated target with foreign keys is fed every generation
 * that is not discarded, and must end up equal to the source wherever no reject stands in the way. */
#include "tests/support/project.h"

enum { CUSTOMER, POLICY, TERM, EVENT, ENTITIES };
enum { WIDTH = 4, SLOTS = WIDTH * WIDTH * WIDTH, STEPS = 40, SEEDS = 4, NONE = -1 };

static const char *const names[] = { "CUSTOMER", "POLICY", "TERM", "EVENT" };
static const unsigned levels[] = { 1, 1, 2, 3 }, slots[] = { WIDTH, WIDTH, WIDTH *WIDTH, SLOTS };

static const char job[] =
    "layout: csv\ncompression: none\npartitions: 2\nmax_rejects: 100%\nmax_deletes: 100%\nentities:\n"
    "- {name: EVENT, source: {path: EVENT.csv, allow_empty: true},\n"
    "   parent: TERM, key: [a, b, c], columns: [{name: v, type: integer}, {name: r, refers: CUSTOMER},\n"
    "   {name: K1, key_level: 1}, {name: K2, key_level: 2}, {name: K3, key_level: 3}]}\n"
    "- {name: TERM, source: {path: TERM.csv, allow_empty: true},\n"
    "   parent: POLICY, key: [a, b], columns: [{name: v, type: integer}, {name: r, refers: CUSTOMER},\n"
    "   {name: K1, key_level: 1}, {name: K2, key_level: 2}]}\n"
    "- {name: POLICY, source: {path: POLICY.csv, allow_empty: true},\n"
    "   key: a, columns: [{name: v, type: integer}, {name: r, refers: CUSTOMER}, {name: K1, key_level: 1}]}\n"
    "- {name: CUSTOMER, source: {path: CUSTOMER.csv, allow_empty: true},\n"
    "   key: a, columns: [{name: v, type: integer}, {name: r, type: integer}, {name: K1, key_level: 1}]}\n";

/* A source row's slot is its legacy key, and a target row's is its new key, each as digits in base WIDTH. */
struct row {
    bool present, spoilt;
    int version, customer;
    unsigned legacy; /* in the target: its source slot, which its value gives away */
};

struct table_set {
    struct row rows[ENTITIES][SLOTS];
};

struct world {
    struct rng rng;
    struct table_set source, target;
    int numbers[ENTITIES][SLOTS]; /* the target slot + 1 that each source slot ever had */
    bool keyless[ENTITIES];
    bool touched; /* a generation was acknowledged since the last reset */
    unsigned changes_seen;
};

static bool chance(struct world *w, unsigned percent)
{
    return rng_below(&w->rng, 100) < percent;
}

static bool lacks_parent(const struct table_set *set, int entity, unsigned slot)
{
    return entity > POLICY && !set->rows[entity - 1][slot / WIDTH].present;
}

static bool lacks_customer(const struct table_set *set, int entity, const struct row *row)
{
    return entity != CUSTOMER && row->customer != NONE && !set->rows[CUSTOMER][row->customer].present;
}

/* A clean source has no rejects and no orphans. */
static void edit_source(struct world *w, bool clean)
{
    for (int entity = 0; entity < ENTITIES; entity++) {
        w->keyless[entity] = !clean && chance(w, 10);
        for (unsigned slot = 0; slot < slots[entity]; slot++) {
            struct row *row = &w->source.rows[entity][slot];
            row->present = row->present ? !chance(w, 12) : chance(w, 40);
            row->spoilt = !clean && chance(w, 8);
            row->version += chance(w, 15);
            if (chance(w, 10))
                row->customer = (int)rng_below(&w->rng, WIDTH + 1) - 1;
            row->present &= !clean || !lacks_parent(&w->source, entity, slot);
            if (entity == CUSTOMER || (clean && lacks_customer(&w->source, entity, row)))
                row->customer = NONE;
        }
    }
}

static void write_source(struct world *w, int entity)
{
    struct buffer csv = { 0 };
    buffer_printf(&csv, "%.*sv,r\n%s", 2 * (int)levels[entity], "a,b,c,", w->keyless[entity] ? "ragged\n" : "");
    for (unsigned i = 0, start = rng_below(&w->rng, SLOTS); i < slots[entity]; i++) {
        unsigned slot = (start + i * 7) % slots[entity];
        const struct row *row = &w->source.rows[entity][slot];
        if (!row->present)
            continue;
        for (unsigned unit = slots[entity] / WIDTH; unit; unit /= WIDTH)
            buffer_printf(&csv, "L%u,", slot / unit % WIDTH);
        buffer_printf(&csv, "%s%d,", row->spoilt ? "x" : "", row->version * SLOTS + (int)slot);
        buffer_printf(&csv, row->customer == NONE ? "\n" : "L%d\n", row->customer);
    }
    write_bytes(arena_printf(test_arena(), "%s.csv", names[entity]), buffer_span(&csv));
    buffer_free(&csv);
}

static bool keeps_foreign_keys(const struct table_set *target)
{
    for (int entity = 0; entity < ENTITIES; entity++)
        for (unsigned slot = 0; slot < slots[entity]; slot++)
            if (target->rows[entity][slot].present &&
                (lacks_parent(target, entity, slot) || lacks_customer(target, entity, &target->rows[entity][slot])))
                return false;
    return true;
}

struct loading {
    struct table_set target;
    bool refusing; /* the target refuses some rows, and so those that depend on them */
    struct buffer refused;
};

static void load_record(struct world *w, struct loading *l, int entity, char *line, bool incremental)
{
    char operation = incremental ? *strsep(&line, ",") : 'I';
    int value = (int)strtol(strsep(&line, ","), NULL, 10), customer = (int)strtol(strsep(&line, ","), NULL, 10) - 1;
    const char *keys = arena_text(test_arena(), span_of(line));
    unsigned slot = 0;
    while (line)
        slot = slot * WIDTH + (unsigned)strtol(strsep(&line, ","), NULL, 10) - 1;
    ck_assert_uint_lt(slot, slots[entity]);
    struct row *row = &l->target.rows[entity][slot], was = *row;
    ck_assert_msg(was.present == (operation != 'I'), "%c of %s %s", operation, names[entity], keys);
    *row = (struct row){ operation != 'D', false, value / SLOTS, customer, (unsigned)value % SLOTS };
    if (row->present) {
        int *number = &w->numbers[entity][row->legacy];
        ck_assert_msg(!*number || *number == (int)slot + 1, "a key of %s changed", names[entity]);
        *number = (int)slot + 1;
    }
    bool sound = keeps_foreign_keys(&l->target);
    ck_assert_msg(sound || l->refusing, "%c of %s %s breaks a foreign key", operation, names[entity], keys);
    if (l->refusing && (!sound || chance(w, 15))) {
        *row = was;
        buffer_printf(&l->refused, "%s,%s%.*s\n", names[entity], keys, 3 - (int)levels[entity], ",,");
    }
    w->changes_seen += operation != 'I';
}

static void load_files(struct world *w, struct loading *l, const struct manifest *m, const struct manifest_entity *e,
                       enum file_kind kind)
{
    for (size_t i = 0; i < e->file_count; i++) {
        char *lines =
            e->files[i].id.kind == kind ? arena_text(test_arena(), span_of(loader_text(m, &e->files[i]))) : NULL;
        for (strsep(&lines, "\n"); lines && *lines;)
            load_record(w, l, names_find(NAMES(names[0], names[1], names[2], names[3]), e->name), strsep(&lines, "\n"),
                        m->incremental);
    }
}

static void load(struct world *w, const struct manifest *m, bool refusing)
{
    struct loading l = { w->target, refusing, { 0 } };
    buffer_add_text(&l.refused, "entity,key1,key2,key3\n");
    for (size_t i = 0; i < m->entity_count; i++)
        load_files(w, &l, m, &m->entities[i], FILE_UPSERT);
    for (size_t i = m->entity_count; i-- > 0;)
        load_files(w, &l, m, &m->entities[i], FILE_DELETE);
    w->target = l.target;
    write_bytes("refused.csv", buffer_span(&l.refused));
    buffer_free(&l.refused);
    if (refusing) {
        shell_expect(0, "loadsmith ack job.yaml %d --failed refused.csv", (int)m->generation);
        w->touched = true;
    }
}

static const struct row *in_target(const struct world *w, int entity, unsigned slot)
{
    const struct row *row = w->numbers[entity][slot] ? &w->target.rows[entity][w->numbers[entity][slot] - 1] : NULL;
    return row && row->present ? row : NULL;
}

/* Whether a row that depends on this one may count on it. */
static bool stays(const struct world *w, const struct manifest *m, int entity, unsigned slot)
{
    return in_target(w, entity, slot) &&
           (!manifest_find(m, names[entity]) || w->keyless[entity] || w->source.rows[entity][slot].present);
}

static void compare_entity(const struct world *w, const struct manifest *m, int entity)
{
    const struct manifest_entity *e = manifest_find(m, names[entity]);
    unsigned rejected = w->keyless[entity], left_over = 0;
    for (unsigned slot = 0; e && slot < slots[entity]; slot++) {
        const struct row *source = &w->source.rows[entity][slot], *target = in_target(w, entity, slot);
        left_over += target && !source->present;
        if (!source->present)
            continue;
        if (source->spoilt || (entity > POLICY && !stays(w, m, entity - 1, slot / WIDTH)) ||
            (source->customer != NONE && !stays(w, m, CUSTOMER, (unsigned)source->customer))) {
            rejected++;
            continue;
        }
        int customer = source->customer == NONE ? NONE : w->numbers[CUSTOMER][source->customer] - 1;
        ck_assert_msg(target && target->version == source->version && target->customer == customer, "%s %u differs",
                      names[entity], slot);
    }
    ck_assert_msg(!e || (e->rejected == rejected && e->deletes_held == left_over), "%s is miscounted", names[entity]);
}

static void take_step(struct world *w)
{
    bool clean = chance(w, 40), full = chance(w, 10), whole = full || chance(w, 70);
    edit_source(w, clean);
    for (int entity = 0; entity < ENTITIES; entity++)
        write_source(w, entity);
    if (chance(w, 6) && shell("loadsmith reset job.yaml").status == 0) {
        w->target = (struct table_set){ 0 };
        w->touched = false;
    }
    if (full && w->touched)
        shell_expect(2, RUN);
    const char *some = arena_printf(test_arena(), "--incremental --entity %s,%s", names[rng_below(&w->rng, ENTITIES)],
                                    names[rng_below(&w->rng, ENTITIES)]);
    const struct manifest *m = run_job(full ? (w->touched ? "--full" : "") : (whole ? "--incremental" : some));
    if (chance(w, 15)) {
        shell_expect(0, "loadsmith discard job.yaml");
        return;
    }
    if (full)
        w->target = (struct table_set){ 0 };
    bool refusing = chance(w, 20);
    load(w, m, refusing);
    for (int entity = 0; !refusing && entity < ENTITIES; entity++) {
        compare_entity(w, m, entity);
        ck_assert(!clean || !whole || manifest_find(m, names[entity])->deletes_held == 0);
    }
}

START_TEST(the_target_follows_the_source)
{
    static struct world w;
    w.rng.state = (uint64_t)_i;
    write_text("job.yaml", job);
    for (int step = 0; step < STEPS; step++)
        take_step(&w);
    ck_assert_uint_gt(w.changes_seen, STEPS);
}
END_TEST

void add_tests(TCase *tests)
{
    const char *seeds = getenv("MODEL_SEEDS");
    tcase_add_loop_test(tests, the_target_follows_the_source, 0, seeds ? (int)strtol(seeds, NULL, 10) : SEEDS);
}
