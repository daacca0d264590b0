/* How fast the counter runs, and whether it still agrees with the OS clock. */
#ifndef WTIME_BASELINE_INCLUDED
#define WTIME_BASELINE_INCLUDED

#include <stdbool.h>
#include <stdint.h>

/* A reading of the OS clock between two of the counter. It stands for the middle of the two. */
struct bracket {
    uint64_t tick; /* the first */
    int64_t os_ns;
    int32_t width_ticks;
    int32_t uncertainty_ns; /* the time between the OS readings before and after it */
};

/* The run of brackets since the counter last disagreed. All zeros is an empty one. */
struct baseline {
    struct bracket last;
    double ticks;
    double ns;
    int consecutive_faults; /* since the last second without one */
};

enum finding {
    FOUND_NOTHING,  /* the OS clock failed, or was too slow to bracket */
    FOUND_TOO_SOON, /* no fault, and no rate to rely on yet */
    FOUND_SOUND,    /* a new bracket agrees with those before it */
    FOUND_FAULT,    /* it does not, and the baseline starts again */
    FOUND_BROKEN    /* as FOUND_FAULT, once too often */
};

/* FOUND_SOUND with a bracket, FOUND_FAULT if the counter is stuck, or FOUND_NOTHING. */
enum finding wtimep_bracket(struct bracket *best);

/* Takes a bracket and adds it to the baseline. */
enum finding wtimep_baseline_add(struct baseline *baseline);

#endif
