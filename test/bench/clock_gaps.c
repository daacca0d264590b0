/* What a benchmark sees: it works for a while, and then times an empty interval with a pair of
 * reads. The timers take turns in one process, so that noise hits them all.
 *
 * Usage: clock-gaps LIBWTIME-PRELOAD THREADS GAP_US...
 * BENCH_OTHER may name another build's libwtime.so, whose wtime() is then measured too. */
#include "private_config.h"

#include <math.h>
#include <pthread.h>

#include "bench.h"

enum { WTIME, DROPIN, MPICH, OPENMPI, OTHER, SUBJECTS };
enum { INTERVAL, COST, MEASURES };
enum {
    MAX_THREADS = 64,
    MAX_GAP_US = 60000000,
    MIN_PAIRS = 12,
    MAX_PAIRS = 4000,
    /* A turn has this many pairs, after two that let caches and predictors get used to the timer.
     * Across a gap of COLD_US little stays warm, so there a turn is one pair. */
    TURN_PAIRS = 20,
    UNCOUNTED_PAIRS = 2,
    COLD_US = 100000
};

static const char *const names[SUBJECTS] = {"wtime()", "drop-in", "MPICH", "Open MPI", "other"};
static timer *timers[SUBJECTS];
static double ns_per_tick, gap_us;
static long threads, pairs;
static pthread_barrier_t together;
static double samples[SUBJECTS][MEASURES][MAX_THREADS * MAX_PAIRS];

/* Each timer has call sites of its own, as it has in a program. */
#define PAIR(name, subject)                                                                        \
    __attribute__((aligned(256))) static void name(double *interval_ns, double *cost_ns)           \
    {                                                                                              \
        timer *const read = timers[subject];                                                       \
        const uint64_t gap_ticks = (uint64_t)(gap_us * 1000 / ns_per_tick);                        \
                                                                                                   \
        for (const uint64_t from = counter_read(); counter_read_unordered() - from < gap_ticks;)   \
            continue;                                                                              \
                                                                                                   \
        const uint64_t before = counter_read();                                                    \
        const double start = read(), end = read();                                                 \
        const uint64_t after = counter_read();                                                     \
                                                                                                   \
        *interval_ns = (end - start) * 1e9;                                                        \
        *cost_ns = (double)(after - before) * ns_per_tick;                                         \
    }

PAIR(pair_wtime, WTIME)
PAIR(pair_dropin, DROPIN)
PAIR(pair_mpich, MPICH)
PAIR(pair_openmpi, OPENMPI)
PAIR(pair_other, OTHER)

static void take_turn(int subject, long first, long count, long uncounted)
{
    static void (*const pair[SUBJECTS])(double *, double *) = {pair_wtime, pair_dropin, pair_mpich,
                                                               pair_openmpi, pair_other};

    pthread_barrier_wait(&together);
    for (long i = -uncounted; i < count; i++) {
        const long at = first + (i < 0 ? 0 : i);

        pair[subject](&samples[subject][INTERVAL][at], &samples[subject][COST][at]);
    }
}

static void *take_turns(void *index)
{
    const long thread = *(long *)index;
    const bool cold = gap_us >= COLD_US;
    const long count = cold ? 1 : TURN_PAIRS;

    pin(thread);
    for (long done = 0; done < pairs; done += count)
        for (int subject = 0; subject < SUBJECTS; subject++)
            if (timers[subject])
                take_turn(subject, thread * pairs + done, count, cold ? 0 : UNCOUNTED_PAIRS);
    return NULL;
}

/* The mean of the lower 95% is finer than the clock's step, and blind to interrupts. */
static double usual_ns(int subject, int measure)
{
    double *values = samples[subject][measure], sum = 0;
    const long kept = threads * pairs * 95 / 100;

    if (!timers[subject])
        return NAN;
    qsort(values, (size_t)(threads * pairs), sizeof *values, compare_doubles);
    for (long i = 0; i < kept; i++)
        sum += values[i];
    return sum / (double)kept;
}

static void measure_gap(void)
{
    /* Short gaps get half a second for each timer, and cold ones, which scatter more, get three. */
    const double wanted = (gap_us >= COLD_US ? 3e6 : 5e5) / gap_us;
    pthread_t ids[MAX_THREADS];
    long indices[MAX_THREADS];

    pairs = (long)fmin(MAX_PAIRS, fmax(MIN_PAIRS, wanted));
    if (gap_us < COLD_US)
        pairs = (pairs + TURN_PAIRS - 1) / TURN_PAIRS * TURN_PAIRS;
    for (long i = 0; i < threads; i++) {
        indices[i] = i;
        if (pthread_create(&ids[i], NULL, take_turns, &indices[i]) != 0)
            exit(1);
    }
    for (long i = 0; i < threads; i++)
        pthread_join(ids[i], NULL);
}

/* The ratio is that of the slower of our two timers to the faster MPI. */
static void print_row(double *worst_ratios)
{
    printf("%7ld %8.0f", threads, gap_us);
    for (int measure = 0; measure < MEASURES; measure++) {
        double ns[SUBJECTS];

        for (int subject = 0; subject < SUBJECTS; subject++) {
            ns[subject] = usual_ns(subject, measure);
            if (subject != OTHER || timers[OTHER])
                printf(" %8.0f", ns[subject]);
        }

        const double ratio = fmax(ns[WTIME], ns[DROPIN]) / fmin(ns[MPICH], ns[OPENMPI]);

        printf(" %5.2f ", ratio);
        worst_ratios[measure] = fmax(worst_ratios[measure], ratio);
    }
    putchar('\n');
    fflush(stdout);
}

static void print_heading(void)
{
    printf("A pair of reads after a gap, ns: what the empty interval reads, then what the pair "
           "costs\nthreads  gap, us");
    for (int measure = 0; measure < MEASURES; measure++) {
        for (int subject = 0; subject < (timers[OTHER] ? SUBJECTS : OTHER); subject++)
            printf(" %8s", names[subject]);
        printf(" ratio ");
    }
    putchar('\n');
}

static long whole_number(const char *text, const char *what, long most)
{
    char *rest;
    const long value = strtol(text, &rest, 10);

    if (*rest || value < 1 || value > most) {
        fprintf(stderr, "%s must be a whole number from 1 to %ld: '%s'\n", what, most, text);
        exit(2);
    }
    return value;
}

int main(int argc, char **argv)
{
    const char *other = getenv("BENCH_OTHER");
    double worst_ratios[MEASURES] = {NAN, NAN};

    threads = whole_number(argc > 2 ? argv[2] : "", "the number of threads", MAX_THREADS);
    ns_per_tick = measure_ns_per_tick();
    timers[WTIME] = wtime_seconds;
    timers[DROPIN] = find(argv[1], "MPI_Wtime");
    timers[MPICH] = find_mpich_wtime();
    timers[OPENMPI] = find_openmpi_wtime();
    timers[OTHER] = find(other, "wtime_seconds");
    if (other && !timers[OTHER]) {
        fprintf(stderr, "BENCH_OTHER: %s\n", dlerror());
        return 2;
    }
    pin(0);
    pthread_barrier_init(&together, NULL, (unsigned)threads);
    /* Each timer's first calls are over before the measurement starts. */
    for (int subject = 0; subject < SUBJECTS; subject++)
        for (int i = 0; timers[subject] && i < 1000000; i++)
            timers[subject]();
    print_heading();
    for (int i = 3; i < argc; i++) {
        gap_us = (double)whole_number(argv[i], "a gap in microseconds", MAX_GAP_US);
        measure_gap();
        print_row(worst_ratios);
    }
    if (!timers[MPICH] && !timers[OPENMPI])
        return puts("  no ratios: neither MPICH nor Open MPI is installed") < 0;
    print_target("empty interval / the faster MPI's, at the worst gap", worst_ratios[INTERVAL],
                 0.8);
    print_target("cost of the pair / the faster MPI's, at the worst gap", worst_ratios[COST], 1);
    return 0;
}
