/* How fast the counter runs, and whether it still agrees with the OS clock. */
#ifndef WTIME_BASELINE_INCLUDED
#define WTIME_BASELINE_INCLUDED

#include <stdbool.h>
#include <stdint.h>

/* A *bracket* is a reading of the OS clock between two readings of the counter. The OS clock is
 * taken to have been read halfway between them. */
struct bracket {
    uint64_t tick; /* the first reading of the counter */
    int64_t os_ns;
    int32_t width_ticks;
    int32_t uncertainty_ns; /* the time between the OS readings before and after it */
};

/* The *baseline* is the ticks and the time that have passed since the counter last disagreed with
 * the OS clock. Their ratio is the counter's rate. It starts as all zeros. */
struct baseline {
    struct bracket last;
    double ticks;
    double ns;
    int consecutive_faults; /* reset by a second without a fault */
};

enum finding {
    FOUND_NOTHING,  /* the OS clock failed, or was too slow to bracket */
    FOUND_TOO_SOON, /* no fault, and no rate to rely on yet */
    FOUND_SOUND,    /* a new bracket agrees with those before it */
    FOUND_FAULT,    /* it does not, and the baseline starts again */
    FOUND_BROKEN    /* a fault that reaches MAX_CONSECUTIVE_FAULTS */
};

/* Takes a bracket. Returns FOUND_SOUND, FOUND_FAULT if the counter is stuck, or FOUND_NOTHING. */
enum finding wtimep_bracket(struct bracket *best);

/* Takes a bracket and adds it to the baseline. */
enum finding wtimep_baseline_add(struct baseline *baseline);

#endif
