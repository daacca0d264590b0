/* The virtual count of the Arm generic timer. Its rate is measured, since CNTFRQ_EL0 holds only
 * what firmware wrote there. On a CPU with a known erratum, Linux traps the read and mends it. */
#include <stdbool.h>
#include <stdint.h>

#include "kernel.h"

#define COUNTER_NAME "cntvct_el0"
#define COUNTER_NEEDS_BRANCH true

static inline uint64_t counter_read_unordered(void)
{
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

/* isb delays the read until earlier branches are resolved. The caller has just branched on the
 * lease's sequence number, so the read comes after that load. */
static inline uint64_t counter_read(void)
{
    __asm__ volatile("isb" ::: "memory");
    return counter_read_unordered();
}

static inline const char *counter_distrust(void)
{
    return wtimep_kernel_distrust("arch_sys_counter");
}
