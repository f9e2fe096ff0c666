#include "base/machine.h"

#include "base/files.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SMALL_FILE = 1 << 16 };

/* "" if it cannot be read: which of these files exist depends on the kernel and the container. */
static char *small_file(struct arena *mem, const char *path)
{
    struct buffer text = { 0 };
    struct error ignored;
    char *copy = arena_text(mem, file_read(path, SMALL_FILE, &text, &ignored) ? buffer_span(&text) : span_of(""));
    buffer_free(&text);
    return copy;
}

/* Version 2 has "QUOTA PERIOD" in one file, version 1 has them in two. No quota is "max" or -1. */
static unsigned group_quota(struct arena *mem, const char *folder)
{
    char *text = small_file(mem, path_join(mem, folder, "cpu.max"));
    if (!*text)
        text = arena_printf(mem, "%s %s", small_file(mem, path_join(mem, folder, "cpu.cfs_quota_us")),
                            small_file(mem, path_join(mem, folder, "cpu.cfs_period_us")));
    long quota = strtol(text, &text, 10), period = strtol(text, NULL, 10);
    return quota > 0 && period > 0 ? (unsigned)((quota + period - 1) / period) : 0;
}

static unsigned tighter(unsigned a, unsigned b)
{
    return a && b ? MIN(a, b) : a + b;
}

unsigned machine_cpu_quota(const char *membership, const char *root)
{
    struct arena mem = { 0 };
    unsigned quota = 0;
    char *lines = small_file(&mem, membership);
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line || line[0] != '/' || (*controllers && !strstr(arena_printf(&mem, ",%s,", controllers), ",cpu,")))
            continue;
        for (const char *group = line;; group = path_folder(&mem, group)) {
            quota = tighter(quota, group_quota(&mem, arena_printf(&mem, "%s/%s%s", root, controllers, group)));
            if (strcmp(group, "/") == 0)
                break;
        }
    }
    arena_free(&mem);
    return quota;
}

unsigned machine_threads(void)
{
    cpu_set_t allowed;
    long cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    return tighter((unsigned)MAX(cpus, 1), machine_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}

bool machine_has_avx2(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul") &&
           !getenv("LOADSMITH_PORTABLE");
#else
    return false;
#endif
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
