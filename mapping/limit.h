/* A limit on rows, typed as a count or as a share: 25, "0.1%". */
#pragma once

#include "base/yaml.h"

struct limit {
    uint64_t rows;
    uint64_t billionths; /* of the whole */
};

/* `what` names the setting in an error. */
bool limit_parse(const char *text, const char *what, struct place at, struct limit *out, struct error *err);
/* Leaves *out as it is for a NULL node. */
bool limit_from_node(const struct node *n, struct limit *out, struct error *err);
/* The most rows allowed out of `whole`: the count or the share, whichever is more. */
uint64_t limit_of(struct limit limit, uint64_t whole);
