/* The keys stage of one entity: gives rows their numbers, rejects orphans and duplicates, and compares the rest with
 * the baseline, which it brings up to date. */
#pragma once

#include "gen/run/parcel.h"
#include "gen/state/ledger.h"

struct converter;

/* The entities that this one depends on must be done. NULL on failure. */
struct converter *converter_open(struct ledger *ledger, struct book *book, const struct entity_spec *entity,
                                 const struct schema *schema, struct error *err);
void converter_close(struct converter *c); /* accepts NULL */

/* Makes a row an orphan unless its parent is among these ids, which must outlast the converter. */
void converter_limit_parents(struct converter *c, struct bits parents);

/* Hashes a mapped parcel's keys and values, on any thread. The batch's text must not grow afterwards. */
void converter_prepare(const struct converter *c, struct parcel *p);
/* Then these three, each in source order. The first finds orphans and numbers the leading key level. */
bool converter_lead(struct converter *c, struct parcel *p, struct error *err);
/* Numbers the rest of the rows' keys, unless a column shares their table: then that is left to the third. */
bool converter_number(struct converter *c, struct parcel *p, struct error *err);
/* Finds repeats, numbers key_table columns, and sets the rows' operations and the parcel's turns. */
bool converter_convert(struct converter *c, struct parcel *p, struct error *err);
/* Whether the three may work on different parcels at once, since they share no key table. */
bool converter_can_overlap(const struct converter *c);
