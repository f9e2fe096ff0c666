/* What this process may use of the machine, and its clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The CPUs in the affinity mask, or fewer if a cgroup's CPU quota allows only that many. */
unsigned machine_threads(void);
/* For tables that grow with the data. Linux promises more memory than it has and then kills the process without a word,
 * so this calls memory_exhausted() unless the machine and the cgroups have `bytes` left, with some to spare. */
void machine_require_memory(size_t bytes);

/* The groups that `membership` lists, as /proc/self/cgroup does, and those above them, in the hierarchy at `root`. */
struct cgroups {
    const char *membership, *root;
};
#define NO_LIMIT UINT64_MAX
uint64_t cgroups_cpus(struct cgroups groups); /* rounded up */
uint64_t cgroups_memory_left(struct cgroups groups);

/* Whether to run the vector twins of portable code. The environment variable LOADSMITH_PORTABLE turns them off. */
bool machine_has_avx2(void);
#if defined(__x86_64__)
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,pclmul")))
#endif

/* Seconds since some fixed moment; never goes back. */
double clock_seconds(void);
