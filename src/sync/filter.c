#include "private_config.h"

#include "estimate.h"
#include "model.h"

/* The drift is taken to be a random walk of 0.05 ppm in a second. This is its variance per ns. */
#define DRIFT_DIFFUSION (0.05e-6 * 0.05e-6 / 1e9)

/* Squared distances from the prediction, in variances. A measurement beyond 3 standard deviations
 * is not noise, and one beyond 1.4 may not be. */
enum { SURPRISING = 9, SUSPICIOUS = 2 };

/* Even undisturbed messages are not quite equally fast both ways, and the difference varies. That
 * is worse for messages slow enough to have passed through the kernel: about 2% of TCP's round
 * trip. If the variance were lower, the filter would mistake this noise for drift. */
static double measurement_variance(const struct fit *fit, double step_ns)
{
    const double fast_width = 2500;

    return squared(3 + step_ns / 4 + fit->width / 150 + larger(0, fit->width - fast_width) / 60);
}

static void take_offset(struct filter *filter, double *offset, double residual, double variance)
{
    const double total = filter->offset_variance + variance;

    *offset += residual * filter->offset_variance / total;
    filter->drift += residual * filter->covariance / total;
    filter->drift_variance =
        larger(0, filter->drift_variance - squared(filter->covariance) / total);
    filter->covariance *= variance / total;
    filter->offset_variance *= variance / total;
}

static void take_drift(struct filter *filter, double *offset, const struct fit *fit)
{
    const double residual = fit->line.drift - filter->drift;

    if (fit->drift_variance == 0)
        return;
    if (fit->refutes_drift)
        filter->drift_variance += 100 * squared(residual);

    const double total = filter->drift_variance + fit->drift_variance;

    *offset += residual * filter->covariance / total;
    filter->drift += residual * filter->drift_variance / total;
    filter->offset_variance =
        larger(0, filter->offset_variance - squared(filter->covariance) / total);
    filter->covariance *= fit->drift_variance / total;
    filter->drift_variance *= fit->drift_variance / total;
}

/* A delay in one direction widens a burst, and moves its midpoint by half as much. So a sync that
 * is much wider than another deserves less trust. Small changes usually affect both directions
 * alike. Returns the variance that this adds to the new sync. */
static double compare_widths(struct filter *filter, double width)
{
    const double usual = filter->usual_width;

    if (width < usual / 3) {
        filter->offset_variance += squared((usual - width) / 4);
        filter->usual_width = (float)width;
        return 0;
    }
    filter->usual_width = (float)(usual + smaller(width - usual, usual) / 8);
    return squared(larger(0, width - 1.5 * usual) / 4);
}

/* A fan that changes speed moves the drift much faster than the random walk does. One surprise may
 * also come from the network, so it only moves the offset. The drift follows if the surprise comes
 * again, or is more than the network could cause. */
static void allow_for_surprise(struct filter *filter, double residual, double variance,
                               double elapsed, double width)
{
    const double surprise = residual * magnitude(residual) / (filter->offset_variance + variance);
    const bool is_repeated = (residual > 0 ? filter->surprise : -filter->surprise) > SUSPICIOUS;

    filter->surprise = (float)larger(-SURPRISING, smaller(SURPRISING, surprise));
    if (magnitude(surprise) < SURPRISING)
        return;
    filter->offset_variance += squared(residual);
    if (is_repeated || magnitude(residual) > width / 2) {
        filter->covariance += squared(residual) / elapsed;
        filter->drift_variance += 2 * squared(residual / elapsed);
    }
}

void wtimep_filter_predict(struct filter *filter, double *offset, double elapsed)
{
    const double walk = DRIFT_DIFFUSION * elapsed;

    *offset += filter->drift * elapsed;
    filter->offset_variance +=
        elapsed * (2 * filter->covariance + elapsed * (filter->drift_variance + walk / 3));
    filter->covariance += elapsed * (filter->drift_variance + walk / 2);
    filter->drift_variance += walk;
}

void wtimep_filter_restart(struct filter *filter, double *offset, const struct fit *fit,
                           double step_ns)
{
    *filter = (struct filter){.drift = filter->drift,
                              .offset_variance = measurement_variance(fit, step_ns),
                              .drift_variance = squared(USEFUL_DRIFT_ERROR),
                              .usual_width = (float)fit->width};
    *offset = fit->line.offset + fit->line.drift * fit->time;
    take_drift(filter, offset, fit);
}

void wtimep_filter_update(struct filter *filter, double *offset, double elapsed,
                          const struct fit *fit, double step_ns)
{
    wtimep_filter_predict(filter, offset, elapsed);

    const double residual = -above(fit->line, (struct point){fit->time, *offset});
    const double variance = measurement_variance(fit, step_ns) + compare_widths(filter, fit->width);

    allow_for_surprise(filter, residual, variance, elapsed, fit->width + 2 * step_ns);
    take_offset(filter, offset, residual, variance);
    take_drift(filter, offset, fit);
}
