/* A clock that moves only when a test moves it, for programs linked without the real one. */
#ifndef TEST_FAKE_CLOCK_INCLUDED
#define TEST_FAKE_CLOCK_INCLUDED

#include <errno.h>
#include <wtime/usage.h>

static int64_t clock_ns;
static int64_t unordered_lag_ns;

wtime_instant wtime_now(void)
{
    return (wtime_instant){clock_ns};
}

wtime_instant wtime_now_unordered(void)
{
    return (wtime_instant){clock_ns - unordered_lag_ns};
}

int wtime_process_elapsed(wtime_span *elapsed)
{
    elapsed->ns = 0;
    return ENOSYS;
}

#endif
