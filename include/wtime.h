/* The wtime clock. Every function here may be called at any moment: before main, from any
 * thread, in a signal handler, after fork. None allocates, locks, prints or changes errno. */
#ifndef WTIME_CLOCK_INCLUDED
#define WTIME_CLOCK_INCLUDED

#include <stdint.h>
#include <wtime/config.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A point in time, on the OS clock's own origin. */
typedef struct wtime_instant {
    int64_t ns;
} wtime_instant;

/* A length of time. It may be negative. */
typedef struct wtime_span {
    int64_t ns;
} wtime_span;

/* The time. Never behind a value that any thread has seen, except that with no counter in use it
 * is only as monotonic as the OS clock. */
WTIME_API wtime_instant wtime_now(void);

/* The time without a fence: cheaper, but the CPU may move the read past its neighbours. */
WTIME_API wtime_instant wtime_now_unordered(void);

/* The OS clock, which wtime_now() follows. */
WTIME_API wtime_instant wtime_now_reference(void);

/* wtime_now() in seconds. */
WTIME_API double wtime_seconds(void);

/* wtime_now(), counted from the process's first call of this function. */
WTIME_API wtime_span wtime_since_start(void);

/* The same in seconds, to within a nanosecond: MPI_Wtime. Either function may be the first call. */
WTIME_API double wtime_seconds_since_start(void);

/* Seconds between distinct readings: MPI_Wtick. Measured by the first call, then constant. */
WTIME_API double wtime_resolution(void);

/* The OS clock and the raw counter at one moment. */
typedef struct wtime_pair {
    wtime_instant reference;
    uint64_t ticks;
    double ticks_per_second;
} wtime_pair;

/* With no counter in use, the ticks are the OS clock's nanoseconds. */
WTIME_API wtime_pair wtime_now_paired(void);

/* Arithmetic is exact, and saturates at INT64_MIN and INT64_MAX ns (292 years). */

static WTIME_INLINE_ wtime_span wtime_span_from_ns(int64_t ns)
{
    wtime_span span;

    span.ns = ns;
    return span;
}

static WTIME_INLINE_ int64_t wtime_span_to_ns(wtime_span span)
{
    return span.ns;
}

static WTIME_INLINE_ wtime_span wtime_span_add(wtime_span a, wtime_span b)
{
    if (b.ns >= 0)
        return wtime_span_from_ns(a.ns > INT64_MAX - b.ns ? INT64_MAX : a.ns + b.ns);
    return wtime_span_from_ns(a.ns < INT64_MIN - b.ns ? INT64_MIN : a.ns + b.ns);
}

static WTIME_INLINE_ wtime_span wtime_span_sub(wtime_span a, wtime_span b)
{
    if (b.ns >= 0)
        return wtime_span_from_ns(a.ns < INT64_MIN + b.ns ? INT64_MIN : a.ns - b.ns);
    return wtime_span_from_ns(a.ns > INT64_MAX + b.ns ? INT64_MAX : a.ns - b.ns);
}

/* -1, 0 or 1 as `a` is less than, equal to or greater than `b`. */
static WTIME_INLINE_ int wtime_span_cmp(wtime_span a, wtime_span b)
{
    return (a.ns > b.ns) - (a.ns < b.ns);
}

/* Rounds to the nearest nanosecond. NaN gives the largest span. */
static WTIME_INLINE_ wtime_span wtime_span_scale(wtime_span span, double factor)
{
    const double two_to_63 = 9223372036854775808.0;
    const double ns = WTIME_CAST_(double, span.ns) * factor;
    int64_t whole;
    double rest;

    if (!(ns < two_to_63))
        return wtime_span_from_ns(INT64_MAX);
    if (ns <= -two_to_63)
        return wtime_span_from_ns(INT64_MIN);
    whole = WTIME_CAST_(int64_t, ns);
    rest = ns - WTIME_CAST_(double, whole);
    return wtime_span_add(wtime_span_from_ns(whole),
                          wtime_span_from_ns((rest >= 0.5) - (rest <= -0.5)));
}

static WTIME_INLINE_ wtime_span wtime_span_from_s(double s)
{
    return wtime_span_scale(wtime_span_from_ns(1000000000), s);
}

static WTIME_INLINE_ wtime_span wtime_span_from_ms(double ms)
{
    return wtime_span_scale(wtime_span_from_ns(1000000), ms);
}

static WTIME_INLINE_ wtime_span wtime_span_from_us(double us)
{
    return wtime_span_scale(wtime_span_from_ns(1000), us);
}

static WTIME_INLINE_ double wtime_span_to_s(wtime_span span)
{
    return WTIME_CAST_(double, span.ns) / 1e9;
}

static WTIME_INLINE_ double wtime_span_to_ms(wtime_span span)
{
    return WTIME_CAST_(double, span.ns) / 1e6;
}

static WTIME_INLINE_ double wtime_span_to_us(wtime_span span)
{
    return WTIME_CAST_(double, span.ns) / 1e3;
}

/* An instant as the span since the origin, and back: the way to and from any unit. */
static WTIME_INLINE_ wtime_span wtime_instant_to_span(wtime_instant instant)
{
    return wtime_span_from_ns(instant.ns);
}

static WTIME_INLINE_ wtime_instant wtime_instant_from_span(wtime_span since_origin)
{
    wtime_instant instant;

    instant.ns = since_origin.ns;
    return instant;
}

/* What wtime_seconds() returns at `instant`, to the bit. */
static WTIME_INLINE_ double wtime_instant_to_s(wtime_instant instant)
{
    return WTIME_CAST_(double, instant.ns) * 1e-9;
}

static WTIME_INLINE_ wtime_instant wtime_instant_add(wtime_instant instant, wtime_span span)
{
    return wtime_instant_from_span(wtime_span_add(wtime_instant_to_span(instant), span));
}

static WTIME_INLINE_ wtime_instant wtime_instant_sub(wtime_instant instant, wtime_span span)
{
    return wtime_instant_from_span(wtime_span_sub(wtime_instant_to_span(instant), span));
}

/* -1, 0 or 1 as `a` is before, at or after `b`. */
static WTIME_INLINE_ int wtime_instant_cmp(wtime_instant a, wtime_instant b)
{
    return (a.ns > b.ns) - (a.ns < b.ns);
}

/* Time from `from` to `to`; negative if `to` is the earlier. */
static WTIME_INLINE_ wtime_span wtime_diff(wtime_instant from, wtime_instant to)
{
    return wtime_span_sub(wtime_instant_to_span(to), wtime_instant_to_span(from));
}

/* *total += to - from */
static WTIME_INLINE_ void wtime_acc(wtime_instant from, wtime_instant to, wtime_span *total)
{
    *total = wtime_span_add(*total, wtime_diff(from, to));
}

#ifdef __cplusplus
}
#endif

#endif

/* A program that has its own wtime() or wtick() defines WTIME_NO_SHORT_NAMES. These have a guard of
 * their own, since the adapters include this header without them. */
#if !defined(WTIME_NO_SHORT_NAMES) && !defined(WTIME_SHORT_NAMES_INCLUDED)
#define WTIME_SHORT_NAMES_INCLUDED

/* They are not static, so that a benchmark's own header may have declared them already. Calls are
 * always inlined. In C, a pointer to one is a pointer into libwtime-short, which an embedded copy
 * does not have. */
#if defined(__GNUC__) && defined(__cplusplus)
#define WTIME_SHORT_ inline __attribute__((__always_inline__))
#elif defined(__GNUC__) && !WTIME_EMBEDDED
#define WTIME_SHORT_ extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#else
#define WTIME_SHORT_ static WTIME_INLINE_
#endif

WTIME_SHORT_ double wtime(void)
{
    return wtime_seconds();
}

WTIME_SHORT_ double wtick(void)
{
    return wtime_resolution();
}
#endif
