#include "private_config.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/warn.h"
#include "harmonize.h"
#include "loader.h"
#include "world.h"

static const struct wtime_mpi_clock *world;
static atomic_ulong starts, misses;
static _Thread_local barrier_function *plain_barrier;

/* The attribute with a communicator's start_history, which is NULL unless it spans the world. */
static int history_key;

static int free_history(mpi_handle comm, int key, void *history, void *context)
{
    (void)comm, (void)key, (void)context;
    free(history);
    return 0;
}

bool wtimep_harmonize_start(const struct wtime_mpi_clock *clock)
{
    int64_t is_oversubscribed = clock->is_oversubscribed;

    world = clock;
    wtimep_mpi.Comm_create_keyval(mpi_copy_nothing, free_history, &history_key, NULL);
    wtimep_mpi_reduce(world, world->all, wtimep_mpi.max, &is_oversubscribed, 1);
    if (is_oversubscribed && world->rank == 0)
        wtimep_warn("--harmonize is off, and MPI_Barrier stays as it is: a node has more ranks "
                    "than CPUs for them");
    return !is_oversubscribed;
}

/* All members have to come to the same answer, so the groups are compared, not only their sizes. */
static bool spans_world(mpi_handle comm)
{
    int result = wtimep_mpi.unequal;

    wtimep_mpi.Comm_compare(comm, wtimep_mpi.comm_world, &result);
    return result != wtimep_mpi.unequal;
}

static struct start_history *history_of(mpi_handle comm)
{
    struct start_history *history = NULL;
    int is_known = 0;

    wtimep_mpi.Comm_get_attr(comm, history_key, &history, &is_known);
    if (is_known)
        return history;
    if (spans_world(comm)) {
        if (!(history = malloc(sizeof *history)))
            wtimep_out_of_memory();
        *history = (struct start_history){.blocks = true};
    }
    wtimep_mpi.Comm_set_attr(comm, history_key, history);
    return history;
}

/* The start comes last, after the barrier and any resync. The ranks agree on it by a blocking
 * reduction on the barrier's communicator. That cannot match a collective of the program's, nor
 * that of a thread in a barrier on another communicator. */
static int harmonized_barrier(mpi_handle comm)
{
    int error = plain_barrier(comm);
    wtime_instant start;
    bool missed = false;

    if (error)
        return error;
    wtimep_world_after_collective(comm, true);

    struct start_history *history = history_of(mpi_argument(comm));

    if (!history)
        return 0;
    atomic_fetch_add(&starts, 1);
    error = wtimep_mpi_start(world, mpi_argument(comm), history, &start, &missed);
    if (missed)
        atomic_fetch_add(&misses, 1);
    return error;
}

barrier_function *wtimep_harmonized(barrier_function *barrier)
{
    plain_barrier = barrier;
    return harmonized_barrier;
}

void wtimep_harmonize_finish(void)
{
    const int64_t barriers = (int64_t)atomic_load(&starts);
    int64_t missed = (int64_t)atomic_load(&misses);

    wtimep_mpi_agree(world, 0); /* a rank that comes early sleeps here */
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
