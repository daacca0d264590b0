/* One-sided communication. See calls.h for the form of a row. */
#ifndef WTIME_CALLS_WINDOWS_INCLUDED
#define WTIME_CALLS_WINDOWS_INCLUDED

/* clang-format off */

/* A target may or may not have to be inside MPI for an access to go on. */
#define ACCESSES(X, name, rname, ...)                                                              \
    X(name, BLOCKING, OPAQUE, __VA_ARGS__, window)                                                 \
    X(rname, LOCAL, OPAQUE_REQUEST, __VA_ARGS__, window, request)

#define LARGE_WINDOW_CALLS(X)                                                                      \
    X(MPI_Win_create, BLOCKING, MAKE(WINDOW), buffer, address, unit, info, comm, made)             \
    X(MPI_Win_allocate, BLOCKING, MAKE(WINDOW), address, unit, info, comm, out, made)              \
    X(MPI_Win_allocate_shared, BLOCKING, MAKE(WINDOW), address, unit, info, comm, out, made)       \
    ACCESSES(X, MPI_Put, MPI_Rput, buffer, count, type, peer, address, count2, type2)              \
    ACCESSES(X, MPI_Get, MPI_Rget, buffer, count, type, peer, address, count2, type2)              \
    ACCESSES(X, MPI_Accumulate, MPI_Raccumulate,                                                   \
             buffer, count, type, peer, address, count2, type2, op)                                \
    ACCESSES(X, MPI_Get_accumulate, MPI_Rget_accumulate,                                           \
             from, count, type, to, count2, type2, peer, address, count3, type3, op)

#define WINDOW_CALLS(X)                                                                            \
    X(MPI_Win_create_dynamic, BLOCKING, MAKE(WINDOW), info, comm, made)                            \
    X(MPI_Win_free, BLOCKING, FREE(WINDOW, NEEDS_ALL), made)                                       \
    X(MPI_Win_fence, BLOCKING, TOGETHER(WINDOW, NEEDS_ALL), mode, window)                          \
    X(MPI_Win_set_info, BLOCKING, TOGETHER(WINDOW, NEEDS_NOBODY), window, info)                    \
    X(MPI_Win_post, LOCAL, BEGIN_EXPOSURE, group, mode, window)                                    \
    X(MPI_Win_start, BLOCKING, BEGIN_ACCESS, group, mode, window)                                  \
    X(MPI_Win_complete, BLOCKING, END_ACCESS, window)                                              \
    X(MPI_Win_wait, BLOCKING, END_EXPOSURE(NULL), window)                                          \
    X(MPI_Win_test, BLOCKING, END_EXPOSURE(flag), window, flag)                                    \
    X(MPI_Fetch_and_op, BLOCKING, OPAQUE, from, to, type, peer, address, op, window)               \
    X(MPI_Compare_and_swap, BLOCKING, OPAQUE, from, buffer, to, type, peer, address, window)       \
    X(MPI_Win_lock, BLOCKING, OPAQUE, number, peer, mode, window)                                  \
    X(MPI_Win_lock_all, BLOCKING, OPAQUE, mode, window)                                            \
    X(MPI_Win_unlock, BLOCKING, OPAQUE, peer, window)                                              \
    X(MPI_Win_unlock_all, BLOCKING, OPAQUE, window)                                                \
    X(MPI_Win_flush, BLOCKING, OPAQUE, peer, window)                                               \
    X(MPI_Win_flush_all, BLOCKING, OPAQUE, window)                                                 \
    X(MPI_Win_flush_local, BLOCKING, OPAQUE, peer, window)                                         \
    X(MPI_Win_flush_local_all, BLOCKING, OPAQUE, window)                                           \
    X(MPI_Win_sync, BLOCKING, OPAQUE, window)

/* clang-format on */

#endif
