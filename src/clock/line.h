/* A lease as a straight line from ticks to nanoseconds, and how the next one is drawn. Nothing
 * here is shared between threads. */
#ifndef WTIME_LINE_INCLUDED
#define WTIME_LINE_INCLUDED

#include "baseline.h"

enum {
    LEASE_NS = 1000000,
    GRACE_FRACTION = 16, /* a lease outlives its due point by this part, to serve other threads */
    RATE_SHIFT = 32
};

struct lease {
    uint64_t start_tick;
    uint64_t rate; /* ns per tick, times 2^RATE_SHIFT */
    int64_t base_ns;
    uint32_t due_ticks;  /* from the start until renewal is due */
    uint32_t extensions; /* how many more may follow before the rate has to be measured again */
};

/* The product is at most two leases' worth, 2^53, at any uptime. */
static inline int64_t lease_ns(const struct lease *lease, uint64_t elapsed_ticks)
{
    return lease->base_ns + (int64_t)(elapsed_ticks * lease->rate >> RATE_SHIFT);
}

static inline uint64_t length_ticks(const struct lease *lease)
{
    return lease->due_ticks + lease->due_ticks / GRACE_FRACTION;
}

static inline int64_t end_ns(const struct lease *lease)
{
    return lease_ns(lease, length_ticks(lease));
}

/* The lease that starts at the baseline's last bracket. `*rate` is set to the measured rate, from
 * which the lease's own differs by its steering. */
struct lease wtimep_line_draw(const struct baseline *baseline, const struct lease *old,
                              uint64_t *rate);

/* Draws the lease that extends `old` at the measured `rate`, given that the OS clock read `os_ns`
 * between two readings of the counter. */
enum extension { EXTENSION_DRAWN, EXTENSION_TOO_WIDE, EXTENSION_DISAGREES };
enum extension wtimep_line_extend(struct lease *lease, const struct lease *old, uint64_t rate,
                                  uint64_t tick_before, int64_t os_ns, uint64_t tick_after);

/* Puts `lease`, which starts within `old`, above the rest of it. False if that is too far off. */
bool wtimep_line_lift(struct lease *lease, const struct lease *old);

#endif
