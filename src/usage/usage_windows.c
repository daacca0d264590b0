/* CPU time, the age of the process, page faults and the date on Windows. */
#include "private_config.h"

#include <errno.h>
#include <windows.h>
#include <wtime/usage.h>

#define PSAPI_VERSION 2 /* in kernel32, so that there is nothing more to link */
#include <psapi.h>

/* A FILETIME counts 100 ns steps; as a date, from 1601. */
enum { STEP_NS = 100, STEPS_PER_SECOND = 10000000 };
static const int64_t SECONDS_FROM_1601_TO_1970 = 11644473600;

struct times {
    FILETIME creation, exit, kernel, user;
};

static int64_t steps(FILETIME time)
{
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

static BOOL read_process(struct times *times)
{
    return GetProcessTimes(GetCurrentProcess(), &times->creation, &times->exit, &times->kernel,
                           &times->user);
}

static int convert_cpu(BOOL valid, const struct times *times, wtime_cpu_time *cpu)
{
    cpu->user.ns = valid ? steps(times->user) * STEP_NS : 0;
    cpu->system.ns = valid ? steps(times->kernel) * STEP_NS : 0;
    return valid ? 0 : EIO;
}

int wtime_process_cpu(wtime_cpu_time *cpu)
{
    struct times times;

    return convert_cpu(read_process(&times), &times, cpu);
}

int wtime_thread_cpu(wtime_cpu_time *cpu)
{
    struct times times;
    const BOOL valid = GetThreadTimes(GetCurrentThread(), &times.creation, &times.exit,
                                      &times.kernel, &times.user);

    return convert_cpu(valid, &times, cpu);
}

int wtime_process_elapsed(wtime_span *elapsed)
{
    struct times times;
    FILETIME now;

    elapsed->ns = 0;
    if (!read_process(&times))
        return EIO;
    GetSystemTimePreciseAsFileTime(&now);
    elapsed->ns = (steps(now) - steps(times.creation)) * STEP_NS;
    return 0;
}

int wtime_process_faults(wtime_page_faults *faults)
{
    PROCESS_MEMORY_COUNTERS counters;

    *faults = (wtime_page_faults){0};
    if (!GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters))
        return EIO;
    /* No process starts without a fault: this is Wine, which does not count them. */
    if (!counters.PageFaultCount)
        return ENOSYS;
    *faults = (wtime_page_faults){.total = counters.PageFaultCount, .minor = -1, .major = -1};
    return 0;
}

int wtime_calendar(wtime_unix_time *now)
{
    FILETIME time;

    GetSystemTimePreciseAsFileTime(&time);
    now->seconds = steps(time) / STEPS_PER_SECOND - SECONDS_FROM_1601_TO_1970;
    now->nanoseconds = (int32_t)(steps(time) % STEPS_PER_SECOND * STEP_NS);
    return 0;
}
