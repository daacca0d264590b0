/* The one-way latency from rank 0 to the last rank, and three collectives, by message size. Each
 * is timed from one agreed instant until the last rank is done.
 *
 *     mpicc -O2 collective.c $(pkg-config --cflags --libs wtime-mpi) -o collective
 *     mpiexec --bind-to core -n 2 ./collective
 */
#include <stdio.h>
#include <wtime/mpi.h>

enum { MAX_BYTES = 1 << 18 };

static double in[MAX_BYTES / sizeof(double)], out[MAX_BYTES / sizeof(double)];
static int rank, ranks;

static void one_way(int count)
{
    if (rank == 0)
        MPI_Send(in, count, MPI_DOUBLE, ranks - 1, 0, MPI_COMM_WORLD);
    if (rank == ranks - 1)
        MPI_Recv(out, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void broadcast(int count)
{
    MPI_Bcast(in, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void reduce(int count)
{
    MPI_Reduce(in, out, count, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
}

static void allreduce(int count)
{
    MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void time_by_size(const char *title, void (*operation)(int count), wtime_mpi_clock *clock)
{
    for (int bytes = sizeof(double); bytes <= MAX_BYTES; bytes *= 32) {
        wtime_bench bench = {.max_seconds = 0.1};
        char name[64];

        while (wtime_mpi_bench_next(&bench, clock))
            operation(bytes / (int)sizeof(double));
        snprintf(name, sizeof name, "%-13s %6d bytes", title, bytes);
        if (rank == 0)
            wtime_bench_print(&bench, name, stdout);
    }
}

int main(int argc, char **argv)
{
    wtime_mpi_clock *clock;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ms(250), &clock) != MPI_SUCCESS) {
        fprintf(stderr, "collective: the clocks could not be synced\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    /* Pages that were never written would all be one page of zeros, which is always in the cache.
     */
    for (size_t i = 0; i < sizeof in / sizeof *in; i++)
        in[i] = 1;
    if (ranks > 1)
        time_by_size("one way", one_way, clock);
    time_by_size("MPI_Bcast", broadcast, clock);
    time_by_size("MPI_Reduce", reduce, clock);
    time_by_size("MPI_Allreduce", allreduce, clock);
    wtime_mpi_free(&clock);
    return MPI_Finalize();
}
