/* The cost of the first reads of a fresh process. */
#include "private_config.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

/* So many reads reach the first leases of full length. */
enum { PROCESSES = 101, EARLY_READS = 20000, RESULT_FD = 9 };
enum { FIRST_READ, SLOWEST_READ, FIRST_WTICK, RESULTS };

static int be_fresh_process(void)
{
    double ticks[RESULTS] = {0};
    uint64_t start = counter_read();

    for (int i = 0; i < EARLY_READS; i++) {
        wtime_now();

        const uint64_t end = counter_read();

        if ((double)(end - start) > ticks[SLOWEST_READ])
            ticks[SLOWEST_READ] = (double)(end - start);
        if (i == 0)
            ticks[FIRST_READ] = ticks[SLOWEST_READ];
        start = end;
    }
    wtick();
    ticks[FIRST_WTICK] = (double)(counter_read() - start);
    return write(RESULT_FD, ticks, sizeof ticks) != sizeof ticks;
}

static void print_fresh(double ns_per_tick)
{
    double us[RESULTS][PROCESSES];
    int ends[2];

    if (pipe(ends) != 0 || dup2(ends[1], RESULT_FD) < 0)
        exit(1);
    for (int i = 0; i < PROCESSES; i++) {
        double ticks[RESULTS];
        pid_t child;
        int status;

        if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *[]){"bench", "fresh", NULL},
                        environ) != 0 ||
            waitpid(child, &status, 0) < 0 || status != 0 || read(ends[0], ticks, sizeof ticks) < 0)
            exit(1);
        for (int result = 0; result < RESULTS; result++)
            us[result][i] = ticks[result] * ns_per_tick / 1000;
    }
    printf("In %d fresh processes, us: median, 90th percentile, worst\n", PROCESSES);
    for (int result = 0; result < RESULTS; result++)
        printf("  %-36s %7.1f %7.1f %7.1f\n",
               (const char *[]){"first read", "slowest read", "first wtick()"}[result],
               quantile(us[result], PROCESSES, 0.5), quantile(us[result], PROCESSES, 0.9),
               quantile(us[result], PROCESSES, 1));
    print_target("slowest call of the median process, us",
                 quantile(us[SLOWEST_READ], PROCESSES, 0.5), 100);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        return be_fresh_process();
    print_fresh(measure_ns_per_tick());
    return 0;
}
