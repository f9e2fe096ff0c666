#include "gen/handoff/retention.h"

#include "base/files.h"
#include "gen/state/generations.h"
#include "gen/state/layers.h"
#include "gen/state/publish.h"

#include <time.h>

/* `status` and the report compare a run with those before it. */
enum { MANIFESTS_KEPT = 100 };

bool retention_apply(struct state *s, uint64_t keep, uint64_t *removed, struct error *err)
{
    struct generations all;
    *removed = 0;
    if (!keep)
        return true;
    if (!generations_list(s, &all, err))
        return false;
    uint64_t settled = 0; /* this generation and all before it are removed */
    bool ok = true;
    catalog_begin(s->catalog);
    for (const struct generation *g = all.items; ok && g + keep < all.items + all.count; g++) {
        if (!g->removed && g->standing && !g->acknowledged)
            continue;
        settled += settled + 1 == g->number;
        if (g->removed)
            continue;
        ok = publish_withdraw(s, generation_folder(s, g), g->run, err);
        catalog_run(s->catalog, "UPDATE generations SET removed = ? WHERE number = ?", "nn", (uint64_t)time(NULL),
                    g->number);
        ++*removed;
    }
    if (!ok || !*removed || !layers_compact(s, settled, err)) {
        catalog_abandon(s->catalog);
        return ok && !*removed && catalog_ok(s->catalog, err);
    }
    catalog_run(
        s->catalog,
        "DELETE FROM manifests WHERE generation <= min(?, ? - ?) AND generation NOT IN (SELECT generation FROM layers)",
        "nnn", settled, (uint64_t)all.count, (uint64_t)MANIFESTS_KEPT);
    catalog_run(s->catalog, "DELETE FROM journal WHERE generation <= ?", "n", settled);
    return catalog_commit(s->catalog, err) && publish_sweep(s, err);
}
