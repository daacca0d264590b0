/* MPICH's timer interface, in place of its mpl_timer.h. Every function returns 0, which is
 * MPL_SUCCESS. They are static because Open MPI 5 exports the same names. */
#ifndef WTIME_MPL_INCLUDED
#define WTIME_MPL_INCLUDED

/* The host may have a wtime() or wtick() of its own. */
#ifdef WTIME_NO_SHORT_NAMES
#include <wtime.h>
#else
#define WTIME_NO_SHORT_NAMES
#include <wtime.h>
#undef WTIME_NO_SHORT_NAMES
#endif

/* A stamp, or a total from MPL_wtime_acc(). All zero bytes is an empty total. Stamps count from
 * the first call, so that MPI_Wtime stays small enough for a program that keeps it in a float. */
typedef wtime_instant MPL_time_t;

/* Optional: starts the time, and measures the resolution so that no timed code has to. */
static WTIME_INLINE_ int MPL_wtime_init(void)
{
    wtime_since_start();
    wtime_resolution();
    return 0;
}

static WTIME_INLINE_ int MPL_wtime(MPL_time_t *now)
{
    *now = wtime_instant_from_span(wtime_since_start());
    return 0;
}

/* With a null `from`, `to` is a total. */
static WTIME_INLINE_ int MPL_wtime_diff(MPL_time_t *from, MPL_time_t *to, double *seconds)
{
    *seconds = wtime_span_to_s(from ? wtime_diff(*from, *to) : wtime_instant_to_span(*to));
    return 0;
}

/* *total += *to - *from */
static WTIME_INLINE_ int MPL_wtime_acc(MPL_time_t *from, MPL_time_t *to, MPL_time_t *total)
{
    *total = wtime_instant_add(*total, wtime_diff(*from, *to));
    return 0;
}

static WTIME_INLINE_ int MPL_wtime_todouble(MPL_time_t *stamp, double *seconds)
{
    *seconds = wtime_instant_to_s(*stamp);
    return 0;
}

/* The low bits, which change fastest: MPICH seeds random numbers with them. */
static WTIME_INLINE_ int MPL_wtime_touint(MPL_time_t *stamp, unsigned int *bits)
{
    *bits = WTIME_CAST_(unsigned int, stamp->ns);
    return 0;
}

/* MPICH's interface has `long long`, which C89 and C++98 lack. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#endif

static WTIME_INLINE_ int MPL_wtime_to_ticks(MPL_time_t *stamp, long long *ticks)
{
    *ticks = stamp->ns;
    return 0;
}

static WTIME_INLINE_ int MPL_ticks_per_second(long long *ticks)
{
    *ticks = 1000000000;
    return 0;
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

static WTIME_INLINE_ int MPL_wtick(double *seconds)
{
    *seconds = wtime_resolution();
    return 0;
}

#endif
