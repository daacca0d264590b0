/* What a region costs, in wtime_now() calls measured beside it, and what a trace costs. */
#include "private_config.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define WTIME_PROFILE
#include <wtime/profile.h>

#include "random.h"
#include "regions/region.h"

enum { CALLS = 20000, ROUNDS = 101, NAMES = 10000, EVENTS = 10000000, MAX_THREADS = 1024 };

static const double PLAIN_TARGET = 2.3, TRACED_TARGET = 2.6, BYTES_TARGET = 32;
/* Of a wrapped call, which has two unordered reads and compares no text. */
static const double WRAPPED_SAVING = 0.8;
/* In random order, what is measured is mostly the branch predictor and the caches. */
static const double NO_TARGET = 0;
/* For each of ten times the events: 1 if writing is linear, 10 if quadratic, and room for noise. */
static const double LINEAR_TARGET = 2;

static const char TRACE_FILE[] = "bench-trace.json";

static char names[NAMES][16];
static uint16_t shuffled[CALLS];
static atomic_bool stop;
static int misses;

static void clock_reads(void)
{
    for (int i = 0; i < CALLS; i++)
        wtime_now();
}

static void one_region(void)
{
    for (int i = 0; i < CALLS; i++) {
        WTIME_REGION("exchange_halo");
    }
}

static void nested_regions(void)
{
    for (int i = 0; i < CALLS / 4; i++) {
        WTIME_REGION("step");
        {
            WTIME_REGION("pack");
        }
        WTIME_REGION("solve");
        WTIME_FUNCTION();
    }
}

static void begin_and_end(void)
{
    for (int i = 0; i < CALLS; i++) {
        wtime_region_begin(names[0]);
        wtime_region_end(names[0]);
    }
}

static void many_regions(void)
{
    for (int i = 0; i < CALLS; i++) {
        WTIME_REGION(names[i % NAMES]);
    }
}

static void few_regions_at_random(void)
{
    for (int i = 0; i < CALLS; i++) {
        WTIME_REGION(names[shuffled[i] % 8]);
    }
}

static void many_regions_at_random(void)
{
    for (int i = 0; i < CALLS; i++) {
        WTIME_REGION(names[shuffled[i]]);
    }
}

/* As wtime-run --report times MPI calls, in an order that a guess would often miss. */
static void wrapped_calls(void)
{
    for (int i = 0; i < CALLS; i++) {
        const char *name = names[shuffled[i] % 8];
        const int64_t entry_ns = wtime_now_unordered().ns;

        wtimep_region_add_call(name, entry_ns, wtime_now_unordered().ns, false);
    }
}

static double seconds_for(void (*work)(void))
{
    const double start = wtime_seconds();

    work();
    return wtime_seconds() - start;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

static void judge(const char *what, double value, const char *unit, double target)
{
    printf("%-36s %6.2f %-20s", what, value, unit);
    if (target != NO_TARGET) {
        misses += value > target;
        printf(" at most %-4g %s", target, value > target ? "MISSED" : "ok");
    }
    putchar('\n');
}

static void measure(const char *what, void (*work)(void), double target)
{
    double ratios[ROUNDS], costs_ns[ROUNDS];
    char unit[32];

    for (int round = 0; round < ROUNDS; round++) {
        const double reads = seconds_for(clock_reads), regions = seconds_for(work);

        ratios[round] = regions / reads;
        costs_ns[round] = regions * 1e9 / CALLS;
    }
    snprintf(unit, sizeof unit, "reads (%.1f ns)", median(costs_ns));
    judge(what, median(ratios), unit, target);
}

static void *keep_busy(void *unused)
{
    while (!stop)
        one_region();
    return unused;
}

static void measure_with_all_cores_busy(double target)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pthread_t threads[MAX_THREADS];
    int started = 0;

    stop = false;
    for (; started < cores - 1 && started < MAX_THREADS; started++)
        if (pthread_create(&threads[started], NULL, keep_busy, NULL) != 0)
            abort();
    measure("  one region, on every core at once", one_region, target);
    stop = true;
    while (started)
        pthread_join(threads[--started], NULL);
}

static void measure_all(const char *heading, double target)
{
    puts(heading);
    measure("  one region", one_region, target);
    measure("  nested regions", nested_regions, target);
    measure("  begin and end by name", begin_and_end, target);
    measure("  10,000 regions in turn", many_regions, target);
    measure_with_all_cores_busy(target);
    measure("  8 wrapped calls at random", wrapped_calls, target - WRAPPED_SAVING);
    measure("  8 regions at random", few_regions_at_random, NO_TARGET);
    measure("  10,000 regions at random", many_regions_at_random, NO_TARGET);
}

static double peak_bytes(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (double)usage.ru_maxrss;
#else
    return (double)usage.ru_maxrss * 1024;
#endif
}

static double seconds_to_write(const char *path)
{
    const double start = wtime_seconds();

    if (wtime_trace_write(path) != 0)
        abort();
    return wtime_seconds() - start;
}

/* Seconds an event to write the trace, once it has grown to `events`. */
static double fill_and_write(int events)
{
    wtime_trace_limit((size_t)events);
    for (int i = 0; i < events / CALLS; i++)
        one_region();
    return seconds_to_write("/dev/null") / events;
}

int main(void)
{
    uint64_t seed = 1;

    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "region_%d", i);
    for (int i = 0; i < CALLS; i++)
        shuffled[i] = (uint16_t)random_between(&seed, 0, NAMES - 1);
    measure_all("Cost of a region", PLAIN_TARGET);

    const double before = peak_bytes();
    const double few = fill_and_write(EVENTS / 10), many = fill_and_write(EVENTS);

    printf("A trace of 1e7 events, written in %.1f s to /dev/null, and %.1f s to a file\n",
           many * EVENTS, seconds_to_write(TRACE_FILE));
    remove(TRACE_FILE);
    judge("  memory", (peak_bytes() - before) / EVENTS, "bytes an event", BYTES_TARGET);
    judge("  time to write an event", many / few, "times that at 1e6", LINEAR_TARGET);
    wtime_trace_limit(SIZE_MAX);
    measure_all("Cost of a traced region", TRACED_TARGET);
    return misses != 0;
}
