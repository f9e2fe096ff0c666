/* Gathers the columns that a job takes from a look-up's source or from a parent. */
#pragma once

#include "mapping/job.h"

typedef LIST(struct column_spec) column_list;

/* A column as its bare name would give it. */
struct column_spec plain_column(struct arena *mem, const char *name, const struct node *used_at);
/* Adds such a column, unless `name` is NULL or listed already. */
void want_column(struct arena *mem, column_list *columns, const char *name, const struct node *used_at);
