/* Requests, and the calls that start and complete them. See wrappers.c for the hooks. */
#ifndef WTIME_WRAP_REQUESTS_INCLUDED
#define WTIME_WRAP_REQUESTS_INCLUDED

#include "thread.h"

/* A cache that leads from a request to the operation that it waits for. Any thread may complete a
 * request, so all share it. A race can mix two operations, which only spoils one sample. */
enum { PENDING_BITS = 13 };
extern struct pending {
    _Atomic mpi_handle request;
    _Atomic uint32_t kind, stream, ordinal;
    _Atomic int32_t peer;
} wtimep_pending[1 << PENDING_BITS] __attribute__((visibility("hidden")));

HOT void remember_request(mpi_handle request, struct operation need)
{
    struct pending *pending = &wtimep_pending[hash_of_handle(request, PENDING_BITS)];

    atomic_store_explicit(&pending->request, request, memory_order_relaxed);
    atomic_store_explicit(&pending->kind, need.kind, memory_order_relaxed);
    atomic_store_explicit(&pending->stream, need.stream, memory_order_relaxed);
    atomic_store_explicit(&pending->ordinal, need.ordinal, memory_order_relaxed);
    atomic_store_explicit(&pending->peer, need.peer, memory_order_relaxed);
}

/* Ends the event of a call that waits for `need`, or else leaves that to its request. */
HOT void end_or_defer(struct mpi_thread *thread, struct operation need, const void *request)
{
    struct lane *lane = &thread->lane;
    struct row *row = lane_row(lane, NO_SIZE_CLASS);

    if (request)
        remember_request(mpi_load(request), need);
    lane_count(lane, row, STATE_INSIDE);
    if (lane_is_due(lane))
        wtimep_sample_call(lane, row, STATE_INSIDE, (struct operation[]){need}, !request);
}

/* MPI overwrites the handles of the requests that it completes. */
HOT void keep_requests(struct mpi_thread *thread, int count, const void *requests)
{
    if (!thread)
        return;
    thread->lane.event.completes_requests = true;
    thread->request_count = requests ? count : 0;
    count = thread->request_count < MAX_KEPT_REQUESTS ? thread->request_count : MAX_KEPT_REQUESTS;
    for (int i = 0; i < count; i++)
        thread->requests[i] = mpi_load_element(requests, i);
}

void wtimep_sample_completion(struct mpi_thread *thread, struct row *row, enum sample_state state,
                              int64_t seen_ns);

/* `seen_ns` is the lane's `passed_ns` from before the event. */
HOT void end_completion(struct mpi_thread *thread, enum sample_state state, int64_t seen_ns)
{
    struct lane *lane = &thread->lane;
    struct row *row = lane_row(lane, NO_SIZE_CLASS);

    lane_count(lane, row, state);
    if (lane_is_due(lane) || UNLIKELY(seen_ns != lane->passed_ns))
        wtimep_sample_completion(thread, row, state, seen_ns);
}

HOT void end_wait(struct mpi_thread *thread)
{
    const int64_t seen_ns = thread->lane.passed_ns;

    lane_begin(&thread->lane);
    end_completion(thread, STATE_INSIDE, seen_ns);
}

void wtimep_end_test(struct mpi_thread *thread, bool is_done);
void wtimep_end_starting(struct mpi_thread *thread, enum operation_kind kind, void *request);
void wtimep_end_start(struct mpi_thread *thread, int count, void *requests);

/* clang-format off */

#define THE_HANDLE (&(mpi_slot[]){mpi_store(mpi_argument(handle))})
#define HOOKS_OWN_REQUEST NOTHING, wtimep_end_starting(thread, OP_NONE, request)
#define HOOKS_OPAQUE_REQUEST NOTHING, wtimep_end_starting(thread, OP_UNKNOWN, request)
#define HOOKS_WAIT(count) keep_requests(thread, count, request), end_wait(thread)
#define HOOKS_TEST(count)                                                                          \
    keep_requests(thread, count, request), wtimep_end_test(thread, *(int *)flag)
#define HOOKS_TEST_HANDLE                                                                          \
    keep_requests(thread, 1, THE_HANDLE), wtimep_end_test(thread, *(int *)flag)
#define HOOKS_START(count) NOTHING, wtimep_end_start(thread, count, request)
#define HOOKS_FREE_REQUEST                                                                         \
    wtimep_forget_object(NULL, OBJECT_REQUEST, request), wtimep_end_alone(thread, STATE_INSIDE)

/* clang-format on */

#endif
