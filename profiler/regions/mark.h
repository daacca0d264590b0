#ifndef WTIME_MARK_INCLUDED
#define WTIME_MARK_INCLUDED

#include <stdint.h>

enum { NO_RANK = -1 };

/* A sampled wait, for the trace. */
struct wait_mark {
    int rank, cause; /* the cause is NO_RANK if there is none */
    int thread;      /* as wtime_trace_event has it */
    int64_t at_ns;   /* on rank 0's OS clock */
};

#endif
