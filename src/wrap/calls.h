/* The table of the MPI calls that wtime-run wraps, and the means to define a wrapper from a row.
 *
 * A row is a name and its parameters. Each parameter's name gives its type, by the list at the end.
 * Every call in a list that is marked LARGE also has a large-count form, whose name ends in _c. */
#ifndef WTIME_CALLS_INCLUDED
#define WTIME_CALLS_INCLUDED

#include "mpi/abi.h"

/* clang-format off */

/* The blocking collectives have two more columns. The first is true if no rank can leave before all
 * have entered. The second is the bytes that a rank exchanges with each other one; see sizes.h. */
#define EACH_LARGE_COLLECTIVE(X)                                                                   \
    X(Bcast, false, bytes_of(count, type), buffer, count, type, root, comm)                        \
    X(Reduce, false, bytes_of(count, type), from, to, count, type, op, root, comm)                 \
    X(Allreduce, true, bytes_of(count, type), from, to, count, type, op, comm)                     \
    X(Scan, false, bytes_of(count, type), from, to, count, type, op, comm)                         \
    X(Exscan, false, bytes_of(count, type), from, to, count, type, op, comm)                       \
    X(Reduce_scatter_block, true, bytes_of(count, type), from, to, count, type, op, comm)          \
    X(Reduce_scatter, true, MEAN_BYTES(counts, type), from, to, counts, type, op, comm)            \
    X(Gather, false, is_in_place(from) ? bytes_of(count2, type2) : bytes_of(count, type),          \
      from, count, type, to, count2, type2, root, comm)                                            \
    X(Gatherv, false, is_in_place(from) ? OWN_BYTES(counts2, type2) : bytes_of(count, type),       \
      from, count, type, to, counts2, offsets2, type2, root, comm)                                 \
    X(Scatter, false, is_in_place(to) ? bytes_of(count, type) : bytes_of(count2, type2),           \
      from, count, type, to, count2, type2, root, comm)                                            \
    X(Scatterv, false, is_in_place(to) ? OWN_BYTES(counts, type) : bytes_of(count2, type2),        \
      from, counts, offsets, type, to, count2, type2, root, comm)                                  \
    X(Allgather, true, bytes_of(count2, type2), from, count, type, to, count2, type2, comm)        \
    X(Allgatherv, true, MEAN_BYTES(counts2, type2),                                                \
      from, count, type, to, counts2, offsets2, type2, comm)                                       \
    X(Alltoall, true, bytes_of(count2, type2), from, count, type, to, count2, type2, comm)         \
    X(Alltoallv, false, MEAN_BYTES(counts2, type2),                                                \
      from, counts, offsets, type, to, counts2, offsets2, type2, comm)                             \
    X(Alltoallw, false, MEAN_BYTES_OF_TYPES(counts2, types2),                                      \
      from, counts, offsets, types, to, counts2, offsets2, types2, comm)                           \
    X(Neighbor_allgather, false, bytes_of(count, type),                                            \
      from, count, type, to, count2, type2, comm)                                                  \
    X(Neighbor_allgatherv, false, bytes_of(count, type),                                           \
      from, count, type, to, counts2, offsets2, type2, comm)                                       \
    X(Neighbor_alltoall, false, bytes_of(count, type), from, count, type, to, count2, type2, comm) \
    X(Neighbor_alltoallv, false, UNKNOWN_BYTES,                                                    \
      from, counts, offsets, type, to, counts2, offsets2, type2, comm)                             \
    X(Neighbor_alltoallw, false, UNKNOWN_BYTES,                                                    \
      from, counts, offsets, types, to, counts2, offsets2, types2, comm)

#define THE_BARRIER(X) X(Barrier, true, 0, comm)

#define EACH_LARGE_CALL(X)                                                                         \
    X(Send, buffer, count, type, peer, tag, comm)                                                  \
    X(Bsend, buffer, count, type, peer, tag, comm)                                                 \
    X(Rsend, buffer, count, type, peer, tag, comm)                                                 \
    X(Ssend, buffer, count, type, peer, tag, comm)                                                 \
    X(Recv, buffer, count, type, peer, tag, comm, status)                                          \
    X(Mrecv, buffer, count, type, message, status)                                                 \
    X(Sendrecv, from, count, type, peer, tag, to, count2, type2, peer2, tag2, comm, status)        \
    X(Sendrecv_replace, buffer, count, type, peer, tag, peer2, tag2, comm, status)                 \
    X(Isend, buffer, count, type, peer, tag, comm, request)                                        \
    X(Ibsend, buffer, count, type, peer, tag, comm, request)                                       \
    X(Irsend, buffer, count, type, peer, tag, comm, request)                                       \
    X(Issend, buffer, count, type, peer, tag, comm, request)                                       \
    X(Irecv, buffer, count, type, peer, tag, comm, request)                                        \
    X(Imrecv, buffer, count, type, message, request)                                               \
    X(Isendrecv, from, count, type, peer, tag, to, count2, type2, peer2, tag2, comm, request)      \
    X(Isendrecv_replace, buffer, count, type, peer, tag, peer2, tag2, comm, request)               \
    X(Ibcast, buffer, count, type, root, comm, request)                                            \
    X(Ireduce, from, to, count, type, op, root, comm, request)                                     \
    X(Iallreduce, from, to, count, type, op, comm, request)                                        \
    X(Iscan, from, to, count, type, op, comm, request)                                             \
    X(Iexscan, from, to, count, type, op, comm, request)                                           \
    X(Ireduce_scatter_block, from, to, count, type, op, comm, request)                             \
    X(Ireduce_scatter, from, to, counts, type, op, comm, request)                                  \
    X(Igather, from, count, type, to, count2, type2, root, comm, request)                          \
    X(Igatherv, from, count, type, to, counts2, offsets2, type2, root, comm, request)              \
    X(Iscatter, from, count, type, to, count2, type2, root, comm, request)                         \
    X(Iscatterv, from, counts, offsets, type, to, count2, type2, root, comm, request)              \
    X(Iallgather, from, count, type, to, count2, type2, comm, request)                             \
    X(Iallgatherv, from, count, type, to, counts2, offsets2, type2, comm, request)                 \
    X(Ialltoall, from, count, type, to, count2, type2, comm, request)                              \
    X(Ialltoallv, from, counts, offsets, type, to, counts2, offsets2, type2, comm, request)        \
    X(Ialltoallw, from, counts, offsets, types, to, counts2, offsets2, types2, comm, request)      \
    X(Ineighbor_allgather, from, count, type, to, count2, type2, comm, request)                    \
    X(Ineighbor_allgatherv, from, count, type, to, counts2, offsets2, type2, comm, request)        \
    X(Ineighbor_alltoall, from, count, type, to, count2, type2, comm, request)                     \
    X(Ineighbor_alltoallv,                                                                         \
      from, counts, offsets, type, to, counts2, offsets2, type2, comm, request)                    \
    X(Ineighbor_alltoallw,                                                                         \
      from, counts, offsets, types, to, counts2, offsets2, types2, comm, request)

#define EACH_OTHER_CALL(X)                                                                         \
    X(Ibarrier, comm, request)                                                                     \
    X(Start, request)                                                                              \
    X(Startall, number, request)                                                                   \
    X(Pready, partition, handle)                                                                   \
    X(Pready_range, partition, partition2, handle)                                                 \
    X(Pready_list, number, indices, handle)                                                        \
    X(Parrived, handle, partition, flag)                                                           \
    X(Probe, peer, tag, comm, status)                                                              \
    X(Iprobe, peer, tag, comm, flag, status)                                                       \
    X(Mprobe, peer, tag, comm, message, status)                                                    \
    X(Improbe, peer, tag, comm, flag, message, status)                                             \
    X(Wait, request, status)                                                                       \
    X(Waitall, number, request, status)                                                            \
    X(Waitany, number, request, indices, status)                                                   \
    X(Waitsome, number, request, completed, indices, status)                                       \
    X(Test, request, flag, status)                                                                 \
    X(Testall, number, request, flag, status)                                                      \
    X(Testany, number, request, indices, flag, status)                                             \
    X(Testsome, number, request, completed, indices, status)                                       \
    X(Request_get_status, handle, flag, status)

/* The includer defines COUNT as int, or as int64_t for the large-count forms. */
#define TYPE_OF_count COUNT
#define TYPE_OF_count2 COUNT
#define TYPE_OF_counts const COUNT *
#define TYPE_OF_counts2 const COUNT *
#define TYPE_OF_comm mpi_handle
#define TYPE_OF_handle mpi_handle
#define TYPE_OF_op mpi_handle
#define TYPE_OF_type mpi_handle
#define TYPE_OF_type2 mpi_handle
#define TYPE_OF_number int
#define TYPE_OF_partition int
#define TYPE_OF_partition2 int
#define TYPE_OF_peer int
#define TYPE_OF_peer2 int
#define TYPE_OF_root int
#define TYPE_OF_tag int
#define TYPE_OF_tag2 int
#define TYPE_OF_buffer void *
#define TYPE_OF_completed void *
#define TYPE_OF_flag void *
#define TYPE_OF_from void *
#define TYPE_OF_indices void *
#define TYPE_OF_message void *
#define TYPE_OF_offsets void *
#define TYPE_OF_offsets2 void *
#define TYPE_OF_request void *
#define TYPE_OF_status void *
#define TYPE_OF_to void *
#define TYPE_OF_types void *
#define TYPE_OF_types2 void *

/* PARAMETERS(count, type) is `COUNT count, mpi_handle type`, for up to twelve names. */
#define PARAMETERS(...)                                                                            \
    THIRTEENTH(__VA_ARGS__, TYPED_12, TYPED_11, TYPED_10, TYPED_9, TYPED_8, TYPED_7, TYPED_6,      \
               TYPED_5, TYPED_4, TYPED_3, TYPED_2, TYPED_1, )(__VA_ARGS__)
#define THIRTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, chosen, ...) chosen
#define TYPED_1(name) TYPE_OF_##name name
#define TYPED_2(name, ...) TYPED_1(name), TYPED_1(__VA_ARGS__)
#define TYPED_3(name, ...) TYPED_1(name), TYPED_2(__VA_ARGS__)
#define TYPED_4(name, ...) TYPED_1(name), TYPED_3(__VA_ARGS__)
#define TYPED_5(name, ...) TYPED_1(name), TYPED_4(__VA_ARGS__)
#define TYPED_6(name, ...) TYPED_1(name), TYPED_5(__VA_ARGS__)
#define TYPED_7(name, ...) TYPED_1(name), TYPED_6(__VA_ARGS__)
#define TYPED_8(name, ...) TYPED_1(name), TYPED_7(__VA_ARGS__)
#define TYPED_9(name, ...) TYPED_1(name), TYPED_8(__VA_ARGS__)
#define TYPED_10(name, ...) TYPED_1(name), TYPED_9(__VA_ARGS__)
#define TYPED_11(name, ...) TYPED_1(name), TYPED_10(__VA_ARGS__)
#define TYPED_12(name, ...) TYPED_1(name), TYPED_11(__VA_ARGS__)

/* clang-format on */

#endif
