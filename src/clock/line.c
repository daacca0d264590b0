/* The arithmetic of drawing the next lease. */
#include "private_config.h"

#include "clock.h"
#include "line.h"
#include "raise.h"

enum {
    /* A lease lasts at most 1/8 of the time for which its rate has been measured. */
    BASELINE_PER_LEASE = 8,
    /* If the old line is within BAND_NS of the OS clock, the new one continues it, at a rate that
     * removes the difference in about STEERING_NS, which is eight leases. */
    BAND_NS = 125,
    STEERING_NS = 1 << 23,
    MAX_EXTENSIONS = 63,   /* between two full renewals */
    MARGIN_FRACTION = 256, /* an extension starts 1/256 of a lease in the past */
    /* The widest bracket for an extension, which can lag by that much. With BAND_NS, the rate's
     * error and a counter step of 250 ns, that stays under MAX_CLOCK_ERROR_NS of promise.h. */
    MAX_WIDTH_NS = 500,
    /* The OS clock confirms a line that is within NOISE_NS of it, plus 61 ppm of the time since the
     * lease began. After a gap of 2^MAX_GAP_SHIFT ns, which is 69 s, it confirms nothing. */
    NOISE_NS = 300,
    WANDER_FRACTION = 1 << 14,
    MAX_GAP_SHIFT = 36
};

static inline bool within(int64_t value, int64_t limit)
{
    return -limit <= value && value <= limit;
}

/* Joins `lease` to the old line. If each lease began at its own reading of the OS clock, the noise
 * of that reading would show as a jump. */
static inline void continue_line(struct lease *lease, const struct lease *old)
{
    const uint64_t elapsed = lease->start_tick - old->start_tick;
    const int64_t lead_ns = lease_ns_rounded_up(old, elapsed) + 1 - lease->base_ns;

    if (elapsed < 2 * (uint64_t)old->due_ticks && within(lead_ns, BAND_NS)) {
        lease->base_ns += lead_ns;
        lease->rate -= (uint64_t)((int64_t)lease->rate * lead_ns / STEERING_NS);
    }
}

struct lease wtimep_line_draw(const struct baseline *baseline, const struct lease *old,
                              uint64_t *rate)
{
    const struct bracket *now = &baseline->last;
    const double earned_ns = baseline->ns / BASELINE_PER_LEASE;
    const double length_ns = earned_ns < LEASE_NS ? earned_ns : LEASE_NS;
    const double ns_per_tick = baseline->ns / baseline->ticks;
    struct lease lease = {
        .start_tick = now->tick,
        .rate = (uint64_t)(ns_per_tick * (double)(UINT64_C(1) << RATE_SHIFT)),
        .base_ns = now->os_ns - (int64_t)(now->width_ticks * ns_per_tick / 2),
        .due_ticks = (uint32_t)(length_ns / ns_per_tick * GRACE_FRACTION / (GRACE_FRACTION + 1)),
        .extensions = earned_ns < LEASE_NS ? 0 : MAX_EXTENSIONS};

    *rate = lease.rate;
    continue_line(&lease, old);
    return lease;
}

READ_PATH enum extension wtimep_line_extend(struct lease *lease, const struct lease *old,
                                            uint64_t rate, uint64_t tick_before, int64_t os_ns,
                                            uint64_t tick_after)
{
    const uint64_t width_ticks = tick_after - tick_before;
    const int64_t width_ns = (int64_t)(width_ticks * rate >> RATE_SHIFT);

    if (UNLIKELY(width_ticks >= old->due_ticks || width_ns > MAX_WIDTH_NS))
        return EXTENSION_TOO_WIDE;

    /* The cache misses of a wide bracket come mostly before the OS reads its own counter. So the OS
     * reading is placed near the bracket's end, not in its middle. */
    const int64_t base_ns = os_ns + (width_ns < BAND_NS ? width_ns : BAND_NS) / 2;
    const uint64_t gap_ns = (uint64_t)(base_ns - old->base_ns);
    /* The products wrap every 4.3 s, so a jump by a multiple of that is missed until the next full
     * renewal. It does no harm, since the new line starts from the OS clock. */
    const uint64_t error = (tick_after - old->start_tick) * rate - (gap_ns << RATE_SHIFT);
    const int64_t limit_ns = NOISE_NS + (int64_t)(gap_ns / WANDER_FRACTION);

    if (UNLIKELY(gap_ns >> MAX_GAP_SHIFT != 0) ||
        UNLIKELY(!within((int32_t)(error >> RATE_SHIFT), limit_ns)))
        return EXTENSION_DISAGREES;

    /* Start in the past, so that a CPU whose counter lags by a step is inside the lease. */
    const uint64_t margin_ticks = old->due_ticks / MARGIN_FRACTION;

    *lease = (struct lease){.start_tick = tick_after - margin_ticks,
                            .rate = rate,
                            .base_ns = base_ns - (int64_t)(margin_ticks * rate >> RATE_SHIFT),
                            .due_ticks = old->due_ticks,
                            .extensions = old->extensions - 1};
    continue_line(lease, old);
    return EXTENSION_DRAWN;
}

READ_PATH bool wtimep_line_lift(struct lease *lease, const struct lease *old)
{
    const uint64_t elapsed = lease->start_tick - old->start_tick;
    const uint64_t overlap = length_ticks(old) - elapsed;

    /* Both are straight lines, so if the new one is above the old at both ends of the overlap, it
     * is above throughout. It has to be a whole nanosecond above, to allow for rounding. */
    if (overlap > lease->due_ticks || lease->base_ns <= lease_ns_rounded_up(old, elapsed))
        return false;

    const int64_t lift_ns = max64(0, end_ns(old) + 1 - lease_ns(lease, overlap));

    lease->base_ns += lift_ns;
    return lift_ns <= BAND_NS;
}
