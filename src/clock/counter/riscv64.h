/* The RISC-V time register. Not rdcycle: that follows the CPU's speed, and Linux may forbid it. */
#include <stdint.h>

#include "kernel.h"

#define COUNTER_NAME "rdtime"

static inline uint64_t counter_read_unordered(void)
{
    uint64_t ticks;

    __asm__ volatile("rdtime %0" : "=r"(ticks));
    return ticks;
}

/* RISC-V fences treat the read of a control register as device input, hence the `i`. */
static inline uint64_t counter_read(void)
{
    __asm__ volatile("fence r, i" ::: "memory");
    return counter_read_unordered();
}

static inline const char *counter_distrust(void)
{
    return wtimep_kernel_distrust("riscv_clocksource");
}
