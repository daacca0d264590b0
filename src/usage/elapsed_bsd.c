/* The age of the process on macOS and FreeBSD, which give its start as a date. */
#include "private_config.h"

#include <errno.h>
#include <sys/types.h>

#include <sys/sysctl.h>
#include <unistd.h>
#include <wtime/usage.h>

#ifdef __APPLE__
#define START kp_proc.p_starttime
#else
#include <sys/user.h>
#define START ki_start
#endif

int wtime_process_elapsed(wtime_span *elapsed)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid()};
    struct kinfo_proc process;
    size_t size = sizeof process;
    wtime_unix_time now;

    elapsed->ns = 0;
    if (sysctl(name, sizeof name / sizeof *name, &process, &size, NULL, 0) != 0)
        return errno;

    const int error = wtime_calendar(&now);

    if (!error)
        elapsed->ns = (now.seconds - process.START.tv_sec) * 1000000000 + now.nanoseconds -
                      (int64_t)process.START.tv_usec * 1000;
    return error;
}
