#include "private_config.h"

#include <inttypes.h>

#include "base/output.h"
#include "communicators.h"
#include "harmonize.h"

static const struct wtime_mpi_clock *world;
static atomic_ulong starts, misses;

bool wtimep_harmonize_start(const struct wtime_mpi_clock *clock)
{
    int64_t is_oversubscribed = clock->is_oversubscribed;

    world = clock;
    wtimep_mpi_reduce(world, world->all, wtimep_mpi.max, &is_oversubscribed, 1);
    if (is_oversubscribed && world->rank == 0)
        wtimep_warn("--harmonize is off, and MPI_Barrier stays as it is: a node has more ranks "
                    "than CPUs for them");
    return !is_oversubscribed;
}

/* The start is agreed on the program's own communicator, so that threads that are in barriers on
 * different communicators cannot meet. */
int wtimep_harmonize(mpi_handle comm)
{
    struct communicator *record = communicator_of(comm);
    wtime_instant start;
    bool missed = false;

    if (!record || !record->is_in_world || record->size != world->size)
        return 0;
    atomic_fetch_add(&starts, 1);
    record->starts.blocks = record->had_idup;

    const int error = wtimep_mpi_start(world, mpi_argument(comm), &record->starts, &start, &missed);

    if (missed)
        atomic_fetch_add(&misses, 1);
    return error;
}

void wtimep_harmonize_finish(void)
{
    const int64_t barriers = (int64_t)atomic_load(&starts);
    int64_t missed = (int64_t)atomic_load(&misses);

    wtimep_mpi_reduce(world, world->all, wtimep_mpi.sum, &missed, 1);
    if (world->rank != 0)
        return;
    if (barriers == 0)
        wtimep_warn("--harmonize had no effect: no MPI_Barrier spanned all ranks");
    else
        wtimep_warn("--harmonize ended %" PRId64 " barriers; the ranks missed %" PRId64
                    " of their %" PRId64 " starts%s",
                    barriers, missed, barriers * world->size,
                    missed > barriers / 4 ? " (is each rank bound to a core of its own?)" : "");
}
