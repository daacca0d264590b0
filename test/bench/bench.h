/* What the clock's benchmarks share. */
#ifndef BENCH_INCLUDED
#define BENCH_INCLUDED

#include <dlfcn.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <wtime/info.h>

#include WTIME_COUNTER_HEADER

static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts `values`. */
static inline double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(fraction * (double)(count - 1) + 0.5)];
}

static inline void print_target(const char *what, double value, double target)
{
    printf("  %-58s %8.3f  target %-5g %s\n", what, value, target,
           value <= target ? "met" : "MISSED");
}

typedef double timer(void);

/* NULL if the library is missing. It is loaded privately, so two MPIs can be in one process. */
static inline void *find(const char *library, const char *symbol)
{
    void *handle = library ? dlopen(library, RTLD_NOW | RTLD_LOCAL) : NULL;

    return handle ? dlsym(handle, symbol) : NULL;
}

static inline timer *find_mpich_wtime(void)
{
    int (*init)(int *, char ***) = find("libmpich.so.12", "MPI_Init");

    return init && init(NULL, NULL) == 0 ? find("libmpich.so.12", "MPI_Wtime") : NULL;
}

/* Unlike MPICH's, it works without MPI_Init. */
static inline timer *find_openmpi_wtime(void)
{
    return find("libmpi.so.40", "MPI_Wtime");
}

/* Binds this thread to one of the CPUs that the process may use. Index 0 must come first. */
static inline void pin(long index)
{
    static cpu_set_t allowed;
    cpu_set_t one;

    if (CPU_COUNT(&allowed) == 0)
        sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&one);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && index-- == 0)
            CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

/* The counter's period. Ends the benchmark if the counter is not in use. */
static inline double measure_ns_per_tick(void)
{
    wtime_clock_info info;

    wtime_info(&info, sizeof info);
    if (!info.counter_in_use) {
        printf("skipped: %s\n", info.reason);
        exit(0);
    }
    return 1e9 / info.frequency_hz;
}

#endif
