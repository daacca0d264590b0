/* A plain MPI benchmark that knows nothing of wtime: the cost of MPI_Wtime, and a round trip.
 *
 *   mpicc -O2 pingpong.c -o pingpong
 *   mpiexec -n 2 ./pingpong              on the MPI library's clock
 *   mpiexec -n 2 wtime-run ./pingpong    on ours */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { TRIES = 500, READS = 2000 };

/* The fastest of many tries is the least disturbed. */
static void keep_least(double *least, double seconds)
{
    if (seconds < *least)
        *least = seconds;
}

int main(int argc, char **argv)
{
    double read_s = HUGE_VAL, trip_s = HUGE_VAL;
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != 2) {
        fprintf(stderr, "pingpong needs 2 ranks, not %d\n", size);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (int i = 0; i < TRIES; i++) {
        const double start = MPI_Wtime();

        for (int read = 1; read < READS; read++)
            MPI_Wtime();
        keep_least(&read_s, (MPI_Wtime() - start) / READS);
    }
    for (int i = 0; i < TRIES; i++) {
        const double start = MPI_Wtime();

        if (rank == 0)
            MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(NULL, 0, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        keep_least(&trip_s, MPI_Wtime() - start);
    }
    if (rank == 0)
        printf("MPI_Wtime costs %.1f ns, MPI_Wtick is %.0f ns, the best round trip takes %.0f ns\n",
               read_s * 1e9, MPI_Wtick() * 1e9, trip_s * 1e9);
    MPI_Finalize();
    return 0;
}
