/* `keep: N`. */
#pragma once

#include "gen/state/state.h"

/* Removes the files of the generations before the newest `keep`, except those that still wait for an acknowledgment,
 * and compacts the baselines behind them. Sets *removed to how many. A `keep` of 0 keeps all. Needs the lock. */
bool retention_apply(struct state *s, uint64_t keep, uint64_t *removed, struct error *err);
