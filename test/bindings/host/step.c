/* Prints how far the wall clock and MPI_Wtime moved over a short sleep in which the
 * preloaded test/clock/bad_clocks.c sets the wall clock back, and what MPI_Wtime read first. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

int main(int argc, char **argv)
{
    /* Many leases long, so that a counter cannot hide the step. */
    const struct timespec pause = {0, 100000000};
    struct timeval before, after;

    MPI_Init(&argc, &argv);
    gettimeofday(&before, NULL);

    const double start = MPI_Wtime();

    setenv("BAD_CLOCK", "wall", 1);
    nanosleep(&pause, NULL);
    gettimeofday(&after, NULL);
    printf("wall clock %+.0f s, MPI_Wtime %+.3f s from %.3f s\n",
           difftime(after.tv_sec, before.tv_sec), MPI_Wtime() - start, start);
    MPI_Finalize();
    return 0;
}
