#include "private_config.h"

#include "base/warn.h"
#include "requests.h"
#include "world.h"

static void say_left_out(unsigned features, const char *reason)
{
    wtimep_warn("wtime-run%s%s%s cannot take effect: %s",
                features & FEATURE_REPORT ? " --report" : "",
                features & FEATURE_TRACE ? " --trace" : "",
                features & FEATURE_HARMONIZE ? " --harmonize" : "", reason);
}

unsigned wtimep_agree_on_features(unsigned asked)
{
    const struct wtime_mpi_clock *clock = wtimep_world_clock();
    int64_t on_any_rank[2] = {asked, ~asked}; /* asked for, and not asked for */
    int rank = 0;

    wtimep_mpi.Comm_rank(wtimep_mpi.comm_world, &rank);
    if (!clock || wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.bor, on_any_rank, 2) != 0) {
        if (asked && rank == 0)
            say_left_out(asked, "the ranks have no common clock");
        return 0;
    }

    const unsigned disputed = (unsigned)(on_any_rank[0] & on_any_rank[1]);

    if (disputed && rank == 0)
        say_left_out(disputed, "every rank has to be started with the same options");
    return asked & ~disputed;
}
