/* One rank for each OS clock takes part in the sync, and hands its model to those who share it. */
#include "private_config.h"

#include <sched.h>
#include <stdlib.h>

#include "sync.h"

#define DEFAULT_BUDGET_NS INT64_C(250000000)
#define MAX_BUDGET_NS INT64_C(3600000000000)
/* A rank that is silent for this long after the budget ran out is taken to be cut off. */
#define PATIENCE_NS INT64_C(20000000000)

enum { TAGS = 32768 /* that every MPI has */ };

struct mpi_abi wtimep_mpi;

struct channel {
    const struct wtime_mpi_clock *clock;
    int64_t deadline_ns;
    int error;
};

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    struct channel *channel = context;
    const struct wtime_mpi_clock *clock = channel->clock;
    const int error =
        wtimep_mpi.Send(bytes, (int)size, wtimep_mpi.byte, peer, clock->tag, clock->leaders);

    channel->error = first_error(channel->error, error);
    return error;
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    struct channel *channel = context;
    const struct wtime_mpi_clock *clock = channel->clock;
    mpi_slot request;
    int error = wtimep_mpi.Irecv(bytes, (int)size, wtimep_mpi.byte, peer, clock->tag,
                                 clock->leaders, &request);

    if (!error)
        error = wtimep_mpi_wait(clock, &request, channel->deadline_ns);
    channel->error = first_error(channel->error, error);
    return error;
}

static int lead(const struct wtime_mpi_clock *clock, wtime_span budget, wtime_sync_model *model)
{
    struct channel channel = {clock, wtime_now_reference().ns + budget.ns + PATIENCE_NS, 0};
    wtime_sync_transport transport = {
        .context = &channel, .send = send_bytes, .receive = receive_bytes};

    wtimep_mpi.Comm_rank(clock->leaders, &transport.rank);
    wtimep_mpi.Comm_size(clock->leaders, &transport.size);

    const int result = wtime_sync_measure(&transport, sizeof transport, budget, model);

    /* The rank where it failed reports the cause, to all. */
    if (result == WTIME_SYNC_OK || result == WTIME_SYNC_ERR_PEER)
        return 0;
    return first_error(channel.error, wtimep_mpi.err_other);
}

/* What is left of rank 0's budget, on all ranks, once all have come. */
static int agree_on_budget(const struct wtime_mpi_clock *clock, wtime_instant began,
                           wtime_span *budget)
{
    const int64_t asked_ns = budget->ns == 0 ? DEFAULT_BUDGET_NS : budget->ns;
    const int64_t spent_ns = wtime_diff(began, wtime_now_reference()).ns;
    int64_t most[2] = {asked_ns < 0 || asked_ns > MAX_BUDGET_NS, 0};

    /* A slow set-up is not allowed to spoil the measurement. */
    if (clock->rank == 0 && !most[0])
        most[1] = asked_ns - (spent_ns < asked_ns / 2 ? spent_ns : asked_ns / 2);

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
    clock->tag = (clock->tag + 1) % TAGS;
    if (clock->leaders != wtimep_mpi.comm_null)
        error = lead(clock, budget, model);

    mpi_slot request;
    int shared =
        wtimep_mpi.Ibcast(model, sizeof *model, wtimep_mpi.byte, 0, clock->group, &request);

    if (!shared)
        shared = wtimep_mpi_wait(clock, &request, INT64_MAX);
    return wtimep_mpi_agree(clock, first_error(error, shared));
}

/* A program that uses only sessions never makes MPI_Initialized true. */
static bool is_running(bool is_in_session)
{
    int began = 0, ended = 0;

    wtimep_mpi.Initialized(&began);
    wtimep_mpi.Finalized(&ended);
    return is_in_session || (began && !ended);
}

int wtimep_mpi_unusable(const struct wtime_mpi_clock *clock)
{
    return is_running(clock->is_in_session) ? 0 : wtimep_mpi.err_other;
}

static int release(struct wtime_mpi_clock *clock)
{
    const mpi_handle comms[] = {clock->leaders, clock->group, clock->all};
    int error = 0;

    for (size_t i = 0; i < sizeof comms / sizeof *comms; i++) {
        mpi_slot comm = mpi_store(comms[i]);

        if (comms[i] != wtimep_mpi.comm_null && !wtimep_mpi_unusable(clock))
            error = first_error(error, wtimep_mpi.Comm_free(&comm));
    }
    wtime_sync_clock_destroy(clock->global);
    return error;
}

/* Before MPI_Init, a communicator that is not predefined can only have come from a session. */
static bool is_from_session(mpi_handle comm)
{
    int began = 0;

    wtimep_mpi.Initialized(&began);
    return !began && comm != wtimep_mpi.comm_world && comm != wtimep_mpi.comm_self &&
           comm != wtimep_mpi.comm_null;
}

static int duplicate(mpi_handle comm, struct wtime_mpi_clock *clock)
{
    int is_inter = 0;

    clock->is_in_session = is_from_session(comm);
    if (wtimep_mpi_unusable(clock))
        return wtimep_mpi.err_other;
    if (comm == wtimep_mpi.comm_null || wtimep_mpi.Comm_test_inter(comm, &is_inter) || is_inter)
        return wtimep_mpi.err_comm;

    const int error = wtimep_mpi_dup(clock, comm, &clock->all);

    if (error)
        return error;
    wtimep_mpi.Comm_set_errhandler(clock->all, wtimep_mpi.errors_return);
    wtimep_mpi.Comm_rank(clock->all, &clock->rank);
    wtimep_mpi.Comm_size(clock->all, &clock->size);
    return 0;
}

int wtimep_mpi_sync(mpi_handle comm, wtime_span budget, struct wtime_mpi_clock **clock)
{
    struct wtime_mpi_clock draft = {.group = wtimep_mpi.comm_null, .leaders = wtimep_mpi.comm_null};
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
    error = first_error(error, made && draft.global ? 0 : wtimep_mpi.err_no_mem);
    error = wtimep_mpi_agree(&draft, clock ? error : wtimep_mpi.err_arg);
    if (!error && clock && made) {
        *made = draft;
        *clock = made;
        return 0;
    }
    release(&draft);
    free(made);
    return error;
}

/* How far the clock is ahead of its model, which it is while it stands after a resync. */
static wtime_span lead_on_model(const struct wtime_mpi_clock *clock)
{
    const wtime_instant shown = wtime_sync_clock_now(clock->global);
    const wtime_span ahead = wtime_diff(wtime_sync_to_global(&clock->model, wtime_now()), shown);

    return ahead.ns > 0 ? ahead : wtime_span_from_ns(0);
}

int wtimep_mpi_resync(struct wtime_mpi_clock *clock, wtime_span budget)
{
    wtime_sync_model model = clock->model;
    const int error = measure(clock, wtime_now_reference(), budget, &model);

    if (error)
        return error;
    clock->model = model;
    wtime_sync_clock_set(clock->global, &model);
    /* So that the caller does not time anything on a clock that stands. */
    while (lead_on_model(clock).ns > 0 && lead_on_model(clock).ns < DEFAULT_BUDGET_NS)
        sched_yield();
    return 0;
}

int wtimep_mpi_free(struct wtime_mpi_clock *clock)
{
    const int error = release(clock);

    free(clock);
    return error;
}

wtime_span wtimep_mpi_bound(const struct wtime_mpi_clock *clock)
{
    const wtime_span ahead = lead_on_model(clock);

    return wtime_span_add(ahead, wtime_sync_bound(&clock->model, wtime_now()));
}
