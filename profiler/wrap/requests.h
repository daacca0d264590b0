/* Requests, and the calls that start and complete them. See wrappers.c for the hooks.
 *
 * A message is counted in its stream when it starts. A wildcard receive has no stream yet, and a
 * request that the program cancels may never be a message. Those are *unsettled*: they are counted
 * when they complete, from their status. So neither puts a stream out of step. */
#ifndef WTIME_WRAP_REQUESTS_INCLUDED
#define WTIME_WRAP_REQUESTS_INCLUDED

#include "thread.h"

enum { NO_TAG = -1 };

enum persistence { NOT_PERSISTENT, PERSISTENT_MESSAGE, PERSISTENT_COLLECTIVE };

/* What is known of a request, or of a message that a probe has matched. */
struct pending {
    struct operation need; /* what its completion waits for */
    int tag;
    bool is_unsettled;
    uint8_t persistence;
    struct operation pattern; /* what MPI_Start starts */
    int64_t bytes;
    struct object *object; /* a wildcard's communicator, or a persistent collective's own */
    struct moment posted;  /* of a wildcard */
};

/* MPI uses the handles of completed requests again, so entries need not be removed. It may give one
 * handle to all requests that are complete from the start, whose needs then do not matter. */
struct request {
    struct registered registered;
    struct pending pending;
};

extern struct registry wtimep_requests __attribute__((visibility("hidden")));
extern atomic_int wtimep_unsettled_count __attribute__((visibility("hidden")));

/* Once MPI has completed a request, another thread may get its handle. So an unsettled one moves
 * here from its `home` for the length of a call that may complete it. */
struct watched {
    struct pending *home, pending;
};

/* A request that no wrapper has seen may wait for anything. Safe in a signal handler. */
struct pending wtimep_known_request(mpi_handle handle);

void wtimep_clear_request(struct pending *pending);

/* For the new handle at `request`. NULL if memory ran out. */
ALWAYS_INLINE struct pending *remember_request(const void *request, struct operation need, int tag)
{
    struct request *known =
        registry_at(&wtimep_requests, (uint64_t)mpi_load(request), sizeof *known);

    if (UNLIKELY(!known))
        return NULL;
    if (UNLIKELY(known->pending.is_unsettled || known->pending.persistence))
        wtimep_clear_request(&known->pending);
    known->pending.need = need;
    known->pending.tag = tag;
    return &known->pending;
}

/* Ends the event of a call that waits for `need`, or else leaves that to its request, which it
 * returns. */
ALWAYS_INLINE struct pending *end_or_defer(struct mpi_thread *thread, struct operation need,
                                           int tag, const void *request)
{
    struct lane *lane = &thread->lane;
    struct row *row = lane_row(lane, NO_SIZE_CLASS);

    if (request)
        lane_leave_open(lane, need);
    lane_count(lane, row, STATE_INSIDE);
    if (lane_is_due(lane))
        wtimep_sample_call(lane, row, STATE_INSIDE, (struct operation[]){need}, !request);
    return request ? remember_request(request, need, tag) : NULL;
}

/* The request is a wildcard receive that the lane's event has started. */
void wtimep_post_wildcard(const struct lane *lane, struct pending *pending);

/* MPI overwrites the handles of the requests that it completes. */
ALWAYS_INLINE void keep_requests(struct mpi_thread *thread, int count, const void *requests)
{
    if (!thread)
        return;
    thread->lane.event.completes_requests = true;
    thread->watched_count = 0;
    thread->request_count = requests ? count : 0;
    count = thread->request_count < MAX_KEPT_REQUESTS ? thread->request_count : MAX_KEPT_REQUESTS;
    for (int i = 0; i < count; i++)
        thread->requests[i] = mpi_load_element(requests, i);
}

ALWAYS_INLINE bool is_ignored(const void *status)
{
    return (intptr_t)status == wtimep_mpi.status_ignore ||
           (intptr_t)status == wtimep_mpi.statuses_ignore;
}

void *wtimep_watch_unsettled(struct mpi_thread *thread, const void *requests, void *statuses);

/* Before a call that may complete requests. Returns the statuses that it has to be given. */
ALWAYS_INLINE void *watch_requests(struct mpi_thread *thread, int count, const void *requests,
                                   void *statuses)
{
    keep_requests(thread, count, requests);
    if (UNLIKELY(atomic_load_explicit(&wtimep_unsettled_count, memory_order_relaxed)) && thread)
        return wtimep_watch_unsettled(thread, requests, statuses);
    return statuses;
}

/* The requests that a call has completed, as the table of calls names them. */
struct completed {
    int count;
    const int *list;
    const void *statuses;
};

void wtimep_settle(struct mpi_thread *thread, int count, const int *list, const void *statuses);
void wtimep_sample_completion(struct mpi_thread *thread, struct row *row, enum sample_state state,
                              int64_t seen_ns);

/* `flag` is NULL for a call that waits. */
ALWAYS_INLINE void end_completion(struct mpi_thread *thread, const int *flag, struct completed done)
{
    struct lane *lane = &thread->lane;
    const int64_t seen_ns = lane->passed_ns;
    const enum sample_state state = lane_begin_wait(lane, flag);
    struct row *row = lane_row(lane, NO_SIZE_CLASS);

    if (UNLIKELY(thread->watched_count))
        wtimep_settle(thread, state == STATE_INSIDE ? done.count : 0, done.list, done.statuses);
    if (state == STATE_INSIDE)
        lane_complete_requests(lane);
    lane_count(lane, row, state);
    if (lane_is_due(lane) || UNLIKELY(seen_ns != lane->passed_ns))
        wtimep_sample_completion(thread, row, state, seen_ns);
}

void wtimep_end_test(struct mpi_thread *thread, const int *flag, struct completed done);
void wtimep_end_starting(struct mpi_thread *thread, enum operation_kind kind, void *request);
void wtimep_end_start(struct mpi_thread *thread, int count, void *requests);

/* A call that lets more of a message move, which has been counted before, is another start of it.
 * Returns what is known of the message, by the `handle` of its request or of its match. */
struct pending wtimep_resume_message(struct mpi_thread *thread, mpi_handle handle);

/* These two come before their calls. `thread` and `request` may be NULL. */
void wtimep_cancel_request(struct mpi_thread *thread, const void *request);
void wtimep_forget_request(const void *request);

/* clang-format off */

#define THE_HANDLE (&(mpi_slot[]){mpi_store(mpi_argument(handle))})
#define COMPLETED(done, list) ((struct completed){done, list, status})
#define HOOKS_OWN_REQUEST NOTHING, wtimep_end_starting(thread, OP_NONE, request)
#define HOOKS_OPAQUE_REQUEST NOTHING, wtimep_end_starting(thread, OP_UNKNOWN, request)
#define HOOKS_WAIT(count, done, list)                                                              \
    status = watch_requests(thread, count, request, status),                                       \
    end_completion(thread, NULL, COMPLETED(done, list))
#define HOOKS_TEST(count, done, list)                                                              \
    status = watch_requests(thread, count, request, status),                                       \
    wtimep_end_test(thread, flag, COMPLETED(done, list))
#define HOOKS_PEEK                                                                                 \
    keep_requests(thread, number, request), wtimep_end_test(thread, flag, (struct completed){0})
#define HOOKS_PEEK_AT_HANDLE                                                                       \
    keep_requests(thread, 1, THE_HANDLE), wtimep_end_test(thread, flag, (struct completed){0})
#define HOOKS_START(count) NOTHING, wtimep_end_start(thread, count, request)
#define HOOKS_CANCEL wtimep_cancel_request(thread, request), wtimep_end_alone(thread, STATE_INSIDE)
#define HOOKS_FREE_REQUEST wtimep_forget_request(request), wtimep_end_alone(thread, STATE_INSIDE)

/* clang-format on */

#endif
