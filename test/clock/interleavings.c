/* Every interleaving of three readers and a signal handler around a renewal, up to a bound.
 *
 * A run is a schedule: at each shared access or clock read it may depart from "carry on" by
 * switching thread, running a handler, stalling, or breaking the counter. All schedules with at
 * most `bound` departures are run, from each starting point and under each kind of stale load. */
#include "machine.h"

#include <ucontext.h>

enum { THREADS = 3, MAX_BOUND = 4, STACK_BYTES = 1 << 17 };
enum { SWITCH_1, SWITCH_2, HANDLER, SHORT_STALL, LONG_STALL, RESET, SLOWDOWN, DEPARTURES };

static int bound = 2;
static long schedules;

static struct departure {
    int step, kind;
} schedule[MAX_BOUND];
static int planned, taken, steps;

static struct thread {
    ucontext_t context;
    struct thread_views views;
    bool done;
} threads[THREADS];
static int running;
static ucontext_t explorer;
static struct view handed_over; /* what finished reads have seen: a stamp passes it on */

static void read_and_hand_over(void)
{
    join(&memory.thread->now, &handed_over);
    judged_read();
    join(&handed_over, &memory.thread->now);
}

static void switch_by(int distance)
{
    struct thread *from = &threads[running];

    for (int i = 0; i < THREADS; i++) {
        const int next = (running + distance + i) % THREADS;

        if (!threads[next].done) {
            running = next;
            memory.thread = &threads[next].views;
            swapcontext(&from->context, &threads[next].context);
            return;
        }
    }
    setcontext(&explorer);
}

static void follow_schedule(void)
{
    steps++;
    if (taken == planned || schedule[taken].step != steps)
        return;

    const int kind = schedule[taken++].kind;

    if (kind == SWITCH_1 || kind == SWITCH_2)
        switch_by(kind == SWITCH_1 ? 1 : 2);
    else if (kind == HANDLER)
        read_and_hand_over();
    else if (kind == SHORT_STALL || kind == LONG_STALL)
        machine.now_ns += kind == SHORT_STALL ? 20 * US : 1500 * US;
    else if (judge.allowed_ns != ONE_LEASE_NS) {
        judge.allowed_ns = ONE_LEASE_NS;
        set_counter(kind == RESET ? 0 : machine_ticks(),
                    kind == RESET ? machine.hz : machine.hz * 3 / 4);
    }
}

/* The second thread goes on into the next renewal, which reuses the first one's old slot. */
static void run_thread(void)
{
    read_and_hand_over();
    if (running == 1)
        machine.now_ns += 950 * US;
    if (running != 2)
        read_and_hand_over();
    threads[running].done = true;
    switch_by(1);
}

static struct {
    __typeof__(shared) shared;
    mark_word high_water_mark;
    struct machine machine;
    struct judge judge;
} start;

static void run_schedule(void)
{
    static char stacks[THREADS][STACK_BYTES];

    memcpy(&shared, &start.shared, sizeof shared);
    high_water_mark = start.high_water_mark;
    machine = start.machine;
    judge = start.judge;
    memory.used = running = taken = steps = 0;
    handed_over = (struct view){{0}};
    for (int i = 0; i < THREADS; i++) {
        threads[i].done = false;
        memset(&threads[i].views, 0, sizeof threads[i].views);
        threads[i].context.uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES};
        makecontext(&threads[i].context, run_thread, 0);
    }
    memory.thread = &threads[0].views;
    swapcontext(&explorer, &threads[0].context);
    schedules++;
}

static bool explore(int depth)
{
    planned = depth;
    run_schedule();
    if (!promise_kept()) {
        for (int i = 0; i < depth; i++)
            printf("# departure of kind %d at step %d\n", schedule[i].kind, schedule[i].step);
        return false;
    }

    const int last_step = depth < bound ? steps : 0;

    for (int at = depth ? schedule[depth - 1].step + 1 : 1; at <= last_step; at++) {
        /* Stale loads are about threads; the other departures are tried without them. */
        for (int kind = 0; kind < (memory.weak ? HANDLER : DEPARTURES); kind++) {
            schedule[depth] = (struct departure){at, kind};
            if (!explore(depth + 1))
                return false;
        }
    }
    return true;
}

static bool stale_sequence(const volatile void *address)
{
    return address == &shared.sequence;
}

static bool stale_floor(const volatile void *address)
{
    return address == &shared.floor_ns;
}

static bool stale_base(const volatile void *address)
{
    for (int i = 0; i < 2 * WRITERS; i++)
        if (address == (judge.reads_seconds ? (void *)&shared.copies[i].base_bits
                                            : (void *)&shared.copies[i].base_ns))
            return true;
    return false;
}

static void explore_from_here(void)
{
    bool (*const stale_loads[])(const volatile void *) = {NULL, stale_sequence, stale_floor,
                                                          stale_base};

    memcpy(&start.shared, &shared, sizeof shared);
    start.high_water_mark = high_water_mark;
    start.machine = machine;
    start.judge = judge;
    schedules = 0;
    on_step = follow_schedule;
    for (size_t i = 0; i < sizeof stale_loads / sizeof *stale_loads; i++) {
        memory.is_stale = stale_loads[i];
        memory.weak = stale_loads[i] != NULL;
        if (!EXPECT(explore(0)))
            break;
    }
    memory.weak = false;
    printf("# %ld schedules\n", schedules);
}

static bool in_seconds;

static void boot_and_start_a_lease(void)
{
    boot();
    if (in_seconds)
        read_seconds_since(machine.now_ns - SECOND);
    start_a_lease();
}

static void explore_from_percent_of_a_lease(uint64_t percent, bool extensible)
{
    boot_and_start_a_lease();
    if (!extensible)
        use_up_extensions();
    wait_until_percent(percent);
    explore_from_here();
}

static void the_very_first_calls(void)
{
    boot();
    explore_from_here();
}

static void renewal_while_the_old_lease_runs(void)
{
    explore_from_percent_of_a_lease(101, false);
}

static void renewal_after_the_old_lease_ended(void)
{
    explore_from_percent_of_a_lease(110, false);
}

static void extension_while_the_old_lease_runs(void)
{
    explore_from_percent_of_a_lease(101, true);
}

/* The clocks become quicker to read, so the new line lies low against the old one. */
static void extension_after_an_idle_gap(void)
{
    boot_and_start_a_lease();
    wait_until_percent(500);
    machine.counter_cost_ns = 1;
    machine.os_cost_ns = 1;
    explore_from_here();
}

/* While one reader renews, the others put OS readings in the floor. */
static void renewal_after_an_idle_gap(void)
{
    boot_and_start_a_lease();
    use_up_extensions();
    wait_until_percent(500);
    machine.counter_cost_ns = machine.os_cost_ns = 1;
    explore_from_here();
}

static void dropping_the_counter(void)
{
    boot_and_start_a_lease();
    shared.writers[0].baseline.consecutive_faults = MAX_CONSECUTIVE_FAULTS - 1;
    wait_until_percent(99);
    machine.epoch_tick += 100000;
    judge.allowed_ns = ONE_LEASE_NS;
    explore_from_here();
}

/* MPI_Wtime's read has its own copy of the quick path. */
static void renewal_in_seconds(void)
{
    in_seconds = true;
    renewal_while_the_old_lease_runs();
}

static void extension_in_seconds(void)
{
    in_seconds = true;
    extension_while_the_old_lease_runs();
}

int main(void)
{
    const char *asked = getenv("TEST_DEPARTURES");

    if (asked)
        bound = (int)strtol(asked, NULL, 10);
    if (bound < 1 || bound > MAX_BOUND) {
        fprintf(stderr, "TEST_DEPARTURES must be from 1 to %d\n", MAX_BOUND);
        return 2;
    }
    for (int i = 0; i < THREADS; i++)
        getcontext(&threads[i].context);
    RUN(the_very_first_calls);
    RUN(renewal_after_an_idle_gap);
    RUN(renewal_while_the_old_lease_runs);
    RUN(renewal_after_the_old_lease_ended);
    RUN(extension_while_the_old_lease_runs);
    RUN(extension_after_an_idle_gap);
    RUN(dropping_the_counter);
    RUN(renewal_in_seconds);
    RUN(extension_in_seconds);
    return expect_finish();
}
