/* One rank for each OS clock takes part in the sync, and hands its model to those who share it. */
#include "private_config.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"

#define DEFAULT_BUDGET_NS INT64_C(250000000)
#define MAX_BUDGET_NS INT64_C(3600000000000)
/* A rank that is silent for this long after the budget ran out is taken to be cut off. */
#define PATIENCE_NS INT64_C(20000000000)

enum { TAGS = 32768 /* that every MPI has */ };

struct channel {
    const wtime_mpi_clock *clock;
    int64_t deadline_ns;
    int error;
};

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    struct channel *channel = context;
    const wtime_mpi_clock *clock = channel->clock;
    const int error = PMPI_Send(bytes, (int)size, MPI_BYTE, peer, clock->tag, clock->leaders);

    channel->error = first_error(channel->error, error);
    return error;
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    struct channel *channel = context;
    const wtime_mpi_clock *clock = channel->clock;
    MPI_Request request;
    int error = PMPI_Irecv(bytes, (int)size, MPI_BYTE, peer, clock->tag, clock->leaders, &request);

    if (error == MPI_SUCCESS)
        error = wtimep_mpi_wait(clock, &request, MPI_STATUS_IGNORE, channel->deadline_ns);
    channel->error = first_error(channel->error, error);
    return error;
}

static int lead(const wtime_mpi_clock *clock, wtime_span budget, wtime_sync_model *model)
{
    struct channel channel = {clock, wtime_now_reference().ns + budget.ns + PATIENCE_NS, 0};
    wtime_sync_transport transport = {
        .context = &channel, .send = send_bytes, .receive = receive_bytes};

    PMPI_Comm_rank(clock->leaders, &transport.rank);
    PMPI_Comm_size(clock->leaders, &transport.size);

    const int result = wtime_sync_measure(&transport, sizeof transport, budget, model);

    /* The rank where it failed reports the cause, to all. */
    if (result == WTIME_SYNC_OK || result == WTIME_SYNC_ERR_PEER)
        return MPI_SUCCESS;
    return first_error(channel.error, MPI_ERR_OTHER);
}

/* What is left of rank 0's budget, on all ranks, once all have come. */
static int agree_on_budget(const wtime_mpi_clock *clock, wtime_instant began, wtime_span *budget)
{
    const int64_t asked_ns = budget->ns == 0 ? DEFAULT_BUDGET_NS : budget->ns;
    const int64_t spent_ns = wtime_diff(began, wtime_now_reference()).ns;
    int64_t most[2] = {asked_ns < 0 || asked_ns > MAX_BUDGET_NS, 0};

    /* A slow set-up is not allowed to spoil the measurement. */
    if (clock->rank == 0 && !most[0])
        most[1] = asked_ns - (spent_ns < asked_ns / 2 ? spent_ns : asked_ns / 2);

    const int error = wtimep_mpi_reduce(clock, clock->all, MPI_MAX, most, 2);

    budget->ns = most[1];
    return first_error(error, most[0] ? MPI_ERR_ARG : MPI_SUCCESS);
}

/* Refines `*model`. The result is the same on all ranks. */
static int measure(wtime_mpi_clock *clock, wtime_instant began, wtime_span budget,
                   wtime_sync_model *model)
{
    int error = agree_on_budget(clock, began, &budget);

    if (error != MPI_SUCCESS || clock->info.clocks == 1)
        return error;
    clock->tag = (clock->tag + 1) % TAGS;
    if (clock->leaders != MPI_COMM_NULL)
        error = lead(clock, budget, model);

    MPI_Request request;
    int shared = PMPI_Ibcast(model, sizeof *model, MPI_BYTE, 0, clock->sharers, &request);

    if (shared == MPI_SUCCESS)
        shared = wtimep_mpi_wait(clock, &request, MPI_STATUS_IGNORE, INT64_MAX);
    return wtimep_mpi_agree(clock, first_error(error, shared));
}

static int release(wtime_mpi_clock *clock)
{
    MPI_Comm *const comms[] = {&clock->leaders, &clock->sharers, &clock->all};
    int error = MPI_SUCCESS;

    for (size_t i = 0; i < sizeof comms / sizeof *comms; i++)
        if (*comms[i] != MPI_COMM_NULL && mpi_is_running())
            error = first_error(error, PMPI_Comm_free(comms[i]));
    wtime_sync_clock_destroy(clock->global);
    return error;
}

static int duplicate(MPI_Comm comm, wtime_mpi_clock *clock)
{
    int is_inter = 0;

    if (!mpi_is_running())
        return MPI_ERR_OTHER;
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
        return MPI_ERR_COMM;

    const int error = wtimep_mpi_dup(clock, comm, &clock->all);

    if (error != MPI_SUCCESS)
        return error;
    PMPI_Comm_set_errhandler(clock->all, MPI_ERRORS_RETURN);
    PMPI_Comm_rank(clock->all, &clock->rank);
    PMPI_Comm_size(clock->all, &clock->size);
    return MPI_SUCCESS;
}

int wtime_mpi_sync(MPI_Comm comm, wtime_span budget, wtime_mpi_clock **clock)
{
    wtime_mpi_clock draft = {.sharers = MPI_COMM_NULL, .leaders = MPI_COMM_NULL};
    int error = duplicate(comm, &draft);
    const wtime_instant began = wtime_now_reference();

    if (clock)
        *clock = NULL;
    if (error != MPI_SUCCESS)
        return error;
    error = wtimep_mpi_find_sharers(&draft);
    if (error == MPI_SUCCESS)
        error = measure(&draft, began, budget, &draft.info.model);

    wtime_mpi_clock *made = malloc(sizeof *made);

    draft.global = wtime_sync_clock_create(&draft.info.model);
    error = first_error(error, made && draft.global ? MPI_SUCCESS : MPI_ERR_NO_MEM);
    error = wtimep_mpi_agree(&draft, clock ? error : MPI_ERR_ARG);
    if (error == MPI_SUCCESS && clock && made) {
        *made = draft;
        *clock = made;
        return MPI_SUCCESS;
    }
    release(&draft);
    free(made);
    return error;
}

/* How far the clock is ahead of its model, which it is while it stands after a resync. */
static wtime_span lead_on_model(const wtime_mpi_clock *clock)
{
    const wtime_instant shown = wtime_mpi_now(clock);
    const wtime_span ahead =
        wtime_diff(wtime_sync_to_global(&clock->info.model, wtime_now()), shown);

    return ahead.ns > 0 ? ahead : wtime_span_from_ns(0);
}

int wtime_mpi_resync(wtime_mpi_clock *clock, wtime_span budget)
{
    if (unusable(clock))
        return unusable(clock);

    wtime_sync_model model = clock->info.model;
    const int error = measure(clock, wtime_now_reference(), budget, &model);

    if (error != MPI_SUCCESS)
        return error;
    clock->info.model = model;
    wtime_sync_clock_set(clock->global, &model);
    /* So that the caller does not time anything on a clock that stands. */
    while (lead_on_model(clock).ns > 0 && lead_on_model(clock).ns < DEFAULT_BUDGET_NS)
        sched_yield();
    return MPI_SUCCESS;
}

int wtime_mpi_free(wtime_mpi_clock **clock)
{
    if (!clock)
        return MPI_ERR_ARG;

    const int error = *clock ? release(*clock) : MPI_SUCCESS;

    free(*clock);
    *clock = NULL;
    return error;
}

wtime_instant wtime_mpi_now(const wtime_mpi_clock *clock)
{
    return wtime_sync_clock_now(clock->global);
}

wtime_span wtime_mpi_bound(const wtime_mpi_clock *clock)
{
    const wtime_span ahead = lead_on_model(clock);

    return wtime_span_add(ahead, wtime_sync_bound(&clock->info.model, wtime_now()));
}

void wtime_mpi_info(const wtime_mpi_clock *clock, wtime_mpi_clock_info *info, size_t size)
{
    memset(info, 0, size);
    memcpy(info, &clock->info, size < sizeof *info ? size : sizeof *info);
}
