/* Two ranks, of which one has another crystal. The receiver of a message ends 50 us after its
 * sender began, in true time, so an error of the global clock goes into the result in full. */
#include "private_config.h"

#include <math.h>
#include <wtime/mpi.h>

#include "bench/sync_crystal.h"

enum { PLANTED_NS = 50000 };

static void pass(int rank, int sender)
{
    int64_t began_ns = crystal_truth_ns();

    if (rank == sender) {
        MPI_Send(&began_ns, 1, MPI_INT64_T, !rank, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Recv(&began_ns, 1, MPI_INT64_T, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (crystal_truth_ns() < began_ns + PLANTED_NS)
        continue;
}

int main(int argc, char **argv)
{
    wtime_mpi_clock *clock;
    wtime_mpi_clock_info info;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ms(250), &clock) != MPI_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 1);
    wtime_mpi_info(clock, &info, sizeof info);
    if (rank == 0)
        printf("A planted 50 us, on %d clocks\n", info.clocks);
    for (int sender = 0; sender < 2; sender++) {
        wtime_bench bench = {0};

        while (wtime_mpi_bench_next(&bench, clock))
            pass(rank, sender);
        if (rank != 0)
            continue;

        const double error_us = fabs(wtime_bench_seconds(&bench) * 1e6 - PLANTED_NS / 1e3);

        wtime_bench_print(&bench, sender ? "  from rank 1" : "  from rank 0", stdout);
        printf("  %-56s %7.3f  target 1    %s\n", "its error, us", error_us,
               error_us <= 1 ? "met" : "MISSED");
    }
    wtime_mpi_free(&clock);
    return MPI_Finalize();
}
