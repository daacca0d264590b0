/* A call tree, and optionally a trace, of named regions. See wtime_profile(3).
 * Any thread may call these functions at any time, but not from a signal handler. */
#ifndef WTIME_PROFILE_INCLUDED
#define WTIME_PROFILE_INCLUDED

#include <stddef.h>
#include <stdio.h>
#include <wtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Regions nested deeper than this are counted, not timed. */
#define WTIME_REGION_MAX_DEPTH 128

/* Opens a region on this thread. The name is copied. */
WTIME_API void wtime_region_begin(const char *name);

/* Closes this thread's innermost region of that name, or of any name if `name` is NULL. */
WTIME_API void wtime_region_end(const char *name);

/* The same for a scope: leave closes the region for which enter returned `*mark`. */
WTIME_API size_t wtime_region_enter(const char *name);
WTIME_API void wtime_region_leave(const size_t *mark);

/* Later versions add fields to these three structs, at the end only. */

/* One call path, summed over all threads. Calls still open count as if they ended now. */
typedef struct wtime_region_stats {
    const char *name; /* lasts as long as the process */
    int depth;        /* 0 for an outermost region */
    uint64_t count;
    uint64_t open; /* how many of those calls have not ended */
    wtime_span total;
    wtime_span self; /* the total less that of the children */
    wtime_span min, mean, max;
} wtime_region_stats;

typedef struct wtime_trace_event {
    const char *name; /* lasts as long as the process */
    uint64_t thread;  /* from 0, in the order of the threads' first regions */
    wtime_instant start, end;
    int open; /* the call had not ended when the walk began, and `end` is that moment */
} wtime_trace_event;

typedef struct wtime_profile_summary {
    uint64_t threads;    /* that have used regions */
    uint64_t unbalanced; /* ends without a begin, and begins whose end was skipped */
    uint64_t too_deep;   /* calls not timed: past WTIME_REGION_MAX_DEPTH */
    uint64_t no_room;    /* calls not timed: out of memory, or past a million call paths */
    uint64_t dropped;    /* calls timed, but missing from the trace because it was full */
    wtime_span overhead; /* what one untraced region costs, measured by this call */
} wtime_profile_summary;

/* Fills `*summary`; pass `sizeof *summary` as `size`. */
WTIME_API void wtime_profile_summarize(wtime_profile_summary *summary, size_t size);

/* Visits each call path before its children, and siblings in the order of their first calls. A
 * nonzero result of `visit` ends the walk and is returned. Otherwise returns 0, or ENOMEM. */
WTIME_API int wtime_profile_walk(int (*visit)(const wtime_region_stats *region, void *context),
                                 void *context);

/* Likewise. Each thread's events come in the order in which they began; threads interleave. The
 * child of a fork within `visit` must not return from it. */
WTIME_API int wtime_trace_walk(int (*visit)(const wtime_trace_event *event, void *context),
                               void *context);

/* Traces from now on, until the process holds `max_events` in all. 0 stops tracing. */
WTIME_API void wtime_trace_limit(size_t max_events);

/* These return 0 or an errno value. In `path`, %p is the process ID and %r the rank; "-" is
 * stderr. A report is JSON if `path` ends in .json, and otherwise text. */
WTIME_API int wtime_profile_print(FILE *stream);
WTIME_API int wtime_profile_write(const char *path);
WTIME_API int wtime_trace_write(const char *path);

/* Called on a region's own thread. Either may be NULL. Returns 0 or ENOMEM. */
typedef void wtime_region_hook(const char *name, void *context);
WTIME_API int wtime_region_hooks(wtime_region_hook *begin, wtime_region_hook *end, void *context);

#ifdef __cplusplus
}

struct wtime_region_guard {
    explicit wtime_region_guard(const char *name) : mark(wtime_region_enter(name))
    {
    }
    ~wtime_region_guard()
    {
        wtime_region_leave(&mark);
    }

  private:
    wtime_region_guard(const wtime_region_guard &);
    wtime_region_guard &operator=(const wtime_region_guard &);
    size_t mark;
};
#endif

#define WTIME_REGION_PASTE_(a, b) a##b
#define WTIME_REGION_VARIABLE_(n) WTIME_REGION_PASTE_(wtime_region_, n)

/* Clang 22 calls __COUNTER__ an extension. __LINE__ would not allow two regions on one line. */
/* clang-format off */
#ifdef __has_warning
#if __has_warning("-Wc2y-extensions")
#define WTIME_REGION_GUARD_                                                                        \
    _Pragma("clang diagnostic push")                                                               \
    _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")                                       \
    WTIME_REGION_VARIABLE_(__COUNTER__)                                                            \
    _Pragma("clang diagnostic pop")
#endif
#endif
/* clang-format on */
#ifndef WTIME_REGION_GUARD_
#define WTIME_REGION_GUARD_ WTIME_REGION_VARIABLE_(__COUNTER__)
#endif

/* WTIME_REGION times the rest of its scope. C without `cleanup` has only _BEGIN and _END. */
#ifndef WTIME_PROFILE
#define WTIME_REGION(name) ((void)sizeof((name)[0]))
#define WTIME_REGION_BEGIN(name) ((void)sizeof((name)[0]))
#define WTIME_REGION_END(name) ((void)sizeof(name))
#else
#define WTIME_REGION_BEGIN(name) wtime_region_begin(name)
#define WTIME_REGION_END(name) wtime_region_end(name)
#if defined(__cplusplus)
#define WTIME_REGION(name) const wtime_region_guard WTIME_REGION_GUARD_(name)
#elif defined(__GNUC__) || defined(__clang__)
#define WTIME_REGION(name)                                                                         \
    const size_t WTIME_REGION_GUARD_ __attribute__((cleanup(wtime_region_leave), unused)) =        \
        wtime_region_enter(name)
#endif
#endif

/* C89 and C++98 have __func__ only as an extension. */
#ifdef __GNUC__
#define WTIME_FUNCTION() WTIME_REGION(__extension__ __func__)
#else
#define WTIME_FUNCTION() WTIME_REGION(__func__)
#endif

#endif
