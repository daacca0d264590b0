/* A lease as a straight line from ticks to nanoseconds, and how the next one is drawn. Nothing
 * here is shared between threads. */
#ifndef WTIME_LINE_INCLUDED
#define WTIME_LINE_INCLUDED

#include "baseline.h"
#include "raise.h"

enum {
    LEASE_NS = 1000000,
    /* A lease stays valid for 1/16 longer than it is due, for other threads while one renews it. */
    GRACE_FRACTION = 16,
    RATE_SHIFT = 32
};

/* The lease once more, in seconds since `origin_ns`. See seconds.h. */
struct seconds_line {
    int64_t origin_ns;
    uint64_t base_bits;
    uint64_t rate; /* seconds per tick, times 2^SECONDS_RATE_SHIFT */
};

struct lease {
    uint64_t start_tick;
    uint64_t rate; /* ns per tick, times 2^RATE_SHIFT */
    int64_t base_ns;
    uint32_t due_ticks;  /* from the start until renewal is due */
    uint32_t extensions; /* how many more may follow before the rate has to be measured again */
    struct seconds_line seconds; /* drawn when the lease is published */
};

/* The product cannot overflow: `elapsed_ticks` spans two leases at most, which gives 2^53. */
static inline int64_t lease_ns(const struct lease *lease, uint64_t elapsed_ticks)
{
    return lease->base_ns + (int64_t)(elapsed_ticks * lease->rate >> RATE_SHIFT);
}

static inline int64_t lease_ns_rounded_up(const struct lease *lease, uint64_t elapsed_ticks)
{
    return lease->base_ns + (int64_t)((elapsed_ticks * lease->rate + UINT32_MAX) >> RATE_SHIFT);
}

static inline uint64_t length_ticks(const struct lease *lease)
{
    return lease->due_ticks + lease->due_ticks / GRACE_FRACTION;
}

static inline int64_t end_ns(const struct lease *lease)
{
    return lease_ns_rounded_up(lease, length_ticks(lease));
}

/* The time is `elapsed` ticks into `lease`, or `floor_ns` if that is later. */
struct reading {
    struct lease lease; /* all zeros if the time comes from no lease */
    uint64_t elapsed;
    int64_t floor_ns;
};

static inline int64_t reading_ns(struct reading now)
{
    return max64(lease_ns(&now.lease, now.elapsed), now.floor_ns);
}

/* Returns the lease that starts at the baseline's last bracket, and sets `*rate` to the measured
 * rate. The lease's own rate differs slightly, to steer it toward the OS clock. */
struct lease wtimep_line_draw(const struct baseline *baseline, const struct lease *old,
                              uint64_t *rate);

/* Draws the lease that extends `old` at the measured `rate`, given that the OS clock read `os_ns`
 * between two readings of the counter. */
enum extension { EXTENSION_DRAWN, EXTENSION_TOO_WIDE, EXTENSION_DISAGREES };
enum extension wtimep_line_extend(struct lease *lease, const struct lease *old, uint64_t rate,
                                  uint64_t tick_before, int64_t os_ns, uint64_t tick_after);

/* Raises `lease`, which starts before `old` ends, so that it is at least 1 ns above `old`. Returns
 * false if that would take it too far from the OS clock. */
bool wtimep_line_lift(struct lease *lease, const struct lease *old);

#endif
