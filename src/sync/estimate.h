/* From samples to a model that maps a child's clock to its parent's, in three steps: the fit, the
 * filter and the bound. Times and offsets are in nanoseconds. */
#ifndef WTIME_ESTIMATE_INCLUDED
#define WTIME_ESTIMATE_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

#include "samples.h"

/* fit.c: the line that fits the samples of one sync, without regard to earlier syncs. */
struct fit {
    struct line line;
    double time;           /* the centre of the bursts, where the line is surest */
    double width;          /* of an undisturbed burst */
    double drift_variance; /* 0 if the samples say too little, and the line has the known drift */
    bool refutes_drift;    /* the samples prove that the known drift is wrong */
};

struct fit wtimep_fit(const struct samples *samples, double step_ns, double known_drift);

/* The usual time of one ping-pong. */
double wtimep_fit_round_trip(const struct samples *samples);

/* filter.c: a Kalman filter over the offset and the drift of one link, which weighs each sync
 * against all the earlier ones. */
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

/* estimate.c: replaces `*model`, of which only the reserved part is read. `step_ns` is the coarser
 * of the two clocks' resolutions. Returns false, and keeps the model, if no steady clocks could
 * have given the samples. */
bool wtimep_estimate(const struct samples *samples, double step_ns, double wander,
                     wtime_sync_model *model);

/* The drift against the parent, as the last estimate found it. */
double wtimep_estimate_drift(const wtime_sync_model *model);

#endif
