/* Simulated calls that go through the hooks of the real wrappers, under a made-up MPI. So they can
 * have tags, wildcards, requests and communicators. Only one such job exists at a time.
 *
 * A `thread` is an index of `sim->ranks`, and a `peer` is a rank in the communicator. Each call
 * runs from the thread's present time to `exit_ns`, or for an instant if it has no such parameter.
 */
#ifndef TEST_ANALYSIS_HOOKED_INCLUDED
#define TEST_ANALYSIS_HOOKED_INCLUDED

#include "job.h"

enum { MAX_RANKS = 8, ANY = -1 };

/* HALVES is one communicator of the even ranks and one of the odd ranks. */
enum comm { WORLD, REVERSED, HALVES, COMMS };

struct envelope {
    enum comm comm;
    int peer, tag;
};

/* The made-up MPI's status. */
struct status {
    int is_cancelled, tag, source;
};

/* If `has_threads`, the thread `size` + r is a second one of rank r. */
void hooked_start(struct sim *sim, int size, bool has_threads);

/* Like sim_findings(). */
struct findings hooked_findings(struct sim *sim);

int comm_size(enum comm comm);
int comm_rank(enum comm comm, int rank);

/* The world rank of `member` in the communicator to which the world rank `rank` belongs. */
int comm_member(enum comm comm, int rank, int member);

void hooked_send(int thread, struct envelope to, int64_t exit_ns);
void hooked_receive(int thread, struct envelope from, struct status status, int64_t exit_ns);

/* These return the request. */
int hooked_isend(int thread, struct envelope to);
int hooked_irecv(int thread, struct envelope from);

void hooked_cancel(int thread, int request);
void hooked_waitall(int thread, int count, const int *requests, const struct status *statuses,
                    int64_t exit_ns);

/* A `root` that is not negative makes it a broadcast. */
void hooked_collective(int thread, enum comm comm, int root, int64_t exit_ns);

#endif
