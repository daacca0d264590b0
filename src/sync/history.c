/* Each model leaves a *point* at its epoch, and times between two points are interpolated. Times
 * before the first point and after the last follow the first and the last model.
 *
 * A point never changes once readers can see it, so they need no lock. When the table is full, the
 * points that matter most are copied to a second table, with their bounds widened by what the
 * dropping of the others changes, and that table comes into use. */
#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "clock/promise.h"
#include "history.h"
#include "model.h"

#define MAX_TIME_NS (INT64_C(1) << 61)

/* The most that the drift is taken to change between two points, as when a fan changes speed. */
#define LIKELY_WANDER 1e-6

enum {
    MAX_POINTS = 4096,
    ROUNDING_NS = 2,

    /* A model's bound allows for all of the delay being one way. Over TCP the two ways really
     * differ by about 2% of the round trip, so three standard deviations are an eighth of it. */
    BOUND_PER_ERROR = 8,
    MIN_ERROR_NS = 100 /* covers reading the clocks, which is what counts over shared memory */
};

_Static_assert(sizeof(struct point) == 40, "a point must have no padding");

struct sync_history {
    /* Both are sequentially consistent. So either make_room() sees a reader's count, or that reader
     * sees a `last` in the table that make_room() leaves alone. */
    atomic_uint readers;
    atomic_uint last; /* the newest point's index, which also says which table is in use */
    struct point points[2 * MAX_POINTS];
};

static double length_ns(const struct point *from, const struct point *to)
{
    return (double)(to->local_ns - from->local_ns);
}

static double slope(const struct point *from, const struct point *to)
{
    return (double)(to->offset_ns - from->offset_ns) / length_ns(from, to);
}

/* The model that goes on from `point` at `drift`. Its bound grows by how far that is from the drift
 * on which the point's own bound rests. */
static wtime_sync_model line_from(const struct point *point, double drift)
{
    return (wtime_sync_model){.epoch = {point->local_ns},
                              .offset = {point->offset_ns},
                              .drift = drift,
                              .error = span_above(point->bound_ns),
                              .error_growth =
                                  point->bound_growth + magnitude(drift - point->drift)};
}

static wtime_sync_model chord(const struct point *from, const struct point *to)
{
    wtime_sync_model model = line_from(from, slope(from, to));

    model.error = wtime_span_add(model.error, wtime_span_from_ns(ROUNDING_NS));
    return model;
}

/* The widest bound of a stretch, which is at its end. */
static double last_bound_ns(const struct point *from, const struct point *to)
{
    const wtime_sync_model model = chord(from, to);

    return (double)wtimep_model_error(&model, (wtime_instant){to->local_ns}).ns;
}

/* How far a change of drift is likely to take the truth from the chord, `age_ns` after `from`. A
 * stretch whose points were dropped has no growth, and its `lost_ns` says this instead. */
static double bulge_ns(const struct point *from, const struct point *to, double age_ns)
{
    return from->lost_ns +
           smaller(from->bound_growth, LIKELY_WANDER) * age_ns * (1 - age_ns / length_ns(from, to));
}

static struct mapped_time map(wtime_sync_model model, int64_t local_ns, double error_ns)
{
    const wtime_instant local = {local_ns};
    const int64_t bound_ns = wtime_sync_bound(&model, local).ns;

    return (struct mapped_time){wtime_sync_to_global(&model, local).ns, bound_ns,
                                span_above(smaller(error_ns, (double)bound_ns)).ns};
}

static struct mapped_time extrapolate(const struct point *end, int64_t local_ns)
{
    const double growth =
        end->bound_growth / BOUND_PER_ERROR + smaller(end->bound_growth, LIKELY_WANDER);

    return map(line_from(end, end->drift), local_ns,
               end->error_ns + growth * magnitude((double)(local_ns - end->local_ns)));
}

/* Rank 0's own clock needs no mapping, which would be a third of the time that a trace takes. */
static bool is_reference(const struct point *point)
{
    return point->offset_ns == 0 && point->drift == 0 && point->bound_ns == 0 &&
           point->bound_growth == 0 && point->error_ns == 0;
}

struct mapped_time wtimep_history_lookup(const void *bytes, size_t size, int64_t local_ns)
{
    const struct point *from = bytes, *to = from + size / sizeof *from - 1;

    if (from == to && is_reference(from))
        return (struct mapped_time){local_ns, MAX_CLOCK_ERROR_NS, 0};
    if (local_ns < from->local_ns)
        return extrapolate(from, local_ns);
    if (local_ns >= to->local_ns)
        return extrapolate(to, local_ns);
    while (to - from > 1) {
        const struct point *half = from + (to - from) / 2;

        if (half->local_ns <= local_ns)
            from = half;
        else
            to = half;
    }
    return map(chord(from, to), local_ns,
               larger(from->error_ns, to->error_ns) +
                   bulge_ns(from, to, (double)(local_ns - from->local_ns)));
}

int64_t wtimep_history_worst_bound_ns(const void *bytes, size_t size, int64_t until_local_ns)
{
    const struct point *points = bytes;
    int64_t worst_ns = wtimep_history_lookup(bytes, size, until_local_ns).bound_ns;

    for (const struct point *to = points + 1; to < points + size / sizeof *points; to++)
        worst_ns = max64(worst_ns, map(chord(to - 1, to), to->local_ns, 0).bound_ns);
    return worst_ns;
}

static bool is_time(int64_t ns)
{
    return -MAX_TIME_NS <= ns && ns <= MAX_TIME_NS;
}

/* False for a NaN. */
static bool is_amount(float amount)
{
    return amount >= 0 && amount <= 0x1p64F;
}

static bool is_valid_point(const struct point *point)
{
    return is_time(point->local_ns) && is_time(point->offset_ns) &&
           magnitude(point->drift) <= 2 * MAX_DRIFT && is_amount(point->bound_ns) &&
           is_amount(point->bound_growth) && is_amount(point->error_ns) &&
           is_amount(point->lost_ns);
}

bool wtimep_history_is_valid(const void *bytes, size_t size)
{
    const struct point *points = bytes;

    if (size == 0 || size % sizeof *points != 0 || !is_valid_point(points))
        return false;
    for (size_t i = 1; i < size / sizeof *points; i++)
        if (!is_valid_point(&points[i]) || points[i].local_ns <= points[i - 1].local_ns ||
            magnitude(slope(&points[i - 1], &points[i])) > 2 * MAX_DRIFT)
            return false;
    return true;
}

/* A bound must not shrink by being stored. */
static float float_above(double x)
{
    return (float)(x * (1 + 0x1p-23));
}

/* Extends the stretch of `kept` over `dropped`, to the point after it. Returns false, and changes
 * nothing, if that would add more than `tolerance_ns` to the estimated error. */
static bool bridge(struct point *kept, const struct point *dropped, double tolerance_ns)
{
    const struct point *next = dropped + 1;
    const double drift = slope(kept, next);
    const double moved_ns =
        magnitude(drift - slope(kept, dropped)) * length_ns(kept, dropped) + ROUNDING_NS;
    const double lost_ns = larger(bulge_ns(kept, dropped, length_ns(kept, dropped) / 2),
                                  bulge_ns(dropped, next, length_ns(dropped, next) / 2)) +
                           moved_ns;

    if (lost_ns > tolerance_ns)
        return false;
    kept->bound_ns =
        float_above(larger(last_bound_ns(kept, dropped), last_bound_ns(dropped, next)) + moved_ns);
    kept->bound_growth = 0;
    kept->drift = drift;
    kept->error_ns = (float)larger(kept->error_ns, dropped->error_ns);
    kept->lost_ns = (float)lost_ns;
    return true;
}

/* Drops the points that the tolerance allows, and returns the new last one. The first point stays
 * as it is, since earlier times follow its model. */
static struct point *thin(struct point *first, const struct point *last, double tolerance_ns)
{
    struct point *kept = first + 1;

    for (const struct point *point = kept + 1; point < last; point++)
        if (!bridge(kept, point, tolerance_ns))
            *++kept = *point;
    *++kept = *last;
    return kept;
}

/* Copies the full table that ends at `full_last` to the other one, frees a quarter of that, and
 * returns its last point. Returns NULL if a reader might still be using the other table. */
static struct point *make_room(struct sync_history *history, const struct point *full_last)
{
    const struct point *full = full_last + 1 - MAX_POINTS;
    struct point *first = history->points + (full == history->points ? MAX_POINTS : 0);
    struct point *last = first + MAX_POINTS - 1;

    if (atomic_load(&history->readers) > 0)
        return NULL;
    memcpy(first, full, MAX_POINTS * sizeof *first);
    for (uint64_t tolerance_ns = 16; last - first >= MAX_POINTS * 3 / 4; tolerance_ns *= 2)
        last = thin(first, last, (double)tolerance_ns);
    return last;
}

/* `moved_ns` shifts the point away from the model. */
static struct point point_of(const wtime_sync_model *model, int64_t moved_ns)
{
    const double bound_ns = (double)model->error.ns, apart_ns = magnitude((double)moved_ns);
    const double error_ns = bound_ns > 0 ? MIN_ERROR_NS + bound_ns / BOUND_PER_ERROR : 0;

    return (struct point){.local_ns = model->epoch.ns,
                          .offset_ns = model->offset.ns + moved_ns,
                          .drift = model->drift,
                          .bound_ns = float_above(bound_ns + apart_ns),
                          .bound_growth = float_above(model->error_growth),
                          .error_ns = (float)(error_ns + apart_ns)};
}

void wtimep_history_add(struct sync_history *history, const wtime_sync_model *model)
{
    const unsigned index = atomic_load(&history->last);
    struct point *last = &history->points[index];

    if (model->epoch.ns <= last->local_ns)
        return;

    /* Time must go forward between the points, even if a clock has jumped. */
    const int64_t most_ns = (model->epoch.ns - last->local_ns) / 2;
    const int64_t change_ns = model->offset.ns - last->offset_ns;
    const int64_t moved_ns = max64(-most_ns, min64(most_ns, change_ns)) - change_ns;

    if (index % MAX_POINTS == MAX_POINTS - 1)
        last = make_room(history, last);
    if (!last)
        return;
    *++last = point_of(model, moved_ns);
    /* Publishes the points; pairs with the load in wtimep_history_hold(). */
    atomic_store(&history->last, (unsigned)(last - history->points));
}

const void *wtimep_history_hold(struct sync_history *history, size_t *size)
{
    atomic_fetch_add(&history->readers, 1);

    const unsigned last = atomic_load(&history->last);

    *size = (last % MAX_POINTS + 1) * sizeof(struct point);
    return &history->points[last - last % MAX_POINTS];
}

void wtimep_history_release(struct sync_history *history)
{
    /* Ends this reader's use of the points; pairs with the load in make_room(). */
    atomic_fetch_sub(&history->readers, 1);
}

struct sync_history *wtimep_history_create(const wtime_sync_model *first)
{
    struct sync_history *history = calloc(1, sizeof *history);

    if (history)
        history->points[0] = point_of(first, 0);
    return history;
}

void wtimep_history_destroy(struct sync_history *history)
{
    free(history);
}
