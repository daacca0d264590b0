#include "private_config.h"

#include "base/numbers.h"
#include "schedule.h"

/* 134 ms: a change of 1 ppm is then caught within about a shared-memory round trip. */
#define MIN_INTERVAL_NS (INT64_C(1) << 27)
#define MAX_INTERVAL_NS (INT64_C(1) << 42)

enum {
    SHARE = 1100,             /* resyncs get 1/1100 of the time, which is safely under 0.1% */
    MAX_TIMEOUT_NS = 5000000, /* more than a time slice */
    MAX_CREDIT_ROUNDS = 16,   /* unused budget is kept for so many rounds at most */
    REPAYMENT_ROUNDS = 4      /* an overrun of the budget is spread over so many rounds */
};

static int64_t doubled_until(int64_t base_ns, int64_t enough_ns)
{
    while (base_ns < enough_ns && base_ns < MAX_INTERVAL_NS)
        base_ns *= 2;
    return base_ns;
}

struct schedule wtimep_schedule_start(int64_t now_ns, int64_t cost_ns, int64_t fixed_ns)
{
    struct schedule schedule = {.fixed_ns = fixed_ns,
                                .max_timeout_ns = max64(MAX_TIMEOUT_NS, 2 * cost_ns),
                                .last_round_ns = now_ns};

    /* A high cost may only mean that the machine was busy starting the job. The first model is then
     * poor too, so the first interval is at most 537 ms, whatever the cost. */
    schedule.needed_ns =
        doubled_until(MIN_INTERVAL_NS, min64(cost_ns * SHARE, 4 * MIN_INTERVAL_NS));
    schedule.debt_ns = -schedule.needed_ns / SHARE;
    wtimep_schedule_next(&schedule, now_ns, schedule.needed_ns, false);
    return schedule;
}

/* A rank may wait for 1/SHARE of the interval, or of the time since its last round if that is
 * longer, as it is in a program that seldom communicates. */
int64_t wtimep_schedule_timeout(const struct schedule *schedule, int64_t now_ns)
{
    return min64(max64(schedule->interval_ns, now_ns - schedule->last_round_ns) / SHARE,
                 schedule->max_timeout_ns);
}

/* A missed round costs more than its share, so misses lengthen the interval, and with it the
 * timeout, until the ranks meet. A single slow round only adds to the debt. A credit delays the
 * lengthening of the interval, but never shortens it. */
void wtimep_schedule_book(struct schedule *schedule, int64_t now_ns, int64_t cost_ns)
{
    const int64_t earned_ns = max64(0, now_ns - schedule->last_round_ns) / SHARE;
    const int64_t usual_ns = min64(cost_ns, schedule->last_cost_ns);

    if (!schedule->fixed_ns)
        schedule->debt_ns = max64(schedule->debt_ns + cost_ns - earned_ns,
                                  -MAX_CREDIT_ROUNDS * (schedule->interval_ns / SHARE));

    /* The interval shrinks only if rounds would use under two thirds of the shorter one's share.
     * Without that margin it would change at every round. */
    const int64_t by_cost_ns = min64(usual_ns * SHARE * 3 / 2, schedule->interval_ns);
    const int64_t by_debt_ns = (usual_ns + schedule->debt_ns / REPAYMENT_ROUNDS) * SHARE;

    schedule->needed_ns = doubled_until(MIN_INTERVAL_NS, max64(by_cost_ns, by_debt_ns));
    schedule->last_round_ns = now_ns;
    schedule->last_cost_ns = cost_ns;
}

void wtimep_schedule_next(struct schedule *schedule, int64_t now_ns, int64_t interval_ns,
                          bool has_missed)
{
    schedule->interval_ns = interval_ns;
    schedule->period_ns = schedule->fixed_ns
                              ? doubled_until(schedule->fixed_ns, has_missed ? interval_ns : 0)
                              : interval_ns;
    schedule->due_ns = wtimep_schedule_after(schedule, now_ns);
}

int64_t wtimep_schedule_after(const struct schedule *schedule, int64_t now_ns)
{
    /* A correction may have put `now_ns` a little before the round that has just been held. */
    const int64_t after_ns = now_ns + schedule->period_ns / 8;

    return (after_ns / schedule->period_ns + 1) * schedule->period_ns;
}
