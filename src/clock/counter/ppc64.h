/* The Power time base. */
#include <stdbool.h>
#include <stdint.h>

#include "kernel.h"

#define COUNTER_NAME "timebase"
#define COUNTER_NEEDS_BRANCH true

static inline uint64_t counter_read_unordered(void)
{
    uint64_t ticks;

    __asm__ volatile("mfspr %0, 268" : "=r"(ticks));
    return ticks;
}

/* isync waits only for loads that an earlier branch depends on. The caller has just branched on
 * the lease's sequence number, so the read comes after that load. */
static inline uint64_t counter_read(void)
{
    __asm__ volatile("isync" ::: "memory");
    return counter_read_unordered();
}

static inline const char *counter_distrust(void)
{
    return wtimep_kernel_distrust("timebase");
}
