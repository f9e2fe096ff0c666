/* Where the areas of one record lie, going by its counters and types. */
#pragma once

#include "formats/source/mainframe/columns.h"

/* The areas that have to be worked out for each record. Read-only, so threads may share one. */
struct route {
    const struct record_map *map;
    uint32_t *areas; /* in order */
    size_t count;
    uint32_t *needs; /* by area: where the last field that is read ends, or 0 */
    uint32_t reach;  /* the furthest of those */
};
struct route route_plan(struct arena *mem, const struct record_map *map, const struct record_columns *columns);

struct area_state {
    bool present;
    uint32_t shift; /* how far it has moved towards the record's start */
    uint32_t value; /* a count, or the id of the chosen view */
};

enum placing { PLACED, PLACE_SHORT, PLACE_FAULTY };

/* One thread's notes on one record at a time. */
struct placer {
    const struct route *route;
    struct area_state *states; /* by area; only those on the route are set */
    uint32_t extent;           /* how many bytes the record's fields take */
    bool filtered, of_unknown_type;
    /* Of a record that could not be placed: */
    uint32_t fault_area;
    const struct flaw *flaw; /* NULL if it is only too short */
    struct buffer value;
};

void placer_start(struct placer *p, const struct route *route);
/* Reads counters and types, and no byte past `record` but BUFFER_SLACK. */
enum placing placer_place(struct placer *p, struct span record);
void placer_free(struct placer *p);
