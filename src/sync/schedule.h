/* When one rank tries to resync, and how long it waits for the others. Times are global.
 *
 * Rounds are due at the multiples of an interval, and all intervals are one base times a power of
 * two. So ranks that disagree about the interval still meet, at the multiples of the longest. */
#ifndef WTIME_SCHEDULE_INCLUDED
#define WTIME_SCHEDULE_INCLUDED

#include <stdbool.h>
#include <stdint.h>

struct schedule {
    int64_t fixed_ns;       /* the interval that the user asked for, or 0 */
    int64_t max_timeout_ns; /* for one attempt to meet */
    int64_t interval_ns;    /* as last agreed; it sets the timeout even with `fixed_ns` */
    int64_t needed_ns;      /* the interval at which this rank would keep to its share */
    int64_t due_ns;         /* of the next round */
    int64_t period_ns;      /* the interval in force: the fixed or the agreed one */
    int64_t last_round_ns, last_cost_ns;
    int64_t debt_ns; /* time spent beyond the share; negative for a credit */
};

/* `cost_ns` is a guess at the cost of a round, and must be the same on all ranks. */
struct schedule wtimep_schedule_start(int64_t now_ns, int64_t cost_ns, int64_t fixed_ns);

/* The *timeout*: how long after the start of an attempt a rank waits for its neighbours. */
int64_t wtimep_schedule_timeout(const struct schedule *schedule, int64_t now_ns);

/* Charges the cost of a round to the budget, and updates `needed_ns`. */
void wtimep_schedule_book(struct schedule *schedule, int64_t now_ns, int64_t cost_ns);

/* Sets the next round. `has_missed` makes even a fixed interval back off. */
void wtimep_schedule_next(struct schedule *schedule, int64_t now_ns, int64_t interval_ns,
                          bool has_missed);

/* When the round is due that follows one held at `now_ns`. */
int64_t wtimep_schedule_after(const struct schedule *schedule, int64_t now_ns);

#endif
