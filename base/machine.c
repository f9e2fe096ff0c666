#include "base/machine.h"

#include "base/files.h"
#include "base/memory.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SMALL_FILE = 1 << 16, SPARE_MEMORY = 64 << 20 };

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
static uint64_t group_cpus(struct arena *mem, const char *folder)
{
    char *text = small_file(mem, path_join(mem, folder, "cpu.max"));
    if (!*text)
        text = arena_printf(mem, "%s %s", small_file(mem, path_join(mem, folder, "cpu.cfs_quota_us")),
                            small_file(mem, path_join(mem, folder, "cpu.cfs_period_us")));
    long quota = strtol(text, &text, 10), period = strtol(text, NULL, 10);
    return quota > 0 && period > 0 ? (uint64_t)((quota + period - 1) / period) : NO_LIMIT;
}

/* The number after `name` at the start of a line, or 0. */
static uint64_t listed_number(struct arena *mem, const char *path, const char *name)
{
    const char *label = arena_printf(mem, "\n%s", name);
    const char *found = strstr(arena_printf(mem, "\n%s", small_file(mem, path)), label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* Cached files do not count, since the kernel drops them first. */
static uint64_t group_memory_left(struct arena *mem, const char *folder)
{
    const char *stat = path_join(mem, folder, "memory.stat");
    uint64_t limit = listed_number(mem, path_join(mem, folder, "memory.max"), "") +
                     listed_number(mem, path_join(mem, folder, "memory.limit_in_bytes"), "");
    uint64_t used = listed_number(mem, stat, "anon ") + listed_number(mem, stat, "total_rss ");
    return limit ? limit - MIN(used, limit) : NO_LIMIT;
}

static uint64_t tightest(struct cgroups groups, const char *controller,
                         uint64_t (*limit_of)(struct arena *, const char *))
{
    struct arena mem = { 0 };
    uint64_t least = NO_LIMIT;
    char *lines = small_file(&mem, groups.membership);
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line || line[0] != '/' ||
            (*controllers && !strstr(arena_printf(&mem, ",%s,", controllers), arena_printf(&mem, ",%s,", controller))))
            continue;
        for (const char *group = line;; group = path_folder(&mem, group)) {
            uint64_t limit = limit_of(&mem, arena_printf(&mem, "%s/%s%s", groups.root, controllers, group));
            least = MIN(least, limit);
            if (strcmp(group, "/") == 0)
                break;
        }
    }
    arena_free(&mem);
    return least;
}

uint64_t cgroups_cpus(struct cgroups groups)
{
    return tightest(groups, "cpu", group_cpus);
}

uint64_t cgroups_memory_left(struct cgroups groups)
{
    return tightest(groups, "memory", group_memory_left);
}

static const struct cgroups own_groups = { "/proc/self/cgroup", "/sys/fs/cgroup" };

unsigned machine_threads(void)
{
    cpu_set_t allowed;
    long cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t quota = cgroups_cpus(own_groups);
    return (unsigned)MIN((uint64_t)MAX(cpus, 1), quota);
}

void machine_require_memory(size_t bytes)
{
    struct arena mem = { 0 };
    uint64_t available = listed_number(&mem, "/proc/meminfo", "MemAvailable:"), left = cgroups_memory_left(own_groups);
    if (available)
        available = (available + listed_number(&mem, "/proc/meminfo", "SwapFree:")) << 10;
    arena_free(&mem);
    if (MIN(available ? available : NO_LIMIT, left) < bytes + SPARE_MEMORY)
        memory_exhausted();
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
