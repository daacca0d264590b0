/* What a timer adds to an interval with work in it. The work is a spin whose length the counter
 * gives exactly. The timers take turns in one process, so that noise hits them all.
 *
 * Usage: clock-closing LIBWTIME-PRELOAD */
#include "private_config.h"

#include "bench.h"

enum { WTIME, DROPIN, OS, MPICH, OPENMPI, SUBJECTS };
enum { INTERVALS = 201 };

static const char *const names[SUBJECTS] = {"wtime()", "drop-in", "clock_gettime", "MPICH",
                                            "Open MPI"};
static timer *timers[SUBJECTS];

struct interval {
    double start_s, end_s;
    uint64_t first_tick, last_tick; /* of the work */
};

static double read_clock_gettime(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The first call warms the timer, so that all of the difference is the closing read's. */
static struct interval time_work(timer *read, uint64_t work_ticks)
{
    struct interval timed;

    read();
    timed.start_s = read();
    timed.first_tick = counter_read();
    do
        timed.last_tick = counter_read();
    while (timed.last_tick - timed.first_tick < work_ticks);
    timed.end_s = read();
    return timed;
}

/* Each timer is judged at its own rate, since NTP may slew it by some nanoseconds an interval. */
static double median_added_ns(const struct interval *timed)
{
    const struct interval *last = &timed[INTERVALS - 1];
    const double s_per_tick =
        (last->start_s - timed->start_s) / (double)(last->first_tick - timed->first_tick);
    double added_ns[INTERVALS];

    for (int i = 0; i < INTERVALS; i++)
        added_ns[i] = 1e9 * (timed[i].end_s - timed[i].start_s -
                             s_per_tick * (double)(timed[i].last_tick - timed[i].first_tick));
    return quantile(added_ns, INTERVALS, 0.5);
}

static void print_row(double work_us, double ns_per_tick)
{
    static struct interval timed[SUBJECTS][INTERVALS];

    for (int i = 0; i < INTERVALS; i++)
        for (int subject = 0; subject < SUBJECTS; subject++)
            if (timers[subject])
                timed[subject][i] =
                    time_work(timers[subject], (uint64_t)(work_us * 1000 / ns_per_tick));
    printf("%8.0f", work_us);
    for (int subject = 0; subject < SUBJECTS; subject++)
        if (timers[subject])
            printf(" %14.0f", median_added_ns(timed[subject]));
    putchar('\n');
}

int main(int argc, char **argv)
{
    static const double works_us[] = {10, 100, 2000, 10000};
    const double ns_per_tick = measure_ns_per_tick();

    timers[WTIME] = wtime_seconds;
    timers[DROPIN] = find(argc > 1 ? argv[1] : NULL, "MPI_Wtime");
    timers[OS] = read_clock_gettime;
    timers[MPICH] = find_mpich_wtime();
    timers[OPENMPI] = find_openmpi_wtime();
    pin(0);
    printf("What the timer adds to an interval of work, ns, in the median\nwork, us");
    for (int subject = 0; subject < SUBJECTS; subject++)
        if (timers[subject])
            printf(" %14s", names[subject]);
    putchar('\n');
    for (size_t i = 0; i < sizeof works_us / sizeof *works_us; i++)
        print_row(works_us[i], ns_per_tick);
    return 0;
}
