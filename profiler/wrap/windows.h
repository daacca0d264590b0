/* One-sided communication. See calls.h for the form of a row. */
#ifndef WTIME_WRAP_WINDOWS_INCLUDED
#define WTIME_WRAP_WINDOWS_INCLUDED

#include "communicators.h"

/* In general active-target synchronization, a post is like a message to each origin, and the
 * completion of an access like one to each target. `flag` is NULL for a call that waits. */
void wtimep_end_post(struct mpi_thread *thread, struct object *window, mpi_handle group);
void wtimep_end_access_start(struct mpi_thread *thread, struct object *window, mpi_handle group);
void wtimep_end_access(struct mpi_thread *thread, struct object *window);
void wtimep_end_exposure(struct mpi_thread *thread, struct object *window, const int *flag);

/* clang-format off */

#define THE_WINDOW wtimep_object_of(thread, OBJECT_WINDOW, mpi_argument(window))

/* A target may or may not have to be inside MPI for an access to go on. */
#define ACCESSES(X, name, rname, ...)                                                              \
    UNSPLIT(X, name, __VA_ARGS__, window)                                                          \
    STARTS(X, rname, OP_UNKNOWN, __VA_ARGS__, window)

#define LARGE_WINDOW_CALLS(X)                                                                      \
    MAKES(X, Win_create, OBJECT_WINDOW, buffer, address, unit, info, comm, made)                   \
    MAKES(X, Win_allocate, OBJECT_WINDOW, address, unit, info, comm, out, made)                    \
    MAKES(X, Win_allocate_shared, OBJECT_WINDOW, address, unit, info, comm, out, made)             \
    ACCESSES(X, Put, Rput, buffer, count, type, peer, address, count2, type2)                      \
    ACCESSES(X, Get, Rget, buffer, count, type, peer, address, count2, type2)                      \
    ACCESSES(X, Accumulate, Raccumulate, buffer, count, type, peer, address, count2, type2, op)    \
    ACCESSES(X, Get_accumulate, Rget_accumulate,                                                   \
             from, count, type, to, count2, type2, peer, address, count3, type3, op)

#define WINDOW_CALLS(X)                                                                            \
    MAKES(X, Win_create_dynamic, OBJECT_WINDOW, info, comm, made)                                  \
    FREES(X, Win_free, OBJECT_WINDOW, NEEDS_ALL)                                                   \
    X(Win_fence, NOTHING, wtimep_end_collective(thread, THE_WINDOW, NEEDS_ALL, NO_SIZE_CLASS),     \
      WAITED, mode, window)                                                                        \
    X(Win_set_info, NOTHING,                                                                       \
      wtimep_end_collective(thread, THE_WINDOW, NEEDS_NOBODY, NO_SIZE_CLASS), WAITED,              \
      window, info)                                                                                \
    X(Win_post, NOTHING, wtimep_end_post(thread, THE_WINDOW, group), NOTHING, group, mode, window) \
    X(Win_start, NOTHING, wtimep_end_access_start(thread, THE_WINDOW, group), WAITED,              \
      group, mode, window)                                                                         \
    X(Win_complete, NOTHING, wtimep_end_access(thread, THE_WINDOW), WAITED, window)                \
    X(Win_wait, NOTHING, wtimep_end_exposure(thread, THE_WINDOW, NULL), WAITED, window)            \
    X(Win_test, NOTHING, wtimep_end_exposure(thread, THE_WINDOW, flag), WAITED, window, flag)      \
    UNSPLIT(X, Fetch_and_op, from, to, type, peer, address, op, window)                            \
    UNSPLIT(X, Compare_and_swap, from, buffer, to, type, peer, address, window)                    \
    UNSPLIT(X, Win_lock, number, peer, mode, window)                                               \
    UNSPLIT(X, Win_lock_all, mode, window)                                                         \
    UNSPLIT(X, Win_unlock, peer, window)                                                           \
    UNSPLIT(X, Win_unlock_all, window)                                                             \
    UNSPLIT(X, Win_flush, peer, window)                                                            \
    UNSPLIT(X, Win_flush_all, window)                                                              \
    UNSPLIT(X, Win_flush_local, peer, window)                                                      \
    UNSPLIT(X, Win_flush_local_all, window)                                                        \
    UNSPLIT(X, Win_sync, window)

/* clang-format on */

#endif
