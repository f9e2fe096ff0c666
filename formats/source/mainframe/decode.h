/* Turns a cut's records into cells. Any thread. */
#pragma once

#include "formats/source/mainframe/cutter.h"

/* Fills the batch's columns, and the total in its cut. */
void records_decode(const struct route *route, const struct record_columns *columns, struct batch *b);
