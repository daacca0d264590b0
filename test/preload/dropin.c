/* An MPI program that is not linked to wtime. It compares its timers with the wtime clock, if it
 * finds one in its process: before MPI_Init, and after MPI_Finalize too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int on_our_clock(void)
{
    double (*seconds)(void) = dlsym(RTLD_DEFAULT, "wtime_seconds");
    double (*resolution)(void) = dlsym(RTLD_DEFAULT, "wtime_resolution");

    if (!seconds)
        return 0;

    /* Every reading narrows down the origin, which has to stay the same. */
    static double earliest_origin = 0, latest_origin = 1e18;
    const double rounding = 1e-6;
    const double before = seconds(), plain = MPI_Wtime(), profiled = PMPI_Wtime();
    const double after = seconds();

    if (before - plain > earliest_origin)
        earliest_origin = before - plain;
    if (after - profiled < latest_origin)
        latest_origin = after - profiled;
    return 0 <= plain && plain <= profiled && earliest_origin <= latest_origin + rounding &&
           MPI_Wtick() == resolution() && PMPI_Wtick() == resolution();
}

int main(int argc, char **argv)
{
    const int before_init = on_our_clock();

    MPI_Init(&argc, &argv);

    const int during = on_our_clock();

    MPI_Finalize();
    puts(before_init && during && on_our_clock() ? "on our clock" : "on another clock");
    return 0;
}
