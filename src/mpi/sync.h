/* One clock over a communicator, on the ABI table. libwtime-mpi and wtime-run --global share it.
 * Functions that return int are collective, and return an MPI error code. */
#ifndef WTIME_MPI_SYNC_INCLUDED
#define WTIME_MPI_SYNC_INCLUDED

#include <wtime/sync.h>

#include "abi.h"

/* On `leaders` and `group`. */
enum { SYNC_TAG = 1, RESYNC_TAG };

/* What one harmonized start passes on to the next. It begins as zeros. */
struct start_history {
    int64_t lead_ns;   /* from the last arrival to the start; the same on all ranks */
    int64_t needed_ns; /* the lead time that this rank needed for the last start */
    bool blocks;       /* the ranks agree by a blocking reduction; the same on all ranks */
};

struct wtime_mpi_clock {
    wtime_sync_clock *global;
    wtime_sync_model model;
    struct sync_history *history;
    int64_t origin_ns;       /* the time on rank 0's OS clock at which `global` reads 0 */
    int64_t worst_found_ns;  /* the largest correction that a resync has made */
    int64_t worst_proven_ns; /* the largest, less that resync's own error bound */
    mpi_handle all;          /* the private duplicate */
    mpi_handle group;        /* the node group: the ranks that read the same OS clock as this one */
    mpi_handle leaders;      /* the first rank of each node group; null on the others */
    int rank, size;
    int clocks, leader, group_size;
    bool is_oversubscribed; /* this node has more of the ranks than it has CPUs for them */
    bool was_starved;       /* this rank lacked a CPU for much of the last measurement */
    bool is_in_session;     /* it was made without MPI_Init */
    int64_t warn_after_ns;  /* during a sync, the wait that is reported; otherwise 0 */
    struct start_history starts;
};

/* sync.c: the bodies of wtime_mpi_sync(), wtime_mpi_resync() and wtime_mpi_free(). The caller has
 * checked the arguments. */
int wtimep_mpi_sync(mpi_handle comm, wtime_span budget, struct wtime_mpi_clock **clock);
int wtimep_mpi_resync(struct wtime_mpi_clock *clock, wtime_span budget);
int wtimep_mpi_free(struct wtime_mpi_clock *clock);

/* Afterwards the clock can still be read. */
int wtimep_mpi_free_communicators(struct wtime_mpi_clock *clock);

/* An error if MPI is not running, and otherwise 0. A call into MPI would then abort the job. */
int wtimep_mpi_unusable(const struct wtime_mpi_clock *clock);

/* Slews to `model`, and returns the local time at which that will be done. One caller at a time. */
wtime_instant wtimep_mpi_adopt(struct wtime_mpi_clock *clock, const wtime_sync_model *model,
                               wtime_span slew);

/* The model, with its offset changed so that global time counts from `origin_ns`. */
wtime_sync_model wtimep_mpi_shown_model(const struct wtime_mpi_clock *clock);

/* groups.c: finds the node groups, and sets the fields that describe them. */
int wtimep_mpi_find_groups(struct wtime_mpi_clock *clock);

/* start.c: wtime_mpi_start() on `comm`, whose ranks all have `clock`. */
int wtimep_mpi_start(const struct wtime_mpi_clock *clock, mpi_handle comm,
                     struct start_history *history, wtime_instant *start, bool *missed);

/* wait.c. These yield the CPU while they wait, which an MPI library may not do. wtimep_mpi_wait()
 * cancels a receive that has not come by `deadline_ns`, on the OS clock, and then returns
 * WAIT_TIMED_OUT, which is no MPI error code. */
enum { WAIT_TIMED_OUT = -1 };
int wtimep_mpi_wait(const struct wtime_mpi_clock *clock, mpi_slot *request, int64_t deadline_ns);
int wtimep_mpi_reduce(const struct wtime_mpi_clock *clock, mpi_handle comm, mpi_handle op,
                      int64_t *values, int count);
int wtimep_mpi_dup(const struct wtime_mpi_clock *clock, mpi_handle comm, mpi_handle *copy);

/* Returns the same error class on all ranks. It is 0 only if `error` is 0 on all of them. */
int wtimep_mpi_agree(const struct wtime_mpi_clock *clock, int error);

/* Exactly `size` bytes, which fits an int, to or from one rank of `clock->all`. A send ends only
 * once it is received, so that many senders cannot flood one rank. These two are not collective. */
int wtimep_mpi_send(const struct wtime_mpi_clock *clock, int peer, const void *bytes, size_t size);
int wtimep_mpi_receive(const struct wtime_mpi_clock *clock, int peer, void *bytes, size_t size);

#endif
