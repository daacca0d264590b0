/* One-sided communication. See wrappers.c for the hooks. */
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

#define HOOKS_BEGIN_EXPOSURE NOTHING, wtimep_end_post(thread, THE_WINDOW, group)
#define HOOKS_BEGIN_ACCESS NOTHING, wtimep_end_access_start(thread, THE_WINDOW, group)
#define HOOKS_END_ACCESS NOTHING, wtimep_end_access(thread, THE_WINDOW)
#define HOOKS_END_EXPOSURE(flag) NOTHING, wtimep_end_exposure(thread, THE_WINDOW, flag)

/* clang-format on */

#endif
