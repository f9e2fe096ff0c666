/* A kind of source is one table of operations, which source.c calls as source.h describes. */
#pragma once

#include "formats/source/source.h"

struct source_kind {
    const char *const *markers; /* a spec with any of these keys is of this kind; NULL for the default kind */
    const char *const *keys;    /* all of its own options */
    bool (*check)(const struct node *spec, struct error *err);
    /* Returns self, or NULL on failure. `facts` and what it points to last until close. */
    void *(*open)(const struct source_request *request, struct source_facts *facts, struct error *err);
    enum pull (*cut)(void *self, size_t bytes, struct batch *b, struct error *err); /* `b` is reset */
    bool (*split)(const void *self, struct batch *b, struct error *err);
    void (*count)(void *self, const struct batch *b);             /* may be NULL */
    bool (*finish)(void *self, uint64_t rows, struct error *err); /* may be NULL */
    uint64_t (*position)(const void *self);
    void (*close)(void *self);
    bool assumes_wanted; /* its schema has each wanted column, whether or not the source does */
};

extern const struct source_kind delimited_source, record_source, odbc_source;

/* For the kinds' own use: */
enum { MOST_CELLS_IN_A_BATCH = 4 << 20 };
#define ALLOW_EMPTY_REMEDY "check the extract; if it may be empty, set `allow_empty: true` under its source"
bool source_allows_empty(const struct node *spec);
/* The names of the wanted columns, by their place in the request. */
struct schema_index source_index_wanted(struct arena *mem, const struct source_request *request);
/* NULL if it has all the wanted columns that are not optional. */
const struct wanted_column *source_first_lacking(const struct source_request *request, const struct schema_index *has);
/* Fails with the refusal of a shunned column that `has` says the source has. source_open looks in the schema; a kind
 * calls this for the columns that its schema does not show. */
bool source_check_shunned(const struct source_request *request, bool (*has)(const void *self, const char *name),
                          const void *self, struct error *err);
/* The same for the names of a header. */
bool source_check_shunned_in(const struct source_request *request, const struct schema *names, struct error *err);
/* Says that `file`, whose columns are `schema`, lacks a column, and names the nearest. Returns false. */
bool source_lacks_column(const struct wanted_column *wanted, const struct schema *schema, const char *file,
                         struct error *err);
