/* The cost of a read beside the bare instruction and the peers. Subjects take turns in short
 * batches, and a ratio is the median of the ratios within a round, so noise hits both sides.
 * The arguments are the paths of libwtime-preload, of a module with MPI_Wtime built in, and of one
 * that holds Abseil. */
#include "private_config.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "bench.h"

enum { ROUNDS = 301, BATCH = 40000, SINGLES = 200000, CROWD_ROUNDS = 101, CROWD_BATCH = 200000 };

static double ns_per_tick;
static timer *dropin_wtime, *dropin_omp_wtime, *built_in_wtime, *mpl_wtime, *omp_wtime,
    *mpich_wtime, *openmpi_wtime;
static int64_t (*abseil_now)(void);

static inline int64_t read_clock_gettime(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_nsec;
}

#ifdef __x86_64__
static bool has_rdtscp(void)
{
    unsigned eax, ebx, ecx, edx;

    return __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && edx & 1U << 27;
}

#define read_rdtscp() __builtin_ia32_rdtscp(&(unsigned){0})
#else
#define has_rdtscp() false
#define read_rdtscp() 0
#endif

/* Defines a function that gives the mean cost of `calls` reads, each stored as a program would. */
#define TIMER(name, type, read)                                                                    \
    __attribute__((aligned(64))) static double name(long calls)                                    \
    {                                                                                              \
        volatile type sink = 0;                                                                    \
        const uint64_t start = counter_read();                                                     \
                                                                                                   \
        for (long i = 0; i < calls; i++)                                                           \
            sink = (read);                                                                         \
        (void)sink;                                                                                \
        return (double)(counter_read() - start) * ns_per_tick / (double)calls;                     \
    }

TIMER(time_bare, uint64_t, counter_read_unordered())
TIMER(time_fenced, uint64_t, counter_read())
TIMER(time_rdtscp, uint64_t, read_rdtscp())
TIMER(time_unordered, int64_t, wtime_now_unordered().ns)
TIMER(time_now, int64_t, wtime_now().ns)
TIMER(time_wtime, double, wtime())
TIMER(time_dropin, double, dropin_wtime())
TIMER(time_dropin_omp, double, dropin_omp_wtime())
TIMER(time_built_in, double, built_in_wtime())
TIMER(time_mpl, double, mpl_wtime())
TIMER(time_os, int64_t, read_clock_gettime())
TIMER(time_omp, double, omp_wtime())
TIMER(time_mpich, double, mpich_wtime())
TIMER(time_openmpi, double, openmpi_wtime())
TIMER(time_abseil, int64_t, abseil_now())

enum {
    BARE,
    FENCED,
    RDTSCP,
    UNORDERED,
    NOW,
    WTIME,
    DROPIN,
    DROPIN_OMP,
    BUILT_IN,
    MPL,
    OS,
    OMP,
    MPICH,
    OPENMPI,
    ABSEIL,
    SUBJECTS
};

static struct subject {
    const char *name;
    double (*time)(long calls); /* NULL if it is not available */
    double ns[ROUNDS];
} subjects[SUBJECTS] = {{"bare instruction (rdtsc)", time_bare, {0}},
                        {"ordered instruction (lfence; rdtsc)", time_fenced, {0}},
                        {"rdtscp", NULL, {0}},
                        {"wtime_now_unordered()", time_unordered, {0}},
                        {"wtime_now()", time_now, {0}},
                        {"wtime()", time_wtime, {0}},
                        {"the drop-in's MPI_Wtime", NULL, {0}},
                        {"the drop-in's omp_get_wtime", NULL, {0}},
                        {"built into Open MPI (a stand-in)", NULL, {0}},
                        {"built into MPICH (a stand-in)", NULL, {0}},
                        {"clock_gettime", time_os, {0}},
                        {"libgomp omp_get_wtime", NULL, {0}},
                        {"MPICH MPI_Wtime", NULL, {0}},
                        {"Open MPI MPI_Wtime", NULL, {0}},
                        {"Abseil GetCurrentTimeNanos", NULL, {0}}};

static void load_peers(const char *dropin, const char *built_in, const char *abseil_module)
{
    int64_t (**abseil)(void) = find(abseil_module, "abseil_now");

    dropin_wtime = find(dropin, "MPI_Wtime");
    dropin_omp_wtime = find(dropin, "omp_get_wtime");
    built_in_wtime = find(built_in, "MPI_Wtime");
    mpl_wtime = find(built_in, "mpl_built_in_wtime");
    mpich_wtime = find_mpich_wtime();
    openmpi_wtime = find_openmpi_wtime();
    omp_wtime = find("libgomp.so.1", "omp_get_wtime");
    abseil_now = abseil ? *abseil : NULL;
    subjects[RDTSCP].time = has_rdtscp() ? time_rdtscp : NULL;
    subjects[DROPIN].time = dropin_wtime ? time_dropin : NULL;
    subjects[DROPIN_OMP].time = dropin_omp_wtime ? time_dropin_omp : NULL;
    subjects[BUILT_IN].time = built_in_wtime ? time_built_in : NULL;
    subjects[MPL].time = mpl_wtime ? time_mpl : NULL;
    subjects[OMP].time = omp_wtime ? time_omp : NULL;
    subjects[MPICH].time = mpich_wtime ? time_mpich : NULL;
    subjects[OPENMPI].time = openmpi_wtime ? time_openmpi : NULL;
    subjects[ABSEIL].time = abseil_now ? time_abseil : NULL;
}

static double ratio(int over, int under)
{
    double ratios[ROUNDS];

    for (int round = 0; round < ROUNDS; round++)
        ratios[round] = subjects[over].ns[round] / subjects[under].ns[round];
    return quantile(ratios, ROUNDS, 0.5);
}

static void print_subject(int index)
{
    static double singles[SINGLES];
    struct subject subject = subjects[index];

    if (!subject.time) {
        printf("  %-36s skipped: not available\n", subject.name);
        return;
    }
    for (int i = 0; i < SINGLES; i++)
        singles[i] = subject.time(1);
    printf("  %-36s %7.2f %9.2f %12.0f %10.3f\n", subject.name, quantile(subject.ns, ROUNDS, 0.5),
           quantile(subject.ns, ROUNDS, 0.99), quantile(singles, SINGLES, 0.999),
           ratio(index, FENCED));
}

static void print_over_openmpi(const char *what, int index, double target)
{
    if (subjects[index].time && subjects[OPENMPI].time)
        print_target(what, ratio(index, OPENMPI), target);
}

static pthread_barrier_t together;
static atomic_long next_core = 1;
static atomic_int crowd_reads;
static double (*crowd_timer)(long calls);

static void *crowd(void *unused)
{
    pin(next_core++);
    for (;;) {
        pthread_barrier_wait(&together);
        while (crowd_reads)
            crowd_timer(BATCH / 10);
        pthread_barrier_wait(&together);
    }
    return unused;
}

static double crowded_over_alone(double (*time)(long calls))
{
    double ratios[CROWD_ROUNDS];

    crowd_timer = time;
    for (int round = 0; round < CROWD_ROUNDS; round++) {
        const double alone_ns = time(CROWD_BATCH);

        crowd_reads = 1;
        pthread_barrier_wait(&together);
        ratios[round] = time(CROWD_BATCH) / alone_ns;
        crowd_reads = 0;
        pthread_barrier_wait(&together);
    }
    return quantile(ratios, CROWD_ROUNDS, 0.5);
}

static void print_scaling(void)
{
    cpu_set_t allowed;
    pthread_t thread;

    sched_getaffinity(0, sizeof allowed, &allowed);
    pthread_barrier_init(&together, NULL, (unsigned)CPU_COUNT(&allowed));
    pin(0);
    for (int i = 1; i < CPU_COUNT(&allowed); i++)
        pthread_create(&thread, NULL, crowd, NULL);
    print_target("wtime_now(), all cores reading / alone", crowded_over_alone(time_now), 1.05);
    printf("  %-58s %8.3f  (%d cores)\n", "the ordered instruction, likewise",
           crowded_over_alone(time_fenced), CPU_COUNT(&allowed));
}

int main(int argc, char **argv)
{
    ns_per_tick = measure_ns_per_tick();
    load_peers(argc > 1 ? argv[1] : NULL, argc > 2 ? argv[2] : NULL, argc > 3 ? argv[3] : NULL);
    for (int round = 0; round < ROUNDS; round++)
        for (struct subject *subject = subjects; subject < subjects + SUBJECTS; subject++)
            if (subject->time)
                subject->ns[round] = subject->time(BATCH);

    printf("%-38s %7s %9s %12s %10s\n", "Cost of a read, ns", "median", "p99 batch", "p99.9 single",
           "/ ordered");
    for (int i = 0; i < SUBJECTS; i++)
        print_subject(i);
    puts("  (a single call's time includes the two ordered instructions that time it)\n");
    print_target("wtime_now() / ordered instruction", ratio(NOW, FENCED), 1.08);
    print_target("wtime_now_unordered() / bare instruction", ratio(UNORDERED, BARE), 1.03);
    print_over_openmpi("wtime() / Open MPI's MPI_Wtime", WTIME, 0.75);
    print_over_openmpi("the drop-in's MPI_Wtime / Open MPI's", DROPIN, 0.72);
    print_over_openmpi("MPI_Wtime built in / Open MPI's", BUILT_IN, 0.72);
    print_scaling();
    return 0;
}
