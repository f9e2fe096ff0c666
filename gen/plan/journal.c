#include "gen/plan/journal.h"

#include "formats/layout/form.h"

static const uint64_t LOADS_REMEMBERED = 5;

const char *const file_status_names[] = { "waiting", "interrupted", "failed", "loaded", NULL };

enum file_status journal_status(struct state *s, uint64_t generation, const char *path)
{
    enum file_status status = LOAD_WAITING;
    struct query *q = catalog_query(s->catalog, "SELECT status FROM journal WHERE generation = ? AND path = ?", "nt",
                                    generation, path);
    while (query_next(q)) {
        int known = names_find(file_status_names, query_text(q, 0, &s->mem));
        status = known < 0 ? LOAD_INTERRUPTED : (enum file_status)known;
    }
    return status;
}

void journal_note(struct state *s, uint64_t generation, const char *path, enum file_status status, double seconds)
{
    catalog_run(s->catalog, "REPLACE INTO journal(generation, path, status, seconds) VALUES(?, ?, ?, ?)", "nttd",
                generation, path, file_status_names[status], seconds);
}

void journal_add_timing(struct state *s, uint64_t load, uint64_t generation, const struct timing *timing)
{
    catalog_run(s->catalog, "INSERT INTO timings VALUES(?, ?, ?, ?, ?, ?, ?)", "nnttndd", load, generation,
                timing->entity, file_kind_names[timing->deletes ? FILE_DELETE : FILE_UPSERT], timing->records,
                timing->sample.seconds, timing->sample.loaders);
}

bool journal_read_timings(struct state *s, struct timings *timings, struct error *err)
{
    struct query *q = catalog_query(s->catalog,
                                    "SELECT entity, kind = ?, records, parallel, seconds FROM (SELECT *, dense_rank()"
                                    " OVER (PARTITION BY entity, kind ORDER BY measured DESC) AS age FROM timings"
                                    " WHERE seconds > 0) WHERE age <= ?",
                                    "tn", file_kind_names[FILE_DELETE], LOADS_REMEMBERED);
    while (query_next(q)) {
        uint64_t records = query_number(q, 2);
        LIST_ADD(*timings, (struct timing){ .entity = query_text(q, 0, &s->mem),
                                            .deletes = query_number(q, 1),
                                            .records = records,
                                            .sample = { (double)records, query_real(q, 3), query_real(q, 4) } });
    }
    return catalog_ok(s->catalog, err);
}
