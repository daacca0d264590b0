#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "endpoint.h"
#include "keeper.h"

enum { SLEW_NS = 4000000 }; /* a usual correction then changes the speed by some tens of ppm */

struct keeper {
    /* When the next resync is due, for loose calls and for those that synchronize. These are copies
     * for any thread to read. They order nothing, since the core is asked again before a resync. */
    _Atomic int64_t due_ns[2];

    atomic_flag is_busy; /* guards the rest, and the clock's model */
    struct wtime_mpi_clock *clock;
    wtime_sync_keeper *core;
    struct endpoint tree, group;
};

static bool is_due(struct keeper *keeper, bool synchronizes, wtime_instant now)
{
    return now.ns >= atomic_load_explicit(&keeper->due_ns[synchronizes], memory_order_relaxed);
}

static void publish_due_times(struct keeper *keeper)
{
    for (int synchronizes = 0; synchronizes < 2; synchronizes++)
        atomic_store_explicit(&keeper->due_ns[synchronizes],
                              wtime_sync_keeper_due(keeper->core, synchronizes).ns,
                              memory_order_relaxed);
}

/* A communicator that has the world's size but other members only causes a miss. */
static bool spans_world(const struct keeper *keeper, mpi_handle comm)
{
    int size = 0, is_inter = 1;

    wtimep_mpi.Comm_size(comm, &size);
    return size == keeper->clock->size && !wtimep_mpi.Comm_test_inter(comm, &is_inter) && !is_inter;
}

__attribute__((noinline)) static wtime_span resync(struct keeper *keeper, bool synchronizes)
{
    /* Pairs with the clearing below, by the thread that was here last. */
    if (atomic_flag_test_and_set_explicit(&keeper->is_busy, memory_order_acquire))
        return wtime_span_from_ns(0);

    const wtime_instant began = wtime_now();
    wtime_sync_model model = keeper->clock->model;

    if (began.ns >= wtime_sync_keeper_due(keeper->core, synchronizes).ns &&
        wtime_sync_keeper_resync(keeper->core, synchronizes, &model))
        wtimep_mpi_adopt(keeper->clock, &model, wtime_span_from_ns(SLEW_NS));
    publish_due_times(keeper);
    atomic_flag_clear_explicit(&keeper->is_busy, memory_order_release);
    return wtime_diff(began, wtime_now());
}

wtime_span wtimep_keeper_try(struct keeper *keeper, mpi_handle comm, bool synchronizes)
{
    const wtime_instant now = wtime_now_unordered();

    if (synchronizes && is_due(keeper, true, now) && spans_world(keeper, mpi_argument(comm)))
        return resync(keeper, true);
    return is_due(keeper, false, now) ? resync(keeper, false) : wtime_span_from_ns(0);
}

static int create_core(struct keeper *keeper, struct wtime_mpi_clock *clock, wtime_span interval)
{
    const struct endpoint endpoint = {.clock = clock, .tag = RESYNC_TAG, .timeout_ns = INT64_MAX};

    atomic_flag_clear(&keeper->is_busy);
    keeper->clock = clock;
    keeper->tree = keeper->group = endpoint;
    keeper->tree.comm = clock->leaders;
    keeper->group.comm = clock->group;

    const wtime_sync_transport tree = wtimep_endpoint_transport(&keeper->tree);
    const wtime_sync_transport group = wtimep_endpoint_transport(&keeper->group);

    if (wtime_sync_keeper_create(&tree, &group, sizeof tree, interval, &clock->model,
                                 &keeper->core) != WTIME_SYNC_OK)
        return wtimep_mpi.err_other;
    publish_due_times(keeper);
    return 0;
}

static void destroy(struct keeper *keeper)
{
    wtimep_endpoint_close(&keeper->tree);
    wtimep_endpoint_close(&keeper->group);
    wtime_sync_keeper_destroy(keeper->core);
    free(keeper);
}

int wtimep_keeper_start(struct wtime_mpi_clock *clock, wtime_span interval, struct keeper **keeper)
{
    struct keeper *made = calloc(1, sizeof *made);
    int error = wtimep_mpi_agree(clock, made ? 0 : wtimep_mpi.err_no_mem);

    *keeper = NULL;
    if (error || !made) {
        free(made);
        return error;
    }
    error = wtimep_mpi_agree(clock, create_core(made, clock, interval));
    if (error)
        destroy(made);
    else
        *keeper = made;
    return error;
}

struct resync_totals wtimep_keeper_stop(struct keeper *keeper)
{
    const struct resync_totals totals = wtimep_resync_totals(keeper->core);

    destroy(keeper);
    return totals;
}
