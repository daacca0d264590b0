/* Preloaded, this says at exit how often the program called MPI_Wtime, and how many of those calls
 * asked the OS for the time. The others were answered by the CPU's counter. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

double MPI_Wtime(void), PMPI_Wtime(void);

static _Thread_local long os_reads;
static long calls, calls_to_the_os;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    static _Thread_local int (*next)(clockid_t, struct timespec *);

    if (!next)
        next = dlsym(RTLD_NEXT, "clock_gettime");
    os_reads++;
    return next(clock, now);
}

double MPI_Wtime(void)
{
    const long before = os_reads;
    const double seconds = PMPI_Wtime();

    calls++;
    calls_to_the_os += os_reads != before;
    return seconds;
}

__attribute__((destructor)) static void report(void)
{
    printf("%ld calls of MPI_Wtime, of which %ld read the OS clock\n", calls, calls_to_the_os);
}
