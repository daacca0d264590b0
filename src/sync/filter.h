/* A Kalman filter over the offset and the drift of one link, which weighs each sync against all
 * the earlier ones. Times and offsets are in nanoseconds. */
#ifndef WTIME_FILTER_INCLUDED
#define WTIME_FILTER_INCLUDED

#include "fit.h"

struct filter {
    double drift;
    double offset_variance, covariance, drift_variance;
    float usual_width; /* of recent syncs */
    float surprise; /* the last sync's squared distance from the prediction, in variances, signed */
};

/* `*offset` is part of the filter's state. It is passed separately, because the caller stores it as
 * an integer. */

/* Forgets all but the drift, and starts from `fit`. The state is then that at `fit->time`. */
void wtimep_filter_restart(struct filter *filter, double *offset, const struct fit *fit,
                           double step_ns);

/* Advances the state by `elapsed`, to `fit->time`, and takes `fit` as a measurement. */
void wtimep_filter_update(struct filter *filter, double *offset, double elapsed,
                          const struct fit *fit, double step_ns);

/* Advances the state, with no new measurement. */
void wtimep_filter_predict(struct filter *filter, double *offset, double elapsed);

#endif
