/* The installed library on a counter that this program plays: rdtsc is made to trap, and
 * clock_gettime is ours, so both clocks run on one simulated time. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <wtime/info.h>

#include "expect.h"

enum { SKIP = 77, PROMISED_NS = 1000, LEASE_NS = 1000000 };

static volatile int64_t now_ns = INT64_C(86400000000000), ticks = INT64_C(1) << 50;
static volatile int64_t ticks_per_ns = 2, os_reads, skew_ticks;
static int64_t highest_ns;

static void pass(int64_t ns)
{
    now_ns += ns;
    ticks += ns * ticks_per_ns;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    pass(30);
    os_reads++;
    *now = (struct timespec){now_ns / 1000000000, now_ns % 1000000000};
    return 0;
}

static void play_rdtsc(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)signal;
    (void)info;
    pass(20);
    registers[REG_RAX] = (uint32_t)(ticks + skew_ticks);
    registers[REG_RDX] = (greg_t)((uint64_t)(ticks + skew_ticks) >> 32);
    registers[REG_RIP] += 2;
}

/* Reads every 10 us, and gives how many of the reads did without the OS clock. */
static int read_within(int reads, int64_t allowed_ns)
{
    int quick = 0;

    for (int i = 0; i < reads; i++, pass(10000)) {
        const int64_t os_reads_before = os_reads, ns = wtime_now().ns;

        EXPECT(ns >= highest_ns && llabs(ns - now_ns) <= allowed_ns);
        highest_ns = ns;
        quick += os_reads == os_reads_before;
    }
    return quick;
}

static void expect_recovery(void)
{
    read_within(300, LEASE_NS + PROMISED_NS);
    read_within(1000, PROMISED_NS);
    EXPECT(read_within(500, PROMISED_NS) > 450);
}

static void reset(void)
{
    ticks = 0;
    expect_recovery();
}

static void jump(void)
{
    ticks += INT64_C(1) << 45;
    expect_recovery();
}

static void rate_of_one_and_a_half(void)
{
    ticks_per_ns = 3;
    expect_recovery();
}

static void cpus_that_differ(void)
{
    wtime_clock_info info;

    for (int turn = 0; turn < 1000; turn++) {
        skew_ticks = turn % 2 ? 10 * LEASE_NS : 0;
        read_within(3, LEASE_NS + PROMISED_NS);
    }
    EXPECT(read_within(100, PROMISED_NS) == 0);
    wtime_info(&info, sizeof info);
    EXPECT(info.counter_dropped && info.counter_faults > 3);
}

int main(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = play_rdtsc, .sa_flags = SA_SIGINFO},
              NULL);
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0)
        return SKIP;
    RUN(expect_recovery);
    RUN(reset);
    RUN(jump);
    RUN(rate_of_one_and_a_half);
    RUN(cpus_that_differ);
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
    return expect_finish();
}
