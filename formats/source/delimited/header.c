#include "formats/source/delimited/header.h"

#include "formats/source/delimited/scan.h"
#include "formats/source/kind.h"

#include <inttypes.h>

bool header_explain_no_row(const struct dialect *d, struct span text, struct place at, struct error *err)
{
    (void)d, (void)text;
    return error_data(err, at, "double each quote inside a quoted value", "the row's quoting is broken");
}

bool header_read(struct arena *mem, const struct header_search *search, struct reader *reader, struct file_top *top,
                 struct error *err)
{
    struct table *t = &top->table;
    *top =
        (struct file_top){ .table = { .file = input_file_name(reader->input), .dialect = search->options->dialect } };
    if (!reader_look(reader, 1 << 16, err))
        return false;
    if (!t->dialect.delimiter.len)
        t->dialect.delimiter = span_of(",");
    if (!reader_ahead(reader).len)
        return true;
    struct line line = line_read(mem, &t->dialect, reader_ahead(reader));
    if (!line.len)
        return header_explain_no_row(&t->dialect, reader_ahead(reader), (struct place){ t->file, 1 }, err);
    t->names = (struct schema){ ARENA_NEW(mem, struct column, line.count), line.count };
    for (size_t i = 0; i < line.count; i++)
        t->names.columns[i].name = arena_text(mem, span_trim(line.values[i]));
    t->width = line.count;
    t->header = (struct span){ arena_text(mem, line.raw), line.raw.len };
    top->lines = t->header_line = 1;
    reader->taken += line.len;
    return true;
}
