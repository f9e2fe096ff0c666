/* From numbers back to ids, for the keys that a table has when this is built. */
#pragma once

#include "keyconv/keytab.h"

struct reverse;

struct reverse *reverse_build(const struct keytab *t);
/* NO_KEY if no key of that scope has the number. The scope may be NO_KEY. */
uint32_t reverse_find(const struct reverse *r, uint32_t scope, uint64_t number);
/* Finds two keys of one scope with the same number; of several pairs, the one whose later key came first. */
bool reverse_conflict(const struct reverse *r, uint32_t *earlier, uint32_t *later);
void reverse_free(struct reverse *r); /* accepts NULL */
