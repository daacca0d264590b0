/* Rank 1 is late for a collective, so that the job's report has all of its fields. */
#include <mpi.h>
#include <time.h>

int main(int argc, char **argv)
{
    const struct timespec delay = {0, 100000000};
    int rank, sum;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; step++) {
        if (rank == 1)
            nanosleep(&delay, NULL);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
