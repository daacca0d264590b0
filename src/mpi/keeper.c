#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "endpoint.h"
#include "keeper.h"

/* The coarse clock costs a quarter of a precise read, and lags by up to a tick or two. */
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
    atomic_ulong opens[2]; /* the gate, for calls that do not synchronize and for those that do */
    atomic_flag is_busy;   /* guards the rest, and the clock's model */
    int64_t gate_lag_ns;
    struct wtime_mpi_clock *clock;
    struct resync *resync;
    struct endpoint tree, group;
};

static unsigned long gate_now(void)
{
    struct timespec now = {0, 0};

    clock_gettime(GATE_CLOCK, &now);
    return (unsigned long)(((int64_t)now.tv_sec * 1000000000 + now.tv_nsec) >> GATE_SHIFT);
}

/* The gate opens early, since its clock lags and may run at a slightly different rate. */
static void close_gate(struct keeper *keeper)
{
    const unsigned long now = gate_now();

    for (int synchronizes = 0; synchronizes < 2; synchronizes++) {
        const int64_t idle_ns =
            wtimep_resync_idle(keeper->resync, &keeper->clock->model, synchronizes).ns;
        const int64_t safe_ns = idle_ns - idle_ns / 256 - keeper->gate_lag_ns;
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

__attribute__((noinline)) static void pass_gate(struct keeper *keeper, mpi_handle comm,
                                                bool synchronizes)
{
    struct wtime_mpi_clock *clock = keeper->clock;

    if (!spans_world(keeper, mpi_argument(comm)) ||
        atomic_flag_test_and_set_explicit(&keeper->is_busy, memory_order_acquire))
        return;

    const int64_t idle_ns = wtimep_resync_idle(keeper->resync, &clock->model, synchronizes).ns;

    if (idle_ns <= 0) {
        wtime_sync_model model = clock->model;

        if (wtimep_resync_try(keeper->resync, &model, synchronizes))
            wtimep_mpi_adopt(clock, &model, wtime_span_from_ns(SLEW_NS));
    }
    if (idle_ns <= 0 || idle_ns > 2 * keeper->gate_lag_ns)
        close_gate(keeper);
    atomic_flag_clear_explicit(&keeper->is_busy, memory_order_release);
}

void wtimep_keeper_try(struct keeper *keeper, mpi_handle comm, bool synchronizes)
{
    const unsigned long now = gate_now();

    if ((long)(now - atomic_load_explicit(&keeper->opens[synchronizes], memory_order_relaxed)) >= 0)
        pass_gate(keeper, comm, synchronizes);
}

static struct keeper *create(struct wtime_mpi_clock *clock, wtime_span interval,
                             wtime_span round_trip)
{
    struct keeper *keeper = calloc(1, sizeof *keeper);
    struct timespec tick = {0, 0};

    if (!keeper)
        return NULL;
    clock_getres(GATE_CLOCK, &tick);
    atomic_flag_clear(&keeper->is_busy);
    keeper->gate_lag_ns = 2 * (int64_t)tick.tv_nsec + (1 << GATE_SHIFT);
    keeper->clock = clock;
    keeper->tree = (struct endpoint){.clock = clock, .comm = clock->leaders, .tag = RESYNC_TAG};
    /* The ranks that share rank 0's clock have nothing to learn. */
    keeper->group = (struct endpoint){.clock = clock,
                                      .comm = clock->leader ? clock->group : wtimep_mpi.comm_null,
                                      .tag = RESYNC_TAG};

    const struct resync_setup setup = {.tree = wtimep_endpoint_transport(&keeper->tree),
                                       .group = wtimep_endpoint_transport(&keeper->group),
                                       .receive = wtimep_endpoint_receive,
                                       .clocks = clock->clocks,
                                       .round_trip = round_trip,
                                       .interval = interval};

    keeper->resync = wtimep_resync_create(&setup, &clock->model);
    if (keeper->resync)
        close_gate(keeper);
    return keeper;
}

static void destroy(struct keeper *keeper)
{
    if (keeper)
        wtimep_resync_destroy(keeper->resync);
    free(keeper);
}

int wtimep_keeper_start(struct wtime_mpi_clock *clock, wtime_span interval, struct keeper **keeper)
{
    wtime_span round_trip = clock->model.round_trip;
    int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, &round_trip.ns, 1);

    *keeper = create(clock, interval, round_trip);
    error = first_error(error, *keeper && (*keeper)->resync ? 0 : wtimep_mpi.err_no_mem);
    error = wtimep_mpi_agree(clock, error);
    if (error) {
        destroy(*keeper);
        *keeper = NULL;
    }
    return error;
}

struct resync_totals wtimep_keeper_stop(struct keeper *keeper)
{
    const struct resync_totals totals = wtimep_resync_totals(keeper->resync);

    wtimep_endpoint_close(&keeper->tree);
    wtimep_endpoint_close(&keeper->group);
    destroy(keeper);
    return totals;
}
