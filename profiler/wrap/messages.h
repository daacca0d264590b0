/* Point-to-point calls. See wrappers.c for the hooks. */
#ifndef WTIME_WRAP_MESSAGES_INCLUDED
#define WTIME_WRAP_MESSAGES_INCLUDED

#include "requests.h"
#include "sizes.h"

/* One half of a call. */
struct message {
    mpi_handle comm;
    int peer, tag;
};

/* A negative peer other than the wildcard is MPI_PROC_NULL. */
HOT struct operation find_operation(struct mpi_thread *thread, enum operation_kind kind,
                                    struct message message)
{
    if (message.peer < 0 && message.peer != wtimep_mpi.any_source)
        return (struct operation){.kind = OP_NONE};

    struct object *object = comm_of(thread, message.comm);
    const uint32_t stream = tag_stream(&object->collectives, message.tag);

    if (message.peer < 0)
        return (struct operation){object->is_local ? kind : OP_UNKNOWN, stream, .peer = ANY_PEER};

    const int peer = world_rank_of(object, message.comm, message.peer);

    return (struct operation){peer == NOT_IN_WORLD ? OP_UNKNOWN : kind, stream, .peer = peer};
}

/* Finds a call's operations before it. */
void wtimep_look_ahead(struct mpi_thread *thread, struct message to, struct message from);

HOT struct operation operation_of(struct mpi_thread *thread, enum operation_kind kind,
                                  struct message message)
{
    if (UNLIKELY(thread->has_looked_ahead))
        return thread->operations[kind == OP_RECEIVE];
    return find_operation(thread, kind, message);
}

HOT struct operation start_message(struct mpi_thread *thread, enum operation_kind kind,
                                   struct message message, int64_t bytes)
{
    const struct operation operation = operation_of(thread, kind, message);

    return operation.kind == kind ? lane_start_message(&thread->lane, operation, bytes) : operation;
}

/* These three only start their messages if there is a `request`. */
HOT void end_send(struct mpi_thread *thread, struct message to, int64_t bytes, void *request)
{
    lane_begin(&thread->lane);
    end_or_defer(thread, start_message(thread, OP_SEND, to, bytes), request);
}

HOT void end_receive(struct mpi_thread *thread, struct message from, void *request)
{
    lane_begin(&thread->lane);
    end_or_defer(thread, start_message(thread, OP_RECEIVE, from, 0), request);
}

void wtimep_end_exchange(struct mpi_thread *thread, struct message to, int64_t bytes,
                         struct message from, void *request);

/* A probe that `takes` the message is the start of a receive. `flag` is NULL for one that waits. */
void wtimep_end_probe(struct mpi_thread *thread, struct message from, bool takes, const int *flag);

void wtimep_end_message_init(struct mpi_thread *thread, enum operation_kind kind,
                             struct message message, int64_t bytes, void *request);

/* It notes the peer, so that a job that hangs can say for whom. */
HOT void note_peer(struct mpi_thread *thread, struct message from)
{
    if (thread) {
        thread->lane.event.has_peer = true;
        thread->lane.event.peer = from.peer;
        thread->lane.event.tag = from.tag;
    }
}

#define FIRST ((struct message){comm, peer, tag})
#define SECOND ((struct message){comm, peer2, tag2})
#define BYTES_TO_PEER (peer < 0 ? 0 : BYTES(count, type))
#define SENT_BYTES SIZE_KNOWN(BYTES_TO_PEER)

/* The `before` hooks. `from` is the half that receives, or else the only one. */
#define WILL_START(from, size)                                                                     \
    (looks_ahead(thread, comm) ? wtimep_look_ahead(thread, FIRST, from), SIZE_AHEAD(size) : NOTHING)
#define WILL_WAIT(from, size) (WILL_START(from, size), note_peer(thread, from))

/* clang-format off */

#define HOOKS_SEND WILL_WAIT(FIRST, BYTES_TO_PEER), end_send(thread, FIRST, SENT_BYTES, NULL)
#define HOOKS_ISEND WILL_START(FIRST, BYTES_TO_PEER), end_send(thread, FIRST, SENT_BYTES, request)
#define HOOKS_SEND_INIT                                                                            \
    NOTHING, wtimep_end_message_init(thread, OP_SEND, FIRST, BYTES_TO_PEER, request)
#define HOOKS_PARTITIONED_SEND_INIT                                                                \
    NOTHING,                                                                                       \
    wtimep_end_message_init(thread, OP_SEND, FIRST, BYTES(number * wide_count, type), request)
#define HOOKS_RECEIVE WILL_WAIT(FIRST, 0), end_receive(thread, FIRST, NULL)
#define HOOKS_IRECEIVE WILL_START(FIRST, 0), end_receive(thread, FIRST, request)
#define HOOKS_RECEIVE_INIT NOTHING, wtimep_end_message_init(thread, OP_RECEIVE, FIRST, 0, request)
#define HOOKS_EXCHANGE                                                                             \
    WILL_WAIT(SECOND, BYTES_TO_PEER), wtimep_end_exchange(thread, FIRST, SENT_BYTES, SECOND, NULL)
#define HOOKS_IEXCHANGE                                                                            \
    WILL_START(SECOND, BYTES_TO_PEER),                                                             \
    wtimep_end_exchange(thread, FIRST, SENT_BYTES, SECOND, request)
#define HOOKS_PROBE(flag) WILL_WAIT(FIRST, 0), wtimep_end_probe(thread, FIRST, false, flag)
#define HOOKS_MATCHED_PROBE(flag) WILL_WAIT(FIRST, 0), wtimep_end_probe(thread, FIRST, true, flag)

/* clang-format on */

#endif
