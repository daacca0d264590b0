/* Quick ways to get a time as a double. Converting nanoseconds and multiplying them by 1e-9 takes
 * longer than all the rest of a read's arithmetic. */
#ifndef WTIME_SECONDS_INCLUDED
#define WTIME_SECONDS_INCLUDED

#include "clock.h"
#include "line.h"

enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };

union double_bits {
    double value;
    uint64_t bits;
};

/* Makes a constant an immediate operand. Loading it from memory could miss the cache after the
 * counter has been read, which is inside the interval that the caller times. */
ALWAYS_INLINE double immediate(double constant)
{
    union double_bits number = {constant};

    COMPUTE_HERE(number.bits);
    return number.value;
}

/* The same as wtime_instant_to_s(). */
ALWAYS_INLINE double to_seconds(int64_t ns)
{
    return (double)ns * immediate(1e-9);
}

#ifdef __x86_64__
/* Leases that start before this time, 52 days, may use fused(). It is 0 if the CPU lacks the
 * instruction, or the OS does not save the AVX registers. */
static inline int64_t fused_limit_ns(void)
{
    const unsigned fma_and_xgetbv = 1U << 12 | 1U << 27, sse_and_avx_state = 6;
    unsigned eax = 1, features;

    __asm__ volatile("cpuid" : "+a"(eax), "=c"(features) : : "ebx", "edx");
    if (~features & fma_and_xgetbv)
        return 0;
    __asm__ volatile("xgetbv" : "=a"(eax) : "c"(0) : "edx");
    return ~eax & sse_and_avx_state ? 0 : (INT64_C(1) << MANTISSA_BITS) - 2 * (int64_t)LEASE_NS;
}

/* a * b + c. It is assembly so that the rest of the library can run on a CPU that lacks it. */
ALWAYS_INLINE double fused(double a, double b, double c)
{
    __asm__ volatile("vfmadd213sd {%2, %1, %0|%0, %1, %2}" : "+x"(a) : "x"(b), "x"(c));
    return a;
}
#else
#define fused_limit_ns() 0
#define fused(a, b, c) 0
#endif

/* to_seconds() of a point in a lease, to the bit. `limit_ns` is what fused_limit_ns() returned. */
ALWAYS_INLINE double lease_seconds(const struct lease *lease, uint64_t elapsed_ticks,
                                   int64_t limit_ns)
{
    if (UNLIKELY((uint64_t)lease->base_ns >= (uint64_t)limit_ns))
        return to_seconds(lease_ns(lease, elapsed_ticks));

    /* Adding an integer below 2^52 to the bits of the double 2^52 gives their sum, and so takes
     * the place of the conversion. A fused multiply-add then scales the sum and takes the 2^52 off
     * again, and it rounds only once. */
    union double_bits sum = {0x1p52};

    sum.bits += (uint64_t)lease->base_ns;
    COMPUTE_HERE(sum.bits);
    sum.bits += elapsed_ticks * lease->rate >> RATE_SHIFT;
    return fused(sum.value, immediate(1e-9), immediate(-0x1p52 * 1e-9));
}

/* Between two powers of two, a double's bits grow in proportion to its value. So a lease that lies
 * between two of them is also a straight line from ticks to the bits of its time in seconds, and a
 * read needs no floating-point instruction. MPI_Wtime is read from such a *seconds line*.
 *
 * Its values are not whole nanoseconds. They are never above the lease's unrounded line, and at
 * most three units in the last place below it, which up to MAX_LINE_NS is under 1 ns. The rules at
 * the top of lease.c leave that much room between leases, so this time cannot go back either. */
#define MAX_LINE_NS (INT64_C(1) << 50) /* 13 days */
#define NO_ORIGIN INT64_MIN            /* of a lease that has no seconds line */
enum { SECONDS_RATE_SHIFT = 73 };      /* a lease is under 2^-9 s, so the product fits 64 bits */

ALWAYS_INLINE struct seconds_line draw_seconds_line(const struct lease *lease, int64_t origin_ns)
{
    const int64_t from_ns = lease->base_ns - origin_ns;
    /* One unit is taken off, since the conversion may have rounded up. */
    const uint64_t from = (union double_bits){to_seconds(from_ns)}.bits - 1;
    const uint64_t to = (union double_bits){to_seconds(end_ns(lease) - origin_ns)}.bits;
    const bool fits =
        LIKELY((uint64_t)from_ns < MAX_LINE_NS) && LIKELY((from ^ to) >> MANTISSA_BITS == 0);
    const double scale = immediate(1e-9 * (INT64_C(1) << (SECONDS_RATE_SHIFT - RATE_SHIFT)));

    return (struct seconds_line){.origin_ns = fits ? origin_ns : NO_ORIGIN,
                                 .base_bits = from,
                                 .rate = (uint64_t)(int64_t)((double)(int64_t)lease->rate * scale)};
}

ALWAYS_INLINE double line_seconds(const struct seconds_line *line, uint64_t elapsed_ticks)
{
    const int exponent = (int)(line->base_bits >> MANTISSA_BITS) - EXPONENT_BIAS;
    const int shift = SECONDS_RATE_SHIFT + exponent - MANTISSA_BITS;
    const uint64_t bits = line->base_bits + (elapsed_ticks * line->rate >> shift);

    return (union double_bits){.bits = bits}.value;
}

/* All reads of one lease have to round alike, so a slow read uses the seconds line too. */
static inline double reading_seconds(struct reading now, int64_t origin_ns)
{
    const double floor_s = to_seconds(now.floor_ns - origin_ns);

    if (now.lease.rate == 0 || now.lease.seconds.origin_ns != origin_ns)
        return to_seconds(reading_ns(now) - origin_ns);

    const double line_s = line_seconds(&now.lease.seconds, now.elapsed);

    return line_s > floor_s ? line_s : floor_s;
}

#endif
