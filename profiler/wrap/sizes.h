/* The sizes of messages, as the tables of calls name them. They read only the arguments that count
 * on this rank. They come after a call that has succeeded, so those are valid. */
#ifndef WTIME_WRAP_SIZES_INCLUDED
#define WTIME_WRAP_SIZES_INCLUDED

#include "thread.h"

enum { UNKNOWN_BYTES = -1 };

static inline bool is_in_place(const void *buffer)
{
    return (intptr_t)buffer == wtimep_mpi.in_place;
}

void wtimep_learn_type(const struct mpi_thread *thread, struct cached *cached, mpi_handle type);

/* Asking MPI each time would be a sixth of a wrapper's cost. With a count of 0, the type may be
 * null. */
HOT int64_t bytes_of(struct mpi_thread *thread, int64_t count, mpi_handle argument)
{
    const mpi_handle type = mpi_argument(argument);
    struct cached *cached = cached_for(thread, TYPE_CACHE, type);

    if (UNLIKELY(!holds(cached, TYPE_CACHE, type)) && count > 0)
        wtimep_learn_type(thread, cached, type);
    return count * cached->bytes;
}

#define BYTES(count, type) bytes_of(thread, count, type)

/* The next three read an array with an element for each member of `object`, which is in scope. */
#define OWN_BYTES(counts, type) BYTES((counts)[object->collectives.member], type)
#define MEAN_BYTES(counts, type)                                                                   \
    wtimep_mean_bytes(thread, object->size, counts, sizeof *(counts), NULL, type)
#define MEAN_BYTES_OF_TYPES(counts, types)                                                         \
    wtimep_mean_bytes(thread, object->size, counts, sizeof *(counts), types, 0)

/* `counts` holds integers of `count_bytes` each. `types` is an array of handles, or else NULL. */
int64_t wtimep_mean_bytes(struct mpi_thread *thread, int ranks, const void *counts,
                          size_t count_bytes, const void *types, mpi_handle type);

#endif
