/* Reads the top of a delimited file: what lies above the header, the delimiter, the names and the rows' width. */
#pragma once

#include "formats/source/delimited/lines.h"
#include "formats/source/delimited/reader.h"
#include "formats/source/delimited/table.h"

struct header_search {
    const struct delimited_options *options;
    const struct source_request *request;
    struct span control_marker; /* of a control header that the file must start with, or empty */
    struct span trailer_marker;
};

struct file_top {
    struct table table; /* all but its `fields`. It has no names if the file has no lines */
    uint64_t lines;     /* before the first row */
    uint32_t empty_rows;
    struct line control; /* the control header, if one was asked for */
    uint64_t control_line;
};

/* Leaves the reader at the first row. What it finds lives in `mem`. */
bool header_read(struct arena *mem, const struct header_search *search, struct reader *reader, struct file_top *top,
                 struct error *err);
/* Says why `text` starts with no whole row: its quoting is broken, the file ends in it, or it is too long. */
bool header_explain_no_row(const struct dialect *d, struct span text, struct place at, struct error *err);
