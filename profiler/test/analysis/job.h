/* A simulated MPI job. Its ranks run in virtual time, and their calls go through real lanes into
 * real records, so the true waiting is known exactly and every run is the same. */
#ifndef TEST_ANALYSIS_JOB_INCLUDED
#define TEST_ANALYSIS_JOB_INCLUDED

#include "analysis/analyse.h"
#include "record/calls_lane.h"

enum { MS = 1000000, US = 1000, MAX_SIDES = 64 };

enum sim_call {
    SIM_IRECV,
    SIM_ISEND,
    SIM_WAITALL,
    SIM_TESTALL,
    SIM_SEND,
    SIM_RECV,
    SIM_ALLREDUCE,
    SIM_BCAST,
    SIM_SCAN,
    SIM_WRITE,
    SIM_FINALIZE,
    SIM_CALLS
};

/* A rank with its main thread, or another thread, which uses the recorder, the world, the run and
 * the clock of its `main`. */
struct sim_rank {
    struct sim_rank *main, *next_thread;
    int number;
    struct recorder recorder;
    struct lane lane, *used; /* which is `lane`, but for sim_use_lane() */
    struct collectives world;
    struct record_run run;
    int64_t now_ns;
    int64_t skew_ns; /* what its clock is ahead by, unknown to the sync */
    float error_ns;  /* what the sync takes its error to be */
    int host;        /* a host has one clock */
    uint16_t sites[SIM_CALLS], site_count;
    struct operation needs[2 * MAX_SIDES];
};

struct sim {
    int size, threads;
    struct sim_rank **ranks; /* and after them the other `threads` */
    int64_t transfer_ns;     /* from the last start that a call needs to its exit */
    int64_t wait_ns;         /* the truth */
    bool polls;              /* a halo is completed by a loop of tests */
    int64_t poll_ns, poll_gap_ns;
    struct record *records;
};

struct sim sim_start(int size);

/* Starts another thread in a rank, and returns its index in `sim->ranks`. sim_alone() and
 * sim_message() take that in place of a rank. To give a thread its rank's halos and collectives,
 * swap the two elements. */
int sim_add_thread(struct sim *sim, int rank);

/* Gives a thread a zeroed lane in place of its own, before its first call. */
void sim_use_lane(struct sim_rank *thread, struct lane *lane);

/* Fills in the event of a call from now to `exit_ns`, and moves the thread there. */
struct lane *sim_stamp(struct sim_rank *rank, enum sim_call call, int64_t exit_ns);

/* One call of a rank's that needs nobody and takes `ns`. */
void sim_alone(struct sim *sim, int rank, enum sim_call call, enum sample_state state, int64_t ns);

/* Each rank exchanges 8 bytes with those that are each of `offsets` away in either direction. */
void sim_halo(struct sim *sim, const int *offsets, int count);

/* An eager send, and its blocking receive. */
void sim_message(struct sim *sim, int from, int to);

/* `root` counts for SIM_BCAST alone. */
void sim_collective(struct sim *sim, enum sim_call call, int root);

/* Makes the records, as they are now. */
void sim_save(struct sim *sim);

/* Ends the job with MPI_Finalize, saves it, and analyses the records in this process. */
struct findings sim_findings(struct sim *sim);

void sim_free(struct sim *sim, struct findings *findings);

#endif
