/* An MPI program written against release 1.0, for two ranks of one node. */
#include <wtime/mpi.h>
#include <wtime/profile.h>

#include "expect.h"

static wtime_mpi_clock *global;
static int rank;

static void info_fills_what_it_is_given(void)
{
    struct {
        wtime_mpi_clock_info info;
        int guard;
    } guarded = {.guard = 55};

    EXPECT(wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ms(10), &global) == MPI_SUCCESS);
    EXPECT(wtime_mpi_resync(global, wtime_span_from_ms(10)) == MPI_SUCCESS);
    wtime_mpi_info(global, &guarded.info, sizeof guarded.info);
    EXPECT(guarded.guard == 55);
    EXPECT(guarded.info.clocks == 1 && guarded.info.leader == 0 && guarded.info.sharers == 2);
}

static void statistics_name_their_ranks(void)
{
    wtime_mpi_stats stats;

    EXPECT(wtime_mpi_span_stats(global, wtime_span_from_ns(10 + 20 * rank), &stats) == MPI_SUCCESS);
    EXPECT(stats.min.ns == 10 && stats.mean.ns == 20 && stats.max.ns == 30);
    EXPECT(stats.min_rank == 0 && stats.max_rank == 1);
}

static void merged_files_are_written(void)
{
    wtime_trace_limit(10);
    wtime_region_begin("outer");
    wtime_region_begin("inner");
    wtime_region_end("inner");
    wtime_region_end("outer");
    wtime_region_begin("left open");
    EXPECT(wtime_mpi_profile_write(global, "merged-report.json") == MPI_SUCCESS);
    EXPECT(wtime_mpi_trace_write(global, "merged-trace.json") == MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN(info_fills_what_it_is_given);
    RUN(statistics_name_their_ranks);
    RUN(merged_files_are_written);
    wtime_mpi_free(&global);
    MPI_Finalize();
    return expect_finish();
}
