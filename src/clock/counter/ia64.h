/* The Itanium interval time counter. Each CPU has its own, which Linux aligns only roughly. */
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "kernel.h"

#define COUNTER_NAME "ar.itc"

/* A few microseconds. A reading that lags by more means that the counter was reset, and is passed
 * on unchanged so that the lease notices. */
enum { MAX_SKEW_TICKS = 4096 };

/* Weak, so that all files share one. */
__attribute__((weak)) _Atomic uint64_t wtimep_latest_itc;

static inline uint64_t counter_read_unordered(void)
{
    uint64_t ticks;

    __asm__ volatile("mov %0=ar.itc" : "=r"(ticks));
    return ticks;
}

/* No fence orders two CPUs' counters, so a CPU that lags returns the latest reading of any CPU. */
static inline uint64_t counter_read(void)
{
    uint64_t seen = atomic_load(&wtimep_latest_itc), ticks;

    do {
        ticks = counter_read_unordered();
        if (seen - ticks < MAX_SKEW_TICKS)
            return seen;
    } while (!atomic_compare_exchange_weak(&wtimep_latest_itc, &seen, ticks));
    return ticks;
}

/* Where the counters drift apart, Linux keeps "itc" on its list but uses another source. */
static inline const char *counter_distrust(void)
{
    return wtimep_kernel_uses("itc") ? NULL : "the kernel does not keep time with the counter";
}
