/* Point-to-point calls. See wrappers.c for the hooks.
 *
 * The route of a message is found before its call, since another thread may free the communicator
 * during the call, and since a job that hangs has to say for whom it waits. */
#ifndef WTIME_WRAP_MESSAGES_INCLUDED
#define WTIME_WRAP_MESSAGES_INCLUDED

#include "requests.h"
#include "sizes.h"

void wtimep_learn_half(struct mpi_thread *thread, struct half *half, enum operation_kind kind,
                       mpi_handle comm, int peer, int tag);

ALWAYS_INLINE struct half *find_half(struct mpi_thread *thread, enum operation_kind kind,
                                     mpi_handle comm, int peer, int tag)
{
    if (!thread)
        return NULL;

    const uint32_t key = (uint32_t)comm + ((uint32_t)peer << 10) + (uint32_t)tag;
    struct half *half =
        &thread->halves[kind == OP_RECEIVE][key * UINT32_C(2654435761) >> (32 - ROUTE_BITS)];

    if (UNLIKELY(half->comm != comm || half->peer != peer || half->tag != tag ||
                 half->generation != wtimep_generation))
        wtimep_learn_half(thread, half, kind, comm, peer, tag);
    return half;
}

/* Before a call that waits for its halves, of which one may be NULL. Returns the status that it has
 * to be given, since a wildcard receive learns its stream from that. */
ALWAYS_INLINE void *await_halves(struct mpi_thread *thread, const struct half *send,
                                 const struct half *receive, void *status)
{
    const struct half *shown = receive ? receive : send;

    if (!thread || !shown)
        return status;
    thread->awaited[0] = send;
    thread->awaited[1] = receive;
    thread->lane.event.peer = shown->peer;
    thread->lane.event.tag = shown->tag;
    thread->lane.event.has_peer = true;
    return receive && UNLIKELY(!receive->generation) && is_ignored(status) ? thread->status
                                                                           : status;
}

/* After the call has succeeded. A wildcard remains one if `status` is NULL. */
void wtimep_finish_half(struct mpi_thread *thread, struct half *half, enum operation_kind kind,
                        const void *status);

ALWAYS_INLINE struct operation start_half(struct mpi_thread *thread, struct half *half,
                                          enum operation_kind kind, int64_t bytes,
                                          const void *status)
{
    if (UNLIKELY(!half->generation))
        wtimep_finish_half(thread, half, kind, status);
    return lane_start_message(&thread->lane, &half->route, bytes);
}

/* Hands a wildcard's communicator over to its request, which may be NULL. */
void wtimep_defer_wildcard(struct mpi_thread *thread, struct half *half, struct pending *pending);

/* These three only start their messages if there is a `request`, and then have no `status`. */
ALWAYS_INLINE void end_send(struct mpi_thread *thread, struct half *half, int64_t bytes,
                            void *request)
{
    lane_begin(&thread->lane);
    end_or_defer(thread, start_half(thread, half, OP_SEND, bytes, NULL), half->tag, request);
}

ALWAYS_INLINE void end_receive(struct mpi_thread *thread, struct half *half, void *status,
                               void *request)
{
    lane_begin(&thread->lane);

    struct pending *pending =
        end_or_defer(thread, start_half(thread, half, OP_RECEIVE, 0, status), half->tag, request);

    if (UNLIKELY(half->held))
        wtimep_defer_wildcard(thread, half, pending);
}

void wtimep_end_exchange(struct mpi_thread *thread, struct half *send, int64_t bytes,
                         struct half *receive, void *status, void *request);

/* `flag` is NULL for a probe that waits. One that leaves a handle at `message` starts a receive. */
void wtimep_end_probe(struct mpi_thread *thread, struct half *half, const int *flag, void *message,
                      void *status);
void wtimep_end_matched_receive(struct mpi_thread *thread, void *request);
void wtimep_end_ready(struct mpi_thread *thread, mpi_handle request);
void wtimep_end_message_init(struct mpi_thread *thread, struct half *half, enum operation_kind kind,
                             bool is_partitioned, int64_t bytes, void *request);

/* clang-format off */

#define FIND_SEND struct half *const send = find_half(thread, OP_SEND, comm, peer, tag)
#define FIND_RECEIVE(peer, tag)                                                                    \
    struct half *const receive = find_half(thread, OP_RECEIVE, comm, peer, tag)
#define SENT_BYTES (peer < 0 ? 0 : BYTES(count, type))

#define HOOKS_SEND                                                                                 \
    FIND_SEND; await_halves(thread, send, NULL, NULL), end_send(thread, send, SENT_BYTES, NULL)
#define HOOKS_ISEND FIND_SEND, end_send(thread, send, SENT_BYTES, request)
#define HOOKS_SEND_INIT                                                                            \
    FIND_SEND, wtimep_end_message_init(thread, send, OP_SEND, false, SENT_BYTES, request)
#define HOOKS_PARTITIONED_SEND_INIT                                                                \
    FIND_SEND,                                                                                     \
    wtimep_end_message_init(thread, send, OP_SEND, true, BYTES(number * wide_count, type), request)
#define HOOKS_READY NOTHING, wtimep_end_ready(thread, handle)

#define HOOKS_RECEIVE                                                                              \
    FIND_RECEIVE(peer, tag); status = await_halves(thread, NULL, receive, status),                 \
    end_receive(thread, receive, status, NULL)
#define HOOKS_IRECEIVE FIND_RECEIVE(peer, tag), end_receive(thread, receive, NULL, request)
#define HOOKS_RECEIVE_INIT                                                                         \
    FIND_RECEIVE(peer, tag), wtimep_end_message_init(thread, receive, OP_RECEIVE, false, 0, request)
#define HOOKS_PARTITIONED_RECEIVE_INIT                                                             \
    FIND_RECEIVE(peer, tag), wtimep_end_message_init(thread, receive, OP_RECEIVE, true, 0, request)
#define HOOKS_PROBE(flag, message)                                                                 \
    FIND_RECEIVE(peer, tag); status = await_halves(thread, NULL, receive, status),                 \
    wtimep_end_probe(thread, receive, flag, message, status)
#define HOOKS_MATCHED_RECEIVE(request)                                                             \
    keep_requests(thread, 1, message), wtimep_end_matched_receive(thread, request)

#define HOOKS_EXCHANGE                                                                             \
    FIND_SEND; FIND_RECEIVE(peer2, tag2); status = await_halves(thread, send, receive, status),    \
    wtimep_end_exchange(thread, send, SENT_BYTES, receive, status, NULL)
#define HOOKS_IEXCHANGE                                                                            \
    FIND_SEND; FIND_RECEIVE(peer2, tag2),                                                          \
    wtimep_end_exchange(thread, send, SENT_BYTES, receive, NULL, request)

/* clang-format on */

#endif
