/* The library's own clock source, compiled for a simulated machine whose two clocks the test
 * supplies, and a judge for every value that it returns. */
#ifndef TEST_MACHINE_INCLUDED
#define TEST_MACHINE_INCLUDED

#include "private_config.h"

#include <errno.h>
#include <inttypes.h>

#include "expect.h"
#include "memory.h"
#include "random.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define DAY (86400 * SECOND)

static struct machine {
    int64_t now_ns; /* the truth */
    int64_t counter_cost_ns, os_cost_ns, os_step_ns, os_claims_ns;
    int64_t os_behind_ns; /* how far the OS clock's origin has moved */
    uint64_t hz, step_ticks;
    uint64_t epoch_tick; /* what the counter read at epoch_ns */
    int64_t epoch_ns;
    uint64_t cpu_skew_ticks; /* of the CPU that is running */
    uint64_t early_ticks;    /* how far the CPU moves up a counter read that nothing holds back */
    bool is_fenced;          /* the next bare read of the counter follows a fence */
    bool needs_branch;       /* as on Arm and Power */
    bool os_fails, os_is_slewed;
    const char *distrust;
    long os_reads, counter_reads;
} machine;

static inline int64_t machine_os_ns(void)
{
    return machine.now_ns - machine.now_ns % machine.os_step_ns;
}

static inline uint64_t machine_ticks(void)
{
    const uint64_t ns = (uint64_t)(machine.now_ns - machine.epoch_ns);
    const uint64_t ticks = ns / SECOND * machine.hz + ns % SECOND * machine.hz / SECOND;

    return machine.epoch_tick + ticks - ticks % machine.step_ticks;
}

/* From now on the counter runs from `tick` at `hz`. */
static inline void set_counter(uint64_t tick, uint64_t hz)
{
    machine.epoch_tick = tick;
    machine.epoch_ns = machine.now_ns;
    machine.hz = hz;
}

static inline uint64_t machine_read_counter(bool is_early)
{
    step();
    machine.counter_reads++;
    machine.now_ns += machine.counter_cost_ns;
    return machine_ticks() + machine.cpu_skew_ticks - (is_early ? machine.early_ticks : 0);
}

static inline bool counter_waits_for_no_load(void)
{
    return machine.needs_branch && memory.load_is_pending;
}

static inline uint64_t machine_read_bare_counter(void)
{
    const bool is_fenced = machine.is_fenced;

    machine.is_fenced = false;
    return machine_read_counter(!is_fenced || counter_waits_for_no_load());
}

static inline bool machine_read_os(int64_t *ns)
{
    step();
    machine.os_reads++;
    machine.now_ns += machine.os_cost_ns;
    *ns = machine.os_fails ? -1 : machine_os_ns() - machine.os_behind_ns;
    return !machine.os_fails;
}

#undef WTIME_OS_HEADER
#undef WTIME_COUNTER_HEADER
#define WTIME_OS_HEADER "clock/sim_os.h"
#define WTIME_COUNTER_HEADER "clock/sim_counter.h"

#include "clock/baseline.c"
#include "clock/counter.c"
#include "clock/info.c"
#include "clock/lease.c"
#include "clock/line.c"
#include "clock/reference.c"
#include "clock/resolution.c"
#include "clock/sampler.c"
#include "clock/setting.c"

/* The promises, in the test's own numbers. */
#define PROMISED_NS US
#define ONE_LEASE_NS (MS + PROMISED_NS)

static struct judge {
    int64_t allowed_ns; /* from the OS clock */
    int64_t highest_ns; /* that a finished read has returned */
    int64_t worst_ns;
    bool reads_seconds; /* since `origin_ns`, as MPI_Wtime does */
    int64_t origin_ns;
    double highest_s;
    long backward, strayed;
} judge;

/* A fresh process on a 3 GHz machine that has been up for a day. */
static inline void boot(void)
{
    memset(&shared, 0, sizeof shared);
    high_water_mark = restored_periods = 0;
    has_failed = observed_ns = resolution_ns = 0;
    on_step = NULL;
    judge = (struct judge){.allowed_ns = PROMISED_NS};
    machine = (struct machine){.now_ns = DAY,
                               .counter_cost_ns = 23,
                               .os_cost_ns = 31,
                               .os_step_ns = 1,
                               .os_claims_ns = 1,
                               .hz = 3 * SECOND,
                               .step_ticks = 1};
}

/* Its order is judged to the last bit, and the rest by the nanoseconds that it returns. */
static inline int64_t read_seconds_in_order(void)
{
    const double highest_s = judge.highest_s;
    const volatile double s = wtimep_seconds_since(judge.origin_ns); /* rounded, on the x87 too */

    judge.backward += s < highest_s;
    judge.highest_s = s > judge.highest_s ? s : judge.highest_s;
    return judge.origin_ns + wtime_span_from_s(s).ns;
}

/* From now on, judged_read() reads the seconds since `origin_ns`. */
static inline void read_seconds_since(int64_t origin_ns)
{
    judge.reads_seconds = true;
    judge.origin_ns = origin_ns;
    judge.highest_s = 0;
    judge.highest_ns = 0;
}

/* A read must not be below any that had finished when it began, nor far from the OS clock at some
 * moment of the call. */
static inline int64_t judged_read(void)
{
    const int64_t highest_ns = judge.highest_ns, began_ns = machine_os_ns();
    const int64_t ns = judge.reads_seconds ? read_seconds_in_order() : wtime_now().ns;
    const int64_t off_ns = max64(began_ns - ns, ns - machine_os_ns());

    judge.backward += ns < highest_ns;
    judge.strayed += off_ns > judge.allowed_ns;
    judge.worst_ns = max64(judge.worst_ns, off_ns);
    judge.highest_ns = max64(judge.highest_ns, ns);
    return ns;
}

/* Reads every `gap_ns` for `length_ns`; gives the percentage that did without the OS clock. */
static inline long read_for(int64_t length_ns, int64_t gap_ns)
{
    const int64_t end_at_ns = machine.now_ns + length_ns;
    long reads = 0, quick = 0;

    for (; machine.now_ns < end_at_ns; machine.now_ns += gap_ns, reads++) {
        const long os_reads = machine.os_reads;

        judged_read();
        quick += machine.os_reads == os_reads;
    }
    return reads ? 100 * quick / reads : 0;
}

/* Long enough for leases of full length. */
static inline void warm_up(void)
{
    read_for(12 * MS, 5 * US);
}

/* Makes the next renewal a full one, as it is after the last extension. */
static inline void use_up_extensions(void)
{
    put(&copy_of(shared.sequence)->extensions, sizeof(uint32_t), 0, memory_order_relaxed);
}

static inline struct lease current_lease(void)
{
    struct lease lease;
    void (*const hook)(void) = on_step;

    on_step = NULL;
    load_current(&lease);
    on_step = hook;
    return lease;
}

/* Lets time pass until `percent` of the way from the lease's start to its due point. */
static inline void wait_until_percent(uint64_t percent)
{
    const struct lease lease = current_lease();
    const int64_t ticks =
        (int64_t)(lease.start_tick + lease.due_ticks * percent / 100 - machine_ticks());

    machine.now_ns += max64(0, ticks * SECOND / (int64_t)machine.hz);
}

/* Leaves the process at the start of a lease of full length. */
static inline void start_a_lease(void)
{
    warm_up();
    wait_until_percent(101);
    judged_read();
}

static inline bool promise_kept(void)
{
    if (judge.backward || judge.strayed)
        printf("# %ld reads went back and %ld strayed, by up to %" PRId64 " ns, at %" PRIu64
               " Hz in steps of %" PRIu64 "\n",
               judge.backward, judge.strayed, judge.worst_ns, machine.hz, machine.step_ticks);
    return !judge.backward && !judge.strayed;
}

/* Once the trouble is over: back within the promise, and back on the fast path. */
static inline bool recovers(int64_t allowed_ns)
{
    on_step = NULL;
    read_for(4 * MS, 5 * US);
    judge.allowed_ns = allowed_ns;
    read_for(8 * MS, 5 * US);
    return read_for(4 * MS, 5 * US) >= 90 && promise_kept();
}

#endif
