/* What the clock promises about its accuracy, for the code that keeps, checks or relies on it. */
#ifndef WTIME_PROMISE_INCLUDED
#define WTIME_PROMISE_INCLUDED

/* The most by which wtime_now() differs from the OS clock. */
enum { MAX_CLOCK_ERROR_NS = 1000 };

#endif
