/* Works out the bytes of unrolled programs: each field's codec and stop, known values, padding and line ends. */
#pragma once

#include "formats/layout/compiled.h"

enum { ITEMS_ADDED_BY_SETTLING = 2 }; /* padding and the line end; each line must have room for them */

void settle_add_stop(struct arena *mem, struct codec *c, struct literal stop);
bool programs_settle(struct arena *mem, struct form *form, struct error *err);
