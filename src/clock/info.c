#include "private_config.h"

#include <errno.h>
#include <string.h>

#include "clock.h"

enum { BATCHES = 16, READS_PER_BATCH = 2000 };

/* Takes the fastest batch, as the least disturbed, but none that a coarse clock timed as 0. */
static inline double read_cost_ns(void)
{
    int64_t best_ns = 0;

    for (int batch = 0; batch < BATCHES; batch++) {
        const wtime_instant start = wtime_now();
        wtime_instant end = start;

        for (int i = 0; i < READS_PER_BATCH; i++)
            end = wtime_now();

        const int64_t ns = wtime_diff(start, end).ns;

        if (ns > 0 && (best_ns == 0 || ns < best_ns))
            best_ns = ns;
    }
    return (double)best_ns / READS_PER_BATCH;
}

void wtime_info(wtime_clock_info *info, size_t size)
{
    const int saved_errno = errno;
    wtime_clock_info all = {.version = WTIME_VERSION, .kind = WTIME_TIMER_KIND};

    all.setting_ignored = wtimep_setting() == SETTING_UNKNOWN;
    all.observed_resolution.ns = wtimep_observed_resolution_ns();
    all.read_cost_ns = read_cost_ns();
    all.frequency_hz = wtime_now_paired().ticks_per_second;
    wtimep_reference_describe(&all);
    all.source = all.reference;
    wtimep_counter_describe(&all);
    /* A caller built against a later header gets zeros in the fields that we do not know. */
    memset(info, 0, size);
    memcpy(info, &all, size < sizeof all ? size : sizeof all);
    errno = saved_errno;
}
