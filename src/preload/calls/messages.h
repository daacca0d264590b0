/* Point-to-point calls, and those that start and complete requests. See calls.h for the form of a
 * row. */
#ifndef WTIME_CALLS_MESSAGES_INCLUDED
#define WTIME_CALLS_MESSAGES_INCLUDED

/* clang-format off */

#define SENDS(X, name, iname)                                                                      \
    X(name, BLOCKING, SEND, buffer, count, type, peer, tag, comm)                                  \
    X(iname, LOCAL, ISEND, buffer, count, type, peer, tag, comm, request)                          \
    X(name##_init, LOCAL, SEND_INIT, buffer, count, type, peer, tag, comm, request)

#define EXCHANGES(X, name, iname, ...)                                                             \
    X(name, BLOCKING, EXCHANGE, __VA_ARGS__, status)                                               \
    X(iname, LOCAL, IEXCHANGE, __VA_ARGS__, request)

#define LARGE_MESSAGE_CALLS(X)                                                                     \
    SENDS(X, MPI_Send, MPI_Isend)                                                                  \
    SENDS(X, MPI_Bsend, MPI_Ibsend)                                                                \
    SENDS(X, MPI_Rsend, MPI_Irsend)                                                                \
    SENDS(X, MPI_Ssend, MPI_Issend)                                                                \
    X(MPI_Recv, BLOCKING, RECEIVE, buffer, count, type, peer, tag, comm, status)                   \
    X(MPI_Irecv, LOCAL, IRECEIVE, buffer, count, type, peer, tag, comm, request)                   \
    X(MPI_Recv_init, LOCAL, RECEIVE_INIT, buffer, count, type, peer, tag, comm, request)           \
    EXCHANGES(X, MPI_Sendrecv, MPI_Isendrecv,                                                      \
              from, count, type, peer, tag, to, count2, type2, peer2, tag2, comm)                  \
    EXCHANGES(X, MPI_Sendrecv_replace, MPI_Isendrecv_replace,                                      \
              buffer, count, type, peer, tag, peer2, tag2, comm)                                   \
    X(MPI_Mrecv, BLOCKING, MATCHED_RECEIVE(NULL), buffer, count, type, message, status)            \
    X(MPI_Imrecv, LOCAL, MATCHED_RECEIVE(request), buffer, count, type, message, request)          \
    X(MPI_Buffer_detach, BLOCKING, OPAQUE, buffer, out)                                            \
    X(MPI_Comm_detach_buffer, BLOCKING, OPAQUE, comm, buffer, out)                                 \
    X(MPI_Session_detach_buffer, BLOCKING, OPAQUE, handle, buffer, out)

/* MPI_Buffer_flush has no parameter, and passing on one that is not there does no harm. */
#define MESSAGE_CALLS(X)                                                                           \
    X(MPI_Probe, BLOCKING, PROBE(NULL, NULL), peer, tag, comm, status)                             \
    X(MPI_Iprobe, BLOCKING, PROBE(flag, NULL), peer, tag, comm, flag, status)                      \
    X(MPI_Mprobe, BLOCKING, PROBE(NULL, message), peer, tag, comm, message, status)                \
    X(MPI_Improbe, BLOCKING, PROBE(flag, message), peer, tag, comm, flag, message, status)         \
    X(MPI_Psend_init, LOCAL, PARTITIONED_SEND_INIT,                                                \
      buffer, number, wide_count, type, peer, tag, comm, info, request)                            \
    X(MPI_Precv_init, LOCAL, PARTITIONED_RECEIVE_INIT,                                             \
      buffer, number, wide_count, type, peer, tag, comm, info, request)                            \
    X(MPI_Pready, LOCAL, READY, number, handle)                                                    \
    X(MPI_Pready_range, LOCAL, READY, number, number2, handle)                                     \
    X(MPI_Pready_list, LOCAL, READY, number, list, handle)                                         \
    X(MPI_Buffer_flush, BLOCKING, OPAQUE, mode)                                                    \
    X(MPI_Comm_flush_buffer, BLOCKING, OPAQUE, comm)                                               \
    X(MPI_Session_flush_buffer, BLOCKING, OPAQUE, handle)

/* WAIT and TEST name the number of requests in the array `request`, how many of them a call that
 * succeeds has completed, and the list of those unless they are all. A PEEK completes none. Where
 * `flag` is the number of requests that are done, 0 means failure too. */
#define REQUEST_CALLS(X)                                                                           \
    X(MPI_Wait, BLOCKING, WAIT(1, 1, NULL), request, status)                                       \
    X(MPI_Waitall, BLOCKING, WAIT(number, number, NULL), number, request, status)                  \
    X(MPI_Waitany, BLOCKING, WAIT(number, 1, list), number, request, list, status)                 \
    X(MPI_Waitsome, BLOCKING, WAIT(number, *(int *)out, list), number, request, out, list, status) \
    X(MPI_Test, BLOCKING, TEST(1, 1, NULL), request, flag, status)                                 \
    X(MPI_Testall, BLOCKING, TEST(number, number, NULL), number, request, flag, status)            \
    X(MPI_Testany, BLOCKING, TEST(number, 1, list), number, request, list, flag, status)           \
    X(MPI_Testsome, BLOCKING, TEST(number, *(int *)flag, list),                                    \
      number, request, flag, list, status)                                                         \
    X(MPI_Request_get_status, BLOCKING, PEEK_AT_HANDLE, handle, flag, status)                      \
    X(MPI_Request_get_status_all, BLOCKING, PEEK, number, request, flag, status)                   \
    X(MPI_Request_get_status_any, BLOCKING, PEEK, number, request, list, flag, status)             \
    X(MPI_Request_get_status_some, BLOCKING, PEEK, number, request, flag, list, status)            \
    X(MPI_Parrived, BLOCKING, PEEK_AT_HANDLE, handle, number, flag)                                \
    X(MPI_Grequest_start, LOCAL, OPAQUE_REQUEST, list, list2, list3, buffer, request)              \
    X(MPI_Cancel, LOCAL, CANCEL, request)                                                          \
    X(MPI_Start, LOCAL, START(1), request)                                                         \
    X(MPI_Startall, LOCAL, START(number), number, request)                                         \
    X(MPI_Request_free, LOCAL, FREE_REQUEST, request)

/* clang-format on */

#endif
