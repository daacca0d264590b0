/* An unmodified program on two ranks or more. If all is well, rank 0 prints what
 * MPI_WTIME_IS_GLOBAL reads, and the most nanoseconds by which a message seemed to arrive before it
 * was sent. Given an argument, it calls MPI_Wtime before MPI_Init, and uses MPI_Init_thread. */
#include <mpi.h>
#include <stdio.h>

enum { MESSAGES = 20 };

static int attribute(int key)
{
    int *value, found = 0;

    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    return found ? *value : -1;
}

/* Ranks 0 and 1 send each other their times. */
static double earliest_arrival(int rank)
{
    double earliest = -1e9, sent;

    for (int i = 0; i < MESSAGES && rank < 2; i++) {
        if (i % 2 == rank) {
            sent = MPI_Wtime();
            MPI_Send(&sent, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(&sent, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

            const double early = sent - MPI_Wtime();

            earliest = early > earliest ? early : earliest;
        }
    }
    return earliest;
}

int main(int argc, char **argv)
{
    const double before = argc > 1 ? MPI_Wtime() : 0;
    int rank, provided = MPI_THREAD_FUNNELED;

    if (argc > 1)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    const double now = MPI_Wtime(), is_global = attribute(MPI_WTIME_IS_GLOBAL);
    double most[3] = {earliest_arrival(rank), is_global, -is_global};
    const int tag_limit = attribute(MPI_TAG_UB);

    MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();

    const double after = PMPI_Wtime();

    if (before > now || now > after || most[1] != -most[2] || tag_limit < 32767 ||
        provided < MPI_THREAD_FUNNELED)
        return 1;
    if (rank == 0)
        printf("global %.0f %.0f\n", is_global, most[0] * 1e9);
    return 0;
}
