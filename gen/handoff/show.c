#include "gen/handoff/show.h"

#include "formats/csv_out.h"
#include "gen/handoff/key_columns.h"
#include "gen/handoff/verify_files.h"

#include <inttypes.h>

struct sheet {
    const struct show_request *request;
    const struct schema *schema;
    bool has_operation;
    struct record_shape shape;
};

static const struct manifest_entity *choose_entity(struct arena *mem, const struct manifest *m, const char *name,
                                                   struct error *err)
{
    if (!name && m->entity_count == 1)
        return m->entities;
    const char **names = ARENA_NEW(mem, const char *, m->entity_count + 1);
    for (size_t i = 0; i < m->entity_count; i++)
        names[i] = m->entities[i].name;
    if (!name) {
        error_usage(err, NOWHERE, NULL, "the generation has %zu entities: choose one with --entity", m->entity_count);
        names_suggest(err, names, "");
        return NULL;
    }
    int found = names_require(names, name, "the generation has no entity", NOWHERE, err);
    return found < 0 ? NULL : &m->entities[found];
}

/* Gives way to a column of the same name. */
static void add_heading(struct arena *mem, const struct schema *schema, const char *name, struct buffer *out)
{
    while (schema_find(schema, name) >= 0)
        name = arena_printf(mem, "%s_", name);
    buffer_printf(out, "%s,", name);
}

static void end_line(struct buffer *out, size_t start)
{
    out->len -= out->len > start;
    buffer_add_byte(out, '\n');
}

static bool print_headings(struct arena *mem, struct sheet *s, struct error *err)
{
    struct buffer line = { 0 };
    if (s->has_operation)
        add_heading(mem, s->schema, "operation", &line);
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++) {
        int namesake = schema_find(s->schema, key_column_names[level]);
        s->shape.has_key[level] &= namesake < 0 || s->schema->columns[namesake].key_level != level + 1;
        if (s->shape.has_key[level])
            add_heading(mem, s->schema, key_column_names[level], &line);
    }
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        if (s->shape.has_legacy[level])
            add_heading(mem, s->schema, arena_printf(mem, "legacy%u", level + 1), &line);
    for (size_t i = 0; i < s->schema->count; i++) {
        csv_add(&line, span_of(s->schema->columns[i].name));
        buffer_add_byte(&line, ',');
    }
    end_line(&line, 0);
    bool ok = s->request->print(&line, err);
    buffer_free(&line);
    return ok;
}

/* Values have slack behind them, so a short one that needs no quotes is copied without a look at its length. */
static inline void add_cell(struct buffer *out, struct span value, bool is_text)
{
    if (is_text && value.data) {
        csv_add(out, value);
    } else if (value.data) {
        memcpy(buffer_room(out, 0), value.data, BUFFER_SLACK);
        out->len += value.len;
    }
    buffer_add_byte(out, ',');
}

static void spell(void *self, const struct record *r, struct buffer *out)
{
    static const char *const operations[] = { "I,", "U,", "D,", "I/U," };
    const struct sheet *s = self;
    size_t start = out->len;
    if (s->has_operation)
        buffer_add_text(out, operations[r->operation]);
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        if (s->shape.has_key[level])
            add_cell(out, r->keys[level], false);
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        if (s->shape.has_legacy[level])
            add_cell(out, r->legacy[level], true);
    for (size_t i = 0; i < s->schema->count; i++)
        add_cell(out, r->values[i], s->schema->columns[i].type == TYPE_TEXT);
    end_line(out, start);
}

static bool deliver(void *self, struct buffer *spelt, uint64_t bytes, struct error *err)
{
    (void)bytes;
    const struct sheet *s = self;
    return !spelt->len || s->request->print(spelt, err);
}

/* Prints one member's records from the household's files. */
static bool print_files(const struct delivered *d, const struct household *h, struct read_request *read,
                        struct error *err)
{
    const struct manifest_entity *e = h->entities[0];
    const struct show_request *request = ((const struct sheet *)read->self)->request;
    uint64_t partition = request->partition;
    read->threads = delivered_threads(delivered_work(e), request->threads);
    for (const struct manifest_file *file = e->files; read->limit && file < e->files + e->file_count; file++) {
        if ((partition && file->id.partition != partition) || (read->wanted && file->id.kind == FILE_DELETE))
            continue;
        struct member_sums *sums = ARENA_NEW(d->mem, struct member_sums, h->count);
        bool expanded = !delivered_has(d, file, COPY_STORED) && delivered_has(d, file, COPY_EXPANDED);
        if (!delivered_read(d, h, file, expanded ? COPY_EXPANDED : COPY_STORED, *read, sums, err))
            return false;
        read->limit -= sums[read->wanted].records;
    }
    return true;
}

static bool print_nested(const struct delivered *d, const struct manifest_entity *e, struct read_request *read,
                         struct error *err)
{
    const struct manifest_entity *root = e;
    struct household family;
    while (root->nested_in)
        root = manifest_find(d->manifest, root->nested_in);
    if (!delivered_household(d, root, d->mem, &family, err))
        return false;
    while (family.entities[read->wanted] != e)
        read->wanted++;
    bool ok = print_files(d, &family, read, err);
    read->wanted = 0;
    return ok;
}

bool show(struct arena *mem, const struct show_request *request, struct error *err)
{
    struct delivered d;
    struct household own;
    const struct manifest_entity *e =
        delivered_open(mem, request->folder, &d, err) ? choose_entity(mem, d.manifest, request->entity, err) : NULL;
    if (!e || !delivered_household(&d, e, mem, &own, err))
        return false;
    if (request->partition > e->partitions) {
        error_usage(err, NOWHERE, NULL, "%s has no partition %" PRIu64, e->name, request->partition);
        return error_hint(err, "choose one from 1 to %u", e->partitions);
    }
    struct sheet sheet = { request, &e->schema, d.manifest->incremental, *reading_shape(own.members[0].reading) };
    struct read_request read = { .limit = request->limit, .self = &sheet, .spell = spell, .deliver = deliver };
    return print_headings(mem, &sheet, err) && (!e->nested_in || print_nested(&d, e, &read, err)) &&
           print_files(&d, &own, &read, err);
}
