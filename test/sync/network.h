/* The real sync code on a simulated network. Each rank is a coroutine with an oscillator of its
 * own, and true time is known. Everything follows from the seed. */
#ifndef TEST_NETWORK_INCLUDED
#define TEST_NETWORK_INCLUDED

#include <stdbool.h>

#include "sync/resync.h"

struct conditions {
    double latency_ns;    /* the least that a message takes, before asymmetry */
    double jitter_ns;     /* the mean of an exponential delay on top */
    double asymmetry;     /* each direction of a link is slower by up to this part */
    double outliers;      /* the part of all messages that are held up */
    double outlier_ns;    /* by up to this */
    double drift, wander; /* an oscillator is off by up to the one, and swings by the other */
    int64_t step_ns;      /* of the clocks */

    /* Temperature. The drift follows the day by up to the first. It jumps by the second, up and
     * down in turn, every few minutes, as when a fan changes speed. */
    double daily_swing, fan_step;
};

/* Roughly Ethernet and InfiniBand, at a steady temperature. */
extern const struct conditions ETHERNET, FABRIC;

/* Adds a daily swing of 3 ppm, and fans that move the drift by 0.5 ppm. */
struct conditions with_temperature(struct conditions conditions);

enum fault { NO_FAULT, SEND_FAILS, RECEIVE_FAILS, MESSAGE_DAMAGED, CLOCK_JUMPS };

struct node {
    wtime_sync_model model;
    int result;
    enum fault fault;
    long fault_at; /* the send or receive that it hits, from 0 */
    long sent;
    wtime_sync_keeper *keeper;
    double spent_ns,
        longest_chance_ns; /* true time in the keeper: all of it, and the most at once */
    double worst_error_ns; /* as seen by program_gives_chance() */
    bool was_struck;
    bool is_absent; /* from collective calls */
};

struct network {
    int size;
    int clocks; /* rank r reads the same clock as rank r % clocks */
    struct conditions conditions;
    struct node *nodes;
    double now_ns; /* true time; a sync moves it to when the last rank was done */
    long rounds;   /* messages in the longest chain of the last sync */
    struct process *processes;
    uint64_t seed;
};

struct network network_create(int size, struct conditions conditions, uint64_t seed);
void network_share_clocks(struct network *network, int clocks);
void network_destroy(struct network *network);

/* False if a rank was left waiting. */
bool network_sync(struct network *network, wtime_span budget);

/* Starts automatic resyncs, after a sync. An interval of 0 is the default. False if a rank
 * was left waiting. */
bool network_keep(struct network *network, wtime_span interval);

/* A collective call, which the ranks leave up to `skew_ns` from now, each to try a resync. False if
 * a rank was left waiting. */
bool network_collective(struct network *network, double skew_ns, bool synchronizes);

/* Runs a point-to-point program on all ranks. False if a rank was left waiting. */
bool network_run(struct network *network, void (*program)(int rank, int size));

/* For that program. A send never waits. */
void program_computes(double ns);
void program_sends(int peer);
void program_receives(int peer);
void program_gives_chance(void);

/* For how long rank 0 is sure not to try. */
double network_idle_ns(const struct network *network);

/* The largest part of the time so far that a rank has spent in resyncs. */
double network_share(const struct network *network);

/* Over all ranks, `later_ns` from now. */
struct errors {
    double median_ns, worst_ns, worst_bound_ns;
    int past_bound; /* ranks; the bound's allowance for wtime_now() is not counted */
};
struct errors network_errors(const struct network *network, double later_ns);

#endif
