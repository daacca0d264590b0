/* What libwtime-calls keeps for each communicator on which a blocking collective was called. */
#ifndef WTIME_COMMUNICATORS_INCLUDED
#define WTIME_COMMUNICATORS_INCLUDED

#include <stdatomic.h>

#include "mpi/sync.h"

/* MPI lets only one thread at a time make a collective call on a communicator, so only that thread
 * touches its record's plain fields. A record's memory is reused but never freed, so any thread may
 * read `comm`.
 */
struct communicator {
    _Atomic mpi_handle comm; /* 0 while the record is unused */
    bool is_in_world;        /* it is an intracommunicator, and has no ranks of another job */
    /* Open MPI 4 mismatches a non-blocking collective with those of an MPI_Comm_idup that is in
     * progress. Ranks see that end at different calls, so the mark stays. */
    bool had_idup;
    int rank, size;
    struct batch *batch; /* waits.c: the arrivals that have not been reduced yet */
    int batch_size;
    struct start_history starts;
    atomic_int holds;        /* one for the program, and one for each reduction in progress */
    int (*free)(mpi_slot *); /* how the program asked for it to be freed */
    struct communicator *next, *next_unused;
};

enum { COMMUNICATOR_CACHE_SIZE = 256 };
extern struct communicator *_Atomic wtimep_communicator_cache[COMMUNICATOR_CACHE_SIZE];

static inline size_t cache_index(mpi_handle comm)
{
    return ((uint32_t)comm * UINT32_C(2654435761)) >> 24; /* Knuth's multiplicative hash */
}

/* Once, inside MPI_Init. `on_free` is called when the program frees a communicator, while that can
 * still be used. It should wait for the holds to end, but for no longer than `patience_ns`. */
typedef void communicator_hook(struct communicator *record, int64_t patience_ns);
void wtimep_communicators_start(communicator_hook *on_free);

/* Ends a hold. Whoever gets true has ended the last, and has to free the communicator. */
static inline bool communicator_release(struct communicator *record)
{
    return atomic_fetch_sub(&record->holds, 1) == 1;
}

int wtimep_communicator_free(struct communicator *record);

/* Makes the record if there is none. NULL for a communicator that is being freed. */
struct communicator *wtimep_communicator_find(mpi_handle comm);

/* The same, quickly, for the argument of a collective call that has succeeded. */
static inline struct communicator *communicator_of(mpi_handle argument)
{
    const mpi_handle comm = mpi_argument(argument);
    struct communicator *record =
        atomic_load_explicit(&wtimep_communicator_cache[cache_index(comm)], memory_order_acquire);

    if (record && atomic_load_explicit(&record->comm, memory_order_acquire) == comm)
        return record;
    return wtimep_communicator_find(comm);
}

/* Inside MPI_Finalize: calls `on_free` for the communicators that are left, and then `drain`, which
 * has to end all holds. */
void wtimep_communicators_finish(void (*drain)(void));

#endif
