/* The models that a clock has had, in a bounded amount of memory, so that an old stamp is mapped by
 * what was measured around its time. Readers see the history as one flat block of points, which is
 * also how a record stores it. */
#ifndef WTIME_HISTORY_INCLUDED
#define WTIME_HISTORY_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

/* What one model leaves behind. It describes the stretch from `local_ns` to the next point. A block
 * is an array of one or more points, oldest first. This layout is stored in files. */
struct point {
    int64_t local_ns, offset_ns;
    double drift;
    float bound_ns, bound_growth; /* the model's `error` and `error_growth` */
    float error_ns;               /* the estimated error */
    float lost_ns;                /* what the dropping of points has added to the estimate */
};

struct mapped_time {
    int64_t global_ns; /* on rank 0's OS clock */
    int64_t bound_ns;  /* the most that it is off, as proven by the messages */
    int64_t error_ns;  /* about three standard deviations; 0 on rank 0's own clock */
};

/* For bytes from a file, aligned for an int64_t. The two functions below need a valid block. */
WTIME_API bool wtimep_history_is_valid(const void *bytes, size_t size);

/* Maps a reading of wtime_now() that is within 2^61 ns of zero. Unless the block was damaged, a
 * later reading never gets an earlier time. In any case `global_ns` is within 3 * 2^61 ns of zero,
 * and the other two are not negative. */
WTIME_API struct mapped_time wtimep_history_lookup(const void *bytes, size_t size,
                                                   int64_t local_ns);

/* The widest bound between the first point and `until_local_ns`, which is after the last point. */
WTIME_API int64_t wtimep_history_worst_bound_ns(const void *bytes, size_t size,
                                                int64_t until_local_ns);

struct sync_history;

/* NULL if memory ran out. */
WTIME_API struct sync_history *wtimep_history_create(const wtime_sync_model *first);
WTIME_API void wtimep_history_destroy(struct sync_history *history);

/* One caller at a time. A model whose epoch is not after the last one's is ignored. */
WTIME_API void wtimep_history_add(struct sync_history *history, const wtime_sync_model *model);

/* Returns the block, which stays unchanged until the release. Any thread or signal handler may call
 * these two at any moment, and neither waits. */
WTIME_API const void *wtimep_history_hold(struct sync_history *history, size_t *size);
WTIME_API void wtimep_history_release(struct sync_history *history);

#endif
