/* late MICROSECONDS QUIET_SECONDS: after a quiet start, as for reading the input, the last rank
 * comes that late to each of many reductions. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

enum { STEPS = 60000 };

int main(int argc, char **argv)
{
    int rank, size, word = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 3)
        MPI_Abort(MPI_COMM_WORLD, 2);

    const double late_s = rank == size - 1 ? 1e-6 * strtod(argv[1], NULL) : 0;

    sleep((unsigned)strtoul(argv[2], NULL, 10));
    for (int step = 0; step < STEPS; step++) {
        for (const double end_s = MPI_Wtime() + late_s; MPI_Wtime() < end_s;)
            continue;
        MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
