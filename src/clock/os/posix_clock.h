/* clock_gettime, on the clock that the including file names as OS_CLOCK_ID. */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

static inline int64_t timespec_ns(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline bool os_read(int64_t *ns)
{
    const int saved_errno = errno;
    struct timespec now;

    if (clock_gettime(OS_CLOCK_ID, &now) != 0) {
        errno = saved_errno;
        return false;
    }
    *ns = timespec_ns(now);
    return true;
}

static inline int64_t os_claimed_resolution_ns(void)
{
    struct timespec resolution;

    return clock_getres(OS_CLOCK_ID, &resolution) == 0 ? timespec_ns(resolution) : 0;
}
