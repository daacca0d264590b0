/* Requests, and the calls that start and complete them. See calls.h for the form of a row. */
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

/* A call whose request needs no other rank, or none that can be known. */
#define STARTS(X, name, kind, ...)                                                                 \
    X(name, NOTHING, wtimep_end_starting(thread, kind, request), NOTHING, __VA_ARGS__, request)

#define WAITS(X, name, count, ...)                                                                 \
    X(name, keep_requests(thread, count, request), end_wait(thread), WAITED, __VA_ARGS__)

#define TESTS(X, name, count, requests, ...)                                                       \
    X(name, keep_requests(thread, count, requests), wtimep_end_test(thread, *(int *)flag),         \
      WAITED, __VA_ARGS__)

#define THE_HANDLE (&(mpi_slot[]){mpi_store(mpi_argument(handle))})

/* Where `flag` is the number of requests that were completed, 0 means failure too. */
#define REQUEST_CALLS(X)                                                                           \
    WAITS(X, Wait, 1, request, status)                                                             \
    WAITS(X, Waitall, number, number, request, status)                                             \
    WAITS(X, Waitany, number, number, request, list, status)                                       \
    WAITS(X, Waitsome, number, number, request, out, list, status)                                 \
    TESTS(X, Test, 1, request, request, flag, status)                                              \
    TESTS(X, Testall, number, request, number, request, flag, status)                              \
    TESTS(X, Testany, number, request, number, request, list, flag, status)                        \
    TESTS(X, Testsome, number, request, number, request, flag, list, status)                       \
    TESTS(X, Request_get_status, 1, THE_HANDLE, handle, flag, status)                              \
    TESTS(X, Request_get_status_all, number, request, number, request, flag, status)               \
    TESTS(X, Request_get_status_any, number, request, number, request, list, flag, status)         \
    TESTS(X, Request_get_status_some, number, request, number, request, flag, list, status)        \
    TESTS(X, Parrived, 1, THE_HANDLE, handle, number, flag)                                        \
    X(Start, NOTHING, wtimep_end_start(thread, 1, request), NOTHING, request)                      \
    X(Startall, NOTHING, wtimep_end_start(thread, number, request), NOTHING, number, request)      \
    X(Request_free, wtimep_forget_object(NULL, OBJECT_REQUEST, request),                           \
      wtimep_end_alone(thread, STATE_INSIDE), NOTHING, request)

/* clang-format on */

#endif
