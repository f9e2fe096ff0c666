#include "formats/schema.h"

#include "base/memory.h"
#include "base/names.h"

const char *const type_names[] = { "text", "integer", "decimal", "date", "timestamp", NULL };

int schema_find(const struct schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (names_match(span_of(schema->columns[i].name), span_of(name)))
            return (int)i;
    return -1;
}

bool schema_suggest(const struct schema *schema, const char *typed, struct error *err)
{
    const char **names = memory_zeroed(schema->count + 1, sizeof *names);
    for (size_t i = 0; i < schema->count; i++)
        names[i] = schema->columns[i].name;
    names_suggest(err, names, typed);
    free(names);
    return false;
}
