/* Each model leaves a *knot* at its epoch, and times between two knots are interpolated. Times
 * before the first knot and after the last follow the first and the last model. When the table is
 * full, the knots that matter least are dropped, and the bounds widen by what that changes. */
#include "private_config.h"

#include <stdlib.h>

#include "history.h"
#include "model.h"

enum { MAX_KNOTS = 4096, ROUNDING_NS = 2 };

struct knot {
    wtime_instant local;
    wtime_span offset;
    double error_ns, error_growth; /* from here to the next knot */
    double lost_ns;                /* how far that stretch has moved by the dropping of knots */
};

struct sync_history {
    wtime_sync_model first, last;
    int count;
    struct knot knots[MAX_KNOTS];
};

static double length_ns(const struct knot *from, const struct knot *to)
{
    return (double)wtime_diff(from->local, to->local).ns;
}

/* The model that leads from one knot to another. */
static wtime_sync_model chord(const struct knot *from, const struct knot *to)
{
    return (wtime_sync_model){.epoch = from->local,
                              .offset = from->offset,
                              .drift = (double)wtime_span_sub(to->offset, from->offset).ns /
                                       length_ns(from, to),
                              .error = span_above(from->error_ns + ROUNDING_NS),
                              .error_growth = from->error_growth};
}

static double worst_error_ns(const struct knot *from, const struct knot *to)
{
    return from->error_ns + from->error_growth * length_ns(from, to);
}

/* Drops each knot that the mapping can lose within `tolerance_ns`. The two ends stay. */
static void thin(struct sync_history *history, double tolerance_ns)
{
    struct knot *kept = history->knots, *const last = history->knots + history->count - 1;

    for (const struct knot *knot = kept + 1; knot < last; knot++) {
        const wtime_sync_model shortcut = chord(kept, knot + 1);
        const wtime_instant global = wtime_instant_add(knot->local, knot->offset);
        const double moved_ns =
            magnitude((double)wtime_diff(wtime_sync_to_global(&shortcut, knot->local), global).ns) +
            1;
        const double lost_ns = larger(kept->lost_ns, knot->lost_ns) + moved_ns;

        if (lost_ns > tolerance_ns) {
            *++kept = *knot;
            continue;
        }
        kept->error_ns =
            larger(worst_error_ns(kept, knot), worst_error_ns(knot, knot + 1)) + moved_ns;
        kept->error_growth = 0;
        kept->lost_ns = lost_ns;
    }
    *++kept = *last;
    history->count = (int)(kept + 1 - history->knots);
}

static void append(struct sync_history *history, const wtime_sync_model *model)
{
    if (history->count == MAX_KNOTS)
        for (uint64_t tolerance_ns = 16; history->count > MAX_KNOTS * 3 / 4; tolerance_ns *= 2)
            thin(history, (double)tolerance_ns);
    history->knots[history->count++] =
        (struct knot){model->epoch, model->offset, (double)model->error.ns, model->error_growth, 0};
    history->last = *model;
}

struct sync_history *wtimep_history_create(const wtime_sync_model *first)
{
    struct sync_history *history = calloc(1, sizeof *history);

    if (history) {
        history->first = *first;
        append(history, first);
    }
    return history;
}

void wtimep_history_destroy(struct sync_history *history)
{
    free(history);
}

void wtimep_history_add(struct sync_history *history, const wtime_sync_model *model)
{
    struct knot *previous = &history->knots[history->count - 1];
    const wtime_span elapsed = wtime_diff(previous->local, model->epoch);
    const int64_t change_ns = wtime_span_sub(model->offset, previous->offset).ns;
    wtime_sync_model next = *model;

    if (elapsed.ns <= 0)
        return;
    /* Time must go forward between the knots, even if a clock has jumped. */
    if (change_ns < -elapsed.ns / 2 || change_ns > elapsed.ns / 2) {
        next.offset.ns = previous->offset.ns + (change_ns < 0 ? -elapsed.ns : elapsed.ns) / 2;
        next.error.ns += llabs(model->offset.ns - next.offset.ns);
    }
    /* The chord leaves the model on which the previous knot's bound rests. */
    previous->error_growth += magnitude(
        (double)(next.offset.ns - previous->offset.ns) / (double)elapsed.ns - history->last.drift);
    append(history, &next);
}

wtime_instant wtimep_history_map(const struct sync_history *history, wtime_instant local,
                                 wtime_span *bound)
{
    const struct knot *from = history->knots, *to = from + history->count - 1;
    wtime_sync_model model = local.ns < to->local.ns ? history->first : history->last;

    if (from->local.ns <= local.ns && local.ns < to->local.ns) {
        while (to - from > 1) {
            const struct knot *half = from + (to - from) / 2;

            *(half->local.ns <= local.ns ? &from : &to) = half;
        }
        model = chord(from, to);
    }
    *bound = wtime_sync_bound(&model, local);
    return wtime_sync_to_global(&model, local);
}
