/* The two ways to describe a record. The tree lives in `mem`. `point` is the decimal point of edited pictures. */
#pragma once

#include "formats/source/mainframe/item.h"

/* `paths` is one copybook or a list of them, relative to `folder`. Items are laid out as IBM's compilers do it. */
bool copybook_describe(struct arena *mem, const struct node *paths, const char *folder, char point,
                       struct item_tree *out, struct error *err);
/* `fields` is the job's list of names and positions. */
bool positions_describe(struct arena *mem, const struct node *fields, char point, struct item_tree *out,
                        struct error *err);
/* One field of that list, which starts at `offset` unless it says otherwise. It need not have a name. */
bool position_describe(struct arena *mem, const struct node *field, uint32_t offset, char point, struct item *out,
                       struct error *err);
