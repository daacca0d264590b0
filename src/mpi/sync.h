/* What the files of libwtime-mpi share. They call MPI by its PMPI_ names, which keeps their
 * messages out of the user's profile, and works inside MPI_Init, before a profiler is ready. */
#ifndef WTIME_MPI_CLOCK_INCLUDED
#define WTIME_MPI_CLOCK_INCLUDED

#include <stdbool.h>
#include <wtime/mpi.h>

struct wtime_mpi_clock {
    wtime_sync_clock *global;
    wtime_mpi_clock_info info;
    MPI_Comm all;     /* the private duplicate */
    MPI_Comm sharers; /* the ranks that read the same OS clock as this one */
    MPI_Comm leaders; /* the first rank of each clock; null on the others */
    int rank, size;
    int tag;           /* new for each sync, so that it cannot meet what a failed one left */
    int64_t slack_ns;  /* how far ahead the next start is set; the same on all ranks */
    int64_t needed_ns; /* how much of its slack the last start took on this rank */
};

/* wait.c. These give the CPU away when they have to wait, as an MPI library may not. The first
 * cancels a receive that has not come by `deadline_ns`, on the OS clock. */
int wtimep_mpi_wait(const wtime_mpi_clock *clock, MPI_Request *request, MPI_Status *status,
                    int64_t deadline_ns);
int wtimep_mpi_reduce(const wtime_mpi_clock *clock, MPI_Comm comm, MPI_Op op, int64_t *values,
                      int count);
int wtimep_mpi_dup(const wtime_mpi_clock *clock, MPI_Comm comm, MPI_Comm *copy);
/* The same error class on all ranks: MPI_SUCCESS only if all gave that. */
int wtimep_mpi_agree(const wtime_mpi_clock *clock, int error);

/* sharers.c: sets `sharers`, `leaders`, and all of `info` but the model. */
int wtimep_mpi_find_sharers(wtime_mpi_clock *clock);

static inline int first_error(int first, int second)
{
    return first != MPI_SUCCESS ? first : second;
}

/* MPI would abort the job instead of returning an error. */
static inline bool mpi_is_running(void)
{
    int began = 0, ended = 0;

    PMPI_Initialized(&began);
    PMPI_Finalized(&ended);
    return began && !ended;
}

/* Why collective calls cannot be made on `clock`, or MPI_SUCCESS. */
static inline int unusable(const wtime_mpi_clock *clock)
{
    if (!clock)
        return MPI_ERR_ARG;
    return mpi_is_running() ? MPI_SUCCESS : MPI_ERR_OTHER;
}

#endif
