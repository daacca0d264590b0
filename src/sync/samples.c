/* A burst's tightest limits rest on two lucky messages, and their midpoint is noisy. The mean of
 * the midpoints of small groups is three times steadier, and still ignores a message that was held
 * up. */
#include "private_config.h"

#include "model.h"
#include "samples.h"

/* A group that is wider than the others by this factor was disturbed throughout. */
#define DISTURBED 1.5

static void tighten(struct limits *limits, struct limits other, double drift)
{
    const struct line trend = {0, drift};

    if (above(trend, other.upper) < above(trend, limits->upper))
        limits->upper = other.upper;
    if (above(trend, other.lower) > above(trend, limits->lower))
        limits->lower = other.lower;
}

static void end_group(struct samples *samples, struct burst *burst)
{
    const struct line trend = {0, samples->trend};
    const struct point upper = samples->group.upper, lower = samples->group.lower;
    const double width = larger(1, above(trend, upper) - above(trend, lower));

    tighten(&burst->limits, samples->group, samples->trend);
    if (width * DISTURBED < burst->width)
        burst->groups = 0;
    if (burst->groups > 0 && width > burst->width * DISTURBED)
        return;

    const double share = 1 / ++burst->groups;

    burst->midpoint.time += share * ((upper.time + lower.time) / 2 - burst->midpoint.time);
    burst->midpoint.offset += share * ((upper.offset + lower.offset) / 2 - burst->midpoint.offset);
    burst->width += share * (width - burst->width);
}

void wtimep_samples_add(struct samples *samples, int64_t sent_ns, int64_t answer_ns,
                        int64_t received_ns)
{
    struct burst *burst = &samples->bursts[samples->count];

    if (samples->count == 0 && burst->pings == 0) {
        samples->first_time.ns = received_ns;
        samples->first_offset.ns = answer_ns - received_ns;
    }

    const double sent = (double)(sent_ns - samples->first_time.ns);
    const double received = (double)(received_ns - samples->first_time.ns);
    const double answer = (double)(answer_ns - (samples->first_time.ns + samples->first_offset.ns));
    const struct limits limits = {{sent, answer - sent}, {received, answer - received}};

    if (burst->pings == 0)
        *burst = (struct burst){.limits = limits, .began = sent};
    if (burst->pings % GROUP_PINGS == 0)
        samples->group = limits;
    tighten(&samples->group, limits, samples->trend);
    burst->ended = received;
    if (++burst->pings % GROUP_PINGS == 0)
        end_group(samples, burst);
}

/* Narrows the drift's limits by comparing burst `last` with each earlier burst. */
static void narrow(struct drift_limits *limits, const struct burst *bursts, int last,
                   struct line line, double step_ns)
{
    const struct limits late = bursts[last].limits;

    for (int i = 0; i < last; i++) {
        const struct limits early = bursts[i].limits;
        const double rise = above(line, late.upper) - above(line, early.lower) + 2 * step_ns;
        const double fall = above(line, early.upper) - above(line, late.lower) + 2 * step_ns;

        if (late.upper.time > early.lower.time)
            limits->above = smaller(limits->above, rise / (late.upper.time - early.lower.time));
        if (late.lower.time > early.upper.time)
            limits->below = smaller(limits->below, fall / (late.lower.time - early.upper.time));
    }
}

void wtimep_samples_end_burst(struct samples *samples)
{
    struct burst *burst = &samples->bursts[samples->count];
    struct drift_limits limits = {1, 1};

    if (burst->pings % GROUP_PINGS != 0)
        end_group(samples, burst);
    narrow(&limits, samples->bursts, samples->count++, (struct line){0, 0}, 0);
    if (limits.above + limits.below < 8 * USEFUL_DRIFT_ERROR)
        samples->trend = (limits.above - limits.below) / 2;
}

struct drift_limits wtimep_samples_drift_limits(const struct samples *samples, struct line line,
                                                double step_ns)
{
    struct drift_limits limits = {1, 1};

    for (int last = 1; last < samples->count; last++)
        narrow(&limits, samples->bursts, last, line, step_ns);
    return limits;
}
