/* The line that fits the samples of one sync, without regard to earlier syncs. */
#ifndef WTIME_FIT_INCLUDED
#define WTIME_FIT_INCLUDED

#include <stdbool.h>

#include "samples.h"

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

#endif
