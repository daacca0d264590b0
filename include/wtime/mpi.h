/* One clock across the ranks of an MPI communicator: the OS clock of its rank 0. Functions that
 * return int are collective, and return an MPI error code. See wtime_mpi(3). */
#ifndef WTIME_MPI_INCLUDED
#define WTIME_MPI_INCLUDED

#include <mpi.h>
#include <wtime/bench.h>
#include <wtime/sync.h>

#if defined(MPI_ABI_VERSION)
#define WTIME_CALLERS_MPI_ABI_ 3
#elif defined(OPEN_MPI)
#define WTIME_CALLERS_MPI_ABI_ 2
#elif defined(MPICH_VERSION)
#define WTIME_CALLERS_MPI_ABI_ 1
#else
#define WTIME_CALLERS_MPI_ABI_ 4
#endif
#if WTIME_MPI_ABI_ && WTIME_MPI_ABI_ != WTIME_CALLERS_MPI_ABI_
#error "libwtime-mpi was built for another MPI: see `pkg-config --variable=mpicc wtime-mpi`"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wtime_mpi_clock wtime_mpi_clock;

/* Makes `*clock`, on a private duplicate of `comm`, in about `budget`; 0 means 0.25 s. */
WTIME_API int wtime_mpi_sync(MPI_Comm comm, wtime_span budget, wtime_mpi_clock **clock);

/* Refines the clock, which never goes back. A failure leaves it as it was, on every rank. */
WTIME_API int wtime_mpi_resync(wtime_mpi_clock *clock, wtime_span budget);

/* Sets `*clock` to NULL. A clock made in a session is freed before MPI_Session_finalize. */
WTIME_API int wtime_mpi_free(wtime_mpi_clock **clock);

/* Global time. From any thread at any moment, even during a resync or after MPI_Finalize. */
WTIME_API wtime_instant wtime_mpi_now(const wtime_mpi_clock *clock);

/* The most that wtime_mpi_now() is off at this moment. From any thread, too. */
WTIME_API wtime_span wtime_mpi_bound(const wtime_mpi_clock *clock);

/* What the last sync found on this rank. Later versions add fields at the end only. */
typedef struct wtime_mpi_clock_info {
    wtime_sync_model model;
    int clocks;         /* how many different clocks the ranks have */
    int leader;         /* the lowest rank that shares this rank's clock */
    int sharers;        /* how many ranks share it */
    int oversubscribed; /* this node has more of the ranks than it has CPUs for them */
} wtime_mpi_clock_info;

/* Fills `*info`; pass `sizeof *info` as `size`. */
WTIME_API void wtime_mpi_info(const wtime_mpi_clock *clock, wtime_mpi_clock_info *info,
                              size_t size);

/* A barrier that all ranks leave at one global instant, `*start`. `*missed` is 1 on a rank that
 * left late, and else 0. Either pointer may be NULL. */
WTIME_API int wtime_mpi_start(wtime_mpi_clock *clock, wtime_instant *start, int *missed);

/* wtime_bench_next() for all ranks: a pass lasts from one agreed instant until the last rank ends
 * it. This one returns 1 or 0, and leaves its MPI error code in `bench->error`. */
WTIME_API int wtime_mpi_bench_next(wtime_bench *bench, wtime_mpi_clock *clock);

/* On a tie, the lowest rank is named. */
typedef struct wtime_mpi_stats {
    wtime_span min, mean, max;
    int min_rank, max_rank;
} wtime_mpi_stats;

/* Each rank gives a span, and gets the statistics of them all. */
WTIME_API int wtime_mpi_span_stats(wtime_mpi_clock *clock, wtime_span span, wtime_mpi_stats *stats);

/* Each rank gives two global instants, and gets the latest end minus the earliest start. */
WTIME_API int wtime_mpi_makespan(wtime_mpi_clock *clock, wtime_instant start, wtime_instant end,
                                 wtime_span *makespan);

/* Rank 0 writes the region profile summed over the ranks, or one trace on the global clock with a
 * lane for each rank. Only its `path` counts, and is read as in <wtime/profile.h>. */
WTIME_API int wtime_mpi_profile_write(wtime_mpi_clock *clock, const char *path);
WTIME_API int wtime_mpi_trace_write(wtime_mpi_clock *clock, const char *path);

#ifdef __cplusplus
}
#endif

#endif
