#include "private_config.h"

#include "collectives.h"
#include "requests.h"

struct pending wtimep_pending[1 << PENDING_BITS];

/* What stands for a request that the cache has lost, and for those beyond a limit. */
static const struct operation ANY_MESSAGE = {OP_RECEIVE, ANY_STREAM, NO_ORDINAL, ANY_PEER};

static struct operation need_of(mpi_handle request)
{
    struct pending *pending = &wtimep_pending[hash_of_handle(request, PENDING_BITS)];

    if (request == wtimep_mpi.request_null)
        return (struct operation){.kind = OP_NONE};
    if (atomic_load_explicit(&pending->request, memory_order_relaxed) != request)
        return ANY_MESSAGE;
    return (struct operation){atomic_load_explicit(&pending->kind, memory_order_relaxed),
                              atomic_load_explicit(&pending->stream, memory_order_relaxed),
                              atomic_load_explicit(&pending->ordinal, memory_order_relaxed),
                              atomic_load_explicit(&pending->peer, memory_order_relaxed)};
}

/* Of several needs in one stream, the latest implies the others. */
static size_t add_need(struct operation needs[MAX_NEEDS], size_t count, struct operation need)
{
    size_t i = 0;

    while (i < count && (needs[i].kind != need.kind || needs[i].stream != need.stream ||
                         needs[i].peer != need.peer))
        i++;
    if (i == MAX_NEEDS)
        needs[MAX_NEEDS - 1] = ANY_MESSAGE;
    else if (i == count || (int32_t)(need.ordinal - needs[i].ordinal) > 0)
        needs[i] = need;
    return count + (i == count && i < MAX_NEEDS);
}

static size_t find_needs(const struct mpi_thread *thread, struct operation needs[MAX_NEEDS])
{
    size_t count = 0;

    for (int i = 0; i < thread->request_count && i <= MAX_KEPT_REQUESTS; i++) {
        const struct operation need =
            i < MAX_KEPT_REQUESTS ? need_of(thread->requests[i]) : ANY_MESSAGE;

        if (need.kind != OP_NONE)
            count = add_need(needs, count, need);
    }
    return count;
}

/* A non-blocking collective may move on only inside MPI. So for the instants at which this thread
 * was computing, its coming back to the request counts as another start. */
void wtimep_sample_completion(struct mpi_thread *thread, struct row *row, enum sample_state state,
                              int64_t seen_ns)
{
    struct lane *lane = &thread->lane;
    struct operation needs[MAX_NEEDS];
    const size_t count = find_needs(thread, needs);

    for (size_t i = 0; i < count && seen_ns < lane->passed_ns; i++)
        if (needs[i].kind >= OP_COLLECTIVE && needs[i].kind <= OP_LOOSE)
            wtimep_log_start(lane, seen_ns, lane->mpi_ns,
                             &(struct operation){OP_COLLECTIVE, needs[i].stream, needs[i].ordinal,
                                                 needs[i].peer});
    wtimep_sample_call(lane, row, state, needs, count);
}

void wtimep_end_test(struct mpi_thread *thread, bool is_done)
{
    const int64_t seen_ns = thread->lane.passed_ns;

    end_completion(thread, lane_begin_poll(&thread->lane, !is_done), seen_ns);
}

void wtimep_end_starting(struct mpi_thread *thread, enum operation_kind kind, void *request)
{
    lane_begin(&thread->lane);
    end_or_defer(thread, (struct operation){.kind = kind}, request);
}

void wtimep_end_start(struct mpi_thread *thread, int count, void *requests)
{
    lane_begin(&thread->lane);
    for (int i = 0; i < count; i++) {
        const mpi_handle request = mpi_load_element(requests, i);
        struct object *object = wtimep_find_described(OBJECT_REQUEST, request);
        struct operation need = object ? object->operation : ANY_MESSAGE;

        if (object && object->is_local)
            need = wtimep_start_collective(thread, object, need);
        else if (object && (need.kind == OP_SEND || need.kind == OP_RECEIVE))
            need = lane_start_message(&thread->lane, need, object->bytes);
        remember_request(request, need);
    }
    lane_end(&thread->lane, NO_SIZE_CLASS, STATE_INSIDE, NULL, 0);
}
