/* The timer interface of the classic MPICH device. */
#ifndef WTIME_MPID_INCLUDED
#define WTIME_MPID_INCLUDED

/* The host may have a wtime() or wtick() of its own. */
#ifdef WTIME_NO_SHORT_NAMES
#include <wtime.h>
#else
#define WTIME_NO_SHORT_NAMES
#include <wtime.h>
#undef WTIME_NO_SHORT_NAMES
#endif

/* A stamp, or a total from MPID_Wtime_acc(). All zero bytes is an empty total. Stamps count from
 * the first call, so that MPI_Wtime stays small enough for a program that keeps it in a float. */
typedef wtime_instant MPID_Time_t;

/* Optional: starts the time, and measures the resolution so that no timed code has to. Returns 0,
 * which tells MPICH that the timer is ready. */
static WTIME_INLINE_ int MPID_Wtime_init(void)
{
    wtime_since_start();
    wtime_resolution();
    return 0;
}

static WTIME_INLINE_ void MPID_Wtime(MPID_Time_t *now)
{
    *now = wtime_instant_from_span(wtime_since_start());
}

/* With a null `from`, `to` is a total. */
static WTIME_INLINE_ void MPID_Wtime_diff(MPID_Time_t *from, MPID_Time_t *to, double *seconds)
{
    *seconds = wtime_span_to_s(from ? wtime_diff(*from, *to) : wtime_instant_to_span(*to));
}

/* *total += *to - *from */
static WTIME_INLINE_ void MPID_Wtime_acc(MPID_Time_t *from, MPID_Time_t *to, MPID_Time_t *total)
{
    *total = wtime_instant_add(*total, wtime_diff(*from, *to));
}

static WTIME_INLINE_ void MPID_Wtime_todouble(MPID_Time_t *stamp, double *seconds)
{
    *seconds = wtime_instant_to_s(*stamp);
}

static WTIME_INLINE_ double MPID_Wtick(void)
{
    return wtime_resolution();
}

#endif
