/* What the global clock costs and gives, on two ranks under wtime-run --global. The second may have
 * another crystal. */
#include "private_config.h"

#include <stdio.h>
#include <wtime/mpi.h>

#include "sync_crystal.h"
#include "sync_median.h"

enum { STARTS = 5001, MESSAGES = 500000 };

static int rank;
static wtime_mpi_clock *world;
static volatile double sink;
static volatile int64_t whole_sink;

#define TIME_NS(cost, statement)                                                                   \
    do {                                                                                           \
        wtime_bench bench = {.max_seconds = 0.1};                                                  \
                                                                                                   \
        while (wtime_bench_next(&bench))                                                           \
            (statement);                                                                           \
        (cost) = wtime_bench_seconds(&bench) * 1e9;                                                \
    } while (0)

static void compare_reads(void)
{
    double local, global, mpi;

    TIME_NS(global, whole_sink = wtime_mpi_now(world).ns);
    TIME_NS(local, sink = wtime());
    TIME_NS(mpi, sink = MPI_Wtime());
    printf("  wtime() %.1f ns; wtime_mpi_now() %.3f of that, MPI_Wtime() %.3f (target 1.08)\n",
           local, global / local, mpi / local);
}

/* A barrier of one rank and a send to nobody are the cheapest calls, so what is added to them shows
 * best. The barrier of all ranks lets the resyncs go on. */
static void compare_calls(void)
{
    __typeof__(MPI_Barrier) *own_barrier;
    __typeof__(MPI_Send) *own_send;
    double barrier, plain_barrier, send, plain_send;

    *(void **)&own_barrier = mpis_own("MPI_Barrier");
    *(void **)&own_send = mpis_own("MPI_Send");
    TIME_NS(plain_barrier, own_barrier(MPI_COMM_SELF));
    MPI_Barrier(MPI_COMM_WORLD);
    TIME_NS(barrier, MPI_Barrier(MPI_COMM_SELF));
    TIME_NS(plain_send, own_send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD));
    MPI_Barrier(MPI_COMM_WORLD);
    TIME_NS(send, MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD));
    if (rank == 1)
        printf("  a collective call gains %.1f ns, and a send %.1f ns (target 10 for both)\n",
               barrier - plain_barrier, send - plain_send);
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

static void make_clock(wtime_mpi_clock **clock)
{
    if (wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ms(250), clock) != MPI_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static void time_syncs(void)
{
    wtime_bench bench = {0};
    wtime_mpi_clock *clock;

    while (wtime_mpi_bench_next(&bench, world)) {
        make_clock(&clock);
        wtime_mpi_free(&clock);
    }
    if (rank == 1)
        wtime_bench_print(&bench, "  a sync", stdout);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    count_early_arrivals();
    make_clock(&world);
    time_syncs();
    compare_starts();
    compare_calls();
    if (rank == 1)
        compare_reads();
    wtime_mpi_free(&world);
    MPI_Finalize();
    return 0;
}
