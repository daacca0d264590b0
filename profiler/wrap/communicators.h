/* The calls that make and free communicators. See calls.h for the form of a row. */
#ifndef WTIME_WRAP_COMMUNICATORS_INCLUDED
#define WTIME_WRAP_COMMUNICATORS_INCLUDED

#include "collectives.h"

/* A collective on `comm` that leaves the handle of a new object at `made`. */
void wtimep_end_making(struct mpi_thread *thread, mpi_handle comm, enum object_kind kind,
                       void *made, void *request);

/* A collective of the members of the new communicator at `made`. */
void wtimep_end_founding(struct mpi_thread *thread, void *made);

void wtimep_before_spawn(int root, mpi_handle comm);

/* clang-format off */

#define MAKES(X, name, kind, ...)                                                                  \
    X(name, NOTHING, wtimep_end_making(thread, comm, kind, made, NULL), WAITED, __VA_ARGS__)
#define DUPLICATES(X, name, ...)                                                                   \
    X(name, NOTHING, wtimep_end_making(thread, comm, OBJECT_COMM, made, request), NOTHING,         \
      __VA_ARGS__)
#define FOUNDS(X, name, ...)                                                                       \
    X(name, NOTHING, wtimep_end_founding(thread, made), WAITED, __VA_ARGS__)
#define SPAWNS(X, name, ...)                                                                       \
    X(name, wtimep_before_spawn(root, comm), wtimep_end_alone(thread, STATE_UNSPLIT), WAITED,      \
      __VA_ARGS__)
#define FREES(X, name, kind, pattern)                                                              \
    X(name, wtimep_forget_object(thread, kind, made),                                              \
      wtimep_end_collective(thread, &thread->spare, pattern, NO_SIZE_CLASS), WAITED, made)

#define COMMUNICATOR_CALLS(X)                                                                      \
    MAKES(X, Comm_dup, OBJECT_COMM, comm, made)                                                    \
    MAKES(X, Comm_dup_with_info, OBJECT_COMM, comm, info, made)                                    \
    MAKES(X, Comm_create, OBJECT_COMM, comm, group, made)                                          \
    MAKES(X, Comm_split, OBJECT_COMM, comm, number, number2, made)                                 \
    MAKES(X, Comm_split_type, OBJECT_COMM, comm, mode, number, info, made)                         \
    MAKES(X, Intercomm_merge, OBJECT_COMM, comm, mode, made)                                       \
    MAKES(X, Cart_create, OBJECT_COMM, comm, number, list, list2, mode, made)                      \
    MAKES(X, Cart_sub, OBJECT_COMM, comm, list, made)                                              \
    MAKES(X, Graph_create, OBJECT_COMM, comm, number, list, list2, mode, made)                     \
    MAKES(X, Dist_graph_create, OBJECT_COMM,                                                       \
          comm, number, list, list2, list3, list4, info, mode, made)                               \
    MAKES(X, Dist_graph_create_adjacent, OBJECT_COMM,                                              \
          comm, number, list, list2, number2, list3, list4, info, mode, made)                      \
    DUPLICATES(X, Comm_idup, comm, made, request)                                                  \
    DUPLICATES(X, Comm_idup_with_info, comm, info, made, request)                                  \
    FOUNDS(X, Comm_create_group, comm, group, tag, made)                                           \
    FOUNDS(X, Comm_create_from_group, group, name, info, handler, made)                            \
    FOUNDS(X, Intercomm_create, comm, peer, comm2, peer2, tag, made)                               \
    FOUNDS(X, Intercomm_create_from_groups, group, peer, group2, peer2, name, info, handler, made) \
    FREES(X, Comm_free, OBJECT_COMM, NEEDS_NOBODY)                                                 \
    FREES(X, Comm_disconnect, OBJECT_COMM, NEEDS_ALL)                                              \
    X(Comm_set_info, NOTHING,                                                                      \
      ON_COMM(wtimep_end_collective(thread, object, NEEDS_NOBODY, NO_SIZE_CLASS)), WAITED,         \
      comm, info)                                                                                  \
    SPAWNS(X, Comm_spawn, name, list, number, info, root, comm, made, out)                         \
    SPAWNS(X, Comm_spawn_multiple, number, name, list, list2, list3, root, comm, made, out)        \
    FOUNDS(X, Comm_accept, name, info, root, comm, made)                                           \
    FOUNDS(X, Comm_connect, name, info, root, comm, made)                                          \
    FOUNDS(X, Comm_join, number, made)                                                             \
    UNSPLIT(X, Publish_name, name, info, list)                                                     \
    UNSPLIT(X, Unpublish_name, name, info, list)                                                   \
    UNSPLIT(X, Lookup_name, name, info, out)                                                       \
    UNSPLIT(X, Session_finalize, made)

/* clang-format on */

#endif
