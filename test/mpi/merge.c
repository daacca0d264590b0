/* Writes the summed profile and the merged trace of regions that differ from rank to rank. */
#include <wtime/mpi.h>
#include <wtime/profile.h>

enum { MANY = 10000 /* events, for a lane of several pieces */, LAPS = 20 };

static void call(const char *name, int times)
{
    for (int i = 0; i < times; i++) {
        wtime_region_begin(name);
        wtime_region_end(name);
    }
}

/* Each "send" begins before the next rank's "receive" ends. */
static void pass_round_the_ring(int rank)
{
    int size;

    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int turn = 0; turn < LAPS * size; turn++) {
        const int from = turn % size, to = (turn + 1) % size;

        if (rank == from) {
            wtime_region_begin("send");
            MPI_Send(NULL, 0, MPI_BYTE, to, 0, MPI_COMM_WORLD);
            wtime_region_end("send");
        } else if (rank == to) {
            wtime_region_begin("receive");
            MPI_Recv(NULL, 0, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            wtime_region_end("receive");
        }
    }
}

int main(int argc, char **argv)
{
    wtime_mpi_clock *clock;
    int rank, wrong = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    wrong += wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ms(10), &clock) != MPI_SUCCESS;
    wtime_trace_limit((size_t)2 * MANY);
    wtime_region_begin("main");
    call(" 7 \"odd\"\n", rank == 2);
    call("step", rank + 1);
    wtime_region_end("main");
    call("step", rank == 1 ? MANY : 0);
    wtime_region_begin("unfinished");
    pass_round_the_ring(rank);

    wrong += wtime_mpi_profile_write(clock, rank == 0 ? "sum.txt" : NULL) != MPI_SUCCESS;
    wrong += wtime_mpi_profile_write(clock, "sum.JSON") != MPI_SUCCESS;
    wrong += wtime_mpi_trace_write(clock, "trace.json") != MPI_SUCCESS;
    wrong += wtime_mpi_trace_write(clock, "missing/trace.json") != MPI_ERR_NO_SUCH_FILE;
    wrong += wtime_mpi_trace_write(clock, "/dev/full") != MPI_ERR_NO_SPACE;
    wrong += wtime_mpi_profile_write(clock, NULL) != MPI_ERR_ARG;
    wtime_mpi_free(&clock);
    MPI_Finalize();
    return wrong;
}
