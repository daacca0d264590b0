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

/* Asking MPI for a datatype's size each time would be a sixth of a wrapper's cost. */
struct datatype {
    struct registered registered;
    _Atomic int64_t bytes_plus_1; /* 0 if it is not known */
};
extern struct registry wtimep_datatypes __attribute__((visibility("hidden")));

/* Returns the size. */
int64_t wtimep_learn_type(mpi_handle type);

/* With a count of 0, the type may be null. */
ALWAYS_INLINE int64_t bytes_of(int64_t count, mpi_handle argument)
{
    const mpi_handle type = mpi_argument(argument);
    const struct datatype *known = registry_at(&wtimep_datatypes, (uint64_t)type, 0);
    const int64_t bytes = known ? known->bytes_plus_1 - 1 : UNKNOWN_BYTES;

    return count * (UNLIKELY(bytes < 0) && count > 0 ? wtimep_learn_type(type) : bytes);
}

#define BYTES(count, type) bytes_of(count, type)

/* The next three read an array with an element for each member of `object`, which is in scope. */
#define OWN_BYTES(counts, type) BYTES((counts)[object->collectives.member], type)
#define MEAN_BYTES(counts, type)                                                                   \
    wtimep_mean_bytes(object->size, counts, sizeof *(counts), NULL, type)
#define MEAN_BYTES_OF_TYPES(counts, types)                                                         \
    wtimep_mean_bytes(object->size, counts, sizeof *(counts), types, 0)

/* `counts` holds integers of `count_bytes` each. `types` is an array of handles, or else NULL. */
int64_t wtimep_mean_bytes(int ranks, const void *counts, size_t count_bytes, const void *types,
                          mpi_handle type);

#endif
