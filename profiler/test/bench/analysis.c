/* analysis RANKS: what the analysis at MPI_Finalize costs a rank in a large simulated job, a
 * three-dimensional stencil with a reduction in every tenth step, and whether it finds the one rank
 * that has half as much again to do. */
#include "private_config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/spread.h"
#include "random.h"

enum { STEPS = 500 };

int main(int argc, char **argv)
{
    const int ranks = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0, slow = ranks * 5 / 8;
    const int side = (int)cbrt(ranks), offsets[] = {1, side, side * side};
    struct rank_cost cost = {0};
    struct findings job;
    uint64_t seed = 1;

    if (ranks < 8) {
        fputs("Usage: analysis RANKS, of which there are at least 8\n", stderr);
        return 2;
    }

    struct sim sim = sim_start(ranks);

    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < ranks; i++) {
            sim.ranks[i]->host = i / 64;
            sim.ranks[i]->now_ns +=
                (i == slow ? 15 : 10) * (int64_t)MS + random_between(&seed, 0, 100000);
        }
        sim_halo(&sim, offsets, 3);
        if (step % 10 == 9)
            sim_collective(&sim, SIM_ALLREDUCE, 0);
    }
    sim_collective(&sim, SIM_FINALIZE, 0);
    sim_save(&sim);
    if (analyse_spread(&sim, &job, &cost) != 0 || !job.late_count)
        return 1;
    printf("The analysis of %d simulated ranks, at %d instants\n", ranks, job.instants);
    printf("  a rank takes at most %.2f s (target 5), %.2f s of it on its CPU, and %.0f MB (target "
           "100)\n",
           cost.elapsed_s, cost.cpu_s, cost.megabytes);
    printf(
        "  rank %d is slow, and rank %d gets %.1f%% of the waiting, which is %.3f of the truth\n",
        slow, job.late[0].rank, 100 * (double)job.late[0].caused_ns / (double)job.wait_ns,
        (double)job.wait_ns / (double)sim.wait_ns);
    sim_free(&sim, &job);
    return 0;
}
