/* The reading of a thread's CPU times, from an imitated kernel. */
#include "private_config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <wtime.h>

#include "expect.h"
#include "wrap/cpu_use.h"

static const int64_t MS = 1000000, SECOND = 1000000000;

static struct cpu_times kernel; /* its length is the time */
static long switches;

static int fake_getrusage(struct rusage *usage)
{
    usage->ru_utime.tv_usec = kernel.user_ns / 1000;
    usage->ru_stime.tv_usec = kernel.system_ns / 1000;
    usage->ru_nvcsw = switches;
    errno = EINTR;
    return 0;
}

static int fake_clock_gettime(struct timespec *time)
{
    *time = (struct timespec){kernel.process_ns / SECOND, kernel.process_ns % SECOND};
    return 0;
}

#define getrusage(who, usage) fake_getrusage(usage)
#define clock_gettime(clock, time) fake_clock_gettime(time)
#define wtime_now() ((wtime_instant){kernel.length_ns})
#define open(path, flags) open("/dev/null", flags)
#define read(file, text, size) snprintf(text, size, "1 %lld 3\n", (long long)kernel.queued_ns)
#include "wrap/cpu_use.c" /* NOLINT */

enum call { BARRIER, FILE_WRITE };

static int64_t to_job_time(int64_t local_ns)
{
    return local_ns;
}

static const char *const NAMES[] = {"MPI_Barrier", "MPI_File_write_all"};
static struct recorder recorder = {.functions = NAMES, .to_job_time = to_job_time};
static struct lane lane;
static struct cpu_use use;

static void start(void)
{
    lane.recorder = &recorder;
    use = (struct cpu_use){.is_main = true};
    memset(stops, 0, sizeof stops);
    wtimep_cpu_use_start(&use, &lane);
}

/* Lets that many milliseconds pass, and reads the times. */
static void pass(struct cpu_times ms)
{
    kernel.length_ns += ms.length_ns * MS;
    kernel.user_ns += ms.user_ns * MS;
    kernel.system_ns += ms.system_ns * MS;
    kernel.queued_ns += ms.queued_ns * MS;
    kernel.process_ns += ms.process_ns * MS;
    lane.mpi_ns += ms.mpi_ns * MS;
    errno = 0;
    EXPECT(wtimep_cpu_use_update(&use, &lane) > kernel.length_ns && errno == 0);
}

static void times_cover_only_what_is_measured(void)
{
    const struct cpu_times step = {20, 2, 9, 4, 3, 15};

    start();
    pass(step);
    recorder.modes = MODE_PAUSED;
    pass((struct cpu_times){500, 100, 1, 300, 50, 400});
    recorder.modes = 0;
    pass(step);
    EXPECT(memcmp(&use.sums, &(struct cpu_times){40 * MS, 4 * MS, 18 * MS, 8 * MS, 6 * MS, 30 * MS},
                  sizeof use.sums) == 0);
}

static struct stop stop_after(enum call call, long wakings, struct cpu_times ms)
{
    start();
    lane.event.call = (uint16_t)call;
    switches += wakings;
    pass(ms);
    return stops[0];
}

static void process_is_stopped_only_if_no_thread_runs(void)
{
    const struct cpu_times still = {.length_ns = 1000, .mpi_ns = 990, .process_ns = 20};
    const struct stop stop = stop_after(BARRIER, 1, still);

    EXPECT(stop.until_ns - stop.from_ns == SECOND && stop.was_communicating);
    EXPECT(!stop_after(FILE_WRITE, 1, still).was_communicating);
    EXPECT(!stop_after(BARRIER, 1, (struct cpu_times){.length_ns = 1000}).was_communicating);
    EXPECT(!stop_after(BARRIER, 1000, still).until_ns);
    EXPECT(!stop_after(BARRIER, 1, (struct cpu_times){1000, 990, .process_ns = 900}).until_ns);
    EXPECT(!stop_after(BARRIER, 1, (struct cpu_times){1000, 990, .queued_ns = 900}).until_ns);
}

static void longest_stop_outlasts_many_sleeps(void)
{
    int found = 0;

    start();
    for (int i = 0; i < 1000; i++)
        pass((struct cpu_times){.length_ns = i == 500 ? 1000 : 50});
    for (int i = 0; i < MAX_STOPS; i++)
        found += stops[i].until_ns - stops[i].from_ns == SECOND;
    EXPECT(found == 1);
}

int main(void)
{
    RUN(times_cover_only_what_is_measured);
    RUN(process_is_stopped_only_if_no_thread_runs);
    RUN(longest_stop_outlasts_many_sleeps);
    return expect_finish();
}
