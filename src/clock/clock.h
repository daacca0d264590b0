/* What the files of the clock share. Names that start with wtimep_ are private to the library. */
#ifndef WTIME_PRIVATE_CLOCK_INCLUDED
#define WTIME_PRIVATE_CLOCK_INCLUDED

#include <stdbool.h>
#include <stdint.h>
#include <wtime/info.h>

/* Places the functions of a read together, in few cache lines and pages. After an idle gap, cache
 * and TLB misses are most of a read's cost. */
#define READ_PATH __attribute__((hot, aligned(64)))

/* While the branch predictor is cold, every taken jump stalls. These keep the usual path free of
 * taken jumps. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define LOAD_RELAXED(word) atomic_load_explicit(&(word), memory_order_relaxed)
#define STORE_RELAXED(word, value) atomic_store_explicit(&(word), value, memory_order_relaxed)

#define ALWAYS_INLINE __attribute__((always_inline)) static inline
/* Makes the compiler compute `value` at this point, and not later or a second time. */
#define COMPUTE_HERE(value) __asm__ volatile("" : "+r"(value))

/* wtime_now() in seconds since `origin_ns`, to within a nanosecond. For one origin, it never goes
 * back. It is quickest if a process keeps to one. */
WTIME_API double wtimep_seconds_since(int64_t origin_ns);

/* reference.c. The read returns false if the OS clock has failed; `*ns` then stands still. */
bool wtimep_reference_read(int64_t *ns);
bool wtimep_reference_is_slewed(void);
void wtimep_reference_describe(wtime_clock_info *info);

/* setting.c: what WTIME_TIMER asks for. */
enum setting { SETTING_AUTO, SETTING_OS, SETTING_UNKNOWN };
enum setting wtimep_setting(void);

/* sampler.c: the step of any clock, in its own units; 0 if it is stuck. Sampling stops early
 * once the clock has advanced by `enough`. */
int64_t wtimep_sample_step(int64_t (*read)(void), int64_t enough);

/* resolution.c */
int64_t wtimep_observed_resolution_ns(void);

/* counter.c, or direct.c for a kind without a counter. The step is 0 if none is in use. */
int64_t wtimep_counter_step_ns(void);
void wtimep_counter_describe(wtime_clock_info *info);

/* What wtime_now_paired() returns while no counter is in use. */
static inline wtime_pair pair_without_counter(void)
{
    const wtime_instant now = wtime_now_reference();

    return (wtime_pair){now, (uint64_t)now.ns, 1e9};
}

#endif
