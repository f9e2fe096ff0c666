/* A row's fingerprint: a hash of the names, types and values to be written, whatever the order of the columns.
 * Baselines store it, so it is part of the state's format: it must stay the same on every machine and in every
 * release. */
#pragma once

#include "formats/rows.h"

struct fingerprinter;

const struct fingerprinter *fingerprinter_new(struct arena *mem, const struct schema *schema);
/* Hashes each row's values, which needs no keys. The result lives in the batch's arena. */
uint64_t *fingerprint_values(const struct fingerprinter *f, const struct rows *rows);
/* Completes the hashes with the numbers of the rows' key_table and refers columns. */
void fingerprint_numbers(const struct fingerprinter *f, const struct rows *rows, uint64_t *hashes);
