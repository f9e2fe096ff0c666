/* Text with tags in braces, for file names, constants and companions. */
#pragma once

#include "formats/layout/compiled.h"

/* Lives in `mem`. Accepts a NULL node, and then leaves *out as it is. */
bool template_parse(struct arena *mem, const struct layout *l, const struct node *n, unsigned scope,
                    const struct template **out, struct error *err);

struct file_list {
    const struct written_file *items;
    size_t count;
};

/* `files` are what {for file} goes over. The text lives in `mem`, and a NUL follows it. */
bool template_fill(const struct template *t, struct scene scene, struct file_list files, struct arena *mem,
                   struct span *out, struct error *err);
