/* The real clock under real threads, signals and forks. What is asserted holds for any schedule. */
#include "private_config.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wtime/info.h>

#include "clock/raise.h"
#include "expect.h"

enum { THREADS = 3, READS = 300000, FORKS = 100, PROMISED_NS = 1000 };

static _Alignas(8) _Atomic int64_t highest_ns, highest_bits;
static atomic_long wrong, handled;
static atomic_bool stop;

static void read_in_order(void)
{
    const int64_t handed_ns = atomic_load(&highest_ns);
    const int64_t ns = wtime_now().ns;

    if (ns < handed_ns)
        wrong++;
    raise_to(&highest_ns, ns);
}

/* Doubles that are not negative have the same order as their bits. */
static void read_seconds_in_order(void)
{
    const int64_t handed_bits = atomic_load(&highest_bits);
    const union {
        double seconds;
        int64_t bits;
    } now = {wtime_seconds_since_start()};

    if (now.bits < handed_bits)
        wrong++;
    raise_to(&highest_bits, now.bits);
}

/* Between two readings of the OS clock, so that preemption cannot pass for an error. */
static void read_near_the_os_clock(void)
{
    const int64_t before_ns = wtime_now_reference().ns;
    const int64_t ns = wtime_now().ns;

    if (ns < before_ns - PROMISED_NS || ns > wtime_now_reference().ns + PROMISED_NS)
        wrong++;
}

static void read_many(int reads)
{
    for (int i = 0; i < reads; i++) {
        read_in_order();
        read_seconds_in_order();
        if (i % 16 == 0)
            read_near_the_os_clock();
    }
}

static void handler(int signal)
{
    (void)signal;
    read_in_order();
    read_seconds_in_order();
    handled++;
}

static void interrupt_every(long us)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, us}, {0, us}}, NULL);
}

static void *reader(void *wtick_seen)
{
    *(double *)wtick_seen = wtick();
    do
        read_many(READS);
    while (!stop);
    return NULL;
}

static void with_readers(void (*meanwhile)(void))
{
    pthread_t threads[THREADS];
    double wticks[THREADS];

    stop = false;
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, reader, &wticks[i]) == 0);
    meanwhile();
    stop = true;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        EXPECT(wticks[i] > 0 && wticks[i] == wtick());
    }
    EXPECT(wrong == 0);
}

static void be_interrupted(void)
{
    while (handled < 2000)
        read_many(1000);
}

static void threads_and_handlers_agree_from_the_first_call_on(void)
{
    interrupt_every(97);
    with_readers(be_interrupted);
    interrupt_every(0);
}

static void fork_often(void)
{
    for (int i = 0; i < FORKS; i++) {
        const pid_t child = fork();
        int status = -1;

        if (child == 0) {
            read_many(5000);
            _exit(wrong != 0);
        }
        EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }
}

static void child_of_a_fork_carries_on_in_order(void)
{
    with_readers(fork_often);
}

static void both_reads_since_the_start_are_one_clock(void)
{
    for (int i = 0; i < READS; i++) {
        const int64_t from_ns = wtime_since_start().ns;
        const int64_t ns = wtime_span_from_s(wtime_seconds_since_start()).ns;

        EXPECT(from_ns - 1 <= ns && ns <= wtime_since_start().ns + 1);
    }
}

int main(void)
{
    wtime_clock_info info;

    RUN(threads_and_handlers_agree_from_the_first_call_on);
    RUN(child_of_a_fork_carries_on_in_order);
    RUN(both_reads_since_the_start_are_one_clock);
    wtime_info(&info, sizeof info);
    printf("# source: %s\n", info.source);
    return expect_finish();
}
