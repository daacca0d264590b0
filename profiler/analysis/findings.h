/* What the analysis finds in the records of a job. The formats print this, and decide nothing.
 *
 * Counts and the times in calls are exact. Waiting is estimated from samples, and a field that is
 * named `error_ns` is the standard error of the estimate before it. Times are summed over ranks and
 * threads. The time in MPI is the sum of waiting, transfer and the unsplit time. */
#ifndef WTIME_FINDINGS_INCLUDED
#define WTIME_FINDINGS_INCLUDED

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "regions/arena.h"
#include "regions/mark.h"

/* The calls of one blocking collective with messages of one size class. */
struct size_finding {
    int64_t max_bytes; /* negative if the size is not known */
    int64_t count, total_ns, wait_ns;
    int64_t samples;
    bool has_few_samples; /* too few, or too many unsplit ones, to tell waiting from the rest */
};

struct call_finding {
    const char *name;
    int64_t count, total_ns;
    int64_t between_polls_ns; /* the gaps in tight loops of failed polls, which count as MPI */
    int64_t wait_ns, error_ns, transfer_ns, unsplit_ns;
    int last_rank;          /* the late rank that caused most of the waiting, or NO_RANK */
    int ranks;              /* how many ranks made the call */
    int64_t min_ns, max_ns; /* the least and the most `total_ns` of one of them */
    int min_rank, max_rank;
    struct size_finding *sizes; /* the smallest first */
    size_t size_count;
};

/* A place in the program that makes an MPI call. The analysis gives `object` and `offset`, from
 * which the symbol and the line can be looked up. For a Python script it gives the other three. */
struct site_finding {
    const char *function; /* the MPI call */
    const char *object;   /* the path of an executable or a library, or NULL */
    uint64_t offset;      /* an address inside the call instruction, as the object's file has it */
    const char *symbol, *file; /* NULL if unknown */
    int line;                  /* 0 if unknown */
    int64_t wait_ns;           /* waiting inside this call */
    int64_t caused_ns;         /* waiting that was caused by the computing that ends here */

    struct site_finding *caller; /* the program's call that leads here, or NULL */
    uint64_t fingerprint;        /* as in record/sites.h, or 0 if unknown */
    const char *problem;         /* why the lookup found no line, or NULL */
};

enum lateness_reason {
    LATE_FOR_WORK,    /* it had its CPU, so it has more work */
    LATE_FOR_CPU,     /* it was ready to run, but another process had its CPU */
    LATE_FOR_RANKS,   /* likewise, and ranks of this job share its CPUs */
    LATE_FOR_THREADS, /* likewise, and its own threads kept its CPUs busy */
    LATE_FOR_SLEEP,   /* it slept or was blocked, as for a file */
    LATE_FOR_KERNEL,  /* it ran in the kernel, as for file I/O or page faults */
    LATE_FOR_UNKNOWN
};

/* A rank that causes more waiting than noise or the clock's error can explain. */
struct late_finding {
    int rank;
    int64_t caused_ns, error_ns;
    const char *function;      /* the call in which the others waited for it most */
    struct site_finding *site; /* where most of its late computing ends, or NULL */
    enum lateness_reason reason;
    int64_t reason_ns;    /* how much more time it lost in that way than the others; not for work */
    bool computes_longer; /* than the others, over the whole run */
    bool is_late_throughout;
    int64_t from_ns, until_ns; /* otherwise, the part of the run with most of that waiting */
};

enum { MAX_AWAITED_PEERS = 8 };

struct awaited_peer {
    int rank, tag; /* a world rank; either is negative if it may be any, or is not known */
};

/* What a rank was doing when its record was saved, one for each thread that was inside MPI. */
struct open_call {
    int rank;
    const char *function;
    int64_t for_ns;
    int peer, tag; /* as the program gave them; negative if the call has none, or for a wildcard */
    struct site_finding *site; /* or NULL; calls at one place share it */
    uint64_t site_key;
    bool is_polling, is_first_at_site;
    bool is_collective; /* `awaited` has the other members, or none if those are all ranks */
    bool is_sure;       /* it needs those that it awaits, and does not only perhaps need them */
    int awaited_count;
    struct awaited_peer awaited[MAX_AWAITED_PEERS];
};

enum hang {
    NO_HANG,
    HANG_OF_SOME,            /* the ranks that are `is_awaited` wait for each other */
    HANG_FOR_ABSENT,         /* those that are `is_held_up` wait for those that are `is_awaited` */
    HANG_PERHAPS_FOR_ABSENT, /* all may do so, since whom they need is not known */
    HANG_OF_ALL /* all ranks have stalled, and the open calls wait for none outside MPI */
};

struct rank_finding {
    bool is_present; /* false if its record is missing; then all else is zero */
    bool is_late;    /* it is among the job's `late` ranks */
    bool is_as_slow; /* it is not, but it computes as long as the worst of them */
    const char *host;
    const char *cpus; /* those that it may use, such as "0-3,8" */
    int64_t run_ns, compute_ns, mpi_ns, wait_ns, caused_ns;
    int64_t cpu_ns; /* of all its threads */
    double queued;  /* the share of the run in which it was ready to run, but had no CPU */
    enum lateness_reason rival; /* who had its CPU then */
    int64_t outside_ns; /* in a partial record: since its last MPI call ended; 0 if inside one */
    int64_t ending_ns;  /* when its record ends; unlike `run_ns`, it counts pauses */
    int64_t copy_age_s; /* if `is_copy`, how old that is now */
    bool is_stalled;    /* when a partial run ended, none of its calls had ended for a while */
    bool is_awaited;    /* it holds up a job that hangs */
    bool is_held_up;    /* it waits for such a rank outside MPI, perhaps through others */
    bool is_copy;       /* its record is a copy that was made while it ran */
};

struct slice_finding {
    int64_t start_ns, length_ns; /* from the start of the run */
    int64_t mpi_ns, wait_ns;
    int late_rank; /* or NO_RANK */
};

/* One rank in one slice. These are estimates, in nanoseconds. */
struct cell {
    float mpi, wait, caused;
};

struct peer_finding {
    int from, to;
    int64_t messages, bytes;
};

enum loss {
    LOSS_IMBALANCE, /* waiting that goes back to a rank's computing */
    LOSS_CPU,       /* ranks are ready to run, but have no CPU */
    LOSS_SMALL_MESSAGES,
    LOSS_TRANSFER, /* of any other kind */
    LOSS_SERIALIZED,
    LOSS_UNKNOWN, /* waiting without a cause, and unsplit time */
    LOSSES
};

#define MINOR_LOSS 0.1 /* a loss below this share of the run is called minor */

enum { MATRIX_SIDE = 64 };

/* Empty when zeroed. The arena holds all that the pointers lead to. */
struct findings {
    struct arena arena;

    const char *command, *job_id, *library; /* empty if unknown */
    const char *partial;                    /* why the run is not all there, or NULL */
    int64_t date_s;
    int ranks, present_ranks, hosts;

    int64_t wall_ns;      /* the longest run of any rank, less what MPI_Pcontrol switched off */
    int64_t rank_time_ns; /* the sum of the ranks' runs */
    int64_t compared_ns;  /* the part of `wall_ns` in which all ranks were measured, and ran */
    int64_t paused_ns;    /* for how long MPI_Pcontrol had some rank switched off */
    int64_t suspended_ns; /* for how long the whole job stood still */
    int64_t clock_bound_ns;
    int64_t mpi_ns, transfer_ns, unsplit_ns;
    int64_t
        left_out_ns; /* the unsplit time outside `compared_ns`, or in threads that only listen */
    int64_t wait_ns, error_ns;
    int64_t caused_ns;     /* the part of the waiting that goes back to a rank's computing */
    int64_t serialized_ns; /* the part in which the ranks take turns, which is nobody's imbalance */
    int64_t balanced_ns;   /* `wall_ns` less the mean of `caused_ns` */
    int instants;          /* how often the job was sampled */

    /* These are shares of `compared_ns`. The efficiencies are negative if that is too short. */
    double load_balance, communication, parallel;
    double mpi_share; /* for which a call held up the mean rank */
    double losses[LOSSES];

    enum loss largest_loss;
    int most_queued_rank;          /* the one that adds most to LOSS_CPU */
    const char *transfer_function; /* the call with the most transfer */
    int64_t small_bytes;           /* the size of its messages, for LOSS_SMALL_MESSAGES */
    bool is_brief;    /* `compared_ns` is too short for the CPU times to mean anything */
    bool naps;        /* it seems balanced, but the ranks may be waiting asleep between polls */
    bool is_balanced; /* no rank is late, and every loss is minor */
    const char *late_host; /* the host of all late ranks, if they are several and it is not the
                              only one; or NULL */

    struct rank_finding *per_rank; /* `ranks` of them */
    struct slice_finding *slices;
    struct cell *cells; /* cells[rank * slice_count + slice] */
    size_t slice_count;
    struct late_finding *late; /* all of them, the worst first */
    size_t late_count;
    struct call_finding *calls; /* the longest first */
    size_t call_count;
    struct site_finding *sites; /* at most some tens; the largest sum of the two times first */
    size_t site_count;
    const char *lookup_note;      /* a sentence on why sites have no lines, or NULL */
    struct open_call *open_calls; /* by rank; only if the run is partial */
    size_t open_call_count;
    struct peer_finding *peers; /* at most some thousands; the most bytes first */
    size_t peer_count;
    int64_t peers_left_out; /* pairs of ranks that are not in that list */
    int64_t *matrix;        /* bytes: matrix[from / matrix_step * matrix_side + to / matrix_step] */
    int matrix_side, matrix_step; /* the side is at most MATRIX_SIDE */
    struct wait_mark *marks;      /* bounded in number; only if they were asked for */
    size_t mark_count;

    /* The end of a partial run. With `copies` or `has_no_shares`, the efficiencies are negative. */
    enum hang hang;
    bool has_no_shares;      /* the ending took so long that shares of the time mean nothing */
    int copies;              /* the ranks that left only a copy */
    int64_t first_ending_ns; /* when the rank ended whose reason `partial` gives */
};

#endif
