/* The files depend on the rows alone, not on threads or batches. */
#include "gen/run/run.h"
#include "tests/support/project.h"

enum { ROWS = 1500, PARTITIONS = 3, CAP = 40 };

struct source_row {
    unsigned key1, key2;
    const char *note;
};

static struct source_row rows[ROWS];

/* Runs of rows share an account, and some accounts come back later. Notes hold quoted line breaks. */
static void write_source(struct rng *rng)
{
    static const char *const notes[] = { "plain", "\"a\n2,b\n3,c\"", "\"say \"\"hi\"\"\r\n\"", "\"\"", "", "João" };
    static unsigned images[ROWS + 1];
    struct buffer csv = { 0 };
    buffer_add_text(&csv, "account,image,note\n");
    for (unsigned row = 0, accounts = 0, account = 0, run = 0; row < ROWS; row++, run--) {
        if (!run) {
            run = 1 + rng_below(rng, 12);
            account = accounts > 9 && !rng_below(rng, 9) ? 1 + rng_below(rng, accounts - 9) : ++accounts;
        }
        rows[row] = (struct source_row){ account, ++images[account], notes[rng_below(rng, COUNT_OF(notes))] };
        buffer_printf(&csv, "A%u,I%u,%s\n", account * 7919, row, rows[row].note);
    }
    write_bytes("rows.csv", buffer_span(&csv));
    buffer_free(&csv);
}

static const struct manifest *run_with(const char *settings, unsigned threads, size_t batch_bytes)
{
    struct error err;
    write_text("job.yaml", arena_printf(test_arena(),
                                        "layout: csv\ncompression: none\npartitions: %d\n%s\nentities:\n"
                                        "- {name: T, source: rows.csv, key: [account, image],\n"
                                        "   columns: [{name: A, key_level: 1}, {name: I, key_level: 2}, note]}\n",
                                        PARTITIONS, settings));
    struct run_request request = { .threads = threads, .batch_bytes = batch_bytes, .date = "2027-01-02" };
    request.job = job_load(test_arena(), "job.yaml", &(struct job_overrides){ 0 }, &err);
    assert_ok(request.job, &err);
    struct run *run = run_new(&request);
    assert_ok(run_open(run, &err) && run_execute(run, &err), &err);
    const struct manifest *m = manifest_parse(test_arena(), run_manifest_text(run), "manifest", &err);
    run_finish(run);
    run_free(run);
    return m;
}

static size_t next_in(unsigned partition, size_t row)
{
    while (row < ROWS && (rows[row].key1 - 1) % PARTITIONS != partition)
        row++;
    return row;
}

/* Fills each file with whole runs of one key1, as far as the caps allow. */
static const char *expected_file(unsigned partition, size_t *row, size_t most_records, size_t most_bytes)
{
    struct buffer file = { 0 };
    buffer_add_text(&file, "A,I,note\n");
    for (size_t records = 0; (*row = next_in(partition, *row)) < ROWS;) {
        size_t end = *row, before = file.len;
        for (; end < ROWS && rows[end].key1 == rows[*row].key1; end = next_in(partition, end + 1), records++)
            buffer_printf(&file, "%u,%u,%s\n", rows[end].key1, rows[end].key2, rows[end].note);
        if (records > most_records || file.len > most_bytes) {
            file.len = before;
            break;
        }
        *row = end;
    }
    const char *text = arena_text(test_arena(), buffer_span(&file));
    buffer_free(&file);
    return text;
}

static const struct {
    const char *settings;
    size_t most_records, most_bytes;
} caps[] = { { "", SIZE_MAX, SIZE_MAX },
             { "max_file_records: 40", CAP, SIZE_MAX },
             { "max_file_bytes: 700", SIZE_MAX, 700 } };

static void assert_files(const struct manifest *m, size_t most_records, size_t most_bytes)
{
    const struct manifest_entity *e = m->entities;
    size_t file = 0;
    for (unsigned partition = 0; partition < PARTITIONS; partition++) {
        for (size_t row = 0; row < ROWS; file++) {
            ck_assert(file < e->file_count && e->files[file].id.partition == partition + 1);
            ck_assert_msg(
                strcmp(loader_text(m, &e->files[file]), expected_file(partition, &row, most_records, most_bytes)) == 0,
                "%s differs", e->files[file].path);
        }
    }
    ck_assert_uint_eq(file, e->file_count);
}

START_TEST(files_are_the_same_at_every_batch_size_and_thread_count)
{
    static const size_t batch_bytes[] = { 1, 30, 257, 4096, 0 };
    write_source(&(struct rng){ 11 });
    for (unsigned i = 0; i < COUNT_OF(batch_bytes); i++) {
        shell_expect(0, "rm -rf out state");
        assert_files(run_with(caps[_i].settings, i == 0 ? 1 : 1 + (i + (unsigned)_i) % 4, batch_bytes[i]),
                     caps[_i].most_records, caps[_i].most_bytes);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, files_are_the_same_at_every_batch_size_and_thread_count, 0, COUNT_OF(caps));
}
