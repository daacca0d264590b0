/* A loop that times its own body. See wtime_bench(3).
 *
 *     wtime_bench bench = {0};
 *     while (wtime_bench_next(&bench))
 *         kernel();
 *     wtime_bench_print(&bench, "kernel", stdout);
 */
#ifndef WTIME_BENCH_INCLUDED
#define WTIME_BENCH_INCLUDED

#include <stdio.h>
#include <string.h>
#include <wtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It is ready when zeroed, and holds no resource. Later versions keep its size. */
typedef struct wtime_bench {
    double precision;   /* stop once the median is known to this fraction; 0 means 0.01 */
    double max_seconds; /* or after this long; 0 means 1 */

    /* The result. Times are seconds for one pass, and mean nothing if `samples` is 0. */
    double median, low, high; /* the true median is between `low` and `high` */
    double min, mean, p99;
    int64_t samples, batch; /* a sample is the mean of `batch` passes */
    int64_t late;           /* passes that were dropped because a rank began them late */
    int error;              /* 0, or why the loop could not run */
    unsigned char settled, optimized_away, oversubscribed;

    /* The rest is private. */
    int64_t reserved_[8];
    int passes_left_;
    int64_t state_[2000];
} wtime_bench;

/* Private. It ends a sample, and returns the number of passes in the next. */
WTIME_API int wtime_bench_advance_(wtime_bench *bench, int each_pass_is_a_call);

/* 1 while the body should run once more. After it has returned 0, it begins a new measurement. */
static WTIME_INLINE_ int wtime_bench_next(wtime_bench *bench)
{
    if (--bench->passes_left_ > 0)
        return 1;
    bench->passes_left_ = wtime_bench_advance_(bench, 0);
    return bench->passes_left_ > 0;
}

/* Makes the compiler assume that `*object` is read and changed here. */
static WTIME_INLINE_ void wtime_bench_keep(const void *object)
{
#if defined(__GNUC__) || defined(__clang__)
    __asm__ __volatile__("" : : "r"(object) : "memory");
#else
    int (*volatile unknown)(const void *, const void *, size_t) = memcmp;

    unknown(object, object, 0);
#endif
}

/* The median time of one pass, or NaN if there is no sample. */
WTIME_API double wtime_bench_seconds(const wtime_bench *bench);

/* Each prints the result as one line, and returns 0 or an errno value. `name` may be NULL. */
WTIME_API int wtime_bench_print(const wtime_bench *bench, const char *name, FILE *stream);
WTIME_API int wtime_bench_print_json(const wtime_bench *bench, const char *name, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
