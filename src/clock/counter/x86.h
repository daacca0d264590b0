/* The x86 time-stamp counter. */
#include <cpuid.h>
#include <stdint.h>

#include "kernel.h"

#define COUNTER_NAME "tsc"

static inline uint64_t counter_read_unordered(void)
{
    /* With __rdtsc(), the compiler would join the two halves and then extract the low one again. */
    uintptr_t low, high;

    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

#define COUNTER_FENCE() __asm__ volatile("lfence" ::: "memory")

static inline uint64_t counter_read(void)
{
    COUNTER_FENCE();
    return counter_read_unordered();
}

static inline const char *counter_distrust(void)
{
    const unsigned power_leaf = 0x80000007, invariant_bit = 1U << 8;
    unsigned eax, ebx, ecx, edx;

#ifdef __i386__
    const unsigned tsc_and_sse2_bits = 1U << 4 | 1U << 26;

    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (edx & tsc_and_sse2_bits) != tsc_and_sse2_bits)
        return "the CPU lacks the rdtsc or the lfence instruction";
#endif
    if (!__get_cpuid(power_leaf, &eax, &ebx, &ecx, &edx) || !(edx & invariant_bit))
        return "the CPU does not report an invariant TSC";
    return wtimep_kernel_distrust("tsc");
}
