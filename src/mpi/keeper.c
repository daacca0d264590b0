#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "endpoint.h"
#include "keeper.h"

/* The *gate* lets a call return at once while no resync is near. It reads the coarse clock, which
 * costs a quarter of a precise read, and lags by up to two of the kernel's ticks. */
#ifdef CLOCK_MONOTONIC_COARSE
#define GATE_CLOCK CLOCK_MONOTONIC_COARSE
#else
#define GATE_CLOCK CLOCK_MONOTONIC
#endif

enum {
    GATE_SHIFT = 20, /* the gate counts in about milliseconds, which fit a lock-free word */
    MAX_CLOSED_NS = 2000000000,
    SLEW_NS = 4000000 /* a usual correction then changes the speed by some tens of ppm */
};

struct keeper {
    /* When the gate opens, for loose calls and for those that synchronize.
     * It orders nothing: a stale value only sends a call to the keeper early or late. */
    atomic_ulong opens[2];

    atomic_flag is_busy; /* guards the rest, and the clock's model */
    int64_t gate_lag_ns;
    struct wtime_mpi_clock *clock;
    wtime_sync_keeper *core;
    struct endpoint tree, group;
};

static unsigned long gate_now(void)
{
    struct timespec now = {0, 0};

    clock_gettime(GATE_CLOCK, &now);
    return (unsigned long)(((int64_t)now.tv_sec * 1000000000 + now.tv_nsec) >> GATE_SHIFT);
}

static bool is_open(struct keeper *keeper, bool synchronizes, unsigned long now)
{
    return (long)(now - atomic_load_explicit(&keeper->opens[synchronizes], memory_order_relaxed)) >=
           0;
}

static int64_t idle_ns(const struct keeper *keeper, bool synchronizes)
{
    return wtime_diff(wtime_now(), wtime_sync_keeper_due(keeper->core, synchronizes)).ns;
}

/* The gate is set to open early, since its clock lags and may run at a slightly different rate. */
static void close_gate(struct keeper *keeper)
{
    const unsigned long now = gate_now();

    for (int synchronizes = 0; synchronizes < 2; synchronizes++) {
        const int64_t ns = idle_ns(keeper, synchronizes);
        const int64_t safe_ns = ns - ns / 256 - keeper->gate_lag_ns;
        const int64_t closed_ns = safe_ns < MAX_CLOSED_NS ? safe_ns : MAX_CLOSED_NS;

        atomic_store_explicit(&keeper->opens[synchronizes],
                              now + (closed_ns > 0 ? (unsigned long)closed_ns >> GATE_SHIFT : 0),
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

__attribute__((noinline)) static void pass_gate(struct keeper *keeper, bool synchronizes)
{
    /* Pairs with the clearing below, by the thread that was here last. */
    if (atomic_flag_test_and_set_explicit(&keeper->is_busy, memory_order_acquire))
        return;

    const int64_t left_ns = idle_ns(keeper, synchronizes);

    if (left_ns <= 0) {
        wtime_sync_model model = keeper->clock->model;

        if (wtime_sync_keeper_resync(keeper->core, synchronizes, &model))
            wtimep_mpi_adopt(keeper->clock, &model, wtime_span_from_ns(SLEW_NS));
    }
    /* Just before a resync the gate stays open anyway. */
    if (left_ns <= 0 || left_ns > 2 * keeper->gate_lag_ns)
        close_gate(keeper);
    atomic_flag_clear_explicit(&keeper->is_busy, memory_order_release);
}

void wtimep_keeper_try(struct keeper *keeper, mpi_handle comm, bool synchronizes)
{
    const unsigned long now = gate_now();

    if (synchronizes && is_open(keeper, true, now) && spans_world(keeper, mpi_argument(comm)))
        pass_gate(keeper, true);
    else if (is_open(keeper, false, now))
        pass_gate(keeper, false);
}

static int create_core(struct keeper *keeper, struct wtime_mpi_clock *clock, wtime_span interval)
{
    const struct endpoint endpoint = {.clock = clock, .tag = RESYNC_TAG, .timeout_ns = INT64_MAX};
    struct timespec tick = {0, 0};

    clock_getres(GATE_CLOCK, &tick);
    keeper->gate_lag_ns = 2 * (int64_t)tick.tv_nsec + (1 << GATE_SHIFT);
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
