/* The calls that make and free communicators. See calls.h for the form of a row. */
#ifndef WTIME_CALLS_COMMUNICATORS_INCLUDED
#define WTIME_CALLS_COMMUNICATORS_INCLUDED

/* clang-format off */

/* MAKE is a collective on `comm` that makes an object. FOUND is a collective of the members of the
 * new communicator alone. Both leave the new handle at `made`, where FREE finds it. */
#define COMMUNICATOR_CALLS(X)                                                                      \
    X(MPI_Comm_dup, BLOCKING, MAKE(COMM), comm, made)                                              \
    X(MPI_Comm_dup_with_info, BLOCKING, MAKE(COMM), comm, info, made)                              \
    X(MPI_Comm_create, BLOCKING, MAKE(COMM), comm, group, made)                                    \
    X(MPI_Comm_split, BLOCKING, MAKE(COMM), comm, number, number2, made)                           \
    X(MPI_Comm_split_type, BLOCKING, MAKE(COMM), comm, mode, number, info, made)                   \
    X(MPI_Intercomm_merge, BLOCKING, MAKE(COMM), comm, mode, made)                                 \
    X(MPI_Cart_create, BLOCKING, MAKE(COMM), comm, number, list, list2, mode, made)                \
    X(MPI_Cart_sub, BLOCKING, MAKE(COMM), comm, list, made)                                        \
    X(MPI_Graph_create, BLOCKING, MAKE(COMM), comm, number, list, list2, mode, made)               \
    X(MPI_Dist_graph_create, BLOCKING, MAKE(COMM),                                                 \
      comm, number, list, list2, list3, list4, info, mode, made)                                   \
    X(MPI_Dist_graph_create_adjacent, BLOCKING, MAKE(COMM),                                        \
      comm, number, list, list2, number2, list3, list4, info, mode, made)                          \
    X(MPI_Comm_idup, LOCAL, IMAKE(COMM), comm, made, request)                                      \
    X(MPI_Comm_idup_with_info, LOCAL, IMAKE(COMM), comm, info, made, request)                      \
    X(MPI_Comm_create_group, BLOCKING, FOUND, comm, group, tag, made)                              \
    X(MPI_Comm_create_from_group, BLOCKING, FOUND, group, name, info, handler, made)               \
    X(MPI_Intercomm_create, BLOCKING, FOUND, comm, peer, comm2, peer2, tag, made)                  \
    X(MPI_Intercomm_create_from_groups, BLOCKING, FOUND,                                           \
      group, peer, group2, peer2, name, info, handler, made)                                       \
    X(MPI_Comm_free, BLOCKING, FREE(COMM, NEEDS_NOBODY), made)                                     \
    X(MPI_Comm_disconnect, BLOCKING, FREE(COMM, NEEDS_ALL), made)                                  \
    X(MPI_Comm_set_info, BLOCKING, TOGETHER(COMM, NEEDS_NOBODY), comm, info)                       \
    X(MPI_Comm_spawn, SPAWNING, FOUND, name, list, number, info, root, comm, made, out)            \
    X(MPI_Comm_spawn_multiple, SPAWNING, FOUND,                                                    \
      number, name, list, list2, list3, root, comm, made, out)                                     \
    X(MPI_Comm_accept, BLOCKING, FOUND, name, info, root, comm, made)                              \
    X(MPI_Comm_connect, BLOCKING, FOUND, name, info, root, comm, made)                             \
    X(MPI_Comm_join, BLOCKING, FOUND, number, made)                                                \
    X(MPI_Publish_name, BLOCKING, OPAQUE, name, info, list)                                        \
    X(MPI_Unpublish_name, BLOCKING, OPAQUE, name, info, list)                                      \
    X(MPI_Lookup_name, BLOCKING, OPAQUE, name, info, out)                                          \
    X(MPI_Session_finalize, BLOCKING, OPAQUE, made)

/* clang-format on */

#endif
