#include "private_config.h"

#include <inttypes.h>

#include "base/warn.h"
#include "harmonize.h"
#include "world.h"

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

/* All members have to come to the same answer, so every one of them is looked at. */
static bool spans_world(struct object *object, mpi_handle comm)
{
    if (!object->spans_world) {
        object->spans_world = object->is_world ? 1 : -1;
        for (int member = 0; object->spans_world > 0 && member < object->size; member++)
            if (world_rank_of(object, comm, member) == NOT_IN_WORLD)
                object->spans_world = -1;
    }
    return object->spans_world > 0;
}

/* The start comes after all else that could take long. It is agreed by a blocking reduction right
 * after the barrier and on its communicator, so it cannot be matched with a call of the program's,
 * and threads in barriers on different communicators cannot meet. */
int wtimep_harmonized_barrier(mpi_handle comm)
{
    struct mpi_thread *thread = wtimep_mpi_thread;
    int error = thread->barrier(comm);
    wtime_instant start;
    bool missed = false;

    if (error)
        return error;
    world_after_collective(comm, true);

    struct object *object = comm_of(thread, comm);

    if (!spans_world(object, comm))
        return 0;
    atomic_fetch_add(&starts, 1);
    object->starts.blocks = true;
    error = wtimep_mpi_start(world, mpi_argument(comm), &object->starts, &start, &missed);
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
