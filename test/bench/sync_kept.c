/* Usage: sync_kept SECONDS FILE MPI_Allreduce|MPI_Sendrecv, on two ranks under wtime-run --global.
 *
 * It computes for 5 ms and then makes that call, over and over. Every 20 ms it finds how far
 * three timers differ between the ranks. FILE gets the seconds and those three, for each sample. */
#include "private_config.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wtime/mpi.h>

#include "sync_crystal.h"
#include "sync_median.h"

enum { STEP_NS = 5000000, STEPS_PER_SAMPLE = 4, BRACKETS = 100 };
enum { OWN, ONCE, KEPT, TIMERS };

static const char *const NAMES[TIMERS] = {"the MPI's own, from an equal start", "synced once",
                                          "kept by --global"};
static double (*timers[TIMERS])(void);
static wtime_mpi_clock *once;
static bool uses_sendrecv;

static double synced_once(void)
{
    return wtime_instant_to_s(wtime_mpi_now(once));
}

/* A timer less the truth, from the narrowest of some brackets. */
static double offset_ns(double (*timer)(void))
{
    int64_t narrowest_ns = INT64_MAX;
    double offset = 0;

    for (int i = 0; i < BRACKETS; i++) {
        const int64_t before_ns = crystal_truth_ns();
        const double seconds = timer();
        const int64_t width_ns = crystal_truth_ns() - before_ns;

        if (width_ns < narrowest_ns) {
            narrowest_ns = width_ns;
            offset = seconds * 1e9 - (double)before_ns - (double)width_ns / 2;
        }
    }
    return offset;
}

static void add_up(int rank, double mine[TIMERS])
{
    double theirs[TIMERS] = {0};

    if (uses_sendrecv)
        MPI_Sendrecv(mine, TIMERS, MPI_DOUBLE, !rank, 0, theirs, TIMERS, MPI_DOUBLE, !rank, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Allreduce(MPI_IN_PLACE, mine, TIMERS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < TIMERS; i++)
        mine[i] += theirs[i];
}

/* Fills `apart` with rank 1's timers less rank 0's. Returns false if MPI_Wtime went back. */
static bool take_sample(int rank, double apart[TIMERS])
{
    static double last;
    bool is_in_order = true;

    for (int step = 0; step < STEPS_PER_SAMPLE; step++) {
        const int64_t end_ns = crystal_truth_ns() + STEP_NS;

        while (crystal_truth_ns() < end_ns) {
            const double now = MPI_Wtime();

            is_in_order &= now >= last;
            last = now;
        }
        for (int i = 0; i < TIMERS; i++)
            apart[i] = step + 1 < STEPS_PER_SAMPLE ? 0 : (rank ? 1 : -1) * offset_ns(timers[i]);
        add_up(rank, apart);
    }
    return is_in_order;
}

static void report(double (*samples)[TIMERS], size_t count, FILE *file)
{
    double *sizes = calloc(count, sizeof *sizes);
    const double own_start = samples[0][OWN];

    if (!sizes || !file)
        abort();
    for (size_t at = 0; at < count; at++) {
        samples[at][OWN] -= own_start;
        fprintf(file, "%.2f %.0f %.0f %.0f\n", (double)at * STEPS_PER_SAMPLE * STEP_NS / 1e9,
                samples[at][OWN], samples[at][ONCE], samples[at][KEPT]);
    }
    printf("  %-36s %12s %12s %12s\n", "ranks differ by, ns", "at first", "median", "worst");
    for (int i = 0; i < TIMERS; i++) {
        for (size_t at = 0; at < count; at++)
            sizes[at] = fabs(samples[at][i]);

        const double typical = median(sizes, count);

        printf("  %-36s %12.0f %12.0f %12.0f\n", NAMES[i], fabs(samples[0][i]), typical,
               sizes[count - 1]);
    }
    fflush(stdout);
    fclose(file);
    free(sizes);
}

int main(int argc, char **argv)
{
    const double seconds = argc == 4 ? strtod(argv[1], NULL) : 0;
    const size_t count = seconds >= 1 ? (size_t)(seconds * 1e9 / STEP_NS / STEPS_PER_SAMPLE) : 0;
    double(*samples)[TIMERS] = count ? calloc(count, sizeof *samples) : NULL;
    bool is_in_order = true;
    int rank;

    if (!samples) {
        fputs("Usage: sync_kept SECONDS FILE MPI_Allreduce|MPI_Sendrecv\n", stderr);
        return 2;
    }
    uses_sendrecv = strcmp(argv[3], "MPI_Sendrecv") == 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ns(0), &once) != MPI_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 1);
    *(void **)&timers[OWN] = mpis_own("PMPI_Wtime");
    timers[ONCE] = synced_once;
    timers[KEPT] = MPI_Wtime;
    for (size_t at = 0; at < count; at++)
        is_in_order &= take_sample(rank, samples[at]);
    wtime_mpi_free(&once);
    MPI_Finalize();
    if (!is_in_order)
        printf("  MPI_Wtime went back on rank %d\n", rank);
    if (rank == 0 && is_in_order)
        report(samples, count, fopen(argv[2], "w"));
    free(samples);
    return !is_in_order;
}
