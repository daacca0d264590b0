/* What the global clock costs and gives, on two ranks under wtime-run --global. The second may have
 * another crystal. */
#include "private_config.h"

#include <stdio.h>
#include <wtime/mpi.h>

#include "sync_crystal.h"
#include "sync_median.h"

enum { SYNCS = 7, BATCHES = 301, READS = 10000, STARTS = 5001, MESSAGES = 500000 };

static int rank;
static wtime_mpi_clock *world;
static volatile double sink;
static volatile int64_t whole_sink;

#define TIME_BATCH(cost, statement)                                                                \
    do {                                                                                           \
        const wtime_instant from = wtime_now();                                                    \
                                                                                                   \
        for (int i = 0; i < READS; i++)                                                            \
            (statement);                                                                           \
        (cost) = (double)wtime_diff(from, wtime_now()).ns / READS;                                 \
    } while (0)

static void compare_reads(void)
{
    double local[BATCHES], global[BATCHES], mpi[BATCHES];

    for (int batch = 0; batch < BATCHES; batch++) {
        TIME_BATCH(local[batch], sink = wtime());
        TIME_BATCH(global[batch], whole_sink = wtime_mpi_now(world).ns);
        TIME_BATCH(mpi[batch], sink = MPI_Wtime());
        global[batch] /= local[batch];
        mpi[batch] /= local[batch];
    }
    printf("  wtime() %.1f ns; wtime_mpi_now() %.3f of that, MPI_Wtime() %.3f (target 1.08)\n",
           median(local, BATCHES), median(global, BATCHES), median(mpi, BATCHES));
}

/* A barrier of one rank and a send to nobody are the cheapest calls, so what is added to them shows
 * best. The barrier of all ranks lets the resyncs go on. */
static void compare_calls(void)
{
    __typeof__(MPI_Barrier) *own_barrier;
    __typeof__(MPI_Send) *own_send;
    double barrier[BATCHES], send[BATCHES], own;

    *(void **)&own_barrier = mpis_own("MPI_Barrier");
    *(void **)&own_send = mpis_own("MPI_Send");
    for (int batch = 0; batch < BATCHES; batch++) {
        MPI_Barrier(MPI_COMM_WORLD);
        TIME_BATCH(own, own_barrier(MPI_COMM_SELF));
        TIME_BATCH(barrier[batch], MPI_Barrier(MPI_COMM_SELF));
        barrier[batch] -= own;
        TIME_BATCH(own, own_send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD));
        TIME_BATCH(send[batch], MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD));
        send[batch] -= own;
    }
    if (rank == 1)
        printf("  a collective call gains %.1f ns, and a send %.1f ns (target 10 for both)\n",
               median(barrier, BATCHES), median(send, BATCHES));
}

/* In true time, between the first rank to leave and the last. */
static double spread_ns(void)
{
    const wtime_instant left = {crystal_truth_ns()};
    wtime_span spread;

    wtime_mpi_makespan(world, left, left, &spread);
    return (double)spread.ns;
}

static void compare_starts(void)
{
    static double barrier[STARTS], harmonized[STARTS];
    int misses = 0, missed;

    for (int i = 0; i < STARTS; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        barrier[i] = spread_ns();
        wtime_mpi_start(world, NULL, &missed);
        harmonized[i] = spread_ns();
        MPI_Allreduce(MPI_IN_PLACE, &missed, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
        misses += missed;
    }

    const double ours = median(harmonized, STARTS), theirs = median(barrier, STARTS);

    if (rank == 1)
        printf("  spread, median and 90th percentile: harmonized start %.0f, %.0f ns (%.1f%% "
               "missed); MPI_Barrier %.0f, %.0f ns\n",
               ours, harmonized[STARTS * 9 / 10], 100.0 * misses / STARTS, theirs,
               barrier[STARTS * 9 / 10]);
}

static void count_early_arrivals(void)
{
    double worst_s = 0;
    int early = 0, *is_global, found;

    for (int i = 0; i < MESSAGES; i++) {
        double sent = MPI_Wtime();

        if (i % 2 == rank) {
            MPI_Send(&sent, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(&sent, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

            const double early_s = sent - MPI_Wtime();

            early += early_s > 0;
            worst_s = early_s > worst_s ? early_s : worst_s;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &early, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &worst_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &is_global, &found);
    if (rank == 1)
        printf("  MPI_WTIME_IS_GLOBAL %d; %d of %d messages seemed to come before they were sent, "
               "by up to %.0f ns\n",
               found && *is_global, early, MESSAGES, worst_s * 1e9);
}

static void time_syncs(void)
{
    double ms[SYNCS];

    for (int i = 0; i < SYNCS; i++) {
        wtime_mpi_free(&world);

        const wtime_instant began = wtime_now();

        if (wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ms(250), &world) != MPI_SUCCESS)
            MPI_Abort(MPI_COMM_WORLD, 1);
        ms[i] = wtime_span_to_ms(wtime_diff(began, wtime_now()));
    }
    if (rank == 1)
        printf("  a sync takes %.2f ms\n", median(ms, SYNCS));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    count_early_arrivals();
    time_syncs();
    compare_starts();
    compare_calls();
    if (rank == 1)
        compare_reads();
    wtime_mpi_free(&world);
    MPI_Finalize();
    return 0;
}
