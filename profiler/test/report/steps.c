/* Usage: steps COUNT. In each step of 50 ms, the other ranks wait for rank 1 in a barrier. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long step = 1; step <= strtol(argv[1], NULL, 10); step++) {
        usleep(rank == 1 ? 50000 : 30000);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0 && printf("step %ld\n", step) > 0)
            fflush(stdout);
    }
    return MPI_Finalize();
}
