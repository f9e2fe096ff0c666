#include "base/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct figure figure_count(uint64_t count)
{
    struct figure f = { "" };
    char digits[21];
    int len = snprintf(digits, sizeof digits, "%" PRIu64, count), used = 0;
    for (int i = 0; i < len; i++) {
        if (i && (len - i) % 3 == 0)
            f.text[used++] = ',';
        f.text[used++] = digits[i];
    }
    return f;
}

struct figure figure_bytes(uint64_t bytes)
{
    static const char *const units[] = { "B", "kB", "MB", "GB", "TB", "PB", "EB" };
    struct figure f;
    double size = (double)bytes;
    unsigned unit = 0;
    for (; size >= 999.5; unit++)
        size /= 1000;
    snprintf(f.text, sizeof f.text, "%.*f %s", unit ? (size < 9.995) + (size < 99.95) : 0, size, units[unit]);
    return f;
}

struct figure figure_duration(double seconds)
{
    struct figure f;
    double whole = round(seconds), minutes = round(seconds / 60);
    if (seconds < 59.95)
        snprintf(f.text, sizeof f.text, "%.*fs", seconds < 9.995 ? 2 : 1, seconds);
    else if (whole < 3600)
        snprintf(f.text, sizeof f.text, "%.0fm%02.0fs", floor(whole / 60), fmod(whole, 60));
    else
        snprintf(f.text, sizeof f.text, "%.0fh%02.0fm", floor(minutes / 60), fmod(minutes, 60));
    return f;
}

struct figure figure_generation(uint64_t number)
{
    struct figure f;
    snprintf(f.text, sizeof f.text, "G%06" PRIu64, number);
    return f;
}
