/* Figures as people read them. Each result lasts to the end of the expression that holds the call. */
#pragma once

#include <stdint.h>

struct figure {
    char text[32];
};

struct figure figure_count(uint64_t count);       /* 1,234,567 */
struct figure figure_bytes(uint64_t bytes);       /* 7.83 GB */
struct figure figure_duration(double seconds);    /* 0.25s, 12.5s, 4m05s, 2h17m */
struct figure figure_generation(uint64_t number); /* G000012 */
