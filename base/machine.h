/* What this process may use of the machine, and its clock. */
#pragma once

#include <stdbool.h>

/* The CPUs in the affinity mask, or fewer if a cgroup's CPU quota allows only that many. */
unsigned machine_threads(void);
/* The tightest quota, in CPUs rounded up, on the groups that `membership` lists (as /proc/self/cgroup does) and on
 * those above them, in the hierarchy mounted at `root`. 0 if there is none. */
unsigned machine_cpu_quota(const char *membership, const char *root);

/* Whether to run the vector twins of portable code. The environment variable LOADSMITH_PORTABLE turns them off. */
bool machine_has_avx2(void);
#if defined(__x86_64__)
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,pclmul")))
#endif

/* Seconds since some fixed moment; never goes back. */
double clock_seconds(void);
