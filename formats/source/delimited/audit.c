#include "formats/source/delimited/audit.h"

#include "base/figures.h"

#include <inttypes.h>

static bool read_place(const struct node *n, struct control_place *out, struct error *err)
{
    if (!n || n->kind != NODE_MAP)
        return node_unsigned(n, 1, MOST_COLUMNS, &out->number, err);
    return node_check_keys(n, NAMES("at", "width"), "a position", err) && node_need(n, "at", "a position", err) &&
           node_need(n, "width", "a position", err) &&
           node_unsigned(node_get(n, "at"), 1, MOST_ROW_BYTES, &out->at, err) &&
           node_unsigned(node_get(n, "width"), 1, NUMBER_ROOM, &out->width, err);
}

bool audit_rules_read(struct arena *mem, const struct node *spec, struct notation notation, const char *date,
                      struct audit_rules *out, struct error *err)
{
    *out = (struct audit_rules){ .notation = notation };
    if (!control_read(mem, spec, NULL, date, &out->control, err))
        return false;
    for (size_t side = 0; side < CONTROL_SIDES; side++) {
        const struct control_record *record = &out->control.records[side];
        if (record->spec && !record->marker.len)
            return error_usage(err, record->spec->at, "add `marker` with the record's first value, such as `marker: T`",
                               "a delimited file's control %s needs a `marker`", record->spec->key);
        out->markers[side].text = record->marker;
        for (size_t field = 0; field < CONTROL_FIELDS; field++) {
            if (!read_place(record->fields[field], &out->places[side][field], err))
                return false;
            out->markers[side].positional |= out->places[side][field].at > 0;
        }
    }
    return true;
}

static struct span value_at(const struct line *line, struct control_place place)
{
    if (place.number && place.number <= line->count)
        return line->values[place.number - 1];
    if (place.at && place.at <= line->raw.len)
        return (struct span){ line->raw.data + place.at - 1, MIN(place.width, line->raw.len - (place.at - 1)) };
    return span_of("");
}

static bool declare(struct audit *a, const struct audit_rules *rules, enum control_side side, const struct line *line,
                    struct place at, struct error *err)
{
    struct span values[CONTROL_FIELDS];
    for (size_t field = 0; field < CONTROL_FIELDS; field++)
        values[field] = value_at(line, rules->places[side][field]);
    return control_declare(&rules->control, &a->tally, side, values, rules->notation, at, err);
}

bool audit_start(struct audit *a, const struct audit_rules *rules, const struct file_top *top, struct error *err)
{
    struct marker marker = rules->markers[CONTROL_HEADER];
    struct place at = { top->table.file, top->control_line };
    *a = (struct audit){ .table = &top->table, .tally.others = top->table.header.len > 0 };
    if (!marker.text.len)
        return true;
    if (!top->control.len || !line_has_marker(&top->table.dialect, top->control.raw, marker))
        return error_data(err, at, "check the extract, and `marker` under the source's `control`",
                          "the file does not start with a control header, which is marked \"%.*s\"",
                          SPAN_ARGS(marker.text));
    return declare(a, rules, CONTROL_HEADER, &top->control, at, err);
}

static bool add_rows(struct audit *a, const struct batch *b, uint32_t from, uint32_t to, struct error *err)
{
    a->section_rows += to - from;
    if (from == to || !a->closed.file)
        return true;
    return error_data(err, batch_place(b, from),
                      "give each extract as a file of its own; if that line is a row, put its value in quotes or "
                      "choose another `marker`",
                      "a row follows the row count or trailer at line %" PRIu64, a->closed.line);
}

static bool check_footer(struct audit *a, uint64_t declared, struct place at, struct error *err)
{
    uint64_t rows = a->section_rows;
    a->section_rows = 0;
    if (rows == declared)
        return true;
    return error_data(err, at,
                      "export it again: rows are missing, or values hold line breaks and no quotes. If this line is a "
                      "row, put it in quotes",
                      "the file says that it has %s row%s, but %s came before this line", figure_count(declared).text,
                      declared == 1 ? "" : "s", figure_count(rows).text);
}

static bool take_aside(struct audit *a, const struct audit_rules *rules, const struct batch *b,
                       const struct aside *aside, struct error *err)
{
    struct place at = { b->file, aside->line };
    if (aside->kind == ASIDE_REORDERED_HEADER)
        return error_data(err, at,
                          "give each export as a file of its own, in a list or pattern; if this line is a row, put a "
                          "value of it in quotes",
                          "the header comes again with its columns in another order");
    if (aside->kind == ASIDE_HEADER) {
        if (!a->tally.declared[CONTROL_TRAILER].at.file)
            a->closed = NOWHERE;
        return true;
    }
    a->closed = at;
    if (aside->kind == ASIDE_FOOTER)
        return check_footer(a, aside->declared, at, err);
    struct arena mem = { 0 };
    struct cell with_end = { aside->raw.at, aside->raw.len + 1 };
    struct line line = line_read(&mem, &a->table->dialect, batch_span(b, with_end));
    bool ok = declare(a, rules, CONTROL_TRAILER, &line, at, err);
    arena_free(&mem);
    return ok;
}

bool audit_batch(struct audit *a, const struct audit_rules *rules, const struct batch *b, const struct aside *asides,
                 const struct control_sum *sum, struct error *err)
{
    uint32_t row = 0;
    control_add(&a->tally, b->rows, sum);
    for (; asides; row = asides->rows_before, asides = asides->next)
        if (!add_rows(a, b, row, asides->rows_before, err) || !take_aside(a, rules, b, asides, err))
            return false;
    return add_rows(a, b, row, b->rows, err);
}

bool audit_finish(const struct audit *a, const struct audit_rules *rules, struct error *err)
{
    return control_close(&rules->control, &a->tally, a->table->file, err);
}
