/* The size of a collective's message, as the table in calls.h names it. These are used only after
 * a call on an intracommunicator has succeeded, so the arguments that they read are valid. */
#ifndef WTIME_SIZES_INCLUDED
#define WTIME_SIZES_INCLUDED

#include <stdatomic.h>

#include "mpi/abi.h"

enum { UNKNOWN_BYTES = -1 };

static inline bool is_in_place(const void *buffer)
{
    return (intptr_t)buffer == wtimep_mpi.in_place;
}

/* Asking MPI for a type's size would be a sixth of a wrapper's cost, so a thread remembers the last
 * answer, for as long as no type has been freed. */
struct known_type {
    mpi_handle type;
    int64_t bytes;
    unsigned types_freed;
};

extern _Thread_local struct known_type wtimep_known_type __attribute__((tls_model("initial-exec")));
extern atomic_uint wtimep_types_freed;

void wtimep_learn_type(mpi_handle type);

/* With a count of 0, the type may be null. */
static inline int64_t bytes_of(int64_t count, mpi_handle type)
{
    if (count > 0 && (wtimep_known_type.type != type ||
                      wtimep_known_type.types_freed !=
                          atomic_load_explicit(&wtimep_types_freed, memory_order_relaxed)))
        wtimep_learn_type(type);
    return count * wtimep_known_type.bytes;
}

/* The next three read an array with an element for each rank of `ranks`, which is in scope. */
#define OWN_BYTES(counts, type) bytes_of((counts)[ranks->rank], type)
#define MEAN_BYTES(counts, type)                                                                   \
    wtimep_mean_bytes(ranks->size, counts, sizeof *(counts), NULL, type)
#define MEAN_BYTES_OF_TYPES(counts, types)                                                         \
    wtimep_mean_bytes(ranks->size, counts, sizeof *(counts), types, 0)

/* `counts` holds integers of `count_bytes` each. `types` is an array of handles, or else NULL. */
int64_t wtimep_mean_bytes(int ranks, const void *counts, size_t count_bytes, const void *types,
                          mpi_handle type);

#endif
