#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "hooked.h"
#include "wrap/collectives.h"
#include "wrap/messages.h"

enum { INSTANT_NS = 200, REQUESTS = 1024 };

/* What the wrappers' other files would define. */
struct mpi_abi wtimep_mpi;
atomic_uint wtimep_wrapping = WRAP_TOOL;

void wtimep_end_alone(struct mpi_thread *thread, enum sample_state state)
{
    lane_begin(&thread->lane);
    lane_end(&thread->lane, NO_SIZE_CLASS, state, NULL, 0);
}

static struct sim *job;
static struct mpi_thread *threads[2 * MAX_RANKS];
static bool is_active[REQUESTS];

int comm_size(enum comm comm)
{
    return comm == HALVES ? job->size / 2 : job->size;
}

int comm_rank(enum comm comm, int rank)
{
    return comm == HALVES ? rank / 2 : comm_member(comm, rank, rank);
}

int comm_member(enum comm comm, int rank, int member)
{
    if (comm == HALVES)
        return 2 * member + rank % 2;
    return comm == WORLD ? member : job->size - 1 - member;
}

/* All ranks share this process, so each has handles of its own. A group has its communicator's. */
static mpi_handle handle_of(enum comm comm, int thread)
{
    return job->ranks[thread]->number * COMMS + (int)comm;
}

static int get_size(mpi_handle handle, int *size)
{
    *size = comm_size((enum comm)(handle % COMMS));
    return 0;
}

static int get_rank(mpi_handle handle, int *rank)
{
    *rank = comm_rank((enum comm)(handle % COMMS), (int)handle / COMMS);
    return 0;
}

static int get_group(mpi_handle handle, mpi_slot *group)
{
    *group = mpi_store(handle);
    return 0;
}

static int translate(mpi_handle group, int count, const int *member, mpi_handle world, int *rank)
{
    (void)count, (void)world;
    *rank = comm_member((enum comm)(group % COMMS), (int)group / COMMS, *member);
    return 0;
}

static int free_group(mpi_slot *group)
{
    (void)group;
    return 0;
}

static int get_parent(mpi_slot *parent)
{
    *parent = mpi_store(wtimep_mpi.comm_null);
    return 0;
}

static int test_inter(mpi_handle handle, int *is_inter)
{
    (void)handle;
    *is_inter = 0;
    return 0;
}

static int test_cancelled(intptr_t status, int *flag)
{
    *flag = ((const struct status *)status)->is_cancelled; /* NOLINT(performance-no-int-to-ptr) */
    return 0;
}

void hooked_start(struct sim *sim, int size, bool has_threads)
{
    wtimep_mpi = (struct mpi_abi){.handles_are_ints = true,
                                  .status = {sizeof(struct status), offsetof(struct status, source),
                                             offsetof(struct status, tag)},
                                  .request_null = -1,
                                  .comm_null = -1,
                                  .any_source = ANY,
                                  .Comm_size = get_size,
                                  .Comm_rank = get_rank,
                                  .Comm_group = get_group,
                                  .Comm_get_parent = get_parent,
                                  .Comm_test_inter = test_inter,
                                  .Group_size = get_size,
                                  .Group_translate_ranks = translate,
                                  .Group_free = free_group,
                                  .Test_cancelled = test_cancelled};
    job = sim;
    *sim = sim_start(size);
    wtimep_groups_start();
    for (int rank = 0; rank < size; rank++) {
        if (has_threads)
            sim_add_thread(sim, rank);
        for (enum comm comm = WORLD; comm < COMMS; comm++) {
            const mpi_handle handle = handle_of(comm, rank);

            wtimep_forget_object(NULL, OBJECT_COMM, (mpi_slot[]){mpi_store(handle)});
            wtimep_learn_comm(handle, handle, (struct collectives){.stream = (uint32_t)mix(comm)});
        }
    }
    for (int i = 0; i < size + sim->threads; i++) {
        if (!(threads[i] = calloc(1, sizeof *threads[i])))
            abort();
        sim_use_lane(sim->ranks[i], &threads[i]->lane);
    }
}

struct findings hooked_findings(struct sim *sim)
{
    const struct findings findings = sim_findings(sim);

    for (int i = 0; i < sim->size + sim->threads; i++) {
        free(threads[i]->watched);
        free(threads[i]);
    }
    return findings;
}

static struct mpi_thread *call(int thread, enum sim_call function, int64_t exit_ns)
{
    sim_stamp(job->ranks[thread], function, exit_ns);
    return threads[thread];
}

static struct mpi_thread *quick_call(int thread, enum sim_call function)
{
    return call(thread, function, job->ranks[thread]->now_ns + INSTANT_NS);
}

static struct half *half_of(int thread, enum operation_kind kind, struct envelope envelope)
{
    return find_half(threads[thread], kind, handle_of(envelope.comm, thread), envelope.peer,
                     envelope.tag);
}

/* Like a real MPI, this one soon uses a handle again. */
static int new_request(void)
{
    int request = 0;

    while (is_active[request])
        request++;
    is_active[request] = true;
    return request;
}

void hooked_send(int thread, struct envelope to, int64_t exit_ns)
{
    end_send(call(thread, SIM_SEND, exit_ns), half_of(thread, OP_SEND, to), 8, NULL);
}

void hooked_receive(int thread, struct envelope from, struct status status, int64_t exit_ns)
{
    struct mpi_thread *state = call(thread, SIM_RECV, exit_ns);
    struct half *half = half_of(thread, OP_RECEIVE, from);
    void *given = await_halves(state, NULL, half, NULL);

    if (given)
        memcpy(given, &status, sizeof status);
    end_receive(state, half, given, NULL);
}

int hooked_isend(int thread, struct envelope to)
{
    mpi_slot request = {.narrow = new_request()};

    end_send(quick_call(thread, SIM_ISEND), half_of(thread, OP_SEND, to), 8, &request);
    return request.narrow;
}

int hooked_irecv(int thread, struct envelope from)
{
    mpi_slot request = {.narrow = new_request()};

    end_receive(quick_call(thread, SIM_IRECV), half_of(thread, OP_RECEIVE, from), NULL, &request);
    return request.narrow;
}

void hooked_cancel(int thread, int request)
{
    wtimep_cancel_request(threads[thread], &request);
}

void hooked_waitall(int thread, int count, const int *requests, const struct status *statuses,
                    int64_t exit_ns)
{
    struct mpi_thread *state = call(thread, SIM_WAITALL, exit_ns);
    void *given = watch_requests(state, count, requests, NULL);

    if (given)
        memcpy(given, statuses, (size_t)count * sizeof *statuses);
    end_completion(state, NULL, (struct completed){count, NULL, given});
    for (int i = 0; i < count; i++)
        is_active[requests[i]] = false;
}

void hooked_collective(int thread, enum comm comm, int root, int64_t exit_ns)
{
    struct mpi_thread *state = call(thread, root < 0 ? SIM_ALLREDUCE : SIM_BCAST, exit_ns);
    struct object *object = comm_of(state, handle_of(comm, thread));

    wtimep_end_collective(state, object, root < 0 ? NEEDS_ALL : NEEDS_ROOT, size_class_of(8));
}
