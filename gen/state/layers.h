/* The files that a state's baselines are stored in. */
#pragma once

#include "gen/state/state.h"
#include "keyconv/baseline.h"

const char *layer_path(struct state *s, uint64_t file);
/* The highest file number in use. Check catalog_ok after. */
uint64_t layers_last_file(struct state *s);

/* Reads the entity's baseline as the layer with this id, or the last one before it, left it. */
bool layers_read(struct state *s, const char *entity, uint64_t last, struct baseline *rows, struct error *err);
/* The baseline as that generation's run found it (empty, for a full run) and as it left it. */
bool layers_read_around(struct state *s, const char *entity, uint64_t generation, struct baseline *before,
                        struct baseline *after, struct error *err);
/* Within the caller's transaction: folds each entity's layers up to a generation into one, where that is worth it. */
bool layers_compact(struct state *s, uint64_t generation, struct error *err);
