/* A line through the midpoints of the bursts. It is right if messages are equally fast both ways.
 * The error bound does not depend on it. */
#include "private_config.h"

#include "estimate.h"
#include "model.h"

/* With fewer than ENOUGH_POINTS midpoints, their scatter is no guide to their noise. */
enum { REWEIGHTINGS = 5, ENOUGH_POINTS = 6 };

struct midpoints {
    int count;
    double usual_width;
    struct point points[MAX_BURSTS];
    double excess[MAX_BURSTS]; /* how much wider than usual each burst was */
};

/* When only one end slows down, a burst widens and its midpoint moves, by `skew` times as much.
 * The fit includes this effect, since it would otherwise be mistaken for drift. */
struct plane {
    struct line line;
    double skew;
};

/* Picks the bursts that were not delayed. On a busy machine there may be few. */
static void choose(const struct samples *samples, double step_ns, struct midpoints *midpoints)
{
    double widths[MAX_BURSTS] = {0};

    for (int i = 0; i < samples->count; i++)
        widths[i] = samples->bursts[i].width;
    sort_for_median(widths, samples->count);

    const double usual = widths[samples->count > 1 ? samples->count / 8 + 1 : 0];

    midpoints->usual_width = usual;
    for (const struct burst *b = samples->bursts; b < samples->bursts + samples->count; b++) {
        if (b->width <= 4 * (usual + step_ns)) {
            midpoints->points[midpoints->count] = b->midpoint;
            midpoints->excess[midpoints->count++] = b->width - usual;
        }
    }
}

static struct line through_median(const struct midpoints *midpoints, double drift)
{
    double offsets[MAX_BURSTS];

    for (int i = 0; i < midpoints->count; i++)
        offsets[i] = above((struct line){0, drift}, midpoints->points[i]);
    return (struct line){sort_for_median(offsets, midpoints->count), drift};
}

/* The median slope between points half the series apart: coarse, but outliers cannot drag it. */
static struct line rough_line(const struct midpoints *midpoints)
{
    const struct point *const end = midpoints->points + midpoints->count;
    double drifts[MAX_BURSTS];
    int pairs = 0;

    for (const struct point *a = midpoints->points, *b = a + midpoints->count / 2; b < end;
         a++, b++)
        if (b->time > a->time)
            drifts[pairs++] = (b->offset - a->offset) / (b->time - a->time);
    return through_median(midpoints, sort_for_median(drifts, pairs));
}

/* Tukey's biweight: a point's weight falls with its distance, to 0 at six median distances. */
static void weigh(const double *misses, int count, double *weights)
{
    for (int i = 0; i < count; i++)
        weights[i] = magnitude(misses[i]);

    const double reach = 6 * sort_for_median(weights, count) + 1;

    for (int i = 0; i < count; i++) {
        const double nearness = larger(0, 1 - misses[i] * misses[i] / (reach * reach));

        weights[i] = nearness * nearness;
    }
}

/* One step of reweighted least squares, of the misses y on the time t and the excess e. */
static void reweight(struct plane *plane, const struct midpoints *midpoints)
{
    const double noise_in_excess = 10; /* in ns^2; keeps skew at 0 if widths hardly vary */
    double y[MAX_BURSTS] = {0}, weights[MAX_BURSTS];
    double n = 0, mean_t = 0, mean_e = 0, mean_y = 0, tt = 0, te = 0, ee = 0, ty = 0, ey = 0;

    for (int i = 0; i < midpoints->count; i++)
        y[i] = above(plane->line, midpoints->points[i]) - plane->skew * midpoints->excess[i];
    weigh(y, midpoints->count, weights);
    for (int i = 0; i < midpoints->count; i++) {
        n += weights[i];
        mean_t += weights[i] * midpoints->points[i].time;
        mean_e += weights[i] * midpoints->excess[i];
        mean_y += weights[i] * y[i];
    }
    for (int i = 0; i < midpoints->count; i++) {
        const double t = midpoints->points[i].time - mean_t / n,
                     e = midpoints->excess[i] - mean_e / n;

        tt += weights[i] * t * t;
        te += weights[i] * t * e;
        ee += weights[i] * (e * e + noise_in_excess);
        ty += weights[i] * t * y[i];
        ey += weights[i] * e * y[i];
    }
    if (!(tt * ee > te * te))
        return;

    /* Extra width moves the midpoint by at most half as much. */
    const double wanted = plane->skew + (tt * ey - te * ty) / (tt * ee - te * te);
    const double skew = larger(-0.5, smaller(0.5, wanted)) - plane->skew;
    const double tilt = (ty - te * skew) / tt;

    plane->line.offset += (mean_y - tilt * mean_t - skew * mean_e) / n;
    plane->line.drift += tilt;
    plane->skew += skew;
}

/* The typical distance of a midpoint from the true line. */
static double noise_ns(const struct midpoints *midpoints, struct line line, double step_ns)
{
    double distances[MAX_BURSTS];

    if (midpoints->count < ENOUGH_POINTS)
        return midpoints->usual_width / 4 + step_ns;
    for (int i = 0; i < midpoints->count; i++)
        distances[i] = magnitude(above(line, midpoints->points[i]));
    return sort_for_median(distances, midpoints->count) + step_ns;
}

/* Replaces the line of `fit`, which has the known drift, if the samples measure a drift. */
static void fit_drift(const struct samples *samples, const struct midpoints *midpoints,
                      double step_ns, struct fit *fit)
{
    /* A slope through n even points has the variance 12 s^2 / (n span^2). For normal noise, s^2 is
     * 2.2 times the square of the median distance. */
    const double variance_factor = 12 * 2.2;
    const struct drift_limits limits = wtimep_samples_drift_limits(samples, fit->line, step_ns);
    const double span = midpoints->points[midpoints->count - 1].time - midpoints->points[0].time;
    struct plane plane = {rough_line(midpoints), 0};

    if (!(span > 0))
        return;
    for (int i = 0; i < REWEIGHTINGS; i++)
        reweight(&plane, midpoints);

    const double variance = variance_factor / midpoints->count *
                            squared((noise_ns(midpoints, plane.line, step_ns) + 1) / span);
    /* On a slow link a new drift is significant long before the samples prove the old one wrong. */
    const bool stands_out = midpoints->count >= ENOUGH_POINTS &&
                            squared(plane.line.drift - fit->line.drift) > 9 * variance;

    fit->refutes_drift = smaller(limits.above, limits.below) <= 0;
    if (fit->refutes_drift || stands_out || limits.above + limits.below <= 2 * USEFUL_DRIFT_ERROR) {
        fit->line = plane.line;
        /* Neighbouring bursts are disturbed alike, so they count for less than their number. */
        fit->drift_variance = 4 * variance;
    }
}

struct fit wtimep_fit(const struct samples *samples, double step_ns, double known_drift)
{
    struct midpoints midpoints = {0};

    choose(samples, step_ns, &midpoints);

    struct fit fit = {.line = through_median(&midpoints, known_drift),
                      .width = midpoints.usual_width};

    for (int i = 0; i < midpoints.count; i++)
        fit.time += midpoints.points[i].time / midpoints.count;
    fit_drift(samples, &midpoints, step_ns, &fit);
    return fit;
}

double wtimep_fit_round_trip(const struct samples *samples)
{
    double means[MAX_BURSTS];

    for (int i = 0; i < samples->count; i++)
        means[i] = (samples->bursts[i].ended - samples->bursts[i].began) /
                   (double)samples->bursts[i].pings;
    return sort_for_median(means, samples->count);
}
