#include "tests/support/forms.h"

static struct column parse_column(char *text)
{
    struct column c = { .name = strsep(&text, ":") };
    if (!text)
        return c;
    char *kind = strsep(&text, "(");
    c.size = text ? (unsigned)strtoul(text, NULL, 10) : 0;
    const char *type = strsep(&kind, ".");
    c.scale = kind ? (unsigned)strtoul(kind, NULL, 10) : 0;
    c.key_level = strncmp(type, "key", 3) == 0 ? (unsigned)(type[3] - '0') : 0;
    c.keyed = c.key_level || strcmp(type, "converted") == 0;
    int found = names_find(type_names, c.keyed ? "integer" : type);
    ck_assert_int_ge(found, 0);
    c.type = (enum type)found;
    return c;
}

bool rig_compile(struct rig *r)
{
    struct arena *mem = test_arena();
    const struct node *settings = r->settings ? node_parse(mem, span_of(r->settings), "job.yaml", &r->err) : NULL;
    assert_ok(settings || !r->settings, &r->err);
    r->spec = (struct form_spec){ .entity = "CLAIM",
                                  .at = { "job.yaml", 7 },
                                  .schema.columns = ARENA_NEW(mem, struct column, strlen(r->columns)),
                                  .key_levels = r->key_levels,
                                  .encoding = node_get(settings, "encoding"),
                                  .newline = node_get(settings, "newline"),
                                  .constants = node_get(settings, "constants"),
                                  .nested = r->depth > 0,
                                  .depth = r->depth,
                                  .incremental = r->incremental,
                                  .generation = r->incremental ? 2 : 1,
                                  .base = r->incremental,
                                  .date = "2027-01-02",
                                  .created = "2027-01-02 13:45:59.123456" };
    for (char *rest = arena_text(mem, span_of(r->columns)); rest;)
        r->spec.schema.columns[r->spec.schema.count++] = parse_column(strsep(&rest, " "));
    r->spec.total = r->total ? schema_find(&r->spec.schema, r->total) : -1;

    bool is_yaml = strchr(r->layout, ':');
    if (is_yaml)
        write_text("mine.yaml", r->layout);
    const struct layout *layout = layout_load(mem, is_yaml ? "mine.yaml" : r->layout, NULL, r->spec.at, &r->err);
    r->form = layout ? form_compile(mem, layout, &r->spec, &r->err) : NULL;
    return r->form != NULL;
}

static void fill_column(struct rig *r, size_t column, const char *const *values)
{
    const struct column *c = &r->spec.schema.columns[column];
    struct batch *b = &r->batch;
    if (c->key_level)
        r->rows.numbers[column] = r->rows.keys[c->key_level - 1];
    else if (c->keyed)
        r->rows.numbers[column] = ARENA_NEW(&b->mem, uint64_t, b->rows);
    else
        r->rows.values[column] = batch_cells(b, b->rows);
    for (uint32_t row = 0; row < b->rows && !c->key_level; row++) {
        const char *value = values[row * r->spec.schema.count + column];
        if (c->keyed)
            r->rows.numbers[column][row] = value ? strtoull(value, NULL, 10) : 0;
        else
            r->rows.values[column][row] = value ? batch_add(b, span_of(value)) : NULL_CELL;
    }
}

void rig_fill(struct rig *r, const char *const *values, size_t rows)
{
    assert_ok(r->form || rig_compile(r), &r->err);
    struct batch *b = &r->batch;
    size_t columns = r->spec.schema.count;
    batch_reset(b);
    batch_shape(b, columns, rows);
    b->file = "rows.csv";
    b->rows = (uint32_t)rows;
    r->rows = (struct rows){ .batch = b,
                             .values = ARENA_NEW(&b->mem, struct cell *, columns),
                             .numbers = ARENA_NEW(&b->mem, uint64_t *, columns),
                             .operations = ARENA_NEW(&b->mem, uint8_t, rows) };
    for (uint32_t row = 0; row < rows; row++)
        b->origins[row] = (struct origin){ .line = row + 1 };
    for (unsigned level = 0; level < r->key_levels; level++) {
        r->rows.keys[level] = ARENA_NEW(&b->mem, uint64_t, rows);
        r->rows.legacy[level] = batch_cells(b, rows);
        for (uint32_t row = 0; row < rows; row++) {
            r->rows.keys[level][row] = level ? 1 : row + 1;
            r->rows.legacy[level][row] = batch_add(b, span_of(arena_printf(&b->mem, "K%u", row + 1)));
        }
    }
    for (size_t column = 0; column < columns; column++)
        fill_column(r, column, values);
}

struct span rig_file(struct rig *r, enum file_kind kind)
{
    form_prepare(r->form, kind, &r->rows);
    uint32_t *picks = ARENA_NEW(test_arena(), uint32_t, r->batch.rows);
    size_t count = 0;
    for (uint32_t row = 0; row < r->batch.rows; row++)
        if (!r->batch.flags[row])
            picks[count++] = row;
    struct file_id file = { kind, 1, 1 };
    struct rendering out = { .totals = totals_new(r->form) };
    bool ok = form_header(r->form, file, &out, &r->err) &&
              form_render(r->form, file, &r->rows, picks, count, &out, &r->err) &&
              form_trailer(r->form, file, &out, &r->err);
    struct span bytes = { ok ? arena_text(test_arena(), buffer_span(&out.bytes)) : NULL, out.bytes.len };
    buffer_free(&out.bytes);
    free(out.marks.list.items);
    totals_free(out.totals);
    return bytes;
}

const char *rig_reject(struct rig *r)
{
    struct error err;
    if (!r->batch.rejects.count)
        return "";
    batch_reject_error(&r->batch, &r->batch.rejects.items[0], NULL, &err);
    return arena_text(test_arena(), span_of(err.message));
}

void rig_free(struct rig *r)
{
    batch_free(&r->batch);
}
