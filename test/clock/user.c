/* A user's program. outside.sh builds it against an installed library and names a test to run. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <wtime/info.h>

#include "expect.h"

enum { SKIP = 77 };

/* Read from the kernel itself, out of reach of bad_clocks.c. */
static double true_seconds(void)
{
    struct timespec now;

    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* However long the sleep really takes, give or take two ticks of times(). */
static void interval(void)
{
    const double outer_start = true_seconds(), start = wtime(), inner_start = true_seconds();

    usleep(100000);

    const double inner_end = true_seconds(), end = wtime(), outer_end = true_seconds();

    EXPECT(end - start > inner_end - inner_start - 0.021);
    EXPECT(end - start < outer_end - outer_start + 0.021);
}

/* bad_clocks.c moves the OS clock's origin during these reads. */
static void interval_after_many_reads(void)
{
    for (int i = 0; i < 100000; i++)
        wtime_now_reference();
    interval();
}

static int forbidden;

/* The kernel's own clock calls, so that a sandbox sees them: it cannot see the vDSO's. */
#ifdef SANDBOX
int clock_gettime(clockid_t clock, struct timespec *now)
{
    return (int)syscall(SYS_clock_gettime, clock, now);
}

int gettimeofday(struct timeval *restrict wall, void *restrict zone)
{
    return (int)syscall(SYS_gettimeofday, wall, zone);
}
#endif

static void sandbox(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_gettimeofday, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)};
    const double before = wtime();
    wtime_clock_info info;

    forbidden = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){5, rules}) != 0;
    errno = EDOM;

    const double held = wtime();

    wtime_info(&info, sizeof info);
    EXPECT(errno == EDOM && info.os_clock_failed);
    EXPECT(before <= held && held <= before + 0.002 && wtime() == held);
}

#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Any system call kills the process, but for those that wtime(3) lists, and exit_group. */
static int read_with_the_listed_calls_only(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(SYS_clock_gettime),
        ALLOW(SYS_gettimeofday),
        ALLOW(SYS_times),
        ALLOW(SYS_openat),
        ALLOW(SYS_read),
        ALLOW(SYS_close),
        ALLOW(SYS_exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL)};
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        return SKIP;
    for (const double start = wtime(); wtime() < start + 0.02;)
        continue;
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "listed") == 0)
        _exit(read_with_the_listed_calls_only());
    if (argc == 2 && strcmp(argv[1], "interval") == 0)
        RUN(interval);
    else if (argc == 2 && strcmp(argv[1], "later") == 0)
        RUN(interval_after_many_reads);
    else if (argc == 2 && strcmp(argv[1], "sandbox") == 0)
        RUN(sandbox);
    else
        return printf("%.0f\n", wtime()) < 0;
    return forbidden ? SKIP : expect_finish();
}
