/* Reports on the counter: its state, its raw reading and its step. */
#include "private_config.h"

#include "baseline.h"
#include "clock.h"
#include "lease.h"
#include WTIME_COUNTER_HEADER

/* A sound counter gets its first lease after 0.13 ms, or 1.2 ms after a fault. That is at most
 * 40,000 reads. */
enum { SETTLE_READS = 1 << 16 };

/* Reads the clock until there is a lease, since only reads make the rate be measured. */
static struct lease_status settle(void)
{
    struct lease_status status = wtimep_lease_status();

    for (int i = 0; i < SETTLE_READS && !status.running && !status.distrust; i++)
        status = wtimep_lease_status();
    return status;
}

wtime_pair wtime_now_paired(void)
{
    struct lease_status status = wtimep_lease_status();
    struct bracket now = {0};

    if (status.frequency_hz == 0)
        status = settle();
    if (status.distrust || status.frequency_hz == 0)
        return pair_without_counter();
    /* If no narrow bracket can be had, return an imprecise pair. Falling back to the OS clock would
     * change the unit of the ticks between two calls. */
    if (wtimep_bracket(&now) != FOUND_SOUND && wtimep_bracket(&now) != FOUND_SOUND)
        now = (struct bracket){.tick = counter_read(), .os_ns = wtime_now_reference().ns};
    return (wtime_pair){
        {now.os_ns}, now.tick + (uint64_t)now.width_ticks / 2, (double)status.frequency_hz};
}

static int64_t read_ticks(void)
{
    return (int64_t)counter_read();
}

/* This measures the counter's rate itself, because it may be called before the first lease. */
int64_t wtimep_counter_step_ns(void)
{
    struct bracket from, to;

    for (int tries = 0; tries < 3 && !wtimep_lease_status().distrust; tries++) {
        if (wtimep_bracket(&from) != FOUND_SOUND)
            continue;

        const int64_t step_ticks = wtimep_sample_step(read_ticks, INT64_MAX);

        if (wtimep_bracket(&to) == FOUND_SOUND && to.tick - from.tick > (uint64_t)step_ticks)
            return (int64_t)((double)step_ticks * (double)(to.os_ns - from.os_ns) /
                             (double)(to.tick - from.tick));
    }
    return 0;
}

void wtimep_counter_describe(wtime_clock_info *info)
{
    const struct lease_status status = settle();

    info->counter_faults = status.faults;
    info->counter_dropped = status.dropped;
    info->counter_in_use = status.running && !status.distrust;
    if (info->counter_in_use) {
        info->source = COUNTER_NAME;
        info->reason = "the counter is trusted here and agrees with the OS clock";
    } else if (status.distrust) {
        info->reason = status.distrust;
    } else {
        info->reason = "the counter is trusted, but could not be checked against the OS clock";
    }
}
