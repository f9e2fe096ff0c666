/* JSON Lines: an object on each line, whose members are the columns. */
#pragma once

#include "formats/source/kind.h"

extern const struct source_kind jsonl_source;

/* Whether the spec's first file is named as JSON Lines are: *.jsonl, *.ndjson.gz and the like. */
bool jsonl_is_named(const struct node *spec);
