/* Reads a whole source into one line of text, for tests to compare. */
#pragma once

#include "formats/source/source.h"
#include "tests/support/support.h"

struct reading {
    const char *spec;   /* YAML */
    const char *wanted; /* names between commas, each optional if it ends in "?"; NULL for all columns */
    const char *date;
    size_t batch_bytes; /* 0 for a large batch */
    bool lines;         /* each row starts with its line and a colon */
};

struct read_result {
    /* "id|name/1|Bo/2|~": the names of the needed columns, then the rows. NULL is ~, and a rejected row is ! with its
     * reason. After a failure, its exit status, message and remedy instead: "1 t.csv:3: cause; remedy". */
    const char *text;
    bool failed;
    uint64_t empty_rows;
};

struct read_result read_source(struct reading reading);
/* Fails unless the result is `expected`, in which "..." stands for any text. A failure's text may go on after it. */
void assert_reads(struct reading reading, const char *expected, const char *why);
