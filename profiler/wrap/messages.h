/* Point-to-point calls. See calls.h for the form of a row. */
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

#define SENDS(X, name, iname)                                                                      \
    X(name, WILL_WAIT(FIRST, BYTES_TO_PEER), end_send(thread, FIRST, SENT_BYTES, NULL),            \
      WAITED, buffer, count, type, peer, tag, comm)                                                \
    X(iname, WILL_START(FIRST, BYTES_TO_PEER), end_send(thread, FIRST, SENT_BYTES, request),       \
      NOTHING, buffer, count, type, peer, tag, comm, request)                                      \
    X(name##_init, NOTHING,                                                                        \
      wtimep_end_message_init(thread, OP_SEND, FIRST, BYTES_TO_PEER, request),                     \
      NOTHING, buffer, count, type, peer, tag, comm, request)

#define EXCHANGES(X, name, iname, ...)                                                             \
    X(name, WILL_WAIT(SECOND, BYTES_TO_PEER),                                                      \
      wtimep_end_exchange(thread, FIRST, SENT_BYTES, SECOND, NULL), WAITED, __VA_ARGS__, status)   \
    X(iname, WILL_START(SECOND, BYTES_TO_PEER),                                                    \
      wtimep_end_exchange(thread, FIRST, SENT_BYTES, SECOND, request), NOTHING,                    \
      __VA_ARGS__, request)

#define PROBES(X, name, iname, takes, ...)                                                         \
    X(name, WILL_WAIT(FIRST, 0), wtimep_end_probe(thread, FIRST, takes, NULL), WAITED,             \
      peer, tag, comm, __VA_ARGS__)                                                                \
    X(iname, WILL_WAIT(FIRST, 0), wtimep_end_probe(thread, FIRST, takes, flag), WAITED,            \
      peer, tag, comm, flag, __VA_ARGS__)

#define LARGE_MESSAGE_CALLS(X)                                                                     \
    SENDS(X, Send, Isend)                                                                          \
    SENDS(X, Bsend, Ibsend)                                                                        \
    SENDS(X, Rsend, Irsend)                                                                        \
    SENDS(X, Ssend, Issend)                                                                        \
    X(Recv, WILL_WAIT(FIRST, 0), end_receive(thread, FIRST, NULL), WAITED,                         \
      buffer, count, type, peer, tag, comm, status)                                                \
    X(Irecv, WILL_START(FIRST, 0), end_receive(thread, FIRST, request), NOTHING,                   \
      buffer, count, type, peer, tag, comm, request)                                               \
    X(Recv_init, NOTHING, wtimep_end_message_init(thread, OP_RECEIVE, FIRST, 0, request), NOTHING, \
      buffer, count, type, peer, tag, comm, request)                                               \
    EXCHANGES(X, Sendrecv, Isendrecv,                                                              \
              from, count, type, peer, tag, to, count2, type2, peer2, tag2, comm)                  \
    EXCHANGES(X, Sendrecv_replace, Isendrecv_replace,                                              \
              buffer, count, type, peer, tag, peer2, tag2, comm)                                   \
    QUICK(X, Mrecv, buffer, count, type, message, status)                                          \
    STARTS(X, Imrecv, OP_NONE, buffer, count, type, message)                                       \
    UNSPLIT(X, Buffer_detach, buffer, out)                                                         \
    UNSPLIT(X, Comm_detach_buffer, comm, buffer, out)                                              \
    UNSPLIT(X, Session_detach_buffer, handle, buffer, out)

/* MPI_Buffer_flush has no parameter, and passing on one that is not there does no harm. */
#define MESSAGE_CALLS(X)                                                                           \
    PROBES(X, Probe, Iprobe, false, status)                                                        \
    PROBES(X, Mprobe, Improbe, true, message, status)                                              \
    X(Psend_init, NOTHING,                                                                         \
      wtimep_end_message_init(thread, OP_SEND, FIRST, BYTES(number * wide_count, type), request),  \
      NOTHING, buffer, number, wide_count, type, peer, tag, comm, info, request)                   \
    X(Precv_init, NOTHING, wtimep_end_message_init(thread, OP_RECEIVE, FIRST, 0, request),         \
      NOTHING, buffer, number, wide_count, type, peer, tag, comm, info, request)                   \
    QUICK(X, Pready, number, handle)                                                               \
    QUICK(X, Pready_range, number, number2, handle)                                                \
    QUICK(X, Pready_list, number, list, handle)                                                    \
    UNSPLIT(X, Buffer_flush, mode)                                                                 \
    UNSPLIT(X, Comm_flush_buffer, comm)                                                            \
    UNSPLIT(X, Session_flush_buffer, handle)

/* clang-format on */

#endif
