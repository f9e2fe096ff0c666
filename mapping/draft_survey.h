/* Passes over all the rows of a source that a job is drafted from. */
#pragma once

#include "formats/source/source.h"
#include "mapping/draft_types.h"

struct survey {
    const struct node *spec;
    struct source_facts facts; /* a copy, in the survey's memory */
    struct evidence *columns;
    uint64_t rows, rejected;
    struct error first_reject;
    bool null_in_doubt; /* the source itself refuses a bare NULL until the job says what it is */
    /* The first rows' values as hashes, row by row, to try keys on. */
    uint64_t *sample;
    size_t sampled;
};

/* What it finds lives in `mem`. `rows` is set after a failure too. */
bool survey_take(struct arena *mem, const struct node *spec, const struct type_readers *readers, struct survey *out,
                 struct error *err);

struct draft_key {
    size_t columns[MOST_KEY_LEVELS];
    size_t count; /* 0 if none was found */
};

/* Finds columns that are never empty and that no two rows share, reading the source again where the sample is not all
 * of it. Only `usable` columns are tried. */
bool survey_find_key(const struct survey *s, const bool *usable, struct draft_key *out, struct error *err);
