/* Usage: sync_kept SECONDS MEDIAN_NS WORST_NS [STEP_US], on two ranks under wtime-run --global.
 *
 * It computes for a step, of 5 ms unless given, and then calls MPI_Allreduce. About every 20 ms it
 * finds how far MPI_Wtime differs between the ranks. The other two arguments are the targets. */
#include "private_config.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "sync_crystal.h"
#include "sync_median.h"

enum { SAMPLE_NS = 20000000, BRACKETS = 100 };
enum { AHEAD, BEHIND, WENT_BACK, SAMPLE_IS_DUE, IS_OVER, WORDS };

/* MPI_Wtime less the truth, from the narrowest of some brackets. */
static double offset_ns(void)
{
    int64_t narrowest_ns = INT64_MAX;
    double offset = 0;

    for (int i = 0; i < BRACKETS; i++) {
        const int64_t before_ns = crystal_truth_ns();
        const double seconds = MPI_Wtime();
        const int64_t width_ns = crystal_truth_ns() - before_ns;

        if (width_ns < narrowest_ns) {
            narrowest_ns = width_ns;
            offset = seconds * 1e9 - (double)before_ns - (double)width_ns / 2;
        }
    }
    return offset;
}

int main(int argc, char **argv)
{
    const double seconds = argc > 3 ? strtod(argv[1], NULL) : 0;
    const int64_t step_ns = argc > 4 ? 1000 * strtoll(argv[4], NULL, 10) : 5000000;
    const size_t room = (size_t)(seconds * 1e9 / SAMPLE_NS) + 2;
    double *apart = calloc(room, sizeof *apart), most[WORDS] = {0}, last = 0;
    size_t count = 0;
    int rank;

    if (!apart || seconds < 1)
        abort();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int64_t began_ns = crystal_truth_ns(), sampled_ns = began_ns; !most[IS_OVER];) {
        const bool samples = most[SAMPLE_IS_DUE] != 0;
        const int64_t now_ns = crystal_truth_ns();

        while (crystal_truth_ns() < now_ns + step_ns)
            continue;
        if (samples) {
            most[AHEAD] = offset_ns();
            most[BEHIND] = -most[AHEAD];
            sampled_ns = now_ns;
        }

        const double now = MPI_Wtime();

        most[WENT_BACK] = most[WENT_BACK] != 0 || now < last;
        most[SAMPLE_IS_DUE] = now_ns - sampled_ns >= SAMPLE_NS;
        most[IS_OVER] = (double)(now_ns - began_ns) >= seconds * 1e9;
        last = now;
        MPI_Allreduce(MPI_IN_PLACE, most, WORDS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (samples && count < room)
            apart[count++] = most[AHEAD] + most[BEHIND];
    }

    const double typical = median(apart, count);

    if (rank == 0)
        printf("  over %.0f s the ranks differ by %.0f ns in the median (target %s), %.0f ns at "
               "worst (target %s)%s\n",
               seconds, typical, argv[2], apart[count - 1], argv[3],
               most[WENT_BACK] != 0 ? "; time went back" : "");
    free(apart);
    MPI_Finalize();
    return most[WENT_BACK] != 0;
}
