#include "private_config.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "cpu_use.h"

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

/* Linux gives the main thread's time on a CPU, and then its time in the queue for one. */
void wtimep_read_cpu_use(struct record_run *run)
{
    const int file = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
    struct timespec used;
    char text[80] = "", *rest;

    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0)
        run->cpu_ns = (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
    if (file < 0)
        return;
    if (read(file, text, sizeof text - 1) > 0) {
        run->main_cpu_ns = strtoll(text, &rest, 10);
        run->starved_ns = strtoll(rest, NULL, 10);
    }
    close(file);
}
