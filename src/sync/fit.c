/* A line through the middles of the bursts. It is right if messages are equally fast both ways.
 * The error bound does not rest on it. */
#include "private_config.h"

#include <stdlib.h>

#include "fit.h"
#include "model.h"

enum { POLISHES = 5 };

struct middles {
    int count;
    struct point points[MAX_BURSTS];
    double excess[MAX_BURSTS]; /* of each one's width over the usual */
};

/* When only one end slows down, a burst widens and its middle moves, by `lean` times as much.
 * Left out of the fit, that would pass for drift. */
struct plane {
    struct line line;
    double lean;
};

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double wtimep_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return count == 0 ? 0 : (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The bursts that were not held up. On a busy machine those may be few. */
static void choose(const struct samples *samples, double step_ns, struct middles *middles)
{
    double widths[MAX_BURSTS] = {0};

    for (int i = 0; i < samples->count; i++)
        widths[i] = samples->bursts[i].width;
    wtimep_median(widths, samples->count);

    const double usual = widths[samples->count / 8 + 1];

    for (const struct burst *b = samples->bursts; b < samples->bursts + samples->count; b++) {
        if (b->width <= 4 * (usual + step_ns)) {
            middles->points[middles->count] = b->middle;
            middles->excess[middles->count++] = b->width - usual;
        }
    }
}

static struct line through_median(const struct middles *middles, double drift)
{
    double offsets[MAX_BURSTS];

    for (int i = 0; i < middles->count; i++)
        offsets[i] = above((struct line){0, drift}, middles->points[i]);
    return (struct line){wtimep_median(offsets, middles->count), drift};
}

/* The median slope between points half the series apart: coarse, but outliers cannot drag it. */
static struct line rough_line(const struct middles *middles)
{
    const struct point *const end = middles->points + middles->count;
    double drifts[MAX_BURSTS];
    int pairs = 0;

    for (const struct point *a = middles->points, *b = a + middles->count / 2; b < end; a++, b++)
        if (b->time > a->time)
            drifts[pairs++] = (b->offset - a->offset) / (b->time - a->time);
    return through_median(middles, wtimep_median(drifts, pairs));
}

/* Tukey's biweight: less with the distance, and nothing beyond six median distances. */
static void weigh(const double *misses, int count, double *weights)
{
    for (int i = 0; i < count; i++)
        weights[i] = magnitude(misses[i]);

    const double reach = 6 * wtimep_median(weights, count) + 1;

    for (int i = 0; i < count; i++) {
        const double nearness = most(0, 1 - misses[i] * misses[i] / (reach * reach));

        weights[i] = nearness * nearness;
    }
}

/* One step of weighted least squares, of the misses y on the time t and the excess e. */
static void polish(struct plane *plane, const struct middles *middles)
{
    const double noise_in_excess = 10; /* squared; keeps the lean at 0 where widths hardly vary */
    double y[MAX_BURSTS] = {0}, weights[MAX_BURSTS];
    double n = 0, mean_t = 0, mean_e = 0, mean_y = 0, tt = 0, te = 0, ee = 0, ty = 0, ey = 0;

    for (int i = 0; i < middles->count; i++)
        y[i] = above(plane->line, middles->points[i]) - plane->lean * middles->excess[i];
    weigh(y, middles->count, weights);
    for (int i = 0; i < middles->count; i++) {
        n += weights[i];
        mean_t += weights[i] * middles->points[i].time;
        mean_e += weights[i] * middles->excess[i];
        mean_y += weights[i] * y[i];
    }
    for (int i = 0; i < middles->count; i++) {
        const double t = middles->points[i].time - mean_t / n, e = middles->excess[i] - mean_e / n;

        tt += weights[i] * t * t;
        te += weights[i] * t * e;
        ee += weights[i] * (e * e + noise_in_excess);
        ty += weights[i] * t * y[i];
        ey += weights[i] * e * y[i];
    }
    if (!(tt * ee > te * te))
        return;

    /* A width moves the middle by half of itself at the most. */
    const double wanted = plane->lean + (tt * ey - te * ty) / (tt * ee - te * te);
    const double lean = most(-0.5, least(0.5, wanted)) - plane->lean;
    const double tilt = (ty - te * lean) / tt;

    plane->line.offset += (mean_y - tilt * mean_t - lean * mean_e) / n;
    plane->line.drift += tilt;
    plane->lean += lean;
}

/* Is the line's drift about three standard errors from the known one? On a slow link it can be,
 * long before the hard limits say so. */
static bool stands_out(const struct middles *middles, struct line line, double known_drift,
                       double step_ns)
{
    enum { ENOUGH_POINTS = 6, THREE_ERRORS_SQUARED = 240 /* in median distances, over the span */ };
    const int count = middles->count;
    double distances[MAX_BURSTS];

    if (count < ENOUGH_POINTS)
        return false;
    for (int i = 0; i < count; i++)
        distances[i] = magnitude(above(line, middles->points[i]));

    const double noise = wtimep_median(distances, count) + step_ns;
    const double span = middles->points[count - 1].time - middles->points[0].time;
    const double gain = (line.drift - known_drift) * span;

    return gain * gain * count > THREE_ERRORS_SQUARED * noise * noise;
}

struct line wtimep_estimate(const struct samples *samples, double step_ns, double known_drift)
{
    struct middles middles = {0};

    choose(samples, step_ns, &middles);

    const struct line known = through_median(&middles, known_drift);
    const struct leeway leeway = wtimep_samples_leeway(samples, known, step_ns);
    struct plane plane = {rough_line(&middles), 0};

    for (int i = 0; i < POLISHES; i++)
        polish(&plane, &middles);
    if (least(leeway.above, leeway.below) > 0 &&
        leeway.above + leeway.below > 2 * USEFUL_DRIFT_ERROR &&
        !stands_out(&middles, plane.line, known_drift, step_ns))
        return known;
    return plane.line;
}
