/* The *instants* at which all threads of a job are sampled. They are in *job time*: nanoseconds on
 * the global clock since the job's epoch.
 *
 * At each *level*, job time is cut into strata of equal length, and each stratum has one instant at
 * a pseudo-random place, which no periodic program can fall in step with. A stratum's instant is
 * that of one of its two halves. So the next level halves the rate, and keeps a subset.
 *
 * Stored records rely on all of this file. */
#ifndef WTIME_INSTANTS_INCLUDED
#define WTIME_INSTANTS_INCLUDED

#include <stdbool.h>
#include <stdint.h>

enum {
    STRATUM_BITS = 16, /* 65 us at level 0, which is still long beside the taking of a sample */
    MAX_LEVEL = 32,    /* 4,096 such strata are 36 years */
    MAX_INSTANTS = 4096
};

/* The finalizer of SplitMix64: each bit of the result depends on all bits of `x`. */
static inline uint64_t mix(uint64_t x)
{
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline int64_t stratum_ns(int level)
{
    return INT64_C(1) << (STRATUM_BITS + level);
}

/* The number that an instant of `level` has at a finer level. */
static inline int64_t instant_at_level(int level, int64_t number, int finer)
{
    for (; level > finer; level--)
        number = 2 * number + (int64_t)(mix((uint64_t)number << 6 | (unsigned)level) & 1);
    return number;
}

static inline int64_t instant_ns(int level, int64_t number)
{
    const int64_t finest = instant_at_level(level, number, 0);

    return finest * stratum_ns(0) + (int64_t)(mix((uint64_t)finest << 6) >> (64 - STRATUM_BITS));
}

/* How many instants lie before `job_ns`, which is not negative. */
static inline int64_t instants_before(int level, int64_t job_ns)
{
    const int64_t number = job_ns / stratum_ns(level);

    return number + (instant_ns(level, number) < job_ns);
}

/* How many instants of `level` are among the first `count` of a finer level. */
static inline int64_t instants_among(int level, int64_t count, int finer)
{
    const int64_t number = count >> (level - finer);

    return number + (instant_at_level(level, number, finer) < count);
}

/* The instants that a thread has room for. Records have to stay small in a large job, and 200
 * instants still give the waiting within a few percent. */
static inline int instant_capacity(int ranks)
{
    enum { SAMPLES_IN_A_JOB = 1 << 20, MIN_INSTANTS = 400 };
    const int share = SAMPLES_IN_A_JOB / ranks;

    return share > MAX_INSTANTS ? MAX_INSTANTS : share < MIN_INSTANTS ? MIN_INSTANTS : share;
}

#endif
