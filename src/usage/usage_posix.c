/* CPU time, page faults and the date on POSIX systems. */
#include "private_config.h"

#include <errno.h>
#include <sys/resource.h>
#include <time.h>
#include <wtime/usage.h>

static wtime_span span_of(int64_t seconds, int64_t microseconds)
{
    return wtime_span_from_ns(seconds * 1000000000 + microseconds * 1000);
}

static int read_cpu(int who, wtime_cpu_time *cpu)
{
    struct rusage usage;

    *cpu = (wtime_cpu_time){0};
    if (getrusage(who, &usage) != 0)
        return errno;
    cpu->user = span_of(usage.ru_utime.tv_sec, usage.ru_utime.tv_usec);
    cpu->system = span_of(usage.ru_stime.tv_sec, usage.ru_stime.tv_usec);
    return 0;
}

int wtime_process_cpu(wtime_cpu_time *cpu)
{
    return read_cpu(RUSAGE_SELF, cpu);
}

#if defined(RUSAGE_THREAD)
int wtime_thread_cpu(wtime_cpu_time *cpu)
{
    struct timespec unused;

    /* Linux's getrusage is up to a scheduler tick behind, unless this has just updated it. */
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &unused);
    return read_cpu(RUSAGE_THREAD, cpu);
}
#elif defined(__APPLE__)
#include <mach/mach.h>
#include <pthread.h>

int wtime_thread_cpu(wtime_cpu_time *cpu)
{
    thread_basic_info_data_t info;
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;

    *cpu = (wtime_cpu_time){0};
    if (thread_info(pthread_mach_thread_np(pthread_self()), THREAD_BASIC_INFO, (thread_info_t)&info,
                    &count) != KERN_SUCCESS)
        return EIO;
    cpu->user = span_of(info.user_time.seconds, info.user_time.microseconds);
    cpu->system = span_of(info.system_time.seconds, info.system_time.microseconds);
    return 0;
}
#else
int wtime_thread_cpu(wtime_cpu_time *cpu)
{
    *cpu = (wtime_cpu_time){0};
    return ENOSYS;
}
#endif

int wtime_process_faults(wtime_page_faults *faults)
{
    struct rusage usage;

    *faults = (wtime_page_faults){0};
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return errno;
    faults->minor = usage.ru_minflt;
    faults->major = usage.ru_majflt;
    faults->total = faults->minor + faults->major;
    return 0;
}

int wtime_calendar(wtime_unix_time *now)
{
    struct timespec time;

    *now = (wtime_unix_time){0};
    if (clock_gettime(CLOCK_REALTIME, &time) != 0)
        return errno;
    *now = (wtime_unix_time){time.tv_sec, (int32_t)time.tv_nsec};
    return 0;
}
