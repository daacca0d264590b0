/* The error bound: how far from the estimated line the samples' limits let the truth be, whatever
 * the messages did. It assumes only that the drift varies by no more than `wander`. */
#include "private_config.h"

#include <float.h>
#include <string.h>

#include "fit.h"
#include "model.h"

/* Over more than this, a drift gains little in precision and may be out of date. */
#define BASELINE_NS 10e9

/* The result of an earlier sync. */
struct anchor {
    wtime_instant epoch;
    wtime_span offset, error;
};

/* The reserved part of a model. An anchor with no error is unset. */
struct history {
    struct anchor older, newer; /* the start of the baseline, and its successor */
    struct anchor last;
    double drift, error_growth; /* of the last */
};

_Static_assert(sizeof(struct history) <= sizeof(((wtime_sync_model *)0)->reserved), "no room");

/* The farthest that the truth can be from `line` at `time`, which is after all the bursts. */
static double error_ns(const struct samples *samples, struct line line, double growth, double time)
{
    double over = DBL_MAX, under = DBL_MAX;

    for (const struct burst *b = samples->bursts; b < samples->bursts + samples->count; b++) {
        over = least(over, growth * (time - b->limits.upper.time) + above(line, b->limits.upper));
        under = least(under, growth * (time - b->limits.lower.time) - above(line, b->limits.lower));
    }
    return most(0, most(over, under));
}

static wtime_span round_trip(const struct samples *samples)
{
    double means[MAX_BURSTS];

    for (int i = 0; i < samples->count; i++)
        means[i] = (samples->bursts[i].ended - samples->bursts[i].began) /
                   (double)samples->bursts[i].pings;
    return span_above(wtimep_median(means, samples->count));
}

/* Takes the drift since an earlier sync, if that is surer and this sync does not contradict it. */
static void extend_baseline(wtime_sync_model *model, struct history *history, double wander)
{
    const struct anchor now = {model->epoch, model->offset, model->error};

    if ((double)wtime_diff(history->newer.epoch, now.epoch).ns >= BASELINE_NS) {
        history->older = history->newer;
        history->newer = now;
    }

    const struct anchor then = history->older;
    const double baseline_ns = (double)wtime_diff(then.epoch, now.epoch).ns;

    if (then.error.ns > 0 && baseline_ns > 0) {
        const double drift = (double)wtime_span_sub(now.offset, then.offset).ns / baseline_ns;
        const double growth = ((double)then.error.ns + (double)now.error.ns) / baseline_ns + wander;

        if (magnitude(drift - model->drift) <= growth + model->error_growth - wander) {
            if (growth < model->error_growth) {
                model->drift = drift;
                model->error_growth = growth;
            }
            return;
        }
    }
    history->older = history->newer = now;
}

/* A sync on a busy network may know less than the last one still does. False if it knows more, or
 * contradicts the last. */
static bool keep_last(wtime_sync_model *model, const struct history *history)
{
    const wtime_sync_model last = {.epoch = history->last.epoch,
                                   .offset = history->last.offset,
                                   .drift = history->drift,
                                   .error = history->last.error,
                                   .error_growth = history->error_growth,
                                   .round_trip = model->round_trip};
    const double last_error_ns = (double)wtimep_model_error(&last, model->epoch).ns;
    const wtime_span apart = wtime_diff(wtime_sync_to_global(&last, model->epoch),
                                        wtime_sync_to_global(model, model->epoch));

    if (last.error.ns == 0 || last_error_ns >= (double)model->error.ns ||
        magnitude((double)apart.ns) > last_error_ns + (double)model->error.ns)
        return false;
    *model = last;
    return true;
}

bool wtimep_fit(const struct samples *samples, double step_ns, double wander,
                wtime_sync_model *model)
{
    struct history history;

    memcpy(&history, model->reserved, sizeof history);

    const struct line line = wtimep_estimate(samples, step_ns, history.drift);
    const struct leeway leeway = wtimep_samples_leeway(samples, line, step_ns);
    const double growth = most(0, most(leeway.above, leeway.below)) + wander;
    const double end = samples->bursts[samples->count - 1].ended;
    const wtime_span one_ns = {1};

    if (leeway.above + leeway.below < -wander || !(magnitude(line.drift) < MAX_DRIFT))
        return false;
    model->epoch = wtime_instant_add(samples->first_time, wtime_span_scale(one_ns, end));
    model->offset = wtime_span_add(samples->first_offset,
                                   wtime_span_scale(one_ns, line.offset + line.drift * end));
    model->drift = line.drift;
    /* One step for the readings that were fitted, and one for the reading to be mapped. */
    model->error = span_above(error_ns(samples, line, growth, end) + 2 * step_ns + 1);
    model->error_growth = growth;
    model->round_trip = round_trip(samples);
    if (!keep_last(model, &history))
        extend_baseline(model, &history, wander);
    history.last = (struct anchor){model->epoch, model->offset, model->error};
    history.drift = model->drift;
    history.error_growth = model->error_growth;
    memcpy(model->reserved, &history, sizeof history);
    return true;
}
