#include "private_config.h"

#include <stdlib.h>

#include "collectives.h"
#include "requests.h"

struct registry wtimep_requests;
atomic_int wtimep_unsettled_count;

/* What stands for the requests beyond a limit. */
static const struct operation ANY_MESSAGE = {OP_RECEIVE, ANY_STREAM, NO_ORDINAL, ANY_PEER};

static struct pending *pending_of(mpi_handle handle)
{
    struct request *request = registry_at(&wtimep_requests, (uint64_t)handle, 0);

    return request ? &request->pending : NULL;
}

struct pending wtimep_known_request(mpi_handle handle)
{
    const struct pending *pending = pending_of(handle);

    if (handle == wtimep_mpi.request_null)
        return (struct pending){.need = {.kind = OP_NONE}};
    return pending ? *pending : (struct pending){.need = {.kind = OP_UNKNOWN}, .tag = NO_TAG};
}

void wtimep_clear_request(struct pending *pending)
{
    if (pending->is_unsettled)
        wtimep_unsettled_count--;
    wtimep_release_object(pending->object);
    *pending = (struct pending){.need = pending->need};
}

void wtimep_forget_request(const void *request)
{
    struct pending *pending = request ? pending_of(mpi_load(request)) : NULL;

    if (pending)
        wtimep_clear_request(pending);
}

void wtimep_post_wildcard(const struct lane *lane, struct pending *pending)
{
    pending->posted = lane_now(lane);
    if (!pending->is_unsettled)
        wtimep_unsettled_count++;
    pending->is_unsettled = true;
}

/* The message is taken out of its stream at once, since a program may free the request without
 * completing it, and cancelling seldom fails. */
void wtimep_cancel_request(struct mpi_thread *thread, const void *request)
{
    struct pending *pending = thread && request ? pending_of(mpi_load(request)) : NULL;

    if (!pending || pending->is_unsettled || !is_message(pending->need) ||
        has_wildcard(pending->need))
        return;
    wtimep_lane_recount(&thread->lane, pending->need, -1);
    pending->is_unsettled = true;
    wtimep_unsettled_count++;
}

static bool reserve_watched(struct mpi_thread *thread, int count)
{
    if (count > thread->watched_capacity) {
        free(thread->watched);
        thread->watched = calloc((size_t)count, sizeof *thread->watched + wtimep_mpi.status.bytes);
        thread->watched_capacity = thread->watched ? count : 0;
    }
    return thread->watched;
}

void *wtimep_watch_unsettled(struct mpi_thread *thread, const void *requests, void *statuses)
{
    const int count = thread->request_count;

    if (!reserve_watched(thread, count))
        return statuses;
    for (int i = 0; i < count; i++) {
        struct pending *home = pending_of(mpi_load_element(requests, i));

        thread->watched[i].home = NULL;
        if (!home || !home->is_unsettled)
            continue;
        thread->watched[i] = (struct watched){home, *home};
        thread->watched_count = count;
        if (!home->persistence) {
            home->is_unsettled = false;
            home->object = NULL;
        }
    }
    return thread->watched_count && is_ignored(statuses) ? &thread->watched[count] : statuses;
}

static void settle(struct lane *lane, struct pending *pending, const void *status)
{
    struct operation *need = &pending->need;
    int is_cancelled = 0;

    wtimep_mpi.Test_cancelled((intptr_t)status, &is_cancelled);
    if (is_cancelled) {
        need->kind = OP_NONE;
    } else if (pending->object) {
        *need = wtimep_received_on(pending->object, status);
        need->ordinal = wtimep_lane_recount(lane, *need, 1);
        wtimep_lane_log_message(lane, *need, pending->posted);
    } else {
        wtimep_lane_recount(lane, *need, 1);
    }
    pending->is_unsettled = false;
    wtimep_unsettled_count--;
    if (!pending->persistence)
        wtimep_release_object(pending->object);
}

/* With no active request, `count` or the element of `list` is MPI_UNDEFINED. */
void wtimep_settle(struct mpi_thread *thread, int count, const int *list, const void *statuses)
{
    struct watched *const watched = thread->watched;

    for (int i = 0; i < count && i < thread->watched_count; i++) {
        const int index = list ? list[i] : i;

        if (index >= 0 && index < thread->watched_count && watched[index].home)
            settle(&thread->lane, &watched[index].pending,
                   (const char *)statuses + (size_t)i * wtimep_mpi.status.bytes);
    }
    for (const struct watched *at = watched; at < watched + thread->watched_count; at++)
        if (at->home && (at->pending.is_unsettled || at->pending.persistence))
            *at->home = at->pending;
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

    for (int i = 0; i < thread->request_count && i < MAX_KEPT_REQUESTS; i++) {
        const struct operation need = thread->watched_count && thread->watched[i].home
                                          ? thread->watched[i].pending.need
                                          : wtimep_known_request(thread->requests[i]).need;

        if (need.kind != OP_NONE)
            count = add_need(needs, count, need);
    }
    return thread->request_count > MAX_KEPT_REQUESTS ? add_need(needs, count, ANY_MESSAGE) : count;
}

/* For the instants at which the thread was computing, its coming back to a collective's request
 * counts as another start, as in wtimep_sample_computing(). */
void wtimep_sample_completion(struct mpi_thread *thread, struct row *row, enum sample_state state,
                              int64_t seen_ns)
{
    struct lane *lane = &thread->lane;
    struct operation needs[MAX_NEEDS];
    const size_t count = find_needs(thread, needs);

    for (size_t i = 0; i < count; i++)
        if (is_collective(needs[i]))
            wtimep_log_start(lane, lane_now(lane), seen_ns, lane->mpi_ns, needs[i]);
    wtimep_sample_call(lane, row, state, needs, count);
}

void wtimep_end_test(struct mpi_thread *thread, const int *flag, struct completed done)
{
    end_completion(thread, flag, done);
}

void wtimep_end_starting(struct mpi_thread *thread, enum operation_kind kind, void *request)
{
    lane_begin(&thread->lane);
    end_or_defer(thread, (struct operation){.kind = kind}, NO_TAG, request);
}

static void start_persistent(struct mpi_thread *thread, struct pending *pending)
{
    if (pending->persistence == PERSISTENT_COLLECTIVE) {
        pending->need = wtimep_start_collective(thread, pending->object, pending->pattern);
    } else {
        struct route route = wtimep_lane_route(&thread->lane, pending->pattern);

        pending->need = lane_start_message(&thread->lane, &route, pending->bytes);
        if (pending->object)
            wtimep_post_wildcard(&thread->lane, pending);
    }
    lane_leave_open(&thread->lane, pending->need);
}

void wtimep_end_start(struct mpi_thread *thread, int count, void *requests)
{
    lane_begin(&thread->lane);
    for (int i = 0; i < count; i++) {
        struct pending *pending = pending_of(mpi_load_element(requests, i));

        if (pending && pending->persistence)
            start_persistent(thread, pending);
    }
    lane_end(&thread->lane, NO_SIZE_CLASS, STATE_INSIDE, NULL, 0);
}

struct pending wtimep_resume_message(struct mpi_thread *thread, mpi_handle handle)
{
    const struct pending pending = wtimep_known_request(handle);

    lane_begin(&thread->lane);
    wtimep_lane_log_message(&thread->lane, pending.need, lane_now(&thread->lane));
    return pending;
}
