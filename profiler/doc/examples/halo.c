/* A plain MPI program that knows nothing of wtime. The ranks form a ring, and in each step they
 * work and then exchange their edges with both neighbours. One rank has twice the work. Every other
 * rank waits about as long, and most of them for a neighbour that is only late itself.
 *
 *   mpicc -O2 -g halo.c -o halo
 *   mpiexec -n 6 wtime-run --report ./halo */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { STEPS = 40, WORK_NS = 25000000 };

/* A sleep stands in for the work, so that the example needs no core for each rank. */
static void work(long units)
{
    nanosleep(&(struct timespec){.tv_nsec = units * WORK_NS}, NULL);
}

static void exchange(double edges[4], int left, int right)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];

    MPI_Irecv(&edges[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&edges[3], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&edges[2], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&edges[1], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

int main(int argc, char **argv)
{
    double edges[4] = {0}, exchanging_s = 0;
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const int left = (rank + size - 1) % size, right = (rank + 1) % size;

    for (int step = 0; step < STEPS; step++) {
        work(rank == size / 2 ? 2 : 1);
        exchanging_s -= MPI_Wtime();
        exchange(edges, left, right);
        exchanging_s += MPI_Wtime();
    }
    if (rank == 0)
        printf("rank 0 spent %.2f s waiting for its neighbours, ranks %d and %d\n", exchanging_s,
               left, right);
    return MPI_Finalize();
}
