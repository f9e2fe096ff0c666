/* Whose the far folder is, and the renames that complete it. From the first byte on, a folder says whose it is: by the
 * manifest's temporary name, which holds the run's identity, and later by the manifest's digest in SUMS_FILE. */
#include "gen/handoff/send/delivery.h"
#include "gen/state/digest.h"

struct listing {
    const char **names; /* sorted */
    size_t count;
};

static bool list(struct far *f, struct arena *mem, struct listing *out, struct error *err)
{
    *out = (struct listing){ f->ops->list(f, mem, err), 0 };
    if (!out->names)
        return false;
    while (out->names[out->count])
        out->count++;
    qsort(out->names, out->count, sizeof *out->names, compare_names);
    return true;
}

static bool lists(const struct listing *l, const char *name)
{
    return bsearch(&name, l->names, l->count, sizeof *l->names, compare_names) != NULL;
}

static bool is_temporary(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, PART_SUFFIX) == 0;
}

static bool is_our_temporary(const struct delivery *d, const char *name)
{
    return is_temporary(name) && strstr(name, d->run_mark);
}

static bool sums_are_ours(const struct delivery *d, struct far *f, struct arena *mem, bool *ours, struct error *err)
{
    struct buffer text = { 0 };
    bool ok = f->ops->read(f, SUMS_FILE, (struct far_sink){ far_collect, &text }, err);
    *ours = strstr(buffer_text(&text), digest_of(mem, d->manifest->cargo.text)) != NULL;
    buffer_free(&text);
    return ok;
}

static bool check_owner(const struct delivery *d, struct far *f, const struct listing *l, struct arena *mem,
                        struct error *err)
{
    bool ours = !l->count, rival = false;
    for (const char **name = l->names; name < l->names + l->count; name++) {
        ours = ours || is_our_temporary(d, *name);
        rival = rival || (is_temporary(*name) && !is_our_temporary(d, *name) && strstr(*name, MANIFEST_FILE) == *name);
    }
    if (lists(l, SUMS_FILE) && !sums_are_ours(d, f, mem, &ours, err))
        return false;
    return (ours && !rival) ||
           error_usage(err, ((struct place){ d->destination->shown, 0 }),
                       "give each state a URL of its own; if that folder is not needed, move it away",
                       "the folder holds files from another state, or that loadsmith did not send");
}

/* A loader that takes every file in the folder would otherwise get its rows twice. */
static bool check_form(const struct delivery *d, const struct listing *l, struct error *err)
{
    for (const struct item *item = d->items; item < d->items + d->count; item++)
        for (size_t i = 0; !item->has_name && i < COUNT_OF(item->other_names); i++)
            if (lists(l, item->other_names[i]))
                return error_usage(err, ((struct place){ d->destination->shown, 0 }),
                                   "repeat --expand and --encrypt-to as they were, or move that folder away",
                                   "the generation is there in another form, as %s", item->other_names[i]);
    return true;
}

bool custody_inspect(struct delivery *d, struct far *f, struct error *err)
{
    struct arena mem = { 0 };
    struct listing l;
    bool ok = list(f, &mem, &l, err) && check_owner(d, f, &l, &mem, err);
    for (struct item *item = d->items; ok && item < d->items + d->count; item++) {
        item->has_name = lists(&l, item->name);
        item->has_part = lists(&l, item->part);
    }
    ok = ok && check_form(d, &l, err);
    /* What was begun under other options may be what fills the disk. */
    const char *our_mark = d->manifest->part + strlen(d->manifest->name);
    for (size_t i = 0; ok && i < l.count; i++)
        if (is_our_temporary(d, l.names[i]) && !strstr(l.names[i], our_mark))
            ok = f->ops->remove(f, l.names[i], err);
    arena_free(&mem);
    return ok;
}

/* It can be repeated after a failure, since it goes by what custody_inspect has just found. */
static bool give_name(struct far *f, const struct item *item, struct error *err)
{
    if (item->in_place && item->has_name)
        return !item->has_part || f->ops->remove(f, item->part, err);
    return !item->has_part ||
           ((!item->has_name || f->ops->remove(f, item->name, err)) && f->ops->rename(f, item->part, item->name, err));
}

/* While a whole folder is mended, it must not look whole. */
static bool take_manifest_back(struct delivery *d, struct far *f, struct error *err)
{
    struct item *manifest = d->manifest;
    bool mending = false;
    for (const struct item *item = d->items; item < d->items + d->count; item++)
        mending = mending || (!item->in_place && item->has_part);
    if (!mending || !manifest->has_name)
        return true;
    if (!manifest->in_place) {
        manifest->has_name = false;
        return f->ops->remove(f, manifest->name, err);
    }
    if (!give_name(f, manifest, err) || !f->ops->rename(f, manifest->name, manifest->part, err))
        return false;
    manifest->in_place = manifest->has_name = false;
    manifest->has_part = true;
    return true;
}

bool custody_check_all_there(const struct delivery *d, bool renaming, struct error *err)
{
    for (const struct item *item = d->items; item < d->items + d->count; item++)
        if (!(item->in_place ? item->has_name : item->has_part) && !(renaming && (item->has_name || item->has_part)))
            return error_system(err, ((struct place){ d->destination->shown, 0 }),
                                "have the far end wait for the manifest before it takes files, and let the user list "
                                "the folder; then send again",
                                "%s was delivered, but the folder does not list it", item->name);
    return true;
}

bool custody_hand_over(struct delivery *d, struct far *f, struct error *err)
{
    bool ok = take_manifest_back(d, f, err);
    for (const struct item *item = d->items; ok && item < d->items + d->count; item++)
        ok = item == d->manifest || give_name(f, item, err);
    return ok && give_name(f, d->manifest, err);
}

void custody_withdraw(struct delivery *d, struct far *f)
{
    struct arena mem = { 0 };
    struct error ignored;
    const char **names = f->ops->list(f, &mem, &ignored);
    while (names && *names && (!is_our_temporary(d, *names) || f->ops->remove(f, *names, &ignored)))
        names++;
    arena_free(&mem);
}
