#include "private_config.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <wtime.h>

#include "cpu_use.h"

#ifndef RUSAGE_THREAD
#define RUSAGE_THREAD RUSAGE_SELF
#endif

enum {
    /* A reading takes some microseconds, in which a large job may wait for this rank. So the
     * interval between readings grows, by one part in INTERVAL_PART of the run so far. */
    INTERVAL_NS = 20000000,
    INTERVAL_PART = 256,
    MIN_GAP_NS = 1000000, /* for a program that calls MPI_Pcontrol in a tight loop */
    MIN_STOP_NS = 30000000,
    MAX_NAP_NS = 5000000, /* a thread that wakes more often than this has not been stopped */
    MAX_STOPS = 64
};

static struct stop stops[MAX_STOPS];

void wtimep_read_cpus(struct record_run *run)
{
#ifdef __linux__
    cpu_set_t set;

    if (sched_getaffinity(0, sizeof set, &set) == 0)
        for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
            run->cpus[cpu / 64] |= (uint64_t)(CPU_ISSET(cpu, &set) != 0) << cpu % 64;
#else
    (void)run;
#endif
}

int64_t wtimep_process_cpu_ns(void)
{
    struct timespec used = {0, 0};

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

/* Linux gives the thread's time on a CPU, and then its time in the queue for one. */
static int64_t read_queued_ns(int64_t fallback_ns)
{
    const int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    char text[80] = "";

    if (file < 0)
        return fallback_ns;

    const char *second = read(file, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;

    close(file);
    return second ? strtoll(second, NULL, 10) : fallback_ns;
}

static int64_t timeval_ns(struct timeval time)
{
    return ((int64_t)time.tv_sec * 1000000 + time.tv_usec) * 1000;
}

void wtimep_cpu_use_start(struct cpu_use *use, const struct lane *lane)
{
    const int saved_errno = errno;
    struct rusage usage = {0};
    int cancel_state;

    /* The program may cancel its threads, but does not expect that to happen in here. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    getrusage(RUSAGE_THREAD, &usage);
    use->switches = usage.ru_nvcsw;
    use->latest = (struct cpu_times){.length_ns = wtime_now().ns,
                                     .mpi_ns = lane->mpi_ns,
                                     .user_ns = timeval_ns(usage.ru_utime),
                                     .system_ns = timeval_ns(usage.ru_stime),
                                     .queued_ns = read_queued_ns(use->latest.queued_ns),
                                     .process_ns = use->is_main ? wtimep_process_cpu_ns() : 0};
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* Notes a stop between two readings of the main thread, in place of the shortest one so far. */
static void note_stop(const struct cpu_use *before, const struct cpu_use *after,
                      const struct lane *lane)
{
    const struct cpu_times *from = &before->latest, *to = &after->latest;
    const int64_t length_ns = to->length_ns - from->length_ns;
    const int64_t still_ns =
        length_ns - (to->process_ns - from->process_ns) - (to->queued_ns - from->queued_ns);
    const char *function = lane->recorder->functions[lane->event.call];
    struct stop *shortest = stops;

    if (still_ns < MIN_STOP_NS || still_ns < length_ns / 2 ||
        still_ns / MAX_NAP_NS < after->switches - before->switches)
        return;
    for (struct stop *stop = stops; stop < stops + MAX_STOPS; stop++)
        if (stop->until_ns - stop->from_ns < shortest->until_ns - shortest->from_ns)
            shortest = stop;
    if (length_ns > shortest->until_ns - shortest->from_ns)
        *shortest = (struct stop){lane->recorder->to_job_time(from->length_ns),
                                  lane->recorder->to_job_time(to->length_ns),
                                  to->mpi_ns - from->mpi_ns > length_ns / 2 &&
                                      !strstr(function, "MPI_File")};
}

int64_t wtimep_cpu_use_update(struct cpu_use *use, const struct lane *lane)
{
    const struct cpu_use before = *use;

    if (wtime_now().ns - before.latest.length_ns >= MIN_GAP_NS)
        wtimep_cpu_use_start(use, lane);
    if (!(atomic_load(&lane->recorder->modes) & MODE_PAUSED)) {
        use->sums.length_ns += use->latest.length_ns - before.latest.length_ns;
        use->sums.mpi_ns += use->latest.mpi_ns - before.latest.mpi_ns;
        use->sums.user_ns += use->latest.user_ns - before.latest.user_ns;
        use->sums.system_ns += use->latest.system_ns - before.latest.system_ns;
        use->sums.queued_ns += use->latest.queued_ns - before.latest.queued_ns;
        use->sums.process_ns += use->latest.process_ns - before.latest.process_ns;
        if (use->is_main)
            note_stop(&before, use, lane);
    }
    return use->latest.length_ns + INTERVAL_NS + use->sums.length_ns / INTERVAL_PART;
}

void wtimep_cpu_use_save(const struct cpu_use *use, struct record_sink *sink)
{
    sink->put(sink, BLOCK_CPU_TIMES, &use->sums, sizeof use->sums);
    if (use->is_main && stops[0].until_ns)
        sink->put(sink, BLOCK_STOPS, stops, sizeof stops);
}
