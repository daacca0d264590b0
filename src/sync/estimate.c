/* The one estimator, for a first sync of many bursts and for a resync of a single one.
 *
 * The likeliest offset and drift come from fit.c and filter.c. The error bound does not depend on
 * those: it is the distance to the ends of the ranges in which the offset and the drift must lie,
 * whatever the messages did. It assumes only that the drift varies by no more than `wander`. */
#include "private_config.h"

#include <float.h>
#include <string.h>

#include "estimate.h"
#include "model.h"

/* A drift measured over more than 10 s gains little in precision, and may be out of date. */
#define BASELINE_NS 10e9

struct range {
    double low, high;
};

/* The result of one sync. */
struct anchor {
    wtime_instant epoch;
    wtime_span offset, error;
};

/* The reserved part of a model. Before the first sync it is all zeros. */
struct state {
    struct anchor last;
    struct anchor older, newer; /* earlier syncs, from which the drift is bounded */
    struct range drifts;        /* in which the true drift must lie, allowing for wander */
    struct filter filter;
};

_Static_assert(sizeof(struct state) <= sizeof(((wtime_sync_model *)0)->reserved), "no room");

static struct range around(double centre, double radius)
{
    return (struct range){centre - radius, centre + radius};
}

static bool overlap(struct range a, struct range b)
{
    return a.low <= b.high && b.low <= a.high;
}

/* The narrower of two ranges. Their intersection would be tighter, but if `wander` were ever
 * exceeded, it could exclude the truth for good. */
static struct range narrower(struct range a, struct range b)
{
    return a.high - a.low <= b.high - b.low ? a : b;
}

static double farthest(struct range range, double value)
{
    return larger(range.high - value, value - range.low);
}

/* The range in which the offset must lie at `time`, which is later than all the samples. */
static struct range offsets_at(const struct samples *samples, struct range drifts, double time,
                               double step_ns)
{
    struct range offsets = {-DBL_MAX, DBL_MAX};

    for (const struct burst *b = samples->bursts; b < samples->bursts + samples->count; b++) {
        const struct point upper = b->limits.upper, lower = b->limits.lower;

        offsets.high = smaller(offsets.high, upper.offset + drifts.high * (time - upper.time));
        offsets.low = larger(offsets.low, lower.offset + drifts.low * (time - lower.time));
    }
    return (struct range){offsets.low - step_ns, offsets.high + step_ns};
}

/* Narrows the ranges, which come from the samples alone, by what the last sync still says at
 * `time`. Returns false if the two contradict each other, as they do after a clock has jumped. */
static bool carry_over(const struct state *state, const struct samples *samples, struct point last,
                       double time, double step_ns, double wander, struct range *offsets,
                       struct range *drifts)
{
    const double age = time - last.time, error = (double)state->last.error.ns;
    const double ageing = wander * age / BASELINE_NS;
    const struct range old_drifts = {state->drifts.low - ageing, state->drifts.high + ageing};
    const struct range old_offsets = {last.offset - error + old_drifts.low * age,
                                      last.offset + error + old_drifts.high * age};
    const struct range best_drifts = narrower(*drifts, old_drifts);
    const struct range new_offsets = offsets_at(samples, best_drifts, time, step_ns);

    if (error == 0 || last.time > 0 || !overlap(*drifts, old_drifts) ||
        !overlap(new_offsets, old_offsets) || new_offsets.low > new_offsets.high)
        return false;
    *drifts = best_drifts;
    *offsets = narrower(new_offsets, old_offsets);
    return true;
}

/* Two syncs bound the mean drift between them. */
static void bound_drift_since(struct state *state, struct anchor then, double wander)
{
    const struct anchor now = state->last;
    const double baseline = (double)wtime_diff(then.epoch, now.epoch).ns;

    if (baseline <= 0)
        return;

    const struct range drifts =
        around((double)wtime_span_sub(now.offset, then.offset).ns / baseline,
               ((double)then.error.ns + (double)now.error.ns) / baseline + wander);

    if (overlap(drifts, state->drifts))
        state->drifts = narrower(drifts, state->drifts);
}

static void extend_baseline(struct state *state, double wander)
{
    bound_drift_since(state, state->newer, wander);
    if ((double)wtime_diff(state->newer.epoch, state->last.epoch).ns >= BASELINE_NS ||
        state->last.error.ns < state->newer.error.ns / 2) {
        state->older = state->newer;
        state->newer = state->last;
    }
    bound_drift_since(state, state->older, wander);
}

static struct state state_of(const wtime_sync_model *model)
{
    struct state state;

    memcpy(&state, model->reserved, sizeof state);
    return state;
}

double wtimep_estimate_drift(const wtime_sync_model *model)
{
    return state_of(model).filter.drift;
}

bool wtimep_estimate(const struct samples *samples, double step_ns, double wander,
                     wtime_sync_model *model)
{
    struct state state = state_of(model);
    const struct fit fit = wtimep_fit(samples, step_ns, state.filter.drift);
    const struct drift_limits limits = wtimep_samples_drift_limits(samples, fit.line, step_ns);
    const struct point last = {(double)wtime_diff(samples->first_time, state.last.epoch).ns,
                               (double)wtime_span_sub(state.last.offset, samples->first_offset).ns};
    const double end = samples->bursts[samples->count - 1].ended;
    struct range drifts = {fit.line.drift - limits.below - wander,
                           fit.line.drift + limits.above + wander};
    struct range offsets = offsets_at(samples, drifts, end, step_ns);
    const bool continues =
        carry_over(&state, samples, last, end, step_ns, wander, &offsets, &drifts);
    const wtime_span one_ns = {1};
    double offset = last.offset;

    if (continues)
        wtimep_filter_update(&state.filter, &offset, larger(1, fit.time - last.time), &fit,
                             step_ns);
    else
        wtimep_filter_restart(&state.filter, &offset, &fit, step_ns);
    wtimep_filter_predict(&state.filter, &offset, end - fit.time);
    if (limits.above + limits.below < -wander || !(magnitude(state.filter.drift) < MAX_DRIFT))
        return false;

    offset = larger(offsets.low, smaller(offsets.high, offset));
    state.last.epoch = wtime_instant_add(samples->first_time, wtime_span_scale(one_ns, end));
    state.last.offset = wtime_span_add(samples->first_offset, wtime_span_scale(one_ns, offset));
    /* Add one step of the clock for the reading that will be mapped, and 1 ns for rounding. */
    state.last.error = span_above(larger(0, farthest(offsets, offset)) + step_ns + 1);
    state.drifts = drifts;
    if (continues)
        extend_baseline(&state, wander);
    else
        state.older = state.newer = state.last;

    *model = (wtime_sync_model){.epoch = state.last.epoch,
                                .offset = state.last.offset,
                                .drift = state.filter.drift,
                                .error = state.last.error,
                                .error_growth = farthest(state.drifts, state.filter.drift),
                                .round_trip = span_above(wtimep_fit_round_trip(samples))};
    memcpy(model->reserved, &state, sizeof state);
    return true;
}
