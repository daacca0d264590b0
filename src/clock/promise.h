/* What the clock promises about its accuracy, for the code that keeps, checks or relies on it. */
#ifndef WTIME_PROMISE_INCLUDED
#define WTIME_PROMISE_INCLUDED

/* The most by which wtime_now() differs from the OS clock. */
enum { MAX_CLOCK_ERROR_NS = 1000 };

/* An OS clock that steps back by more than this has a new origin, and time carries on from there.
 * A smaller step may be a difference between CPUs, which would add up at every change of CPU. */
enum { MAX_STEP_BACK_NS = 100000000 };

#endif
