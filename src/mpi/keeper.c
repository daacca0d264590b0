#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "endpoint.h"
#include "keeper.h"

/* The *gate* lets a call return at once while no resync is due. It counts in ticks of about a
 * microsecond, which may wrap, since a 32-bit CPU may have no wider atomic. */
enum { TICK_SHIFT = 10, MAX_CLOSED_NS = 1000000000 };

enum { SLEW_NS = 4000000 }; /* a usual correction then changes the speed by some tens of ppm */

struct keeper {
    /* The tick at which the gate opens, for loose calls and for those that synchronize.
     * It orders nothing: a stale value only sends a call to the keeper early or late. */
    atomic_ulong opens[2];

    atomic_flag is_busy; /* guards the rest, and the clock's model */
    struct wtime_mpi_clock *clock;
    wtime_sync_keeper *core;
    struct endpoint tree, group;
};

static unsigned long to_ticks(int64_t ns)
{
    return (unsigned long)(ns >> TICK_SHIFT);
}

static bool is_closed(struct keeper *keeper, bool synchronizes, wtime_instant now)
{
    const unsigned long opens =
        atomic_load_explicit(&keeper->opens[synchronizes], memory_order_relaxed);

    /* Unsigned, so a gate that has opened gives a large number. */
    return opens - to_ticks(now.ns) - 1 < to_ticks(MAX_CLOSED_NS);
}

static void close_gate(struct keeper *keeper)
{
    const int64_t latest_ns = wtime_now().ns + MAX_CLOSED_NS;

    for (int synchronizes = 0; synchronizes < 2; synchronizes++) {
        const int64_t due_ns = wtime_sync_keeper_due(keeper->core, synchronizes).ns;

        atomic_store_explicit(&keeper->opens[synchronizes],
                              to_ticks(due_ns < latest_ns ? due_ns : latest_ns),
                              memory_order_relaxed);
    }
}

/* A communicator that has the world's size but other members only causes a miss. */
static bool spans_world(const struct keeper *keeper, mpi_handle comm)
{
    int size = 0, is_inter = 1;

    wtimep_mpi.Comm_size(comm, &size);
    return size == keeper->clock->size && !wtimep_mpi.Comm_test_inter(comm, &is_inter) && !is_inter;
}

__attribute__((noinline)) static void resync(struct keeper *keeper, bool synchronizes)
{
    /* Pairs with the clearing below, by the thread that was here last. */
    if (atomic_flag_test_and_set_explicit(&keeper->is_busy, memory_order_acquire))
        return;

    wtime_sync_model model = keeper->clock->model;

    if (wtime_sync_keeper_resync(keeper->core, synchronizes, &model))
        wtimep_mpi_adopt(keeper->clock, &model, wtime_span_from_ns(SLEW_NS));
    close_gate(keeper);
    atomic_flag_clear_explicit(&keeper->is_busy, memory_order_release);
}

void wtimep_keeper_try(struct keeper *keeper, mpi_handle comm, bool synchronizes)
{
    const wtime_instant now = wtime_now();

    if (synchronizes && !is_closed(keeper, true, now) && spans_world(keeper, mpi_argument(comm)))
        resync(keeper, true);
    else if (!is_closed(keeper, false, now))
        resync(keeper, false);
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
    close_gate(keeper);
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
