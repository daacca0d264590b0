/* One rank for each OS clock takes part in the sync, and hands its model to those who share it. */
#include "private_config.h"

#include <sched.h>
#include <stdlib.h>
#include <wtime/usage.h>

#include "base/numbers.h"
#include "endpoint.h"
#include "sync.h"
#include "sync/history.h"

#define DEFAULT_BUDGET_NS INT64_C(250000000)
#define MAX_BUDGET_NS INT64_C(3600000000000)

/* A wait that is 5 s longer than usual is reported. After 20 s the ranks check whether one of them
 * has failed, and if none has, they begin the sync again. */
#define WARNING_NS INT64_C(5000000000)
#define TIMEOUT_NS INT64_C(20000000000)

enum { SLEW_NS = 100000 };

struct mpi_abi wtimep_mpi;

/* Rank 0 reports a long wait. So does the last rank a little later, since rank 0 may be the cause.
 * A leader normally waits for one sweep at most, and any other rank for the whole budget. */
static void warn_of_waits(struct wtime_mpi_clock *clock, wtime_span budget)
{
    const int64_t usual_ns = clock->leader == clock->rank ? budget.ns / 32 : budget.ns;

    if (clock->rank == 0 || clock->rank == clock->size - 1)
        clock->warn_after_ns = usual_ns + WARNING_NS + (clock->rank ? WARNING_NS / 2 : 0);
}

static int64_t cpu_time_ns(void)
{
    wtime_cpu_time cpu;

    wtime_thread_cpu(&cpu);
    return cpu.user.ns + cpu.system.ns;
}

/* A rank polls while it measures. So if it ran for less than three quarters of the time, another
 * process took its CPU. */
static bool was_starved_since(wtime_instant began, int64_t began_cpu_ns)
{
    return cpu_time_ns() - began_cpu_ns < wtime_diff(began, wtime_now_reference()).ns / 4 * 3;
}

/* The leaders' part. Returns the same on all ranks: an error, or WAIT_TIMED_OUT if a rank was only
 * silent for too long, as it is while a debugger holds it. */
static int measure_leaders(struct wtime_mpi_clock *clock, wtime_span budget,
                           wtime_sync_model *model)
{
    struct endpoint endpoint = {.clock = clock,
                                .comm = clock->leaders,
                                .tag = SYNC_TAG,
                                .timeout_ns = budget.ns + TIMEOUT_NS};
    const wtime_sync_transport transport = wtimep_endpoint_transport(&endpoint);
    const wtime_instant began = wtime_now_reference();
    const int64_t began_cpu_ns = cpu_time_ns();
    const int result = wtime_sync_measure(&transport, sizeof transport, budget, model);

    clock->was_starved = transport.size > 1 && was_starved_since(began, began_cpu_ns);

    int64_t any[2] = {endpoint.has_timed_out, result != WTIME_SYNC_OK};
    int error = wtimep_mpi_agree(clock, endpoint.error);

    error = first_error(error, wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, any, 2));
    error = first_error(error, wtimep_endpoint_close(&endpoint));
    if (error || !any[1])
        return error;
    return any[0] ? WAIT_TIMED_OUT : wtimep_mpi.err_other;
}

/* Waits for all ranks, and sets `*budget` on each to what is left of rank 0's. */
static int agree_on_budget(const struct wtime_mpi_clock *clock, wtime_instant began,
                           wtime_span *budget)
{
    const int64_t asked_ns = budget->ns == 0 ? DEFAULT_BUDGET_NS : budget->ns;
    const int64_t spent_ns = wtime_diff(began, wtime_now_reference()).ns;
    int64_t most[2] = {asked_ns < 0 || asked_ns > MAX_BUDGET_NS, 0};

    /* However slow the set-up was, the measurement gets at least half of the budget. */
    if (clock->rank == 0 && !most[0])
        most[1] = asked_ns - min64(spent_ns, asked_ns / 2);

    const int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, most, 2);

    budget->ns = most[1];
    return first_error(error, most[0] ? wtimep_mpi.err_arg : 0);
}

/* Refines `*model`. The result is the same on all ranks. */
static int measure(struct wtime_mpi_clock *clock, wtime_instant began, wtime_span budget,
                   wtime_sync_model *model)
{
    int error = agree_on_budget(clock, began, &budget);

    if (error || clock->clocks == 1)
        return error;
    warn_of_waits(clock, budget);

    const wtime_sync_model before = *model;

    do {
        *model = before;
        error = measure_leaders(clock, budget, model);
    } while (error == WAIT_TIMED_OUT);

    mpi_slot request;
    int shared =
        wtimep_mpi.Ibcast(model, sizeof *model, wtimep_mpi.byte, 0, clock->group, &request);

    if (!shared)
        shared = wtimep_mpi_wait(clock, &request, INT64_MAX);
    return wtimep_mpi_agree(clock, first_error(error, shared));
}

/* A program that uses only sessions never makes MPI_Initialized true. */
int wtimep_mpi_unusable(const struct wtime_mpi_clock *clock)
{
    int began = 0, ended = 0;

    wtimep_mpi.Initialized(&began);
    wtimep_mpi.Finalized(&ended);
    return clock->is_in_session || (began && !ended) ? 0 : wtimep_mpi.err_other;
}

int wtimep_mpi_free_communicators(struct wtime_mpi_clock *clock)
{
    const mpi_handle comms[] = {clock->leaders, clock->group, clock->all};
    int error = 0;

    for (size_t i = 0; i < sizeof comms / sizeof *comms; i++) {
        mpi_slot comm = mpi_store(comms[i]);

        if (comms[i] != wtimep_mpi.comm_null && !wtimep_mpi_unusable(clock))
            error = first_error(error, wtimep_mpi.Comm_free(&comm));
    }
    return error;
}

static int free_parts(struct wtime_mpi_clock *clock)
{
    wtime_sync_clock_destroy(clock->global);
    wtimep_history_destroy(clock->history);
    return wtimep_mpi_free_communicators(clock);
}

static int duplicate(mpi_handle comm, struct wtime_mpi_clock *clock)
{
    int began = 0, is_inter = 0;

    /* Before MPI_Init, a communicator that is not predefined can only have come from a session. */
    wtimep_mpi.Initialized(&began);
    clock->is_in_session = !began && comm != wtimep_mpi.comm_world &&
                           comm != wtimep_mpi.comm_self && comm != wtimep_mpi.comm_null;
    if (wtimep_mpi_unusable(clock))
        return wtimep_mpi.err_other;
    if (comm == wtimep_mpi.comm_null || wtimep_mpi.Comm_test_inter(comm, &is_inter) || is_inter)
        return wtimep_mpi.err_comm;
    wtimep_mpi.Comm_rank(comm, &clock->rank);
    wtimep_mpi.Comm_size(comm, &clock->size);
    warn_of_waits(clock, wtime_span_from_ns(0));

    const int error = wtimep_mpi_dup(clock, comm, &clock->all);

    if (!error)
        wtimep_mpi.Comm_set_errhandler(clock->all, wtimep_mpi.errors_return);
    return error;
}

int wtimep_mpi_sync(mpi_handle comm, wtime_span budget, struct wtime_mpi_clock **clock)
{
    struct wtime_mpi_clock draft = {.all = wtimep_mpi.comm_null,
                                    .group = wtimep_mpi.comm_null,
                                    .leaders = wtimep_mpi.comm_null};
    int error = duplicate(comm, &draft);
    const wtime_instant began = wtime_now_reference();

    if (clock)
        *clock = NULL;
    if (error)
        return error;
    error = wtimep_mpi_find_groups(&draft);
    if (!error)
        error = measure(&draft, began, budget, &draft.model);

    struct wtime_mpi_clock *made = malloc(sizeof *made);

    draft.global = wtime_sync_clock_create(&draft.model);
    draft.history = wtimep_history_create(&draft.model);
    error = first_error(error, made && draft.global && draft.history ? 0 : wtimep_mpi.err_no_mem);
    error = wtimep_mpi_agree(&draft, clock ? error : wtimep_mpi.err_arg);
    if (!error && clock && made) {
        *made = draft;
        made->warn_after_ns = 0;
        *clock = made;
        return 0;
    }
    free_parts(&draft);
    free(made);
    return error;
}

wtime_sync_model wtimep_mpi_shown_model(const struct wtime_mpi_clock *clock)
{
    wtime_sync_model shown = clock->model;

    shown.offset.ns -= clock->origin_ns;
    return shown;
}

wtime_instant wtimep_mpi_adopt(struct wtime_mpi_clock *clock, const wtime_sync_model *model,
                               wtime_span slew)
{
    if (model->epoch.ns == clock->model.epoch.ns)
        return wtime_now();

    const int64_t found_ns = llabs(wtime_diff(wtime_sync_to_global(&clock->model, model->epoch),
                                              wtime_sync_to_global(model, model->epoch))
                                       .ns);

    clock->worst_found_ns = max64(clock->worst_found_ns, found_ns);
    clock->worst_proven_ns = max64(clock->worst_proven_ns, found_ns - model->error.ns);
    clock->model = *model;

    const wtime_sync_model shown = wtimep_mpi_shown_model(clock);

    wtimep_history_add(clock->history, model);
    return wtime_sync_clock_slew(clock->global, &shown, slew);
}

int wtimep_mpi_resync(struct wtime_mpi_clock *clock, wtime_span budget)
{
    wtime_sync_model model = clock->model;

    warn_of_waits(clock, wtime_span_from_ns(0));

    const int error = measure(clock, wtime_now_reference(), budget, &model);

    clock->warn_after_ns = 0;
    if (error)
        return error;

    const wtime_instant end = wtimep_mpi_adopt(clock, &model, wtime_span_from_ns(SLEW_NS));

    /* Wait for the slew, so that the caller times nothing on a clock that runs fast or slow. */
    for (int64_t ns; (ns = wtime_diff(wtime_now(), end).ns) > 0 && ns < DEFAULT_BUDGET_NS;)
        sched_yield();
    return 0;
}

int wtimep_mpi_free(struct wtime_mpi_clock *clock)
{
    const int error = free_parts(clock);

    free(clock);
    return error;
}
