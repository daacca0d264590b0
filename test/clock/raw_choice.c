/* The choice between CLOCK_MONOTONIC_RAW and CLOCK_MONOTONIC, on simulated kernels. */
#include "private_config.h"

#include <errno.h>
#include <stdbool.h>
#include <time.h>

#include "expect.h"
#include "random.h"

#ifdef CLOCK_MONOTONIC_RAW
static struct kernel {
    int64_t monotonic_cost_ns, raw_cost_ns, step_ns;
    bool fails;
} kernel;
static int64_t now_ns, calls, interrupts_at[3], slowdown_at;
static int64_t raw_fast_ppm;

static int simulated_clock_gettime(clockid_t id, struct timespec *now)
{
    const int64_t cost_ns = id == CLOCK_MONOTONIC ? kernel.monotonic_cost_ns : kernel.raw_cost_ns;

    calls++;
    now_ns += slowdown_at && calls > slowdown_at ? 2 * cost_ns : cost_ns;
    for (int i = 0; i < 3; i++)
        now_ns += calls == interrupts_at[i] ? 50000 : 0;
    if (kernel.fails) {
        errno = EPERM;
        return -1;
    }

    const int64_t gain_ns = (int64_t)((double)now_ns * 1e-6 * (double)raw_fast_ppm);
    const int64_t exact_ns = id == CLOCK_MONOTONIC ? now_ns : now_ns + gain_ns;
    const int64_t ns = exact_ns - exact_ns % kernel.step_ns;

    *now = (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    return 0;
}

#undef clock_gettime
#define clock_gettime simulated_clock_gettime
#include "clock/os/raw_choice.c"

static int choice_of_a_fresh_process(struct kernel on)
{
    kernel = on;
    calls = 0;
    choice = NOT_CHOSEN;
    return wtimep_raw_clock_id();
}

/* Two interrupts and a halving of the CPU's speed strike anywhere, or else three interrupts. */
static bool always_chooses(int id, struct kernel on)
{
    uint64_t seed = 1;
    int others = 0;

    for (int process = 0; process < 1000; process++) {
        now_ns = random_between(&seed, 0, INT64_C(1) << 50);
        for (int i = 0; i < 3; i++)
            interrupts_at[i] = random_between(&seed, 1, 100);
        slowdown_at = process % 2 ? interrupts_at[2] : 0;
        interrupts_at[2] -= slowdown_at;
        others += choice_of_a_fresh_process(on) != id;
    }
    interrupts_at[0] = interrupts_at[1] = interrupts_at[2] = slowdown_at = 0;
    return others == 0;
}

static void raw_is_chosen_wherever_it_costs_the_same(void)
{
    EXPECT(always_chooses(CLOCK_MONOTONIC_RAW, (struct kernel){25, 27, 1, false}));
    EXPECT(always_chooses(CLOCK_MONOTONIC_RAW, (struct kernel){1200, 1200, 70, false}));
    EXPECT(always_chooses(CLOCK_MONOTONIC_RAW, (struct kernel){170, 170, 1000, false}));
    EXPECT(always_chooses(CLOCK_MONOTONIC_RAW, (struct kernel){200, 200, 4000000, false}));
}

static void monotonic_is_chosen_wherever_raw_is_a_system_call(void)
{
    EXPECT(always_chooses(CLOCK_MONOTONIC, (struct kernel){25, 280, 10, false}));
    EXPECT(always_chooses(CLOCK_MONOTONIC, (struct kernel){40, 90, 1, false}));
    EXPECT(always_chooses(CLOCK_MONOTONIC, (struct kernel){30, 250, 100, false}));
}

static bool always_chooses_at_rate(int id, int64_t ppm)
{
    bool alike = true;

    for (int sign = -1; sign <= 1; sign += 2) {
        raw_fast_ppm = sign * ppm;
        alike &= always_chooses(id, (struct kernel){25, 27, 10, false}) &&
                 always_chooses(id, (struct kernel){20, 20, 100, false}) &&
                 always_chooses(id, (struct kernel){1200, 1200, 70, false});
    }
    raw_fast_ppm = 0;
    return alike;
}

static void raw_is_chosen_whatever_ntp_does_for_a_sound_crystal(void)
{
    EXPECT(always_chooses_at_rate(CLOCK_MONOTONIC_RAW, 1000));
    EXPECT(always_chooses_at_rate(CLOCK_MONOTONIC_RAW, 5000));
}

static void monotonic_is_chosen_wherever_raw_is_off_rate(void)
{
    EXPECT(always_chooses_at_rate(CLOCK_MONOTONIC, 20000));
    EXPECT(always_chooses_at_rate(CLOCK_MONOTONIC, 70000));
    EXPECT(always_chooses_at_rate(CLOCK_MONOTONIC, 500000));
}

static void choice_is_quick_and_made_once(void)
{
    now_ns = 0;
    EXPECT(choice_of_a_fresh_process((struct kernel){25, 25, 1, false}) == CLOCK_MONOTONIC_RAW);
    EXPECT(now_ns < 15000);
    now_ns = 0;
    EXPECT(choice_of_a_fresh_process((struct kernel){25, 500, 1, false}) == CLOCK_MONOTONIC);
    EXPECT(now_ns < 12000);
    kernel.raw_cost_ns = 25;
    calls = 0;
    EXPECT(wtimep_raw_clock_id() == CLOCK_MONOTONIC && calls == 0);
}

static void failing_clock_keeps_errno(void)
{
    errno = EDOM;
    EXPECT(choice_of_a_fresh_process((struct kernel){25, 500, 1, true}) == CLOCK_MONOTONIC_RAW);
    EXPECT(errno == EDOM);
}

int main(void)
{
    RUN(raw_is_chosen_wherever_it_costs_the_same);
    RUN(monotonic_is_chosen_wherever_raw_is_a_system_call);
    RUN(raw_is_chosen_whatever_ntp_does_for_a_sound_crystal);
    RUN(monotonic_is_chosen_wherever_raw_is_off_rate);
    RUN(choice_is_quick_and_made_once);
    RUN(failing_clock_keeps_errno);
    return expect_finish();
}
#else
int main(void)
{
    return puts("1..0 # SKIP this system has no CLOCK_MONOTONIC_RAW") < 0;
}
#endif
