/* An unmodified program. Rank 0 prints what MPI_WTIME_IS_GLOBAL reads, if all is well. Given an
 * argument, it calls MPI_Wtime before MPI_Init, and uses MPI_Init_thread. */
#include <mpi.h>
#include <stdio.h>

/* Far less than the clocks differ by, and more than any load can delay a rank. */
#define CLOSE_S 300

static int attribute(int key)
{
    int *value, found = 0;

    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    return found ? *value : -1;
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
    double most[4] = {now, -now, is_global, -is_global};
    const int tag_limit = attribute(MPI_TAG_UB);

    MPI_Allreduce(MPI_IN_PLACE, most, 4, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();

    const double after = PMPI_Wtime();

    if (before > now || now > after || after - now > CLOSE_S || most[0] + most[1] > CLOSE_S ||
        most[2] != -most[3] || tag_limit < 32767 || provided < MPI_THREAD_FUNNELED)
        return 1;
    if (rank == 0)
        printf("global %.0f\n", is_global);
    return 0;
}
