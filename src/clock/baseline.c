/* Measures the counter's rate against the OS clock, and notices when the two disagree. */
#include "private_config.h"

#include "baseline.h"
#include "clock.h"
#include WTIME_COUNTER_HEADER

enum {
    BRACKETS_COMPARED = 3, /* the narrowest is kept, since interrupts may widen the others */
    MAX_TRIES = 512,       /* enough reads to see even a 1 MHz counter step three times */
    /* A wider bracket is not used. Half of this width, an eighth of it for the error of the rate,
     * and line.c's BAND_NS add up to MAX_CLOCK_ERROR_NS of promise.h. */
    MAX_UNCERTAINTY_NS = 1400,
    OS_STEP_NS = 200,             /* two steps of QueryPerformanceCounter */
    MIN_INTERVAL_NS = 8000,       /* a shorter interval is too noisy to check a rate */
    MIN_BASELINE_NS = 128000,     /* the first lease is an eighth of this */
    MAX_BASELINE_NS = 1000000000, /* older history fades, so a wandering rate is followed */
    MAX_CONSECUTIVE_FAULTS = 16
};

/* The most by which the rates of two crystals drift apart. */
static const double WANDER = 50e-6;
/* The most by which NTP changes the rate of a clock that it slews: its frequency correction and
 * adjtime() can each swing from -500 to 500 ppm. */
static const double SLEW = 2000e-6;
/* 100 GHz and 500 kHz. A counter outside this range is faulty, and its rate would not fit the
 * lease's fixed-point number. */
static const double MIN_NS_PER_TICK = 0.01, MAX_NS_PER_TICK = 2000;

/* Reads the OS clock and the counter alternately. A bracket counts only if the counter advanced
 * within it, so that a coarse counter is timed at a step, not between two steps. */
enum finding wtimep_bracket(struct bracket *best)
{
    int64_t before_ns, os_ns, after_ns;
    int found = 0;
    bool ok = wtimep_reference_read(&before_ns);
    uint64_t tick = counter_read();

    ok &= wtimep_reference_read(&os_ns);
    best->uncertainty_ns = INT32_MAX;
    for (int tries = 0; ok && tries < MAX_TRIES && found < BRACKETS_COMPARED; tries++) {
        const uint64_t next_tick = counter_read();
        const uint64_t width = next_tick - tick;

        ok = wtimep_reference_read(&after_ns);
        found += width != 0;
        if (width != 0 && width <= INT32_MAX && after_ns - before_ns < best->uncertainty_ns)
            *best = (struct bracket){tick, os_ns, (int32_t)width, (int32_t)(after_ns - before_ns)};
        before_ns = os_ns;
        os_ns = after_ns;
        tick = next_tick;
    }
    if (ok && found == 0)
        return FOUND_FAULT;
    return ok && best->uncertainty_ns <= MAX_UNCERTAINTY_NS ? FOUND_SOUND : FOUND_NOTHING;
}

static inline void start_again(struct baseline *baseline, struct bracket from)
{
    *baseline = (struct baseline){.last = from, .consecutive_faults = baseline->consecutive_faults};
}

static inline enum finding count_fault(struct baseline *baseline, struct bracket from)
{
    start_again(baseline, from);
    return ++baseline->consecutive_faults < MAX_CONSECUTIVE_FAULTS ? FOUND_FAULT : FOUND_BROKEN;
}

/* True if `ticks` at the baseline's rate come to `ns`. It allows for the uncertainty of the two
 * brackets and of the rate, and for a change of the rate by the fraction `drift`. */
static inline bool agrees(const struct baseline *baseline, struct bracket now, double ticks,
                          double ns, double drift)
{
    const double error_ns = ticks * baseline->ns / baseline->ticks - ns;
    const double rate_uncertainty = 2 * MAX_UNCERTAINTY_NS / baseline->ns + drift;
    const double limit_ns =
        baseline->last.uncertainty_ns + now.uncertainty_ns + OS_STEP_NS + ns * rate_uncertainty;

    return -limit_ns <= error_ns && error_ns <= limit_ns;
}

enum finding wtimep_baseline_add(struct baseline *baseline)
{
    const struct bracket last = baseline->last;
    struct bracket now;
    const enum finding finding = wtimep_bracket(&now);

    if (finding != FOUND_SOUND)
        return finding == FOUND_FAULT ? count_fault(baseline, (struct bracket){0}) : finding;
    if (last.width_ticks == 0) {
        baseline->last = now;
        return FOUND_TOO_SOON;
    }

    const double ns = (double)(now.os_ns - last.os_ns);
    const double ticks =
        (double)(int64_t)(now.tick - last.tick) + (now.width_ticks - last.width_ticks) / 2.0;
    /* One interval cannot tell a jump of the counter from a higher rate, so a second has to confirm
     * it before there is a lease. */
    const bool has_rate = baseline->ns > 0;

    if (has_rate && !agrees(baseline, now, ticks, ns, WANDER)) {
        if (!wtimep_reference_is_slewed() || !agrees(baseline, now, ticks, ns, SLEW))
            return count_fault(baseline, now);
        /* NTP may have changed the OS clock's rate: measure again, but count no fault. */
        start_again(baseline, now);
        return FOUND_TOO_SOON;
    }
    if (ns < MIN_INTERVAL_NS)
        return FOUND_TOO_SOON;
    if (ns < ticks * MIN_NS_PER_TICK || ns > ticks * MAX_NS_PER_TICK)
        return count_fault(baseline, now);

    baseline->last = now;
    baseline->ticks += ticks;
    baseline->ns += ns;
    if (has_rate && baseline->ns >= MAX_BASELINE_NS) {
        baseline->ticks *= MAX_BASELINE_NS / baseline->ns;
        baseline->ns = MAX_BASELINE_NS;
        baseline->consecutive_faults = 0;
    }
    return has_rate && baseline->ns >= MIN_BASELINE_NS ? FOUND_SOUND : FOUND_TOO_SOON;
}
