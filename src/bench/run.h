/* One measurement: what the loop on one core and the loop across ranks share. */
#ifndef WTIME_BENCH_RUN_INCLUDED
#define WTIME_BENCH_RUN_INCLUDED

#include <stdbool.h>
#include <wtime/bench.h>

#include "base/numbers.h"

enum {
    BLOCKS = 21,
    MIN_SAMPLES = 5, /* the range of fewer misses the median in over 10% of runs */
    SERIES_LENGTH = 39 * BLOCKS,
    MAX_LEVELS = 24, /* enough for 10^14 samples */
    RESERVOIR_SIZE = 1000
};

/* Any number of samples, in fixed memory. Setting `count` to 0 empties it. */
struct statistics {
    int64_t count;
    double min, sum;
    int length, levels;
    double series[SERIES_LENGTH];  /* in order of time; each stands for 3^levels samples */
    double pending[MAX_LEVELS][3]; /* on their way into the series */
    uint64_t random;
    double reservoir[RESERVOIR_SIZE]; /* a random choice of the samples, for the percentile */
};

/* It lives in the `state_` of a wtime_bench. */
struct __attribute__((may_alias)) run {
    bool is_running, is_warm, is_across_ranks;
    int batch;
    double precision, limit_s;
    double step_s, read_s;  /* the clock's step, and the cost of reading it */
    double sync_error_s;    /* the most by which the clocks of two ranks have differed */
    double empty_s;         /* a pass that is faster than this has no body */
    wtime_instant opened;   /* when the present sample began */
    wtime_instant first;    /* when the first of `samples` began */
    wtime_instant deadline; /* of the warm-up, and then of the run */
    int64_t next_update;    /* of the result, as a number of samples */
    struct statistics samples;
};

/* statistics.c. The summary sets the times of `bench`, with no allowance for the clock's error. */
void wtimep_statistics_add(struct statistics *samples, double seconds);
void wtimep_statistics_summarize(struct statistics *samples, wtime_bench *bench);

/* loop.c. Begins the warm-up, with the `precision`, `limit_s` and `step_s` that the caller has put
 * in the run. Returns false if a setting is out of range. */
WTIME_API bool wtimep_bench_begin(wtime_bench *bench, wtime_instant now, bool may_warn);

/* Takes the time of a batch, less the clock's cost. Returns false once the result is final. It
 * reads no clock, so all ranks decide alike. */
WTIME_API bool wtimep_bench_add(wtime_bench *bench, double seconds, bool was_late,
                                wtime_instant now);

static inline double seconds_between(wtime_instant from, wtime_instant to)
{
    return wtime_span_to_s(wtime_diff(from, to));
}

#endif
