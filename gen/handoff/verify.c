#include "gen/handoff/verify.h"

#include "base/files.h"
#include "gen/handoff/verify_files.h"

#include <inttypes.h>
#include <pthread.h>

struct verifier {
    struct verification *result;
    struct delivered delivered;
    struct place manifest_place;
    pthread_mutex_t reporting;
    uint64_t done, all;
    struct member_sums *sums; /* by entity */
    struct error *err;
    bool gave_up;
};

/* One loader file's turn. */
struct file_check {
    struct verifier *verifier;
    const struct household *household; /* while it is read */
    uint64_t reported;
    struct member_sums *sums; /* by member */
    bool expanded;
    struct error *fault; /* malloc'd, or NULL */
};

/* What reading an entity's files found. */
struct entity_check {
    bool read;
    size_t *members; /* of its household, as places in the manifest */
    size_t member_count;
    struct file_check *files;
    struct error *fault; /* malloc'd if no file could be read, or NULL */
};

static struct error *kept_fault(const struct error *fault)
{
    return memcpy(memory_zeroed(1, sizeof *fault), fault, sizeof *fault);
}

static void add_fault(struct verifier *v, const struct error *fault)
{
    if (fault->blame != BLAME_DATA) {
        *v->err = v->gave_up ? *v->err : *fault;
        v->gave_up = true;
    } else if (v->result->fault_count++ < MOST_FAULTS_KEPT) {
        v->result->faults[v->result->fault_count - 1] = *fault;
    }
}

static bool report_progress(void *self, struct buffer *spelt, uint64_t bytes, struct error *err)
{
    (void)spelt, (void)err;
    struct file_check *check = self;
    struct verifier *v = check->verifier;
    if (!v->result->progress || bytes <= check->reported)
        return true;
    pthread_mutex_lock(&v->reporting);
    v->done += bytes - check->reported;
    check->reported = bytes;
    v->result->progress(v->result->self, check->household->entities[0]->name, v->done, v->all);
    pthread_mutex_unlock(&v->reporting);
    return true;
}

/* Where a layout gives all archives' members one name, a file of that name could be any of them. */
static bool has_own_member(const struct manifest_entity *e, const struct manifest_file *file)
{
    const struct manifest_file *other = file == e->files ? file + 1 : file - 1;
    return e->file_count == 1 || strcmp(other->member, file->member) != 0;
}

static void check_file(struct file_check *check, const struct manifest_file *file, unsigned threads)
{
    const struct delivered *d = &check->verifier->delivered;
    const struct household *h = check->household;
    struct read_request request = {
        .limit = UINT64_MAX, .threads = threads, .self = check, .deliver = report_progress
    };
    struct error fault;
    bool stored = delivered_has(d, file, COPY_STORED), ok = true;
    check->expanded = delivered_has(d, file, COPY_EXPANDED) && (!stored || has_own_member(h->entities[0], file));
    check->sums = memory_zeroed(h->count, sizeof *check->sums);
    if (stored || !check->expanded)
        ok = delivered_read(d, h, file, COPY_STORED, request, check->sums, &fault);
    if (ok && check->expanded) {
        memset(check->sums, 0, h->count * sizeof *check->sums);
        ok = delivered_read(d, h, file, COPY_EXPANDED, request, check->sums, &fault);
    }
    check->fault = ok ? NULL : kept_fault(&fault);
}

/* Part of each file's work is serial, so files are read side by side where that keeps every thread busy. */
static bool is_evenly_spread(const struct manifest_entity *e, unsigned threads)
{
    double all = 0, largest = 0;
    for (size_t i = 0; i < e->file_count; i++) {
        all += (double)e->files[i].bytes;
        largest = MAX(largest, (double)e->files[i].bytes);
    }
    return threads > 1 && e->file_count >= threads && largest * threads <= 1.1 * all &&
           (e->file_count % threads == 0 || e->file_count > 4 * (size_t)threads);
}

static bool check_sum_of(const struct verifier *v, const struct manifest_entity *e, const char *what, uint64_t least,
                         uint64_t most, uint64_t stated, struct error *err)
{
    return (stated >= least && stated <= most) ||
           error_data(err, v->manifest_place, DAMAGE_REMEDY, "%s has %" PRIu64 " rows %s, but its files hold %" PRIu64,
                      e->name, stated, what, stated < least ? least : most);
}

static bool check_entity_totals(const struct verifier *v, const struct manifest_entity *e,
                                const struct member_sums *all, struct error *err)
{
    const uint64_t *ops = all->operations;
    uint64_t upserts = all->records - ops[OP_DELETE];
    if (!check_sum_of(v, e, "inserted", ops[OP_INSERT], ops[OP_INSERT] + ops[OP_NONE], e->inserted, err) ||
        !check_sum_of(v, e, "updated", upserts - e->inserted, upserts - e->inserted, e->updated, err) ||
        !check_sum_of(v, e, "deleted", ops[OP_DELETE], ops[OP_DELETE], e->deleted, err))
        return false;
    if (e->read != (unsigned __int128)e->inserted + e->updated + e->unchanged + e->filtered + e->rejected)
        return error_data(err, v->manifest_place, DAMAGE_REMEDY,
                          "the %" PRIu64
                          " rows read of %s are not those inserted, updated, unchanged, filtered and rejected",
                          e->read, e->name);
    char total[NUMBER_ROOM];
    if (!e->total_column)
        return true;
    sum_write(&all->total, e->schema.columns[schema_find(&e->schema, e->total_column)].scale, total);
    return (e->total && strcmp(total, e->total) == 0) ||
           error_data(err, v->manifest_place, DAMAGE_REMEDY, "%s has the total %s, but its files add up to %s", e->name,
                      e->total ? e->total : "of nothing", total);
}

/* Every partition has upserts unless they are nested in another entity's, and each partition's parts count from 1. */
static bool check_file_list(const struct verifier *v, const struct manifest_entity *e, struct error *err)
{
    struct file_id last = { FILE_UPSERT, 0, 0 };
    unsigned partitions = 0;
    bool in_order = true;
    for (size_t i = 0; i < e->file_count; last = e->files[i++].id) {
        struct file_id id = e->files[i].id;
        bool same = id.kind == last.kind && id.partition == last.partition;
        partitions += !same && id.kind == FILE_UPSERT;
        in_order &= id.partition && id.partition <= e->partitions && id.part == (same ? last.part + 1 : 1) &&
                    (id.kind == last.kind ? id.partition >= last.partition : id.kind > last.kind);
    }
    return (in_order && partitions == (e->nested_in ? 0 : e->partitions)) ||
           error_data(err, v->manifest_place, DAMAGE_REMEDY, "the files of %s are not those of %u partitions", e->name,
                      e->partitions);
}

static void read_files(struct verifier *v, const struct household *h, struct entity_check *check)
{
    const struct manifest_entity *e = h->entities[0];
    unsigned threads = delivered_threads(delivered_work(e), v->result->threads);
    check->members = memory_zeroed(h->count, sizeof *check->members);
    for (; check->member_count < h->count; check->member_count++)
        check->members[check->member_count] =
            (size_t)(h->entities[check->member_count] - v->delivered.manifest->entities);
    check->files = memory_zeroed(e->file_count + 1, sizeof *check->files);
    for (size_t i = 0; i < e->file_count; i++)
        check->files[i] = (struct file_check){ .verifier = v, .household = h };
    if (is_evenly_spread(e, threads)) {
#pragma omp parallel for schedule(dynamic, 1) num_threads(threads)
        for (size_t i = 0; i < e->file_count; i++)
            check_file(&check->files[i], &e->files[i], 1);
    } else {
        for (size_t i = 0; i < e->file_count; i++)
            check_file(&check->files[i], &e->files[i], threads);
    }
}

static void read_entity(struct verifier *v, const struct manifest_entity *e, struct entity_check *check)
{
    struct arena mem = { 0 };
    struct household household;
    struct error fault;
    check->read = true;
    if (delivered_household(&v->delivered, e, &mem, &household, &fault))
        read_files(v, &household, check);
    else
        check->fault = kept_fault(&fault);
    arena_free(&mem);
}

static bool is_small(const struct verifier *v, const struct manifest_entity *e)
{
    return delivered_threads(delivered_work(e), v->result->threads) == 1;
}

/* Those that are worth only one thread each are read side by side. */
static void read_small_entities(struct verifier *v, struct entity_check *checks)
{
    const struct manifest *m = v->delivered.manifest;
    double work = 0;
    for (size_t n = 0; n < m->entity_count; n++)
        work += is_small(v, &m->entities[n]) ? delivered_work(&m->entities[n]) : 0;
#pragma omp parallel for schedule(dynamic, 1) num_threads(delivered_threads(work, v->result->threads))
    for (size_t n = 0; n < m->entity_count; n++)
        if (is_small(v, &m->entities[n]))
            read_entity(v, &m->entities[n], &checks[n]);
}

static void take_file(struct verifier *v, const struct entity_check *check, const struct file_check *file)
{
    for (size_t i = 0; i < check->member_count; i++) {
        member_sums_merge(&v->sums[check->members[i]], &file->sums[i]);
        v->result->damaged[check->members[i]] |= file->fault != NULL;
    }
    if (file->fault)
        add_fault(v, file->fault);
    v->result->expanded += file->expanded;
}

static void entity_check_free(struct entity_check *check, size_t file_count)
{
    for (size_t i = 0; check->files && i < file_count; i++) {
        free(check->files[i].fault);
        free(check->files[i].sums);
    }
    free(check->files);
    free(check->members);
    free(check->fault);
}

/* Its root comes before a nested entity, so all its records have been counted by the end. */
static void check_entity(struct verifier *v, size_t index, struct entity_check *check)
{
    const struct manifest_entity *e = &v->delivered.manifest->entities[index];
    size_t faults_before = v->result->fault_count;
    struct error fault;
    if (!check->read)
        read_entity(v, e, check);
    if (check->fault)
        add_fault(v, check->fault);
    for (size_t i = 0; !check->fault && i < e->file_count; i++)
        take_file(v, check, &check->files[i]);
    bool counted = !v->result->damaged[index] && v->result->fault_count == faults_before;
    if (counted && !(check_file_list(v, e, &fault) && check_entity_totals(v, e, &v->sums[index], &fault)))
        add_fault(v, &fault);
    for (size_t i = 0; i < e->companion_count; i++)
        if (!delivered_check_extra(&v->delivered, &e->companions[i], &fault))
            add_fault(v, &fault);
    v->result->damaged[index] |= v->result->fault_count > faults_before;
}

static const char *extension_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot : "";
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A file that ends like a loader file may be picked up with them. */
static void check_strays(struct verifier *v, const char **names)
{
    const struct manifest *m = v->delivered.manifest;
    LIST(const char *) own = { 0 }, endings = { 0 }, others = { 0 };
    for (const char *const *name = NAMES(MANIFEST_FILE, SUMS_FILE, LAYOUT_FILE, REPORT_FILE, REJECTS_FOLDER); *name;
         name++)
        LIST_ADD(own, *name);
    for (enum compression c = 0; c < COMPRESSION_NONE; c++)
        LIST_ADD(endings, compression_suffix(c));
    for (const struct manifest_entity *e = m->entities; e < m->entities + m->entity_count; e++) {
        for (size_t i = 0; i < 2 * e->file_count; i++) {
            const char *name = i % 2 ? e->files[i / 2].member : e->files[i / 2].path;
            LIST_ADD(own, name);
            LIST_ADD(endings, extension_of(name));
        }
        for (size_t i = 0; i < e->companion_count; i++)
            LIST_ADD(own, e->companions[i].path);
    }
    qsort(own.items, own.count, sizeof *own.items, by_text);
    qsort(endings.items, endings.count, sizeof *endings.items, by_text);
    for (; *names; names++) {
        const char *ending = extension_of(*names);
        struct error fault;
        if (**names == '.' || bsearch(names, own.items, own.count, sizeof *own.items, by_text))
            continue;
        if (!bsearch(&ending, endings.items, endings.count, sizeof *endings.items, by_text)) {
            LIST_ADD(others, *names);
            continue;
        }
        error_data(&fault, ((struct place){ path_join(v->delivered.mem, v->delivered.folder, *names), 0 }),
                   "move it out of the folder, so that it is not loaded with the rest",
                   "it looks like a loader file, but is no part of this generation");
        add_fault(v, &fault);
    }
    LIST_ADD(others, NULL);
    v->result->others = ARENA_KEEP(v->delivered.mem, others);
    free(own.items);
    free(endings.items);
}

bool verify(struct arena *mem, struct verification *result, struct error *err)
{
    struct verifier v = { .result = result, .reporting = PTHREAD_MUTEX_INITIALIZER, .err = err };
    struct error fault;
    v.manifest_place.file = path_join(mem, result->folder, MANIFEST_FILE);
    result->faults = ARENA_NEW(mem, struct error, MOST_FAULTS_KEPT);
    result->others = ARENA_NEW(mem, const char *, 1);
    if (!delivered_open(mem, result->folder, &v.delivered, &fault)) {
        add_fault(&v, &fault);
        return !v.gave_up;
    }
    const struct manifest *m = result->manifest = v.delivered.manifest;
    const char **names = folder_list(mem, result->folder, err);
    if (!names)
        return false;
    check_strays(&v, names);
    for (size_t n = 0; n < m->entity_count; n++)
        for (size_t i = 0; i < m->entities[n].file_count; i++)
            v.all += m->entities[n].files[i].bytes;
    result->damaged = ARENA_NEW(mem, bool, m->entity_count);
    v.sums = ARENA_NEW(mem, struct member_sums, m->entity_count);
    struct entity_check *checks = ARENA_NEW(mem, struct entity_check, m->entity_count);
    read_small_entities(&v, checks);
    for (size_t n = 0; n < m->entity_count; n++) {
        if (!v.gave_up)
            check_entity(&v, n, &checks[n]);
        entity_check_free(&checks[n], m->entities[n].file_count);
    }
    return !v.gave_up;
}
