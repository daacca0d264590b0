/* The calls that make and free communicators. See wrappers.c for the hooks. */
#ifndef WTIME_WRAP_COMMUNICATORS_INCLUDED
#define WTIME_WRAP_COMMUNICATORS_INCLUDED

#include "collectives.h"

/* A collective on `comm` that leaves the handle of a new object at `made`. */
void wtimep_end_making(struct mpi_thread *thread, mpi_handle comm, enum object_kind kind,
                       void *made, void *request);

/* A collective of the members of the new communicator at `made`. */
void wtimep_end_founding(struct mpi_thread *thread, void *made);

/* clang-format off */

#define THE_COMM comm_of(thread, comm)
#define THE_WINDOW wtimep_object_of(thread, OBJECT_WINDOW, mpi_argument(window))
#define THE_FILE wtimep_object_of(thread, OBJECT_FILE, (mpi_handle)file)

#define HOOKS_MAKE(kind)                                                                           \
    await_members(thread, comm, true), wtimep_end_making(thread, comm, OBJECT_##kind, made, NULL)
#define HOOKS_IMAKE(kind) NOTHING, wtimep_end_making(thread, comm, OBJECT_##kind, made, request)
#define HOOKS_FOUND NOTHING, wtimep_end_founding(thread, made)
#define HOOKS_FREE(kind, pattern)                                                                  \
    wtimep_forget_object(thread, OBJECT_##kind, made),                                             \
    wtimep_end_collective(thread, &thread->spare, pattern, NO_SIZE_CLASS)
#define HOOKS_TOGETHER(kind, pattern)                                                              \
    NOTHING, wtimep_end_collective(thread, THE_##kind, pattern, NO_SIZE_CLASS)
#define HOOKS_ITOGETHER(kind)                                                                      \
    NOTHING, wtimep_end_icollective(thread, THE_##kind, NEEDS_ALL, request)

/* clang-format on */

#endif
