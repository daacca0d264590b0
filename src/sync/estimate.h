/* From samples to a model that maps a child's clock to its parent's. */
#ifndef WTIME_ESTIMATE_INCLUDED
#define WTIME_ESTIMATE_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

#include "samples.h"

/* Replaces `*model`, of which only the reserved part is read. `step_ns` is the coarser of the two
 * clocks' resolutions. Returns false, and keeps the model, if no steady clocks could have given the
 * samples. */
bool wtimep_estimate(const struct samples *samples, double step_ns, double wander,
                     wtime_sync_model *model);

/* The drift against the parent, as the last estimate found it. */
double wtimep_estimate_drift(const wtime_sync_model *model);

#endif
